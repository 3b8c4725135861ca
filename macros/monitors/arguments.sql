{# The share of losers above which dedup_table serves better. duplicate_density and dedup_advice both use it. #}
{% macro _default_max_share() %}
    {{ return(0.05) }}
{% endmacro %}


{# A check's arguments, parsed. `unknown` holds those that it does not take. #}
{% macro _check_arguments(context, given, unknown={}) %}
    {% for name in unknown %}
        {% if name == 'column_name' %}
            {% do dbt_dedup._fail(
                context ~ " is attached to a column. Attach it to the model: it reads the model's meta.dedup."
            ) %}
        {% endif %}
        {% do dbt_dedup._fail(
            context ~ " has no argument '" ~ name ~ "'. "
            ~ (dbt_dedup._did_you_mean(name, given | list) if given else 'It takes none.')
        ) %}
    {% endfor %}

    {% set arguments = {} %}
    {% for name, value in given.items() %}
        {% set about = context ~ ": the argument '" ~ name ~ "'" %}
        {% if name == 'max_share' %}
            {% do arguments.update(max_share=none if value is none else dbt_dedup._share(value, about)) %}
        {% elif name in ['columns', 'ignore'] %}
            {% do arguments.update({name: [] if value is none else dbt_dedup._split_terms(value, about)}) %}
        {% elif value is none %}
            {% do dbt_dedup._fail(about ~ " is required. Give a duration, such as '2 hours'.") %}
        {% else %}
            {% do arguments.update({name: dbt_dedup._duration(value, about)}) %}
        {% endif %}
    {% endfor %}
    {{ return(arguments) }}
{% endmacro %}


{# A share of 1 could never be exceeded, and is more likely meant as 1%. #}
{% macro _share(value, context) %}
    {% set share = value | float
        if dbt_dedup._full_match('\\s*(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\s*', value | string)
        else -1 %}
    {% if share < 0 or share >= 1 %}
        {% do dbt_dedup._fail(
            context ~ " must be a number from 0 to below 1, such as 0.02 for 2%, but is '" ~ value ~ "'."
        ) %}
    {% endif %}
    {{ return(share) }}
{% endmacro %}
