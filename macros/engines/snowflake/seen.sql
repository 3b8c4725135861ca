{#
    SEEN says which rows of RAW the dynamic LIVE has ranked. It is a second dynamic table that counts
    RAW by stamp. Because it also reads LIVE, Snowflake refreshes LIVE first and from the same
    snapshot, so LIVE is never older than SEEN. Counts say more than a greatest stamp would: a row
    may commit after the snapshot with a stamp below that.
    https://docs.snowflake.com/en/user-guide/dynamic-tables/target-lag
#}

{% macro _snowflake_seen(m) %}
    {% set objects = dbt_dedup._engine_objects(m.home) %}
    {{ return((objects.seen if m.helpers.live.identifier == m.own.live.identifier else objects.next_seen).relation) }}
{% endmacro %}


{# The rows stamped up to `floor` share one count, so no later watermark may be below it. #}
{% macro _snowflake_create_seen(m, schedule, seam, floor) %}
    {% set frontier = dbt_dedup._frontier(m, floor, none) %}
    {% set query -%}
{{ m.with_raw }},
stamps as (
    select 'recent' as part, {{ m.ingested_at.quoted }} as stamp from _dedup_raw where {{ frontier.is_beyond }}
    union all
    select 'earlier', null from _dedup_raw where {{ frontier.covers }}
    union all
    select 'losers', null from {{ m.helpers.live }}
)
select part, stamp, count(*) as row_count
from stamps
group by part, stamp
    {%- endset %}
    {{ return(dbt_dedup._snowflake_create_dynamic_table(dbt_dedup._snowflake_seen(m), schedule, dbt_dedup._snowflake_seen_label(m, schedule, seam), query)) }}
{% endmacro %}


{% macro _snowflake_seen_label(m, schedule, seam) %}
    {{ return(dbt_dedup._snowflake_label(m, 'a count of the rows that the last refresh has ranked', [m.fingerprint, seam, schedule])) }}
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
    select {{ m.ingested_at.quoted }} as stamp, case when {{ frontier.in_tail }} then {{ m.run.hash.sql }} else 0 end as row_hash
    from _dedup_raw
    where {{ frontier.is_beyond }}
),
tallies as (
    select stamp, 1 as surplus from uncovered
    union all
    select null, settled_rows from (
{{ dbt_dedup._settled_rows_sql(m, frontier) }}
    ) as old_total
    union all
    select case when stamp > {{ dbt_dedup._stamp(m, watermark) }} then stamp end, -row_count
    from {{ dbt_dedup._snowflake_seen(m) }}
    where part <> 'losers'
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
select {{ dbt_dedup._stamp_text(m, 'reached.stamp') }} as newest, added_rows, cast(added_checksum as varchar) as added_checksum, stops, null_stops
from reached
cross join first_stop
{%- endmacro %}
