{#
    A table that another materialization built may hold rows that RAW has lost. Unless the model keeps them,
    they are copied to a table that no run ever replaces or drops. Returns the warnings.
#}
{% macro _set_aside(start) %}
    {% set m, old = start.m, start.present.state %}
    {% set was_ours = (not old or old.rule.materialized == 'dedup_table') and (m.own.watermark.identifier in start.kinds or old and old.covered_to) %}
    {% set is_adopted = m.keeps and (m.relation in start.kept.sources | map('first') | list or dbt_dedup._discards(m)) %}
    {% if start.kinds.get(m.relation.identifier) != 'table' or is_adopted or not start.swapping %}
        {{ return([]) }}
    {% elif was_ours and (not old or old.writing or old.stored_rows == dbt_dedup._query('select count(*) as found from ' ~ m.relation)[0].found) %}
        {{ return([]) }}
    {% endif %}
    {% set query = dbt_dedup._orphaned_rows_sql(m, dbt_dedup._columns_of(dbt_dedup._describe(m.relation, 'select * from ' ~ m.relation))) %}
    {% set rows = dbt_dedup._query('select count(*) as orphans from (\n' ~ query ~ '\n) as _dedup_orphans')[0].orphans %}
    {% if not rows %}
        {{ return([]) }}
    {% endif %}

    {% set table = dbt_dedup._set_aside_tables(m).free %}
    {% do dbt_dedup._send(m, dbt_dedup._fenced_ddl_sql(m, ['create table ' ~ table ~ ' as\n' ~ query])) %}
    {% do dbt_dedup._progress(m, 'set ' ~ dbt_dedup._figure(rows) ~ ' rows aside in ' ~ table.identifier) %}
    {{ return([
        'the table that it replaced had ' ~ dbt_dedup._figure(rows) ~ ' rows whose key RAW lacks. The model does not show them, and they are set aside in ' ~ table
        ~ ". A dedup_table with on_purge: 'keep' would show such rows."
    ]) }}
{% endmacro %}


{# The tables of set-aside rows that are `taken`, and the first name that is `free`. #}
{% macro _set_aside_tables(m) %}
    {% set tables = [] %}
    {% for number in range(1, 100) %}
        {% do tables.append(dbt_dedup._beside(m.relation, '_dedup_set_aside' ~ ('_' ~ number if number > 1 else ''))) %}
    {% endfor %}
    {% set taken = dbt_dedup._look_up(tables).kinds.keys() | list %}
    {{ return({'taken': tables | selectattr('identifier', 'in', taken) | list, 'free': tables | rejectattr('identifier', 'in', taken) | first}) }}
{% endmacro %}


{# The rows of the model's present table, which has `columns`, whose key RAW lacks. Keys of another type are compared as text. #}
{% macro _orphaned_rows_sql(m, columns) -%}
    {%- set old_names, old_keys, raw_keys, matched = [], [], [], [] -%}
    {%- for column in m.key -%}
        {%- set old = dbt_dedup._as_found_in(m, columns, column) -%}
        {%- if not old -%}
            {{ return('select * from ' ~ m.relation) }}
        {%- endif -%}
        {%- do old_names.append(old.quoted) -%}
        {%- set is_alike = old.type == column.type -%}
        {%- do old_keys.append((old.quoted if is_alike else dbt_dedup._as_text(old.quoted)) ~ ' as _dedup_match_' ~ loop.index) -%}
        {%- do raw_keys.append(column.quoted if is_alike else dbt_dedup._as_text(column.quoted)) -%}
        {%- do matched.append(dict(column, quoted='_dedup_match_' ~ loop.index, type=column.type if is_alike else m.engine.text_type)) -%}
    {%- endfor -%}
    {#- Under `null_keys: keep`, a row with a NULL in its key is a record by itself, and only its id can find it in RAW. #}
    {%- for column in ((m.id or [none]) if m.null_keys == 'keep' else []) -%}
        {%- set old, name = column and dbt_dedup._as_found_in(m, columns, column), '_dedup_match_' ~ (matched | length + 1) -%}
        {%- do old_keys.append('case when ' ~ dbt_dedup._has_null(old_names) ~ ' then ' ~ (dbt_dedup._value_text(old) if old else "''") ~ ' end as ' ~ name) -%}
        {%- do raw_keys.append('case when ' ~ dbt_dedup._stands_alone(m) ~ ' then ' ~ (dbt_dedup._value_text(column) if old else dbt_dedup._as_text('null')) ~ ' end') -%}
        {%- do matched.append({'quoted': name, 'type': m.engine.text_type, 'collation': none}) -%}
    {%- endfor -%}
{{ m.with_raw }},
_dedup_old as {{ m.engine.inlined_cte }}(
    select {{ dbt_dedup._names(columns) }}, {{ old_keys | join(', ') }} from {{ m.relation }}
),
_dedup_lacking as (
    {{ dbt_dedup._keys_sql(matched, '_dedup_old') }}
    except
    select {{ raw_keys | join(', ') }} from _dedup_raw
)
select {{ dbt_dedup._names(columns) }}
from {{ dbt_dedup._rows_among(m, matched, '_dedup_lacking', '_dedup_old') }}
{%- endmacro %}
