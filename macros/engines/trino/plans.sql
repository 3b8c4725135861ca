{# Spellings that give the same rows as the defaults, and a better plan on Trino. #}

{# Trino turns a correlated NOT EXISTS with an inequality into an aggregation over every row of RAW. #}
{% macro trino__without_losers(sets, is_lost, matches, filter) %}
    {{ return(dbt_dedup._outer_join_sql(sets, is_lost, matches, filter)) }}
{% endmacro %}


{#
    Only plain equality, or a test for NULL, gives the scan of `source` a filter by which to skip files.
    Neither finds a NaN, or a nested value with a NULL in it, so such types take the default.
    https://trino.io/docs/current/admin/dynamic-filtering.html
#}
{% macro trino__rows_among(m, columns, keys, source) -%}
    {%- if not dbt_dedup._hashable(m, columns[:1]) -%}
        {{ return(dbt_dedup.default__rows_among(m, columns, keys, source)) }}
    {%- endif -%}
    {%- set first = columns[0].quoted -%}
    {%- set joined -%}
        select {{ source }}.* from {{ source }}
        inner join (select distinct * from {{ keys }}) as _dedup_keys on {{ dbt_dedup._has_key(columns, 2) }}
    {%- endset -%}
(
        {{ joined }} and {{ first }} = _dedup_key_1
    {%- if not columns[0].get('skips_nulls') %}
        union all
        {{ joined }} and {{ first }} is null and _dedup_key_1 is null
    {%- endif %}
    ) as {{ source }}
{%- endmacro %}


{#
    Trino runs a CTE again for each use, so finding the repeated keys first would double every scan.
    It ranks by hashing anyway.
#}
{% macro trino__repeating_rows(m, source, scope) %}
    {{ return(dbt_dedup._all_rows_unsearched(source)) }}
{% endmacro %}
