{#
    A statement checks the fence when it starts, and commits when it ends, perhaps long after another run has taken
    over. Delta then refuses a merge, an overwrite or a replace of a table to which that run has added rows.
#}

{# The later run may have no row to write. But Delta fails every write that began before a table's properties changed. #}
{% macro spark__cancel_writes(m, table) %}
    {{ return(['alter table ' ~ table ~ ' set tblproperties ' ~ dbt_dedup._spark_pairs({'dbt_dedup.run': m.run.holder})]) }}
{% endmacro %}


{% macro spark__new_table(relation, query) %}
    {{ return('create ' ~ dbt_dedup._spark_helper_sql(relation, query)) }}
{% endmacro %}


{% macro spark__replace_table(relation, query) %}
    {{ return('create or replace ' ~ dbt_dedup._spark_helper_sql(relation, query)) }}
{% endmacro %}


{# Column mapping allows any name. #}
{% macro _spark_helper_sql(relation, query) -%}
table {{ relation }} using delta
comment 'dbt_dedup: made for the model that it is named after.'
tblproperties {{ dbt_dedup._spark_pairs(dict(dbt_dedup._spark_isolation(), **{'delta.columnMapping.mode': 'name'})) }}
as
{{ query }}
{%- endmacro %}


{#
    Under Databricks' defaults, two writes need not conflict if one only adds rows, or if they change different rows.
    https://docs.databricks.com/aws/en/optimizations/isolation-level
#}
{% macro _spark_isolation() %}
    {{ return({'delta.isolationLevel': 'Serializable', 'delta.enableDeletionVectors': 'false'}) }}
{% endmacro %}


{% macro _spark_pairs(values) %}
    {% set pairs = [] %}
    {% for name, value in values.items() %}
        {% set text = value | lower if value is boolean else value | string %}
        {% do pairs.append(dbt_dedup._text(name) ~ ' = ' ~ dbt_dedup._text(text)) %}
    {% endfor %}
    {{ return('(' ~ pairs | join(', ') ~ ')') }}
{% endmacro %}


{% macro spark__overwrite(relation, query) -%}
insert overwrite table {{ relation }}
select * from (
{{ query }}
) as _dedup_new
{%- endmacro %}


{# A comment is a commit of its own. Each helper is created with one, so only the kept rows get a warning as well. #}
{% macro spark__comment_on(relation, text) %}
    {{ return(dbt_dedup.default__comment_on(relation, text) if relation.identifier.endswith('_dedup_kept') else []) }}
{% endmacro %}


{# Spark can give a view's columns their comments only as it creates the view. #}
{% macro spark__create_view(relation, query, shape) -%}
    {%- set docs = dbt_dedup._spark_docs(relation) -%}
create or replace view {{ relation }}
    {%- if docs.columns %} (
        {%- for column in dbt_dedup._columns_of(dbt_dedup._describe(relation, shape)) %}
            {%- set comment = docs.columns.get(column.name | lower) %}
    {{ column.quoted }}{{ ' comment ' ~ dbt_dedup._text(comment) if comment }}{{ ',' if not loop.last }}
        {%- endfor %}
)
    {%- endif %}
    {%- if docs.comment %} comment {{ dbt_dedup._text(docs.comment) }}{% endif %} as
{{ query }}
{%- endmacro %}


{# `create or replace` drops the view first, which readers can notice, and its grants with it. #}
{% macro spark__replace_view(relation, query, shape) -%}
    {%- if dbt_dedup._spark_docs(relation).values() | select | list -%}
        {{ return(adapter.dispatch('create_view', 'dbt_dedup')(relation, query, shape)) }}
    {%- endif -%}
alter view {{ relation }} as
{{ query }}
{%- endmacro %}
