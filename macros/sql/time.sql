{#
    Times pass through Jinja as text, which keeps every digit. No expression here depends on the
    connection's zone. A bound is the start of a partition, such as the seam: a wall-clock time.
#}

{# For a date or timestamp type: its `kind`, and the type `wall_type` that holds it without a zone. #}
{% macro _time_type(type) %}
    {{ return(dbt_dedup._traits().time_types.get(modules.re.sub('\\(\\d+\\)', '', type | lower))) }}
{% endmacro %}


{% macro _wall_time(instant, zone) %}
    {{ return(adapter.dispatch('wall_time', 'dbt_dedup')(instant, dbt_dedup._text(zone))) }}
{% endmacro %}


{% macro _instant(wall_time, zone) %}
    {{ return(adapter.dispatch('instant', 'dbt_dedup')(wall_time, dbt_dedup._text(zone))) }}
{% endmacro %}


{% macro _as_bound(expression) %}
    {{ return('cast(' ~ expression ~ ' as ' ~ dbt_dedup._traits().time_types.date.wall_type ~ ')') }}
{% endmacro %}


{% macro _bound(text) %}
    {% set wall_type = dbt_dedup._traits().time_types.date.wall_type %}
    {{ return(adapter.dispatch('time_from_text', 'dbt_dedup')(dbt_dedup._text(text), wall_type)) }}
{% endmacro %}


{% macro _bound_text(expression) %}
    {{ return(adapter.dispatch('time_text', 'dbt_dedup')(expression)) }}
{% endmacro %}


{% macro _minus(wall_time, duration) %}
    {% if not duration or not duration.amount %}
        {{ return(wall_time) }}
    {% endif %}
    {{ return(adapter.dispatch('time_plus', 'dbt_dedup')(wall_time, -duration.amount, duration.unit)) }}
{% endmacro %}


{% macro _seconds_between(earlier, later) %}
    {% set seconds = adapter.dispatch('seconds_between', 'dbt_dedup')(earlier, later) %}
    {{ return('cast(' ~ seconds ~ ' as ' ~ dbt_dedup._traits().count_type ~ ')') }}
{% endmacro %}
