{% macro spark__comparable_name(name, quoted) %}
    {{ return(name | lower) }}
{% endmacro %}


{# A plain `timestamp` is an instant. #}
{% macro spark__type_facts(type) %}
    {{ return(dbt_dedup.default__type_facts('timestamptz' if type == 'timestamp' else type)) }}
{% endmacro %}


{# Spark 3 has neither QUALIFY nor a way to leave a column out of `*`, so the row travels as a struct. #}
{% macro spark__first_rows(input, rank) -%}
{% set ranked = dbt_dedup._fresh_cte_name('ranked', [input]) -%}
with {{ ranked }} as (
    select
        struct(*) as _dbt_dedup_row,
        {{ rank }} as _dbt_dedup_rank
    from {{ input.sql }}
)

select _dbt_dedup_row.*
from {{ ranked }}
where _dbt_dedup_rank = 1
{%- endmacro %}


{#
    An interval literal would count whole days by the session's clock.
    `coalesce` takes a date for its midnight in no zone.
#}
{% macro spark__within_gap(earlier, later, milliseconds) -%}
    {{ later }} <= coalesce({{ earlier }}, cast(null as timestamp_ntz)) + make_interval(0, 0, 0, 0, 0, 0, {{ dbt_dedup._in_seconds(milliseconds) }})
{%- endmacro %}


{% macro spark__rows_in_read_order(input) %}
    {{ return({'position': 'monotonically_increasing_id()'}) }}
{% endmacro %}


{# Outside ANSI mode a bad cast is NULL, not an error. #}
{% macro spark__zero_or_error(condition, message) -%}
    case when {{ condition }} then raise_error({{ message }}) else 0 end
{%- endmacro %}


{# A cast to string follows the session's zone, and leaves nested values ambiguous. JSON does neither. #}
{% macro spark__digest_text(value) -%}
    case
        when ({{ value }}) is null then null
        when typeof({{ value }}) in ('float', 'double') then replace(cast({{ value }} as string) || ' ', '-0.0 ', '0.0 ')
        when typeof({{ value }}) rlike '^(timestamp|binary|array|struct|map|variant)' then to_json(array({{ value }}), map(
            'timeZone', 'UTC',
            'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSSSS',
            'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSSSS'
        ))
        else cast({{ value }} as string)
    end
{%- endmacro %}


{# Spark's hash skips NULLs, so without the markers (1, NULL) and (NULL, 1) would count once. #}
{% macro spark__sketch_count(columns) -%}
    approx_count_distinct(struct(
        {%- for column in columns %}{{ column }}, isnull({{ column }}){{ ', ' if not loop.last }}{% endfor -%}
    ))
{%- endmacro %}
