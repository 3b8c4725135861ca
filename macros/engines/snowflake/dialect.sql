{#
    Equal numbers hash alike, and so do equal instants with different offsets, inside a VARIANT too.
    Texts that a collation makes equal do not. https://docs.snowflake.com/en/sql-reference/functions/hash

    A shape may have no hash, so its binary form is hashed.
    https://docs.snowflake.com/en/sql-reference/functions/hash_agg
    DDL commits by itself, so `snowflake__as_requests` makes its own transactions.
    The objects are listed in the order in which to drop them.
#}
{% macro snowflake__traits() %}
    {% set zoned = {'kind': 'zoned', 'wall_type': 'timestamp_ntz'} %}
    {{ return(dict(
        dbt_dedup.default__traits(),
        time_types={
            'date': {'kind': 'date', 'wall_type': 'timestamp_ntz'},
            'timestamp_ntz': {'kind': 'zoneless', 'wall_type': 'timestamp_ntz'},
            'timestamp_ltz': zoned,
            'timestamp_tz': zoned,
        },
        zoned_type='timestamp_tz',
        from_epoch='to_timestamp_tz(cast(? as number(38, 6)))',
        utc_now='sysdate()',
        name_case='upper',
        hashable_types='^(?!.*collate)',
        coarse_types='^(geography|geometry)',
        exact_form='st_asewkb(?)',
        hash_follows_collation=false,
        batches=true,
        overwrites_in_place=true,
        one_snapshot=true,
        prunes_by_join=true,
        objects=[
            ('publisher', '_dedup_publisher', 'task'),
            ('seen', '_dedup_seen', 'dynamic table'),
            ('next_seen', '_dedup_seen__next', 'dynamic table'),
            ('lease', '_dedup_lease', 'table'),
        ]
    )) }}
{% endmacro %}


{# A backslash starts an escape. https://docs.snowflake.com/en/sql-reference/data-types-text #}
{% macro snowflake__text_literal(value) %}
    {{ return(dbt_dedup.default__text_literal(value | replace('\\', '\\\\'))) }}
{% endmacro %}


{#
    Snowflake runs only some correlated subqueries, and any join.
    https://docs.snowflake.com/en/user-guide/querying-subqueries
#}
{% macro snowflake__without_losers(sets, is_lost, matches, filter) %}
    {{ return(dbt_dedup._outer_join_sql(sets, is_lost, matches, filter)) }}
{% endmacro %}
