{#
    SEEN says which rows of RAW the dynamic LIVE has ranked. It is a second dynamic table that counts
    RAW by stamp. Because it also reads LIVE, Snowflake refreshes LIVE first and from the same
    snapshot, so LIVE is never older than SEEN. Counts say more than a greatest stamp would: a row
    may commit after the snapshot with a stamp below that.
    https://docs.snowflake.com/en/user-guide/dynamic-tables/target-lag
#}

{# Each LIVE has its own SEEN, the next one too. #}
{% macro _snowflake_seen(m) %}
    {% set role = 'seen' if m.helpers.live.identifier == m.own.live.identifier else 'next_seen' %}
    {{ return(dbt_dedup._engine_objects(m.home)[role].relation) }}
{% endmacro %}


{#
    The rows stamped up to `floor` share one count, so no later watermark may be below it.
    A zoned stamp is stored in UTC without its zone, since groups of a timestamp_tz are slower to refresh.
    https://docs.snowflake.com/en/user-guide/dynamic-tables/refresh-optimization
#}
{% macro _snowflake_create_seen_sql(m, schedule, seam, floor) %}
    {% set frontier = dbt_dedup._frontier(m, floor, none) %}
    {% set column = m.ingested_at %}
    {% set stamp = dbt_dedup._wall_time(column.quoted, 'UTC') if column.kind == 'zoned' else column.quoted %}
    {% set query -%}
{{ m.with_raw }},
stamps as (
    select 'recent' as part, {{ stamp }} as stamp from _dedup_raw where {{ frontier.is_beyond }}
    union all
    select 'earlier', null from _dedup_raw where {{ frontier.covers }}
    union all
    select 'losers', null from {{ m.helpers.live }}
)
select part, stamp, count(*) as row_count
from stamps
group by part, stamp
    {%- endset %}
    {% set label = dbt_dedup._snowflake_seen_label(m, schedule, seam) %}
    {{ return(dbt_dedup._snowflake_dynamic_table_sql(dbt_dedup._snowflake_seen(m), schedule, label, query)) }}
{% endmacro %}


{% macro _snowflake_seen_label(m, schedule, seam) %}
    {% set purpose = 'a count of the rows that the last refresh has ranked' %}
    {{ return(dbt_dedup._snowflake_label(m, purpose, [m.fingerprint, seam, schedule])) }}
{% endmacro %}


{#
    How far a watermark may move from `watermark`: to the greatest stamp up to `horizon` that lies
    below every stop. A stop is a stamp at which RAW differs from SEEN, or one from the queries
    `further_stops`, which may read the CTEs `ctes`. A NULL stop allows no move at all.

    newest, added_rows   that stamp, or NULL, and the count of the rows that it newly covers
    added_checksum       the sum of the hashes of those that lie in the live tail of `seam`
    stops, null_stops    the count of the stops up to `horizon`, and of the NULL ones among them
#}
{% macro _snowflake_reach_sql(m, seam, watermark, horizon, ctes=[], further_stops=[]) -%}
    {%- set frontier = dbt_dedup._frontier(m, watermark, seam) -%}
{{ m.with_raw }},
{%- for cte in ctes %}
{{ cte }},
{%- endfor %}
uncovered as (
    select
        {{ m.ingested_at.quoted }} as stamp,
        case when {{ frontier.in_tail }} then {{ m.run.hash.sql }} else 0 end as row_hash
    from _dedup_raw
    where {{ frontier.is_beyond }}
),
seen as (
    select {{ dbt_dedup._instant('stamp', 'UTC') if m.ingested_at.kind == 'zoned' else 'stamp' }} as stamp, row_count
    from {{ dbt_dedup._snowflake_seen(m) }}
    where part <> 'losers'
),
tallies as (
    select stamp, 1 as surplus from uncovered
    union all
    select null, settled_rows from (
{{ dbt_dedup._settled_rows_sql(m, frontier) }}
    ) as old_total
    union all
    select case when stamp > {{ frontier.stamp }} then stamp end, -row_count from seen
),
all_stops as (
    select stamp from tallies group by stamp having sum(surplus) <> 0
    {%- for query in further_stops %}
    union all
    {{ query }}
    {%- endfor %}
),
first_stop as (
    select min(stamp) as stamp, count(*) as stops, count(*) - count(stamp) as null_stops
    from all_stops
    where stamp is null or stamp <= {{ dbt_dedup._stamp(m, horizon) }}
),
reached as (
    select max(uncovered.stamp) as stamp, count(*) as added_rows, sum(row_hash) as added_checksum
    from uncovered
    cross join first_stop
    where uncovered.stamp <= {{ dbt_dedup._stamp(m, horizon) }}
        and first_stop.null_stops = 0
        and (first_stop.stops = 0 or uncovered.stamp < first_stop.stamp)
)
select
    {{ dbt_dedup._stamp_text(m, 'reached.stamp') }} as newest,
    added_rows,
    cast(added_checksum as varchar) as added_checksum,
    stops,
    null_stops
from reached
cross join first_stop
{%- endmacro %}
