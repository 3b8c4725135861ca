{% macro trino__comparable_name(name, quoted) %}
    {{ return(name | lower) }}
{% endmacro %}


{# Under NULLS FIRST, Trino takes NaN for the least number rather than the greatest. #}
{% macro trino__sort_term(term) -%}
    {% if term.nulls == 'first' %}({{ term.expression }}) is null desc, {% endif -%}
    {{ term.expression }} {{ term.direction }} nulls last
{%- endmacro %}


{#
    The default for unknown columns would gather every winner on one node.
    https://trino.io/docs/current/functions/table.html
#}
{% macro trino__first_rows(input, rank) -%}
{% if input.columns -%}
{{ dbt_dedup.default__first_rows(input, rank) }}
{%- else -%}
select *
from table(exclude_columns(
    input => table(
        select *
        from (select *, {{ rank }} as _dbt_dedup_rank from {{ input.sql }})
        where _dbt_dedup_rank = 1
    ),
    columns => descriptor(_dbt_dedup_rank)
))
{%- endif %}
{%- endmacro %}


{# Seconds cannot be added to a date, so `coalesce` takes it for its midnight. Any timestamp keeps its type. #}
{% macro trino__within_gap(earlier, later, milliseconds) %}
    {% set as_timestamp = 'coalesce(' ~ earlier ~ ', cast(null as timestamp(0)))' %}
    {{ return(dbt_dedup.default__within_gap(as_timestamp, later, milliseconds)) }}
{% endmacro %}


{#
    Every branch must compile for every type, so each starts from the value's text. A zoned time's own text
    names its zone, which is ambiguous when clocks go back, whereas `format` gives the offset too.
#}
{% macro trino__digest_text(value) -%}
    case
        when ({{ value }}) is null then null
        when typeof({{ value }}) like 'timestamp%with time zone'
            then to_iso8601(
                from_iso8601_timestamp_nanos(split_part(format('%s', {{ value }}), '[', 1)) at time zone 'UTC'
            )
        when typeof({{ value }}) in ('real', 'double')
            then regexp_replace(cast({{ value }} as varchar), '^-0E0$', '0E0')
        else cast({{ value }} as varchar)
    end
{%- endmacro %}


{# Trino hashes NULL as it does 0, so without the markers the two would count once. #}
{% macro trino__sketch_count(columns) -%}
    approx_distinct(row(
        {%- for column in columns %}{{ column }}, ({{ column }}) is null{{ ', ' if not loop.last }}{% endfor -%}
    ))
{%- endmacro %}


{% macro trino__value_at(value, group, place) %}
    {{ return(dbt_dedup._lagged_value(value, group, place)) }}
{% endmacro %}
