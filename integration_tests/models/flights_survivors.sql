{{ config(materialized='table') }}

-- The usual way, for comparison: a second copy of every row that survives.
select survivors.* from (
    {{ dbt_dedup.deduplicate(
        source('airports', 'flights_raw'),
        key='carrier, flight, origin, time_hour',
        order_by='_ingested_at desc, _id desc'
    ) }}
) as survivors
