{#
    The driver reports neither lengths nor collations, so a copy of the query is described. DEFAULT_DDL_COLLATION may give
    a copy a collation that the query lacks, while a view only inherits. `collations` has the columns in which the two differ.
    https://docs.snowflake.com/en/sql-reference/collation
#}
{% macro snowflake__describe(relation, query) %}
    {% set columns, collations = dbt_dedup._snowflake_columns_as('table', relation, query), {} %}
    {% set is_collated = 'collate' in columns | map('last') | join(' ') | lower %}
    {% for copied, viewed in zip(columns, dbt_dedup._snowflake_columns_as('view', relation, query) if is_collated else []) %}
        {% do collations.update({copied[0]: copied[1]} if 'collate' in copied[1] | lower and 'collate' not in viewed[1] | lower else {}) %}
    {% endfor %}
    {{ return({'columns': columns, 'collations': collations}) }}
{% endmacro %}


{# The name is qualified, since the connection's schema may not exist. https://docs.snowflake.com/en/sql-reference/sql/desc-table #}
{% macro _snowflake_columns_as(kind, relation, query) %}
    {% set name = relation.without_identifier() ~ '._dedup_described' ~ ('_view' if kind == 'view' else '') %}
    {% do dbt_dedup._execute('create or replace temporary ' ~ kind ~ ' ' ~ name ~ ' as\nselect * from (\n' ~ query ~ '\n) as described limit 0') %}
    {% set columns = [] %}
    {% for row in dbt_dedup._query('describe ' ~ kind ~ ' ' ~ name) %}
        {% do columns.append([row.name, row.type]) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# A comparison takes the collation of whichever side has one, so the stored loser 'a' would hide the survivor 'A'. #}
{% macro snowflake__check_model(m) %}
    {% for column in (m.ranked if m.run.store.outlives_raw else m.carried) if column.collation %}
        {% do dbt_dedup._stop(m.run,
            'the column ' ~ column.name ~ ' has no collation, but DEFAULT_DDL_COLLATION makes a copy of it ' ~ column.collation
            ~ ', so different values could be taken for equal. Nothing was changed. Give the column a collation in the model, or run:'
            ~ ' alter schema ' ~ m.home.without_identifier() ~ " set default_ddl_collation = ''"
        ) %}
    {% endfor %}
{% endmacro %}


{#
    Unlike SHOW, this query does not fail where the schema is missing. It leaves out our temporary copies. A view's text is its whole
    statement, with the comment that dbt appends. https://docs.snowflake.com/en/sql-reference/info-schema/tables
#}
{% macro snowflake__catalog(relation, names) %}
    {% set query -%}
select table_name as name, case when is_dynamic = 'YES' then 'dynamic table' when table_type like '%VIEW' then 'view' else 'table' end as kind
from {{ relation.include(schema=false, identifier=false) }}.information_schema.tables
where table_schema = {{ dbt_dedup._text(dbt_dedup._listed_name(relation, 'schema')) }}{{ dbt_dedup._among_names('table_name', names) }}
    and not startswith(table_name, '_DEDUP_DESCRIBED')
    {%- endset %}
    {% set rows = [] %}
    {% for row in dbt_dedup._query(query) %}
        {% set text = dbt_dedup._snowflake_show('views', relation).get('text') if row.kind == 'view' and names and row.name == names[0] else none %}
        {% do rows.append(dict(row, definition=modules.re.sub('(?s)/\\*.*?\\*/', '', text or ''))) %}
    {% endfor %}
    {% for task in (dbt_dedup._query('show tasks in schema ' ~ relation.without_identifier()) if rows and not names else []) %}
        {% do rows.append({'name': task.name, 'kind': 'task', 'definition': ''}) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{#
    The row that SHOW gives for one of the `objects`, such as 'tasks'; empty if there is none.
    LIKE ignores case and has wildcards, so it only narrows the list.
    https://docs.snowflake.com/en/sql-reference/sql/show
#}
{% macro _snowflake_show(objects, relation) %}
    {% set name = dbt_dedup._listed_name(relation) %}
    {% set pattern = dbt_dedup._text(name | replace('\\', '_')) %}
    {% set rows = dbt_dedup._query('show ' ~ objects ~ ' like ' ~ pattern ~ ' in schema ' ~ relation.without_identifier()) %}
    {{ return(rows | selectattr('name', 'equalto', name) | first | default({})) }}
{% endmacro %}
