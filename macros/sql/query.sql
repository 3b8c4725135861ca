{# The two macros that ask the engine something. Whatever changes a relation goes through `_write`. #}

{% macro _execute(statement) %}
    {% do adapter.execute(statement, auto_begin=false) %}
{% endmacro %}


{# The rows of a query, as mappings with lower-case keys. Select times as text, and flags as 0 or 1. #}
{% macro _query(query) %}
    {% set table = adapter.execute(query, auto_begin=false, fetch=true)[1] %}
    {% set names = table.column_names | map('lower') | list %}
    {% set rows = [] %}
    {% for row in table.rows %}
        {% do rows.append(dict(zip(names, row.values()))) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{% macro _count_rows(query) %}
    {% set counting -%}
select count(*) as found from (
{{ query }}
) as _dedup_counted
    {%- endset %}
    {{ return(dbt_dedup._query(counting)[0].found | int) }}
{% endmacro %}
