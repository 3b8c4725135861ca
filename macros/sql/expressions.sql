{# Small pieces of SQL that engines spell differently, or that many queries share. #}

{#
    What this engine can do, and what it calls things. docs/contributing/engines.md lists the fields, to which this adds `quote`,
    the engine's mark around a name, and `quoted_name`, a regular expression for a name in that mark or in the
    double quotes that settings use on every engine.

    A run asks many times, and under dbt 1.x a dispatch is slow, so there the answer is kept in the node's context.
#}
{% macro _traits() %}
    {% if dbt_dedup_traits is defined %}
        {{ return(dbt_dedup_traits) }}
    {% endif %}
    {% set quote = adapter.quote('name')[0] %}
    {% set in_quotes = '"(?:[^"]|"")+"' %}
    {% set traits = dict(
        adapter.dispatch('traits', 'dbt_dedup')(),
        quote=quote,
        quoted_name=in_quotes ~ '|' ~ in_quotes.replace('"', quote)
    ) %}
    {% if dbt_version.startswith('1.') %}
        {% do context.update(dbt_dedup_traits=traits) %}
    {% endif %}
    {{ return(traits) }}
{% endmacro %}


{#
    A text literal. `{'sql': ...}` stands for a text that only the engine knows, such as a script's variable.
    Most texts are times or names, which every engine writes alike.
#}
{% macro _text(value) %}
    {% if value is none %}
        {{ return('null') }}
    {% elif value is mapping %}
        {{ return(value.sql) }}
    {% elif value is string and not modules.re.search('[^A-Za-z0-9_ :.,/-]', value) %}
        {{ return("'" ~ value ~ "'") }}
    {% endif %}
    {{ return(adapter.dispatch('text_literal', 'dbt_dedup')(value | string)) }}
{% endmacro %}


{% macro _as_text(expression) %}
    {{ return('cast(' ~ expression ~ ' as ' ~ dbt_dedup._traits().text_type ~ ')') }}
{% endmacro %}


{# A column of any type as text for people. #}
{% macro _value_text(column) %}
    {{ return(adapter.dispatch('value_text', 'dbt_dedup')(column.quoted, column.type)) }}
{% endmacro %}


{% macro _same(left, right) %}
    {{ return(adapter.dispatch('same_value', 'dbt_dedup')(left, right)) }}
{% endmacro %}


{# The condition that all of `conditions` hold. One that is none is left out. #}
{% macro _all_of(conditions) %}
    {{ return(conditions | select | join('\n        and ') or '1 = 1') }}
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


{# The least of `values` that is not NULL. Engines disagree on what `least` makes of a NULL. #}
{% macro _earliest(values) %}
    {% set known = [] %}
    {% for value in values %}
        {% do known.append('coalesce(' ~ ([value] + values | reject('equalto', value) | list) | join(', ') ~ ')') %}
    {% endfor %}
    {{ return('least(' ~ known | join(', ') ~ ')' if values | length > 1 else values[0]) }}
{% endmacro %}
