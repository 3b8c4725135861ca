{# `value` as the setting that `entry` declares takes it. What is wrong with it goes into `faults`, after `context`. #}
{% macro _checked_setting(entry, value, context, faults) %}
    {% if '<fill in>' in value | string %}
        {{ return(dbt_dedup._fail(context ~ ' still has a blank. Put your answer in the place of <fill in>.', faults)) }}

    {% elif entry.kind == 'choice' %}
        {% do dbt_dedup._require_choice(value, entry.choices, context, faults) %}
        {{ return(value) }}

    {% elif entry.kind == 'choices' %}
        {% set chosen = dbt_dedup._split_terms(value, context, faults) %}
        {% for choice in chosen %}
            {% do dbt_dedup._require_choice(choice, entry.choices, context, faults) %}
        {% endfor %}
        {{ return(chosen) }}

    {% elif entry.kind in ['count', 'count or all'] %}
        {{ return(dbt_dedup._checked_count(value, entry.least, entry.kind == 'count or all', context, faults)) }}

    {% elif entry.kind == 'duration' %}
        {{ return(dbt_dedup._duration(value, context, faults=faults)) }}

    {% elif entry.kind == 'zone' %}
        {{ return(dbt_dedup._checked_zone(value, context, faults)) }}

    {% elif entry.kind == 'order' %}
        {{ return(dbt_dedup._order_terms(value, context, faults)) }}

    {% elif entry.kind == 'columns' and not value and not entry.get('may_be_none') %}
        {{ return(
            dbt_dedup._fail(context ~ ' is required. Name the columns that make two rows the same record.', faults)
        ) }}

    {% elif entry.kind == 'columns' %}
        {{ return(dbt_dedup._split_terms(value, context, faults)) }}

    {% elif entry.kind == 'condition' %}
        {{ return(dbt_dedup._one_condition(value, context, faults)) }}

    {% elif entry.kind == 'fill' %}
        {{ return(dbt_dedup._fill_argument(value, context, faults)) }}

    {% elif value is not string or not value | trim %}
        {{ return(dbt_dedup._fail(context ~ ' must be one piece of text, but is ' ~ tojson(value) ~ '.', faults)) }}
    {% endif %}
    {{ return(value | trim) }}
{% endmacro %}


{# 'all', where it is allowed, is given as none: no limit. #}
{% macro _checked_count(value, least, allows_all, context, faults) %}
    {% if allows_all and value == 'all' %}
        {{ return(none) }}
    {% endif %}
    {% set is_whole = value is number and value is not boolean and value == value | int %}
    {% if not is_whole or value < least %}
        {% set expected = 'a whole number of at least ' ~ least ~ (", or 'all'" if allows_all else '') %}
        {{ return(dbt_dedup._fail(context ~ ' must be ' ~ expected ~ ', but is ' ~ tojson(value) ~ '.', faults)) }}
    {% endif %}
    {{ return(value | int) }}
{% endmacro %}


{# dbt v2 has no list of zones, and raises an error of its own for one that it does not know. #}
{% macro _checked_zone(value, context, faults) %}
    {% if value == 'UTC' or modules.pytz.all_timezones is undefined %}
        {{ return(modules.pytz.timezone(value) | string) }}
    {% endif %}
    {% for zone in modules.pytz.all_timezones if zone | lower == value | string | lower %}
        {{ return(zone) }}
    {% endfor %}
    {% set zone = dbt_dedup._misspelt(value, modules.pytz.common_timezones) %}
    {% set hint = " Did you mean '" ~ zone ~ "'?" if zone else '' %}
    {{ return(dbt_dedup._fail(
        context ~ " must be an IANA zone such as Europe/Paris, but is '" ~ value ~ "'." ~ hint,
        faults, {'wrong': value, 'right': zone}
    )) }}
{% endmacro %}
