{# Logs each row of one key in winner order: which one wins and since when, and what the model really shows. #}
{% macro dedup_explain(model=none, key=none) %}
    {% do dbt_dedup._check_call('dedup_explain', {'model': model, 'key': key}, [], varargs, kwargs) %}
    {% set node = dbt_dedup._node_named(model, 'dedup_explain') %}
    {% set built = dbt_dedup._built_model(node, dbt_dedup._own_relation(node)) %}
    {% set fault = dbt_dedup._reading_fault(built) %}
    {% if fault %}
        {% do dbt_dedup._fail('dedup_explain: ' ~ built.name ~ ': ' ~ fault) %}
    {% endif %}

    {% set m, watermark = dbt_dedup._remembering(built.m), dbt_dedup._published_stamp(built) %}
    {% set condition = dbt_dedup._key_condition(m, key, 'dedup_explain') %}
    {% set rows = dbt_dedup._query(dbt_dedup._explain_sql(m, condition, watermark)) %}
    {% set total = rows[0].total_rows if rows else 0 %}
    {% set lines = [built.name ~ (': RAW and the kept rows have ' if m.keeps else ': RAW has ') ~ dbt_dedup._rows_text(total) ~ ' of this key. The watermark is ' ~ dbt_dedup._show_stamp(m, watermark) ~ '.'] %}
    {% for row in rows %}
        {% do lines.append('  ' ~ row.description ~ (' (differs in ' ~ row.differs_in ~ ')' if row.differs_in else '') ~ ': ' ~ dbt_dedup._verdict(m, row)) %}
    {% endfor %}
    {% if total > rows | length %}
        {% do lines.append('  and ' ~ dbt_dedup._figure(total - rows | length) ~ ' more') %}
    {% endif %}
    {% do log((lines + [dbt_dedup._what_readers_get(built, m, key)]) | join('\n'), info=true) %}
{% endmacro %}


{% macro _rows_text(count) %}
    {{ return(dbt_dedup._figure(count) ~ (' row' if count == 1 else ' rows')) }}
{% endmacro %}


{# Withheld rows are listed last and ranked with nothing: they have not beaten any row yet. #}
{% macro _explain_sql(m, condition, watermark) -%}
    {%- set most_rows = 100 -%}
    {%- set stamp = m.ingested_at.quoted -%}
    {%- set columns = (m.id + m.order_columns + [m.seam, m.ingested_at]) | unique(case_sensitive=true, attribute='name') | list -%}
    {%- set facts -%}
        {{ dbt_dedup._describe_values(columns) }} as _dedup_description,
        {{ stamp }} as _dedup_stamp,
        case when {{ dbt_dedup._not_tombstone(m) }} then 0 else 1 end as _dedup_is_tombstone
    {%- endset -%}
{{ m.with_raw }},
listed as (
    select
        {{ facts }},
        {{ dbt_dedup._rank(m) }} as _dedup_rank,
        {{ dbt_dedup._lost_at(m) }} as _lost_at,
        case when {{ dbt_dedup._rank(m) }} > 1 then {{ dbt_dedup._differences(m, dbt_dedup._payload(m)) }} end as _dedup_differs_in
    from _dedup_raw
    where {{ condition }} and {{ dbt_dedup._stamped_by(m, watermark) }}
    union all
    select
        {{ facts }},
        null,
        null,
        null
    from _dedup_raw
    where {{ condition }} and ({{ dbt_dedup._stamped_after(m, watermark) }} or {{ stamp }} is null)
)
select
    _dedup_description as description,
    case
        when _dedup_rank is null then 'withheld'
        when _dedup_rank = 1 then 'winner'
        when _lost_at <= _dedup_stamp then 'never won'
        else 'replaced'
    end as fate,
    _dedup_is_tombstone as is_tombstone,
    _dedup_differs_in as differs_in,
    {{ dbt_dedup._stamp_text(m, '_dedup_stamp') }} as loaded_at,
    {{ dbt_dedup._stamp_text(m, '_lost_at') }} as lost_at,
    count(*) over () as total_rows
from listed
order by _dedup_rank asc nulls last, _dedup_stamp asc nulls last
limit {{ most_rows }}
{%- endmacro %}


{% macro _verdict(m, row) %}
    {% if row.fate == 'withheld' %}
        {{ return('withheld, beyond the watermark') }}
    {% elif row.fate == 'never won' %}
        {{ return('lost on arrival') }}
    {% elif row.fate == 'replaced' %}
        {{ return('lost at ' ~ dbt_dedup._show_stamp(m, row.lost_at)) }}
    {% endif %}
    {{ return('wins since ' ~ dbt_dedup._show_stamp(m, row.loaded_at) ~ (', and as a tombstone hides the key' if row.is_tombstone else '')) }}
{% endmacro %}


{# Asked of the model itself, so that damage shows as a difference from the ranking above it. Without the key, rows go by their values. #}
{% macro _what_readers_get(built, m, key) %}
    {% set id = dbt_dedup._on_model(m, m.id) %}
    {% set row_hash = dbt_dedup._row_hash(m, m.shown | map(attribute='quoted') | list) %}
    {% set condition = dbt_dedup._key_condition(m if m.hides_key else dict(m, key=dbt_dedup._on_model(m, m.key)), key, 'dedup_explain') %}
    {% set query -%}
select {{ dbt_dedup._describe_values(id) }} as id_values, count(*) over () as total_rows
from {{ built.read_from }}
where {{ row_hash ~ ' in (' ~ m.with_raw ~ '\nselect ' ~ row_hash ~ ' from _dedup_raw where ' ~ condition ~ ')' if m.hides_key else condition }}
order by 1
limit 10
    {%- endset %}
    {% set shown = dbt_dedup._query(query) %}
    {% set ids = ': ' ~ shown | map(attribute='id_values') | join('; ') if id and shown else '' %}
    {{ return('Readers get ' ~ dbt_dedup._rows_text(shown[0].total_rows if shown else 0) ~ ids ~ '.') }}
{% endmacro %}
