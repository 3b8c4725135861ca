{# The config `persist_docs`. dbt-spark's own macros let Spark read a backslash or `${…}` in a description. #}

{# What is to be stored: the relation's `comment` or none, and those of its `columns`, by lower-case name. #}
{% macro _spark_docs(relation) %}
    {% set node = dbt_dedup._model_at(relation) %}
    {% set wanted = (node.config.get('persist_docs') if node else none) or {} %}
    {% set columns = {} %}
    {% for name, column in (node.columns if wanted.get('columns') else {}).items() if column.description %}
        {% do columns.update({name | lower: column.description}) %}
    {% endfor %}
    {{ return({'comment': node.description if wanted.get('relation') else none, 'columns': columns}) }}
{% endmacro %}


{# Each change is a commit, so only what differs is sent. A view got its comments as it was created. #}
{% macro spark__store_docs(relation) %}
    {% set docs = dbt_dedup._spark_docs(relation) %}
    {% if not relation.is_table or not docs.values() | select | list %}
        {{ return(none) }}
    {% endif %}
    {% set described = dbt_dedup._query('describe table extended ' ~ relation) %}
    {% set comments = described | selectattr('col_name', 'equalto', 'Comment') | map(attribute='data_type') | list %}
    {% if docs.comment and docs.comment not in comments %}
        {% do dbt_dedup._execute(dbt_dedup.default__comment_on(relation, docs.comment)[0]) %}
    {% endif %}

    {% for column, row in zip(dbt_dedup._describe_table(relation, relation), described) %}
        {% set comment = docs.columns.get(column.name | lower) %}
        {% if comment and comment != row.comment %}
            {% do dbt_dedup._execute(
                'alter table ' ~ relation ~ ' alter column ' ~ column.quoted ~ ' comment ' ~ dbt_dedup._text(comment)
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
