{# dbt's list of columns has no precisions or zones, so a second query asks for the types. Neither reads a row. #}
{% macro trino__describe(relation, query) %}
    {% set empty = 'select * from (\n' ~ query ~ '\n) as described limit 0' %}
    {% set names = adapter.get_column_schema_from_query(empty) | map(attribute='name') | map('lower') | list %}
    {% set types -%}
select {% for _ in names %}typeof(c{{ loop.index }}) as t{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
from (values 0) as one_row
left join ({{ empty }}) as no_rows (
    {% for _ in names %}c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
) on true
    {%- endset %}
    {% set found = dbt_dedup._query(types)[0] %}
    {% set columns = [] %}
    {% for name in names %}
        {% do columns.append([name, found['t' ~ loop.index]]) %}
    {% endfor %}
    {{ return({'columns': columns}) }}
{% endmacro %}


{# Trino lists every name in lower case, and a materialized view as a table. #}
{% macro trino__catalog(relation, names) %}
    {% set listing = relation.include(schema=false, identifier=false) ~ '.information_schema' %}
    {% set schema = dbt_dedup._text(relation.schema | lower) %}
    {% set wanted = 'table_schema = ' ~ schema ~ dbt_dedup._among_names('table_name', names) %}
    {% set query -%}
select
    table_name as name,
    case when is_materialized then 'materialized view' when table_type = 'VIEW' then 'view' else 'table' end as kind,
    view_definition as definition
from (select table_name, table_type from {{ listing }}.tables where {{ wanted }}) as relations
left join (
    select table_name, view_definition from {{ listing }}.views where {{ wanted }}
) as definitions using (table_name)
left join (
    select name as table_name, true as is_materialized
    from system.metadata.materialized_views
    where catalog_name = {{ dbt_dedup._text(relation.database | lower) }} and schema_name = {{ schema }}
) as materialized_views using (table_name)
    {%- endset %}
    {{ return(dbt_dedup._query(query)) }}
{% endmacro %}


{% macro trino__schemas_with(relation) %}
    {% set as_listed = relation.incorporate(path={'identifier': relation.identifier | lower}) %}
    {{ return(dbt_dedup._standard_schemas_with(as_listed)) }}
{% endmacro %}
