{# Spellings that give the same rows as the defaults, and a better plan on Spark. #}

{# One join, which Spark broadcasts while the sets are small. A reader's filters pass it, and skip RAW's files. #}
{% macro spark__without_losers(sets, is_lost, matches, filter) -%}
left anti join {{ dbt_dedup._all_losers_sql(sets, is_lost) }} on {{ matches }}
where {{ filter }}
{%- endmacro %}


{% macro spark__rows_among(m, columns, keys, source) -%}
{{ source }} left semi join {{ keys }} on {{ dbt_dedup._has_key(columns) }}
{%- endmacro %}


{# Spark runs a CTE again for each use, so finding the repeated keys first would double every scan and shuffle. #}
{% macro spark__repeating_rows(m, source, scope) %}
    {{ return(dbt_dedup._all_rows_unsearched(source)) }}
{% endmacro %}
