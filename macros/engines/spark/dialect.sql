{#
    time_types     a plain `timestamp` is an instant
    coarse_types   `xxhash64` refuses a map, misses where a NULL stands in an array or a struct, and follows a collation

    dbt-databricks inherits these, but has other incremental strategies than dbt-spark.
#}
{% macro spark__traits() %}
    {% set wall = 'timestamp_ntz' %}
    {{ return(dict(
        dbt_dedup.default__traits(),
        time_types={
            'date': {'kind': 'date', 'wall_type': wall},
            'timestamp_ntz': {'kind': 'zoneless', 'wall_type': wall},
            'timestamp': {'kind': 'zoned', 'wall_type': wall},
        },
        zoned_type='timestamp',
        from_epoch='timestamp_seconds(cast(? as double))',
        text_type='string',
        float_type='double',
        utc_now=dbt_dedup._spark_utc_time('current_timestamp()'),
        name_case='any',
        longest_name=128,
        hashable_types='^(boolean|tinyint|smallint|int$|bigint|decimal|string$|varchar|binary|date|timestamp)',
        coarse_types='^(array|map|struct|variant)| collate ',
        exact_form=dbt_dedup._spark_json('?'),
        fences_by_merge=true,
        overwrites_in_place=true,
        appends_by_default=adapter.type() == 'spark',
        deletes_and_inserts=adapter.type() != 'spark'
    )) }}
{% endmacro %}


{# A backslash escapes, and Spark replaces `${name}` by a setting before it parses, even inside quotes. #}
{% macro spark__text_literal(value) %}
    {{ return("'" ~ value | replace('\\', '\\\\') | replace("'", "\\'") | replace('${', '\\u0024{') ~ "'") }}
{% endmacro %}


{# Outside ANSI mode a plain cast cuts off what does not fit, and so could find another key. #}
{% macro spark__value_from_text(text, type) %}
    {% if type == 'binary' %}
        {{ return('unhex(' ~ text ~ ')') }}
    {% endif %}
    {{ return(text if type.startswith(('string', 'varchar', 'char')) else 'try_cast(' ~ text ~ ' as ' ~ type ~ ')') }}
{% endmacro %}


{% macro spark__value_text(value, type) %}
    {% if type == 'binary' %}
        {{ return('hex(' ~ value ~ ')') }}
    {% elif type == 'timestamp' %}
        {{ return(dbt_dedup._as_text(dbt_dedup._spark_utc_time(value)) ~ " || '+00'") }}
    {% endif %}
    {{ return(dbt_dedup._as_text(value)) }}
{% endmacro %}


{# A value of any type as text that no setting of the connection changes. #}
{% macro _spark_json(value) -%}
to_json(array({{ value }}), map(
    'timeZone', 'UTC',
    'ignoreNullFields', 'false',
    'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS',
    'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS'
))
{%- endmacro %}


{% macro spark__key_hash(columns) %}
    {{ return('xxhash64(' ~ dbt_dedup._names(columns) ~ ')') }}
{% endmacro %}


{# `xxhash64` skips a NULL, so without the markers (1, NULL) and (NULL, 1) would hash alike. A sum adds ten digits. #}
{% macro spark__row_hash(expressions) %}
    {% set values = [] %}
    {% for expression in expressions %}
        {% do values.append(expression ~ ', isnull(' ~ expression ~ ')') %}
    {% endfor %}
    {{ return('cast(xxhash64(' ~ values | join(', ') ~ ') as decimal(28, 0))') }}
{% endmacro %}
