{# A SELECT of what a dedup_view or dedup_table showed when its watermark stood at `at`. #}
{% macro as_of(relation=none, at=none) %}
    {% do dbt_dedup._check_call('as_of', {'relation': relation, 'at': at}, ['relation'], varargs, kwargs) %}
    {% set at = dbt_dedup._time_argument(at, dbt_dedup._caller('as_of'))
        if execute and not dbt_dedup._in_unit_test()
        else none %}
    {% set read = dbt_dedup._begin_read('as_of', relation) %}
    {% if read.stand_in %}
        {{ return(read.stand_in) }}
    {% endif %}

    {% set built = read.built %}
    {% set rule = built.store.all_rows(built.rule, built.helpers) %}
    {% set query = built.store.as_of_sql(rule, built.helpers, dbt_dedup._earlier_watermark_sql(built, at)) %}
    {{ return(dbt_dedup._filtered_sql(read, query)) }}
{% endmacro %}


{# `at` as SQL. A bare date would be read as a subtraction, so it gets its quotes. #}
{% macro _time_argument(at, context) %}
    {% set text = at | string | trim %}
    {% if dbt_dedup._full_match('\\d{4}-\\d\\d-\\d\\d(?:[ T][\\d:.]+ ?(?:Z|[-+][\\d:]+)?)?', text) %}
        {{ return(dbt_dedup._text(text | replace('T', ' '))) }}
    {% elif at is not string or not text %}
        {% do dbt_dedup._fail(
            context ~ ": the argument 'at' must be a SQL expression for a time,"
            ~ " such as \"timestamp '2024-01-31 12:00:00'\", but is '" ~ at ~ "'."
        ) %}
    {% endif %}
    {{ return(text) }}
{% endmacro %}


{#
    The earlier of `at` and the watermark, as a scalar subquery. Engines disagree on what `least`
    makes of a NULL, and neither all rows nor none would be right, so that is an error.
#}
{% macro _earlier_watermark_sql(built, at) -%}
    {%- set message = dbt_dedup._text('dbt_dedup: as_of of ' ~ built.name ~ " needs one time, but 'at' is NULL. Times: ")
        ~ ' || ' ~ dbt_dedup._as_text('count(_dedup_at)') -%}
(
        select least(max(_dedup_at), max(_dedup_covered_to))
        from (
            select
                {{ dbt_dedup._time_like(built.rule.timezone, built.rule.ingested_at, '_dedup_given') }} as _dedup_at,
                {{ dbt_dedup._watermark_of(built) | indent(12) }} as _dedup_covered_to
            from (select (
                {{ at }}
            ) as _dedup_given) as _dedup_argument
        ) as _dedup_bounds
        having {{ dbt_dedup._zero_or_error('max(_dedup_at) is null', message) }} = 0
    )
{%- endmacro %}
