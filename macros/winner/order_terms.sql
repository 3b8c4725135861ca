{#
    Parses `order_by` into terms of `expression`, `direction` and `nulls`.
    Engines disagree about where NULLs sort, so a term that does not say puts them last.
#}
{% macro _order_terms(order_by, context, faults=none) %}
    {% set pattern = '(?is)^(.*?)(?:\\s*\\b(asc|desc))?(?:\\s*\\bnulls\\s+(first|last))?$' %}
    {% set terms = [] %}
    {% for text in dbt_dedup._split_terms(order_by, context, faults) %}
        {% set expression, direction, nulls = modules.re.match(pattern, text).groups() %}
        {% if not expression %}
            {% do dbt_dedup._fail(context ~ " has a term with nothing to sort by: '" ~ text ~ "'.", faults) %}
        {% endif %}
        {% do terms.append(dbt_dedup._order_term(expression, direction or 'asc', nulls or 'last')) %}
    {% endfor %}
    {{ return(terms) }}
{% endmacro %}


{% macro _order_term(expression, direction='asc', nulls='last') %}
    {{ return({'expression': expression, 'direction': direction | lower, 'nulls': nulls | lower}) }}
{% endmacro %}


{% macro _order_sql(terms) -%}
    {%- for term in terms -%}
        {{ adapter.dispatch('sort_term', 'dbt_dedup')(term) }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{% macro default__sort_term(term) -%}
    {{ term.expression }} {{ term.direction }} nulls {{ term.nulls }}
{%- endmacro %}


{# The same order from its other end. #}
{% macro _reversed(terms) %}
    {% set opposite = {'asc': 'desc', 'desc': 'asc', 'first': 'last', 'last': 'first'} %}
    {% set reversed = [] %}
    {% for term in terms %}
        {% do reversed.append(dict(term, direction=opposite[term.direction], nulls=opposite[term.nulls])) %}
    {% endfor %}
    {{ return(reversed) }}
{% endmacro %}
