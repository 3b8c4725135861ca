{#
    Splits SQL text at its top-level commas, so that `coalesce(a, b) desc, c` is two terms.
    Commas inside brackets and quotes stay, and comments go. A list is split item by item.
    `context` opens any error: it names the caller and the argument.
#}
{% macro _split_terms(value, context, faults=none) %}
    {% set items = [value] if value is string else value %}
    {% if not dbt_dedup._is_list(items) or items | reject('string') | list %}
        {{ return(
            dbt_dedup._fail(context ~ ' must be SQL text or a list of SQL texts, but is ' ~ value ~ '.', faults) or []
        ) }}
    {% endif %}

    {% set token_pattern = "(?s)'(?:[^']|'')*'" ~ '|"(?:[^"]|"")*"'
        ~ '|`[^`]*`|\\$\\$.*?\\$\\$|--[^\\n]*|/\\*.*?\\*/|\\w+|\\s+|.' %}
    {% set terms = [] %}
    {% for item in items %}
        {% set state = namespace(depth=0, term='', broken=false) %}
        {% for token in modules.re.findall(token_pattern, item) + [','] %}
            {% if token == ',' and state.depth == 0 %}
                {% do terms.append(state.term | trim) %}
                {% set state.term = '' %}
            {% else %}
                {% set state.depth = state.depth + (token in ['(', '[', '{']) - (token in [')', ']', '}']) %}
                {% set state.broken = state.broken or state.depth < 0 or token in ["'", '"', '`', ';'] %}
                {% set state.term = state.term ~ (' ' if token[:2] in ['--', '/*'] else token) %}
            {% endif %}
        {% endfor %}
        {% if state.broken or state.depth != 0 %}
            {{ return(
                dbt_dedup._fail(context ~ ' has an unbalanced bracket or quote, or a semicolon: ' ~ item, faults) or []
            ) }}
        {% endif %}
    {% endfor %}

    {% if '' in terms %}
        {{ return(dbt_dedup._fail(context ~ ' has an empty term: ' ~ tojson(value) ~ '.', faults) or []) }}
    {% endif %}
    {{ return(terms) }}
{% endmacro %}


{# `value` as a single SQL condition, without its comments. #}
{% macro _one_condition(value, context, faults=none) %}
    {% if value is not string or not value | trim %}
        {{ return(dbt_dedup._fail(context ~ ' must be one piece of text, but is ' ~ tojson(value) ~ '.', faults)) }}
    {% endif %}
    {% set conditions = dbt_dedup._split_terms(value, context, faults) %}
    {% if conditions | length > 1 %}
        {% do dbt_dedup._fail(context ~ " must be one condition. Join its parts with 'and' or 'or': " ~ value, faults) %}
    {% endif %}
    {{ return(conditions[0] if conditions else none) }}
{% endmacro %}
