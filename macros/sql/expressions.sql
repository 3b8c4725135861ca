{# Small pieces of SQL that engines spell differently, or that many queries share. #}

{#
    What this engine can do, and what it calls things. docs/engines.md lists the fields. A run asks some
    seventy times, and under dbt 1.x a dispatch is slow, so there the answer is kept in the node's own context.
#}
{% macro _traits() %}
    {% if dbt_dedup_traits is defined %}
        {{ return(dbt_dedup_traits) }}
    {% endif %}
    {% set traits = adapter.dispatch('traits', 'dbt_dedup')() %}
    {% do context.update(dbt_dedup_traits=traits) if dbt_version.startswith('1.') %}
    {{ return(traits) }}
{% endmacro %}


{# A text literal. `{'sql': ...}` stands for a text that only the engine knows, such as a script's variable. Most texts are times or names, which need no dispatch. #}
{% macro _text(value) %}
    {% if value is mapping %}
        {{ return(value.sql) }}
    {% elif value is string and not modules.re.search('[^A-Za-z0-9_ :.,/-]', value) %}
        {{ return("'" ~ value ~ "'") }}
    {% endif %}
    {{ return('null' if value is none else adapter.dispatch('text_literal', 'dbt_dedup')(value | string)) }}
{% endmacro %}


{% macro _as_text(expression) %}
    {{ return('cast(' ~ expression ~ ' as ' ~ dbt_dedup._traits().text_type ~ ')') }}
{% endmacro %}


{# A column of any type as text for people. #}
{% macro _value_text(column) %}
    {{ return(adapter.dispatch('value_text', 'dbt_dedup')(column.quoted, column.type)) }}
{% endmacro %}


{% macro _count_if(condition) %}
    {{ return('count(case when ' ~ condition ~ ' then 1 end)') }}
{% endmacro %}


{% macro _same(left, right) %}
    {{ return(adapter.dispatch('same_value', 'dbt_dedup')(left, right)) }}
{% endmacro %}


{# An expression that is 0 unless `condition` holds, and then fails the statement with the text `message`. #}
{% macro _zero_or_error(condition, message) %}
    {{ return(adapter.dispatch('zero_or_error', 'dbt_dedup')(condition, message)) }}
{% endmacro %}


{% macro _names(columns) %}
    {{ return(columns | map(attribute='quoted') | join(', ')) }}
{% endmacro %}


{# SQL for text such as `order_id = 7, region = NULL`. #}
{% macro _describe_values(columns) %}
    {% set parts = [] %}
    {% for column in columns %}
        {% set label = ('' if loop.first else ', ') ~ (column.get('expression') or column.name) ~ ' = ' %}
        {% do parts.append(dbt_dedup._text(label) ~ ' || coalesce(' ~ dbt_dedup._value_text(column) ~ ", 'NULL')") %}
    {% endfor %}
    {{ return(parts | join(' || ') or dbt_dedup._as_text('null')) }}
{% endmacro %}
