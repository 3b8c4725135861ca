{# Logs each row of one key in winner order: which one wins and since when, and what the model really shows. #}
{% macro dedup_explain(model=none, key=none) %}
    {% do dbt_dedup._check_call('dedup_explain', {'model': model, 'key': key}, [], varargs, kwargs) %}
    {% set node = dbt_dedup._node_named(model, 'dedup_explain') %}
    {% set built = dbt_dedup._built_model(node, dbt_dedup._own_relation(node)) %}
    {% set fault = dbt_dedup._reading_fault(built) %}
    {% if fault %}
        {% do dbt_dedup._fail('dedup_explain: ' ~ built.name ~ ': ' ~ fault) %}
    {% endif %}

    {% set rule = built.store.all_rows(built.rule, built.helpers) %}
    {% set watermark = dbt_dedup._published_stamp(built) %}
    {% set values = dbt_dedup._key_argument(rule, key, 'dedup_explain') %}
    {% set has_key = dbt_dedup._has_values(rule, rule.key, values) %}
    {% set published = dbt_dedup._frontier(rule, watermark, none) %}
    {% set counting = dbt_dedup._counting(rule, built.helpers.ledger, published.stamp) %}
    {% set ranking = dbt_dedup._with_winners_filled(counting, has_key ~ ' and ' ~ published.covers) %}
    {% set rows = dbt_dedup._query(dbt_dedup._explain_sql(rule, ranking, built.helpers.ledger, has_key, published)) %}
    {% set total = rows[0].total_rows if rows else 0 %}
    {% set lines = [
        built.name ~ (': RAW and the kept rows have ' if built.store.outlives_raw else ': RAW has ')
        ~ dbt_dedup._rows_text(total)
        ~ ' of this key. The watermark is ' ~ dbt_dedup._show_stamp(rule, watermark) ~ '.'
    ] %}
    {% for row in rows %}
        {% set differences = ' (differs in ' ~ row.differs_in ~ ')' if row.differs_in else '' %}
        {% set gifts = ', and gives ' ~ row.gives[2:] if row.gives else '' %}
        {% do lines.append('  ' ~ row.description ~ differences ~ ': ' ~ dbt_dedup._verdict(rule, row) ~ gifts) %}
    {% endfor %}
    {% if total > rows | length %}
        {% do lines.append('  and ' ~ dbt_dedup._figure(total - rows | length) ~ ' more') %}
    {% endif %}
    {% do dbt_dedup._progress(built.name, 'the key is ' ~ dbt_dedup._key_text(values)) %}
    {% do log((lines + [dbt_dedup._what_readers_get(built, ranking, values)]) | join('\n'), info=true) %}
{% endmacro %}


{#
    `rule` reads every row, and `ranking` those that count. After these come the rows that a cut has ended, and the
    withheld ones, which have not beaten any row yet. A row that gives a value is never left out for the limit.
#}
{% macro _explain_sql(rule, ranking, ledger, condition, published) -%}
    {%- set most_rows = 100 -%}
    {%- set stamp = rule.ingested_at.quoted -%}
    {%- set columns = dbt_dedup._each_once(rule.id + rule.order_columns + [rule.seam, rule.ingested_at]) -%}
    {%- set facts -%}
        {{ dbt_dedup._describe_values(columns) }} as _dedup_description,
        {{ stamp }} as _dedup_stamp,
        case when {{ rule.is_present }} then 0 else 1 end as _dedup_is_tombstone
    {%- endset -%}
{{ rule.with_raw }},
listed as (
    select
        {{ facts }},
        {{ ranking.rank }} as _dedup_rank,
        {{ dbt_dedup._lost_at(ranking) }} as _lost_at,
        case when {{ ranking.rank }} > 1 then {{ dbt_dedup._differences(ranking, dbt_dedup._payload(rule)) }} end as _dedup_differs_in,
        {{ "nullif(_dedup_gives, '')" if rule.fill else dbt_dedup._as_text('null') }} as _dedup_gives,
        {{ dbt_dedup._as_text('null') }} as _dedup_fate
    from (
{{ ranking.sql }}
    ) as _dedup_ranking
    where {{ condition }} and {{ published.covers }}
    {%- if rule.has_cuts %}
    union all
    select
        {{ facts }},
        null, coalesce(_dedup_truncated_at, _dedup_outdated_at), null, null,
        case when {{ rule.is_only_marker }} then 'marker' when _dedup_truncated_at is null then 'outdated' else 'truncated' end
    from (
{{ dbt_dedup._ended_rows_sql(rule, '_dedup_raw', '_dedup_raw', ledger, published.stamp) }}
    ) as _dedup_ended
    where {{ condition }} and {{ published.covers }}
        and ({{ rule.is_only_marker }} or coalesce(_dedup_truncated_at, _dedup_outdated_at) is not null)
    {%- endif %}
    union all
    select
        {{ facts }},
        null, null, null, null, 'withheld'
    from _dedup_raw
    where {{ condition }} and ({{ published.is_beyond }} or {{ stamp }} is null)
),
chosen as (
    select listed.*, count(*) over () as total_rows
    from listed
    order by case when _dedup_gives is null then 1 else 0 end, _dedup_rank asc nulls last, _dedup_stamp asc nulls last
    limit {{ most_rows }}
)
select
    _dedup_description as description,
    case
        when _dedup_rank is null then _dedup_fate
        when _dedup_rank = 1 then 'winner'
        when _lost_at <= _dedup_stamp then 'never won'
        else 'replaced'
    end as fate,
    _dedup_is_tombstone as is_tombstone,
    _dedup_differs_in as differs_in,
    _dedup_gives as gives,
    {{ dbt_dedup._stamp_text(rule, '_dedup_stamp') }} as loaded_at,
    {{ dbt_dedup._stamp_text(rule, '_lost_at') }} as lost_at,
    total_rows
from chosen
order by _dedup_rank asc nulls last, _dedup_stamp asc nulls last
{%- endmacro %}


{% macro _verdict(rule, row) %}
    {% if row.fate == 'withheld' %}
        {{ return('withheld, beyond the watermark') }}
    {% elif row.fate == 'marker' %}
        {{ return('marks a truncate') }}
    {% elif row.fate in ['truncated', 'outdated'] %}
        {% set cut = 'a truncate that was loaded' if row.fate == 'truncated' else 'a later generation that was complete' %}
        {{ return('ended by ' ~ cut ~ ' at ' ~ dbt_dedup._show_stamp(rule, row.lost_at)) }}
    {% elif row.fate == 'never won' %}
        {{ return('lost on arrival') }}
    {% elif row.fate == 'replaced' %}
        {{ return('lost at ' ~ dbt_dedup._show_stamp(rule, row.lost_at)) }}
    {% endif %}
    {% set effect = ', and as a tombstone hides the key' if row.is_tombstone else '' %}
    {{ return('wins since ' ~ dbt_dedup._show_stamp(rule, row.loaded_at) ~ effect) }}
{% endmacro %}


{#
    Asked of the model itself, so that damage shows as a difference from the ranking above it.
    Where the model hides the key, its rows are found by their values.
#}
{% macro _what_readers_get(built, rule, values) %}
    {% set id = dbt_dedup._on_model(rule, rule.id) %}
    {% set hash = dbt_dedup._row_hash(rule.shown) %}
    {% set query -%}
select {{ dbt_dedup._describe_values(id) }} as id_values, count(*) over () as total_rows
from {{ built.read_from }}
        {%- if rule.hides_key %}
where {{ hash }} in (
{{ rule.with_raw }}
select {{ hash }} from _dedup_raw where {{ dbt_dedup._has_values(rule, rule.key, values) }}
)
        {%- else %}
where {{ dbt_dedup._has_values(rule, dbt_dedup._on_model(rule, rule.key), values) }}
        {%- endif %}
order by 1
limit 10
    {%- endset %}
    {% set shown = dbt_dedup._query(query) %}
    {% set ids = ': ' ~ shown | map(attribute='id_values') | join('; ') if id and shown else '' %}
    {{ return('Readers get ' ~ dbt_dedup._rows_text(shown[0].total_rows if shown else 0) ~ ids ~ '.') }}
{% endmacro %}
