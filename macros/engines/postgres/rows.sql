{#
    The adapter's look-up reads information_schema, which leaves out materialized views.
    A domain counts as its base type.
#}
{% macro postgres__input_columns(relation) %}
    {% set lookup -%}
        select attname, case typtype when 'd' then format_type(typbasetype, typtypmod) else format_type(atttypid, atttypmod) end
        from pg_attribute
        inner join pg_type on pg_type.oid = atttypid
        where attrelid = to_regclass({{ dbt.string_literal(dbt.escape_single_quotes(relation.render())) }})
            and attnum > 0
            and not attisdropped
        order by attnum
    {%- endset %}
    {% set columns = [] %}
    {% for row in run_query(lookup) %}
        {% do columns.append({'name': row[0], 'dtype': row[1]}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro postgres__comparable_name(name, quoted) %}
    {{ return(name if quoted else dbt_dedup.default__comparable_name(name, quoted)) }}
{% endmacro %}


{# Numerics of different scales become a numeric with no limit. #}
{% macro postgres__type_facts(type) %}
    {{ return(dict(dbt_dedup.default__type_facts(type), widens=true)) }}
{% endmacro %}


{#
    Postgres has no QUALIFY, and DISTINCT ON needs no helper column. Under `keep`, each row with a
    NULL in its key gets a group of its own. A constant sorts nothing in a window, but would be a position here.
#}
{% macro postgres__winning_rows(input, key, terms, null_keys) -%}
{% set own_group = ['case when ' ~ dbt_dedup._has_null(key) ~ ' then row_number() over () end'] -%}
{% set group = (key + (own_group if null_keys == 'keep' else [])) | join(', ') -%}
select distinct on ({{ group }}) *
from {{ input.sql }}
order by {{ group }}
{%- for term in terms if not dbt_dedup._is_literal(term.expression) %}, {{ dbt_dedup._order_sql([term]) }}{% endfor %}
{%- endmacro %}


{# Postgres cannot leave a column out of `*`, so the row travels beside its position as one value. #}
{% macro postgres__rows_in_read_order(input) %}
    {% set numbered = dbt_dedup._fresh_cte_name('read', [input]) %}
    {% set cte -%}
with {{ numbered }} as (
    select _dbt_dedup_row, row_number() over () as _dbt_dedup_position
    from (select * from {{ input.sql }}) as _dbt_dedup_row
)
    {%- endset %}
    {% set sql = numbered ~ '\ncross join lateral (select (_dbt_dedup_row).*) as _dbt_dedup_input' %}
    {{ return({'cte': cte, 'columns': '_dbt_dedup_input.*', 'sql': sql, 'position': '_dbt_dedup_position'}) }}
{% endmacro %}


{#
    Every branch must compile for every type, so each starts from the value's text. `coalesce`
    reveals the type behind a domain. Equal numerics may differ in their trailing zeros.
#}
{% macro postgres__digest_text(value) -%}
    {%- set text = 'cast(' ~ value ~ ' as text)' -%}
    case pg_typeof(coalesce({{ value }}, null))
        when 'timestamptz'::regtype then ({{ text }}::timestamptz at time zone 'UTC')::text
        when 'timestamptz[]'::regtype then left({{ text }}, 0) || array(
            select _dbt_dedup_instant at time zone 'UTC' from unnest({{ text }}::timestamptz[]) as _dbt_dedup_instant
        )::text
        when 'numeric'::regtype then regexp_replace({{ text }}, '(\.\d*[1-9])0+$|\.0+$', '\1')
        when 'float8'::regtype then regexp_replace({{ text }}, '^-0$', '0')
        when 'float4'::regtype then regexp_replace({{ text }}, '^-0$', '0')
        else {{ text }}
    end
{%- endmacro %}


{% macro postgres__value_at(value, group, place) %}
    {{ return(dbt_dedup._lagged_value(value, group, place)) }}
{% endmacro %}
