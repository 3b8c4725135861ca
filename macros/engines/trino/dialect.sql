{#
    Iceberg holds times to the microsecond, and Trino rounds a finer one as it writes it. A type without a precision
    would mean milliseconds. https://trino.io/docs/current/connector/iceberg.html#type-mapping
#}
{% macro trino__traits() %}
    {% set wall = 'timestamp(6)' %}
    {% set zoned = 'timestamp(6) with time zone' %}
    {{ return(dict(
        dbt_dedup.default__traits(),
        time_types={
            'date': {'kind': 'date', 'wall_type': wall},
            'timestamp': {'kind': 'zoneless', 'wall_type': wall},
            'timestamp with time zone': {'kind': 'zoned', 'wall_type': wall, 'stored_as': zoned},
        },
        zoned_type=zoned,
        from_epoch='from_unixtime(cast(? as double))',
        utc_now="cast(at_timezone(current_timestamp(6), 'UTC') as timestamp(6))",
        overwrites_in_place=true,
        appends_by_default=true,
        limits_stages=true,
        name_case='any',
        longest_name=128,
        hashable_types='^(boolean|tinyint|smallint|integer|bigint|decimal|varchar|varbinary|uuid|date|timestamp)\\b',
        coarse_types='^decimal\\((19|[23]\\d)',
        exact_form='cast(? as varchar)',
        rounded_types='\\btime(stamp)?\\(([7-9]|1\\d)\\)'
    )) }}
{% endmacro %}


{# dbt-trino splits a request at semicolons, with a parser that takes a backslash before a quote for an escape. #}
{% macro trino__text_literal(value) %}
    {% set plain = dbt_dedup.default__text_literal(value) %}
    {{ return('U&' ~ plain | replace('\\', '\\005C') if "\\'" in plain else plain) }}
{% endmacro %}


{# Trino never compares a text with another type. A cast to a text of limited length would cut it. #}
{% macro trino__value_from_text(text, type) %}
    {% if type == 'varbinary' %}
        {{ return('from_hex(' ~ text ~ ')') }}
    {% endif %}
    {{ return(text if type.startswith(('varchar', 'char')) else 'cast(' ~ text ~ ' as ' ~ type ~ ')') }}
{% endmacro %}


{# Bytes and nested values have no cast to text, and some nested values have none to JSON. #}
{% macro trino__value_text(value, type) %}
    {% if type == 'varbinary' %}
        {{ return('to_hex(' ~ value ~ ')') }}
    {% elif not type.startswith(('array', 'map', 'row', 'json')) %}
        {{ return(dbt_dedup._as_text(value)) }}
    {% elif modules.re.search('varbinary|uuid|with time zone|\\b(time|char)\\(', type) %}
        {{ return("'#' || " ~ dbt_dedup._as_text(dbt_dedup._trino_hash([value]))) }}
    {% endif %}
    {{ return('json_format(cast(' ~ value ~ ' as json))') }}
{% endmacro %}


{% macro trino__time_text(wall_time) %}
    {{ return('regexp_replace(cast(cast(' ~ wall_time ~ " as timestamp(6)) as varchar), '[.]?0+$')") }}
{% endmacro %}


{% macro trino__wall_time(instant, zone) %}
    {{ return('cast(at_timezone(' ~ instant ~ ', ' ~ zone ~ ') as timestamp(6))') }}
{% endmacro %}


{% macro trino__instant(wall_time, zone) %}
    {{ return('with_timezone(' ~ wall_time ~ ', ' ~ zone ~ ')') }}
{% endmacro %}


{#
    Between bare columns this would become a dynamic filter, which can lose rows with NULLs.
    https://github.com/trinodb/trino/issues/26257
#}
{% macro trino__same_value(left, right) %}
    {{ return('array[' ~ left ~ '] is not distinct from array[' ~ right ~ ']') }}
{% endmacro %}


{% macro trino__zero_or_error(condition, message) %}
    {{ return('case when ' ~ condition ~ ' then fail(' ~ message ~ ') else 0 end') }}
{% endmacro %}


{#
    The operator behind the function `checksum` is Trino's only hash for values of every type. Its own hash of a
    row is linear in the fields, and takes NULL for zero, so the fields are joined here.
    They are joined in groups, since a call takes 127 arguments at most.
#}
{% macro _trino_hash(expressions) %}
    {% set parts = [] %}
    {% for group in expressions | batch(100) %}
        {% set fields = [] %}
        {% for expression in group %}
            {% set hash = '"$operator$xx_hash_64"(' ~ expression ~ ')' %}
            {% do fields.append('coalesce(to_big_endian_64(' ~ hash ~ "), x'00')") %}
        {% endfor %}
        {% do parts.append('concat(' ~ fields | join(', ') ~ ')' if fields | length > 1 else fields[0]) %}
    {% endfor %}
    {{ return('from_big_endian_64(xxhash64(' ~ parts | join(' || ') ~ '))') }}
{% endmacro %}


{#
    Iceberg widens a time to six digits, and its hash then differs. A key must hash alike in RAW and in a loser set.
    The cast is to RAW's type, unlike that of `_row_hash`, so that the buckets of an interrupted build stay the same.
#}
{% macro trino__key_hash(columns) %}
    {% set values = [] %}
    {% for column in columns %}
        {% set is_widened = column.type.startswith('timestamp') %}
        {% do values.append('cast(' ~ column.quoted ~ ' as ' ~ column.type ~ ')' if is_widened else column.quoted) %}
    {% endfor %}
    {{ return(dbt_dedup._trino_hash(values)) }}
{% endmacro %}


{# A sum of bigints would overflow. #}
{% macro trino__row_hash(expressions) %}
    {{ return('cast(' ~ dbt_dedup._trino_hash(expressions) ~ ' as decimal(19, 0))') }}
{% endmacro %}
