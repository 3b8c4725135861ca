{# A SELECT of every row that a dedup_view or dedup_table has shown, with the watermarks between which it did. #}
{% macro history(relation=none) %}
    {% do dbt_dedup._check_call('history', {'relation': relation}, ['relation'], varargs, kwargs) %}
    {% set added = [
        dbt_dedup._bound(dbt_dedup._minimum_stamp()) ~ ' as _dedup_valid_from',
        dbt_dedup._bound(none) ~ ' as _dedup_valid_to',
    ] if execute else [] %}
    {% set read = dbt_dedup._begin_read('history', relation, added) %}
    {% if read.stand_in %}
        {{ return(read.stand_in) }}
    {% endif %}
    {% set rule = read.built.store.all_rows(read.built.rule, read.built.helpers) %}
    {% if rule.takes_whole_rows %}
        {% set query = dbt_dedup._history_sql(rule, dbt_dedup._is_covered(read.built)) %}
    {% else %}
        {% set query = dbt_dedup._replayed_history_sql(rule, read.built.helpers.ledger, dbt_dedup._watermark_of(read.built)) %}
    {% endif %}
    {{ return(dbt_dedup._filtered_sql(read, query)) }}
{% endmacro %}


{# A row is shown from its own stamp until the earliest stamp among the rows that beat it. #}
{% macro _history_sql(rule, is_covered) -%}
    {%- set stamp = rule.ingested_at.quoted -%}
{{ rule.with_raw }},
_dedup_versions as (
    select
        _dedup_raw.*,
        case when not ({{ rule.stands_alone }}) then {{ dbt_dedup._lost_at(rule) }} end as _dedup_stamp
    from _dedup_raw
    where {{ is_covered }}
)
select
    {{ dbt_dedup._output_columns(rule) }},
    {{ stamp }} as _dedup_valid_from,
    _dedup_stamp as _dedup_valid_to
from _dedup_versions
where (_dedup_stamp is null or _dedup_stamp > {{ stamp }}) and {{ rule.is_present }}
{%- endmacro %}


{#
    With change data, what a key shows is no single row with one span. So its row is worked out anew for each moment
    at which one of its rows arrives, or stops counting, from the rows that bear on it then.
#}
{% macro _replayed_history_sql(rule, ledger, watermark) -%}
    {%- set stamp = rule.ingested_at.quoted -%}
    {%- set is_covered = stamp ~ ' <= ' ~ watermark -%}
    {%- set listed_key = dbt_dedup._names(dbt_dedup._as_listed(rule.key)) -%}
    {%- set moment = '_dedup_key_' ~ (rule.key | length + 1) -%}
    {%- set competes = 'not (' ~ rule.stands_alone ~ ')' -%}
    {%- set columns = [] -%}
    {%- for name in ['_dedup_valid_from', '_dedup_valid_to', '_dedup_moment'] -%}
        {%- do columns.append({'quoted': name}) -%}
    {%- endfor -%}
    {%- set key = rule.key + columns[:1] -%}
    {%- set at_each_moment = dict(
        rule,
        key=key,
        columns=rule.columns + columns,
        rank=dbt_dedup._winner_rank(key | map(attribute='quoted') | list, rule.full_order, rule.null_keys)
    ) -%}
{{ rule.with_raw }},
_dedup_bearing as (
    select * from (
        select
            {{ dbt_dedup._names(rule.columns) }},
            {{ dbt_dedup._earliest(['_dedup_spent_at', '_dedup_truncated_at', '_dedup_outdated_at']) }} as _dedup_until
        from (
            select *, {{ dbt_dedup._spent_at(rule, '1 = 1') }} as _dedup_spent_at
            from (
{{ dbt_dedup._ended_rows_sql(rule, '_dedup_raw', '_dedup_raw', ledger, watermark) }}
            ) as _dedup_ended
            where {{ is_covered }} and not ({{ rule.is_only_marker }})
        ) as _dedup_spent
    ) as _dedup_dated
    where _dedup_until is null or _dedup_until > {{ stamp }}
),
_dedup_moments as (
    select
        {{ listed_key }},
        {{ moment }} as _dedup_from,
        lead({{ moment }}) over (partition by {{ listed_key }} order by {{ moment }}) as _dedup_to,
        row_number() over (partition by {{ listed_key }} order by {{ moment }}) as _dedup_moment
    from (
        {{ dbt_dedup._keys_sql(rule.key + [rule.ingested_at], '_dedup_bearing', competes) }}
        union
        {{ dbt_dedup._keys_sql(rule.key + [{'quoted': '_dedup_until'}], '_dedup_bearing', competes ~ ' and _dedup_until is not null') }}
    ) as _dedup_changes
),
_dedup_present_then as (
    select {{ dbt_dedup._names(rule.columns) }}, _dedup_from as _dedup_valid_from, _dedup_to as _dedup_valid_to, _dedup_moment
    from _dedup_bearing
    inner join _dedup_moments on {{ dbt_dedup._has_key(rule.key) }}
    where {{ stamp }} <= _dedup_from and (_dedup_until is null or _dedup_from < _dedup_until)
    union all
    select {{ dbt_dedup._names(rule.columns) }}, {{ stamp }}, _dedup_until, 0
    from _dedup_bearing
    where {{ rule.stands_alone }}
),
_dedup_states as (
    select _dedup_best.*, _dedup_moment as _dedup_place, 0 as _dedup_is_cut_off
    from (
{{ dbt_dedup._best_rows_sql(at_each_moment, '_dedup_present_then as _dedup_raw') }}
    ) as _dedup_best
    where _dedup_is_present = 1
),
{{ dbt_dedup._spans_cte(rule, [dbt_dedup._row_hash(rule.columns)]) }}
select * from _dedup_spans
{%- endmacro %}
