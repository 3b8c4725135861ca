{#
    Most of Spark's functions, and dbt-spark's macros, take a `timestamp_ntz` through the connection's zone, in which
    that time may not exist. These count from 1970 instead, or go through a date.
#}

{% macro _spark_utc_time(instant) %}
    {{ return("(timestamp_ntz '1970-01-01' + unix_micros(" ~ instant ~ ") * interval '0.000001' second)") }}
{% endmacro %}


{% macro spark__wall_time(instant, zone) %}
    {% set in_utc = dbt_dedup._spark_utc_time(instant) %}
    {{ return(in_utc if zone == "'UTC'" else "convert_timezone('UTC', " ~ zone ~ ', ' ~ in_utc ~ ')') }}
{% endmacro %}


{% macro spark__instant(wall_time, zone) %}
    {% set in_utc = wall_time if zone == "'UTC'" else 'convert_timezone(' ~ zone ~ ", 'UTC', " ~ wall_time ~ ')' %}
    {{ return('timestamp_seconds(cast((' ~ in_utc ~ ") - timestamp_ntz '1970-01-01' as decimal(18, 6)))") }}
{% endmacro %}


{% macro spark__partition_start(partition, wall_time) %}
    {% set date = 'cast(' ~ wall_time ~ ' as date)' %}
    {% set first_day = date if partition in ['hour', 'day'] else 'trunc(' ~ date ~ ", '" ~ partition ~ "')" %}
    {% set midnight = dbt_dedup._as_bound(first_day) %}
    {{ return('(' ~ midnight ~ ' + hour(' ~ wall_time ~ ") * interval '1' hour)" if partition == 'hour' else midnight) }}
{% endmacro %}


{% macro spark__time_plus(wall_time, amount, unit) %}
    {{ return('(' ~ wall_time ~ ' + interval ' ~ amount ~ ' ' ~ unit ~ ')') }}
{% endmacro %}


{% macro spark__seconds_between(earlier, later) %}
    {{ return('(' ~ later ~ ') - (' ~ earlier ~ ')') }}
{% endmacro %}


{# The text of an instant shows no zone. #}
{% macro spark__has_zone(value) %}
    {{ return('(typeof(' ~ value ~ ") = 'timestamp' or " ~ dbt_dedup.default__has_zone(value) ~ ')') }}
{% endmacro %}
