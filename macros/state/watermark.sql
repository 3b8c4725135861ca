{#
    The watermark as a scalar subquery that raises an error unless there is exactly one. A NULL
    counts double: DuckDB 1.5.1 gets a count of the column wrong in a subquery that stands twice.
#}
{% macro _watermark_sql(table, name) -%}
    {%- set message = 'dbt_dedup: the watermark of ' ~ name ~ ' is missing, NULL or doubled.'
        ~ ' Run the model to publish it again. Rows: ' -%}
    {%- set error = dbt_dedup._text(message) ~ ' || ' ~ dbt_dedup._as_text('count(*)') -%}
    {%- set is_broken = 'coalesce(sum(case when covered_to is null then 2 else 1 end), 0) <> 1' -%}
(
        select max(covered_to)
        from {{ table }}
        having {{ dbt_dedup._zero_or_error(is_broken, error) }} = 0
    )
{%- endmacro %}


{# The write that makes a watermark table of one row. If `stamp` is none, readers get an error until it is moved. #}
{% macro _new_watermark(rule, table, stamp) %}
    {{ return(
        {'kind': 'replace', 'target': table, 'rows': 'select ' ~ dbt_dedup._stamp(rule, stamp) ~ ' as covered_to'}
    ) }}
{% endmacro %}


{#
    Writes that leave `table` with one row, so that an update can move it. It has `rows` now, or none if it is missing.
#}
{% macro _mend_watermark(rule, table, rows) %}
    {% if rows == 1 %}
        {{ return([]) }}
    {% endif %}
    {% set blank = dbt_dedup._new_watermark(rule, table, none) %}
    {% if rows is none %}
        {{ return([blank, {'kind': 'comment', 'target': table, 'role': 'watermark'}]) }}
    {% endif %}
    {{ return([dict(blank, kind='overwrite', role='watermark', width=1)]) }}
{% endmacro %}


{% macro _move_watermark(rule, table, stamp) %}
    {% set value = 'null' if stamp is none else dbt_dedup._stamp(rule, stamp) %}
    {{ return({'kind': 'update', 'target': table, 'set': {'covered_to': value}, 'where': '1 = 1'}) }}
{% endmacro %}
