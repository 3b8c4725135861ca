{{ config(
    materialized='dedup_view',
    meta={'dedup': {
        'key': ['carrier', 'flight', 'origin', 'time_hour'],
        'order_by': '_ingested_at desc, _id desc',
        'deleted_when': 'is_withdrawn',
        'seam': 'time_hour',
    }}
) }}

select * from {{ source('airports', 'flights_raw') }}
