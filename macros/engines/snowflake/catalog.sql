{#
    The driver reports neither lengths nor collations, so a copy of the query is described.
    DEFAULT_DDL_COLLATION may give a copy a collation that the query lacks, while a view only inherits.
    `collations` has the columns in which the two differ. https://docs.snowflake.com/en/sql-reference/collation
#}
{% macro snowflake__describe(relation, query) %}
    {% set columns = dbt_dedup._snowflake_describe_as('table', relation, query) %}
    {% if 'collate' not in columns | map('last') | join(' ') | lower %}
        {{ return({'columns': columns}) }}
    {% endif %}

    {% set collations = {} %}
    {% for copied, viewed in zip(columns, dbt_dedup._snowflake_describe_as('view', relation, query)) %}
        {% if 'collate' in copied[1] | lower and 'collate' not in viewed[1] | lower %}
            {% do collations.update({copied[0]: copied[1]}) %}
        {% endif %}
    {% endfor %}
    {{ return({'columns': columns, 'collations': collations}) }}
{% endmacro %}


{#
    The [name, type] pairs of a temporary `kind` of relation that is made from `query`. It is dropped at once, because
    early builds of dbt v2 crash when they list one. Its name is qualified, since the connection's schema may not exist.
    https://docs.snowflake.com/en/sql-reference/sql/desc-table
#}
{% macro _snowflake_describe_as(kind, relation, query) %}
    {% set name = relation.without_identifier() ~ '._dedup_described' ~ ('_view' if kind == 'view' else '') %}
    {% set script -%}
declare
    description resultset;
begin
    create or replace temporary {{ kind }} {{ name }} as
    select * from (
{{ query }}
    ) as described limit 0;
    description := (describe {{ kind }} {{ name }});
    drop {{ kind }} {{ name }};
    return table(description);
end;
    {%- endset %}
    {% set columns = [] %}
    {% for row in dbt_dedup._query(dbt_dedup._snowflake_script_sql(script)) %}
        {% do columns.append([row.name, row.type]) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{#
    Unlike SHOW, this query does not fail where the schema is missing. It leaves out the temporary copies
    that other connections are describing. https://docs.snowflake.com/en/sql-reference/info-schema/tables
#}
{% macro snowflake__catalog(relation, names) %}
    {% set query -%}
select
    table_name as name,
    case when is_dynamic = 'YES' then 'dynamic table' when table_type like '%VIEW' then 'view' else 'table' end as kind
from {{ relation.include(schema=false, identifier=false) }}.information_schema.tables
where table_schema = {{ dbt_dedup._text(dbt_dedup._listed_name(relation, 'schema')) }}
        {{- dbt_dedup._among_names('table_name', names) }}
    and not startswith(table_name, '_DEDUP_DESCRIBED')
    {%- endset %}

    {# A view's text costs a request, so only that of `relation` is fetched. dbt's query comment is taken out of it. #}
    {% set rows = [] %}
    {% for row in dbt_dedup._query(query) %}
        {% set needs_text = row.kind == 'view' and names and row.name == names[0] %}
        {% set text = dbt_dedup._snowflake_show('views', relation).get('text') if needs_text else none %}
        {% do rows.append(dict(row, definition=modules.re.sub('(?s)/\\*.*?\\*/', '', text or ''))) %}
    {% endfor %}

    {# A listing of the whole schema has its tasks too. A schema with no table may be missing. #}
    {% if rows and not names %}
        {% for task in dbt_dedup._query('show tasks in schema ' ~ relation.without_identifier()) %}
            {% do rows.append({'name': task.name, 'kind': 'task', 'definition': ''}) %}
        {% endfor %}
    {% endif %}
    {{ return(rows) }}
{% endmacro %}


{#
    The row that SHOW gives for one of the `objects`, such as 'tasks'; empty if there is none.
    LIKE ignores case and has wildcards, so it only narrows the list.
    https://docs.snowflake.com/en/sql-reference/sql/show
#}
{% macro _snowflake_show(objects, relation) %}
    {% set name = dbt_dedup._listed_name(relation) %}
    {% set query -%}
show {{ objects }} like {{ dbt_dedup._text(name | replace('\\', '_')) }} in schema {{ relation.without_identifier() }}
    {%- endset %}
    {{ return(dbt_dedup._query(query) | selectattr('name', 'equalto', name) | first | default({})) }}
{% endmacro %}


{% macro snowflake__schemas_with(relation) %}
    {{ return(dbt_dedup._standard_schemas_with(relation)) }}
{% endmacro %}
