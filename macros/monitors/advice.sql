{#
    The parts of the model dedup_advice_inputs. A Python model can call no macro and `ref` nothing
    that a var names, so this checks the var `dedup_candidates` and writes each candidate's query.
#}

{# Each candidate as `name`, `relation` and `settings`. Its ref or source becomes a parent of the model. #}
{% macro _advice_candidates(listed) %}
    {% if listed is not sequence or listed is string or listed is mapping or listed | reject('mapping') | list %}
        {% do dbt_dedup._fail('the var dedup_candidates must be a list of mappings, each with a relation and a key.') %}
    {% endif %}
    {% set measured = ['key', 'seam', 'ingested_at', 'partition', 'timezone', 'null_keys', 'id', 'exclude_columns'] %}
    {% set defaults = var('dedup_defaults', {}) %}

    {% set candidates = [] %}
    {% for entry in listed %}
        {% set context = 'dedup_advice: candidate ' ~ loop.index ~ ' of the var dedup_candidates' %}
        {% for setting in entry if setting not in ['relation', 'name'] + measured %}
            {% do dbt_dedup._fail(
                context ~ " has no setting '" ~ setting ~ "'. "
                ~ dbt_dedup._did_you_mean(setting, ['relation', 'name'] + measured)
            ) %}
        {% endfor %}
        {% set written = entry.get('relation') %}
        {% if written is not string or not written | trim %}
            {% do dbt_dedup._fail(
                context ~ " needs a 'relation', such as source('shop', 'orders_raw') or ref('orders')."
            ) %}
        {% endif %}

        {% set settings = {} %}
        {% for layer in [defaults if defaults is mapping else {}, entry] %}
            {% for setting in measured if setting in layer %}
                {% do settings.update({setting: layer[setting]}) %}
            {% endfor %}
        {% endfor %}
        {% set call = dbt_dedup._full_match('[{\\s]*((?:ref|source)\\s*\\(.*\\))[}\\s]*', written) %}
        {% do candidates.append({
            'name': entry.get('name')
                or (modules.re.findall('[\'"]([^\'"]+)[\'"]', written) | join('.') if call else written),
            'relation': render('{{ ' ~ call.group(1) ~ ' }}') if call else written,
            'settings': dbt_dedup._settings(context, {'dedup': settings}, {}),
        }) %}
        {% for fault in candidates[-1].settings.faults %}
            {% do dbt_dedup._fail(fault.text) %}
        {% endfor %}
    {% endfor %}
    {{ return(candidates) }}
{% endmacro %}


{#
    A row of dedup_advice_inputs.
    A command that only compiles may precede the candidate's build, so it looks nothing up.
#}
{% macro _advice_input(number, candidate) -%}
    {%- set measures = none -%}
    {%- if execute and not dbt_dedup._is_only_compiling() -%}
        {%- set raw = dict(
            dbt_dedup._describe_raw(this, 'select * from ' ~ candidate.relation, candidate.settings.key), trial=false
        ) -%}
        {%- set store = dbt_dedup._store_for('dedup_table', candidate.settings, false) -%}
        {%- set rule = dbt_dedup._bind_rule('dedup_advice: ' ~ candidate.name, store, candidate.settings, raw) -%}
        {%- set measures = dbt_dedup._measures_sql(rule) -%}
    {%- endif -%}
select
    {{ number }},
    {{ dbt_dedup._text(candidate.name) }},
    {{ dbt_dedup._text(candidate.settings.key | join(', ')) }},
    {{ dbt_dedup._default_max_share() }},
    {{ dbt_dedup._text(measures) }}
{%- endmacro %}


{# One row of aggregates. Widths come from a part of the rows, since only they need the payload. #}
{% macro _measures_sql(rule) -%}
    {%- set key = dbt_dedup._names(rule.key) -%}
    {%- set happened = dbt_dedup._utc_time(rule, rule.seam, rule.seam.quoted) -%}
    {%- set loaded = dbt_dedup._utc_time(rule, rule.ingested_at, rule.ingested_at.quoted) -%}
    {%- set waited = dbt_dedup._seconds_between(happened, loaded) -%}
{{ rule.with_raw }},
per_key as (
    select
        count(*) as _dedup_rows,
        case when {{ rule.stands_alone }} then 0 else count(*) - 1 end as _dedup_losers,
        case
            when min({{ rule.partition_of }}) < max({{ rule.partition_of }}) then 1
            when count({{ rule.seam.quoted }}) between 1 and count(*) - 1 then 1
            else 0
        end as _dedup_straddles
    from _dedup_raw
    group by {{ key }}
),
totals as (
    select
        coalesce(sum(_dedup_rows), 0) as row_count,
        coalesce(sum(_dedup_losers), 0) as losers,
        count(case when _dedup_losers > 0 and _dedup_straddles = 1 then 1 end) as straddling_keys
    from per_key
),
{{ dbt_dedup._compared_cte(rule, '1 = 1', dbt_dedup._payload(rule)) }},
conflicts as (
    select count(_dedup_differs_in) as conflicting_losers from _dedup_compared
),
waits as (
    select greatest({{ waited }}, 0) as late_by, count(*) as row_count
    from _dedup_raw
    where {{ rule.seam.quoted }} is not null and {{ rule.ingested_at.quoted }} is not null
    group by 1
),
ordered_waits as (
    select late_by, sum(row_count) over (order by late_by) as rows_so_far, sum(row_count) over () as all_rows
    from waits
),
lateness as (
    select
        {%- for name, per_mille in [('p50', 500), ('p90', 900), ('p99', 990), ('p999', 999)] %}
        min(case when rows_so_far * 1000 >= all_rows * {{ per_mille }} then late_by end) as lateness_{{ name }},
        {%- endfor %}
        max(late_by) as lateness_max
    from ordered_waits
),
widths as (
    select
        avg({{ dbt_dedup._text_width(rule.shown) }}) as row_width,
        avg({{ dbt_dedup._text_width(rule.carried + [rule.ingested_at]) }}{{ ' + 8' if not rule.id }}) as loser_width
    from (select * from _dedup_raw limit 100000) as some_rows
)
select
    row_count, losers, conflicting_losers, straddling_keys, row_width, loser_width,
    lateness_p50, lateness_p90, lateness_p99, lateness_p999, lateness_max
from totals
cross join conflicts
cross join lateness
cross join widths
{%- endmacro %}


{% macro _text_width(columns) -%}
    {%- for column in columns -%}
        coalesce(length({{ dbt_dedup._value_text(column) }}), 0){{ ' + ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
