{# Reads text such as '7 days' into `amount` and `unit`. #}
{% macro _duration(value, context, units=['second', 'minute', 'hour', 'day', 'week', 'month', 'year'], faults=none) %}
    {% set parts = modules.re.search('^\\s*([0-9]+)\\s*([a-z]+?)s?\\s*$', value | string | lower) %}
    {% if not parts %}
        {{ return(dbt_dedup._fail(
            context ~ " must be a whole number and a unit, such as '7 days' or '90 seconds', but is " ~ tojson(value)
            ~ '.',
            faults
        )) }}
    {% endif %}
    {% do dbt_dedup._require_choice(parts.group(2), units, context ~ ': its unit', faults) %}
    {{ return({'amount': parts.group(1) | int, 'unit': parts.group(2)}) }}
{% endmacro %}
