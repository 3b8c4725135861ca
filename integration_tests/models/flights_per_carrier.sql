{{ config(
    materialized='incremental',
    unique_key='carrier',
    post_hook='{{ dbt_dedup.drop_deleted() }}'
) }}

select
    changed.carrier,
    changed._dedup_deleted,
    count(*) as flights,
    max(changed._dedup_position) as _dedup_position
from ({{ dbt_dedup.changes(ref('flights'), since=this, by='carrier') }}) as changed
group by changed.carrier, changed._dedup_deleted
