{#
    Nothing here depends on a session parameter: each type is named in full, each format is
    spelled out, and no cast takes a zone from the connection.
    https://docs.snowflake.com/en/sql-reference/data-types-datetime
#}

{% macro _snowflake_time_format(suffix='') %}
    {{ return("'YYYY-MM-DD HH24:MI:SS.FF9" ~ suffix ~ "'") }}
{% endmacro %}


{# The shortest text that keeps every digit, as on the other engines. #}
{% macro snowflake__time_text(wall_time) %}
    {{ return('rtrim(rtrim(to_char(' ~ wall_time ~ ', ' ~ dbt_dedup._snowflake_time_format() ~ "), '0'), '.')") }}
{% endmacro %}


{# The format wants a fraction, which `time_text` leaves out on a whole second. #}
{% macro snowflake__time_from_text(text, wall_type) %}
    {% set is_literal = text.startswith("'") %}
    {% if text == 'null' %}
        {{ return('cast(null as timestamp_ntz)') }}
    {% elif is_literal %}
        {% set with_point = text[1:-1] ~ ('' if '.' in text else '.') %}
        {% set padded = "'" ~ with_point.ljust(29, '0') ~ "'" %}
    {% else %}
        {% set padded = 'rpad(iff(length(' ~ text ~ ') = 19, ' ~ text ~ " || '.', " ~ text ~ "), 29, '0')" %}
    {% endif %}
    {{ return('to_timestamp_ntz(' ~ padded ~ ', ' ~ dbt_dedup._snowflake_time_format() ~ ')') }}
{% endmacro %}


{# https://docs.snowflake.com/en/sql-reference/functions/convert_timezone #}
{% macro snowflake__wall_time(instant, zone) %}
    {{ return('cast(convert_timezone(' ~ zone ~ ', ' ~ instant ~ ') as timestamp_ntz)') }}
{% endmacro %}


{# A cast would attach the connection's zone, so the offset is attached as text. #}
{% macro snowflake__instant(wall_time, zone) %}
    {% set utc = wall_time if zone == "'UTC'" else 'convert_timezone(' ~ zone ~ ", 'UTC', " ~ wall_time ~ ')' %}
    {% set text = 'to_char(' ~ utc ~ ', ' ~ dbt_dedup._snowflake_time_format() ~ ") || ' +00:00'" %}
    {{ return('to_timestamp_tz(' ~ text ~ ', ' ~ dbt_dedup._snowflake_time_format(' TZH:TZM') ~ ')') }}
{% endmacro %}


{# Truncating to a week would follow WEEK_START. #}
{% macro snowflake__partition_start(partition, wall_time) %}
    {% if partition == 'week' %}
        {{ return('dateadd(day, 1 - dayofweekiso(' ~ wall_time ~ "), date_trunc('day', " ~ wall_time ~ '))') }}
    {% endif %}
    {{ return(dbt_dedup.default__partition_start(partition, wall_time)) }}
{% endmacro %}


{# The text of a timestamp follows a session's output format, so only a text is judged by its text. #}
{% macro snowflake__has_zone(value) -%}
    {%- set type = 'typeof(to_variant(' ~ value ~ '))' -%}
(
    {{ type }} in ('TIMESTAMP_TZ', 'TIMESTAMP_LTZ')
    or {{ type }} = 'VARCHAR' and {{ dbt_dedup.default__has_zone(value) }}
)
{%- endmacro %}
