{#
    An engine gives the sides of a comparison one type, and may round or reword values to do so. This returns an
    expression for each of `terms`, which name `columns` of `inputs`, that reaches that type unaltered or fails the
    query.
    Types that never go together are refused at once.
#}
{% macro _in_common_type(macro_name, inputs, terms, columns) %}
    {% set sides = [] %}
    {% for input, term, column in zip(inputs, terms, columns) %}
        {% do sides.append(dict(dbt_dedup._type_facts(column), term=term, input=input, column=column.name)) %}
    {% endfor %}
    {% if sides | map(attribute='name') | unique | list | length == 1 %}
        {{ return(terms) }}
    {% endif %}

    {% set described = [] %}
    {% for side in sides %}
        {% do described.append("'" ~ side.column ~ "' is " ~ side.name ~ ' in ' ~ side.input.label) %}
    {% endfor %}
    {% set fault = macro_name ~ ': ' ~ described | join(', and ') ~ '. ' %}

    {# `select null as note` has some type or other, so a column that holds no value goes with any. #}
    {% set typed = sides | rejectattr('family', 'equalto', 'null') | list %}
    {% set filled = typed %}
    {% if not dbt_dedup._go_together(typed) %}
        {% if dbt_dedup._is_only_compiling() %}
            {{ return(terms) }}
        {% endif %}
        {% set filled = dbt_dedup._sides_with_values(typed) or typed[:1] %}
        {% if not dbt_dedup._go_together(filled) %}
            {% do dbt_dedup._fail(
                fault ~ 'Comparing them could alter values, or take different ones for equal. Cast one side first.'
            ) %}
        {% endif %}
    {% endif %}

    {% set expressions = [] %}
    {% for side in sides %}
        {% if side.family == 'null' %}
            {% set change = {} %}
        {% elif side.name in filled | map(attribute='name') | list %}
            {% set change = dbt_dedup._widening(side, filled) %}
        {% else %}
            {% set change = {'misfit': side.term ~ ' is not null', 'type': filled[0].name} %}
        {% endif %}
        {% set value = dbt_dedup._guarded(side.term, change.misfit, fault) %}
        {% do expressions.append('cast(' ~ value ~ ' as ' ~ change.type ~ ')' if change.type else value) %}
    {% endfor %}
    {{ return(expressions) }}
{% endmacro %}


{# Whole numbers go with floats, but a decimal fraction such as 0.1 is no float. #}
{% macro _go_together(sides) %}
    {% set families = sides | map(attribute='family') | unique | sort | list %}
    {% set has_fractions = sides | selectattr('scale') | list %}
    {{ return(
        families | length < 2
            or families == ['padded', 'text']
            or (families == ['exact', 'float'] and not has_fractions)
    ) }}
{% endmacro %}


{% macro _sides_with_values(sides) %}
    {% set found = [] %}
    {% for side in sides %}
        {% if run_query('select 1 as found from ' ~ side.input.sql ~ ' where ' ~ side.term ~ ' is not null limit 1').rows | length %}
            {% do found.append(side) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{#
    What `side` needs to meet all of `sides`: a `type` to be cast to, and the condition `misfit` of a value too large
    for it.
#}
{% macro _widening(side, sides) %}
    {% if side.family == 'padded' and sides | selectattr('family', 'equalto', 'text') | list %}
        {{ return({'type': dbt.type_string() | trim | lower}) }}
    {% elif side.family != 'exact' %}
        {{ return({}) }}
    {% endif %}

    {% set too_large = 'abs(' ~ side.term ~ ' * 1e0) >= ' %}
    {% set float_bits = sides | selectattr('family', 'equalto', 'float') | map(attribute='digits') | list %}
    {% if float_bits %}
        {% set limit = 2 ** (float_bits | min) %}
        {{ return({'misfit': too_large ~ limit ~ 'e0'} if side.digits >= limit | string | length else {}) }}
    {% endif %}

    {# A decimal has 38 digits. Where two need more, engines keep the whole digits and round the fraction. #}
    {% set scale = sides | map(attribute='scale') | max %}
    {% if sides | map(attribute='digits') | max + scale <= 38 or not sides | rejectattr('widens') | list %}
        {{ return({}) }}
    {% endif %}
    {{ return({
        'type': 'decimal(38, ' ~ scale ~ ')',
        'misfit': too_large ~ '1e' ~ (38 - scale) if side.digits + scale > 38 else none
    }) }}
{% endmacro %}


{#
    `term`, failing the query where `misfit` holds.
    Engines escape quotes and backslashes in different ways, so the message has neither.
#}
{% macro _guarded(term, misfit, fault) %}
    {% set message = 'dbt_dedup: ' ~ fault
        ~ 'A value does not fit the type that the sides share. Cast one side first.' %}
    {% set literal = "'" ~ modules.re.sub('[\'"`\\\\;]', '', message) ~ "'" %}
    {{ return(adapter.dispatch('value_or_error', 'dbt_dedup')(term, misfit, literal) if misfit else term) }}
{% endmacro %}


{% macro default__value_or_error(value, condition, message) -%}
    case when {{ dbt_dedup._zero_or_error(condition, message) }} = 0 then {{ value }} end
{%- endmacro %}
