{# Derives a model's history again, all of it or the partitions from `start` to `end`, and publishes. #}
{% macro dedup_repair(model=none, start=none, end=none) %}
    {% do dbt_dedup._check_call('dedup_repair', {'model': model, 'start': start, 'end': end}, [], varargs, kwargs) %}
    {% set node = dbt_dedup._node_named(model, 'dedup_repair') %}
    {% set start = dbt_dedup._repair_bound('start', start, '00:00:00') %}
    {% set end = dbt_dedup._repair_bound('end', end, '23:59:59') %}
    {% if start and end and start > end %}
        {% do dbt_dedup._fail("dedup_repair: 'start' (" ~ start ~ ") is after 'end' (" ~ end ~ ').') %}
    {% endif %}

    {% set run = dbt_dedup._open_operation(
        dbt_dedup._built_model(node, dbt_dedup._own_relation(node)), 'dedup_repair'
    ) %}
    {% set bounds = [] %}
    {% if start %}
        {% do bounds.append(
            'partition_start >= ' ~ dbt_dedup._partition_start(run.rule.partition, dbt_dedup._bound(start))
        ) %}
    {% endif %}
    {% if end %}
        {% do bounds.append('partition_start <= ' ~ dbt_dedup._bound(end)) %}
    {% endif %}
    {# If stored rows were lost or added, nothing says where, so all history is derived. #}
    {% set repair = dbt_dedup._repair_of([] if run.present.condition == 'miscounted' else bounds) %}
    {% set run = dbt_dedup._start_update(run, repair) %}
    {% do dbt_dedup._report(run, dbt_dedup._run(run)) %}
{% endmacro %}


{% macro _repair_bound(argument, value, time_of_day) %}
    {% if value is none %}
        {{ return(none) }}
    {% endif %}
    {% set pattern = '(\\d{4}-\\d\\d-\\d\\d)(?:[ T]((?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d)?))?' %}
    {% set parts = dbt_dedup._full_match(pattern, value | string | trim) %}
    {% if not parts or not dbt_dedup._is_calendar_date(parts.group(1)) %}
        {% do dbt_dedup._fail(
            "dedup_repair: '" ~ argument ~ "' must be a date or a time such as 2024-01-31 or 2024-01-31 13:00,"
            ~ " in the model's timezone, but is '" ~ value ~ "'."
        ) %}
    {% endif %}
    {{ return(parts.group(1) ~ ' ' ~ ((parts.group(2) or time_of_day) ~ ':00')[:8]) }}
{% endmacro %}


{# Jinja cannot catch the error of an impossible date, so the day is counted from the first of its month. #}
{% macro _is_calendar_date(text) %}
    {% set year, month, day = text.split('-') | map('int') | list %}
    {% if year < 1 or month < 1 or month > 12 %}
        {{ return(false) }}
    {% endif %}
    {{ return((modules.datetime.date(year, month, 1) + modules.datetime.timedelta(day - 1)).month == month) }}
{% endmacro %}
