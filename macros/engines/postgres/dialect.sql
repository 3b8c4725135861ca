{# Redshift and others dispatch to these macros too, and are not Postgres. A numeric's hash ignores its sign. #}
{% macro postgres__traits() %}
    {{ return(dbt_dedup.default__traits() if adapter.type() != 'postgres' else dict(
        dbt_dedup.default__traits(),
        time_types={
            'date': {'kind': 'date', 'wall_type': 'timestamp'},
            'timestamp without time zone': {'kind': 'zoneless', 'wall_type': 'timestamp'},
            'timestamp with time zone': {'kind': 'zoned', 'wall_type': 'timestamp'},
        },
        utc_now="timezone('UTC', statement_timestamp())",
        longest_name=63,
        inlined_cte='not materialized ',
        hashable_types='^(smallint|integer|bigint|numeric|real|double precision|boolean|uuid|bytea|text|character|date|timestamp|jsonb)\\b[^\\[]*$',
        coarse_types='^numeric\\([^\\[]*$',
        exact_form='numeric_send(?)',
        transactions=true,
        batches=true,
        overwrites_in_place=true,
        one_snapshot=true,
        cascades=['table', 'view', 'materialized view']
    )) }}
{% endmacro %}


{# The E form means the same whatever standard_conforming_strings says. #}
{% macro postgres__text_literal(value) %}
    {% set plain = "'" ~ value | replace('\\', '\\\\') | replace("'", "''") ~ "'" %}
    {{ return('E' ~ plain if '\\' in value else plain) }}
{% endmacro %}


{# The hash that joins use, so it follows each type's equality: 1.0 and 1.00 hash alike. Needs Postgres 14. #}
{% macro postgres__key_hash(columns) %}
    {{ return('hash_record_extended(row(' ~ dbt_dedup._names(columns) ~ '), 0)') }}
{% endmacro %}


{# The binary form exists for types that have no hash, such as json, and ignores the connection's settings. #}
{% macro postgres__row_hash(expressions) %}
    {{ return(
        "cast(cast('x' || left(md5(record_send(row(" ~ expressions | join(', ') ~ '))), 16) as bit(64)) as bigint)'
    ) }}
{% endmacro %}


{#
    Columns whose equal values are identical are hashed directly, and the others by their binary form. A record's
    hash is linear in those of its fields, so without the second hash two rows could trade values unseen.
#}
{% macro postgres__quick_row_hash(expressions, columns) %}
    {% set plain = '^(smallint|integer|bigint|boolean|uuid|bytea|text|date|numeric\\(.*\\)|character varying[(\\d)]*|timestamp.* zone)$' %}
    {% set direct = [] %}
    {% for column in columns if column.quoted in expressions and modules.re.search(plain, column.type) %}
        {% do direct.append(column.quoted) %}
    {% endfor %}
    {% set others = expressions | reject('in', direct) | join(', ') %}
    {% set fields = direct + (['record_send(row(' ~ others ~ '))'] if others else []) %}
    {{ return('hashint8extended(hash_record_extended(row(' ~ fields | join(', ') ~ '), 0), 0)') }}
{% endmacro %}


{#
    The first branch finds keys by plain equality on the first column, and the second by a test for NULL. Both can use
    an index. A row value whose fields are all NULL would pass both, so the second leaves out what equals itself.

    The planner expects next to no rows in the second branch, and would join them in a loop. So the other columns
    are looked for with an `in` that is no join, which it hashes. There a `case` gives both sides one type.
#}
{% macro postgres__rows_among(m, columns, keys, source) -%}
    {%- set first = columns[0].quoted -%}
    {%- set others = dbt_dedup._has_key(columns, 2) -%}
    {%- set null_keys = keys ~ ' where _dedup_key_1 is null and (_dedup_key_1 = _dedup_key_1) is null' -%}
    {%- set sought = [] -%}
    {%- set listed = [] -%}
    {%- for column in columns[1:] -%}
        {%- set name = column.quoted -%}
        {%- set key = '_dedup_key_' ~ (loop.index + 1) -%}
        {%- do sought.append(
            'array[case when true then ' ~ name ~ ' else (select ' ~ key ~ ' from ' ~ keys ~ ') end], ' ~ name
            ~ ' is null'
        ) -%}
        {%- do listed.append('array[case when false then ' ~ name ~ ' else ' ~ key ~ ' end], ' ~ key ~ ' is null') -%}
    {%- endfor -%}
(
        select * from {{ source }} where exists (select 1 from {{ keys }} where {{ first }} = _dedup_key_1 and {{ others }})
        union all
        select * from {{ source }}
        where {{ first }} is null and ({{ first }} = {{ first }}) is null
            and exists (select 1 from {{ null_keys }})
            {%- if sought %}
            and (({{ sought | join(', ') }}) in (select {{ listed | join(', ') }} from {{ null_keys }})) is true
            {%- endif %}
    ) as {{ source }}
{%- endmacro %}


{#
    The planner expects as many partitions as the seam has values, and would then group the rows in one process.
    It has no statistics for a union, and drops the empty branch.
#}
{% macro postgres__few_groups(query) -%}
    {{ query }}
    union all
    select * from ({{ query }}) as _dedup_none where false
{%- endmacro %}
