{# The query with which step 2 decides what to look at. It changes nothing. #}

{#
    The ranges of the partitions to checksum: those whose count differs, and those whose turn in the scrub
    it is. A rebuild takes them all. Each row has the totals.
#}
{% macro _survey_sql(start, pick, forced, counts_all) -%}
    {%- set m, state = start.m, start.state -%}
    {%- set candidate, watermark = dbt_dedup._stamp(m, pick.candidate), dbt_dedup._stamp(m, state.covered_to) -%}
{{ m.with_raw }},
    {%- if start.rebuilding %}
ranges as (
    select 1 as tile, {{ dbt_dedup._as_text('null') }} as low, {{ dbt_dedup._bound_text(dbt_dedup._bound(pick.seam)) }} as high
)
    {%- else %}
{{ dbt_dedup._counts_cte(m, state, pick.seam, 'stamp <= ' ~ candidate, counts_all) }},
judged as (
    select
        counts.*,
        case
            when was_dirty = 1 or known_rows <> recorded_rows or row_count <> known_rows then 1
            {#- The total does not reach the rows that an unfinished run counted. #}
            when {{ '1 = 0' if counts_all else 'counted_to > ' ~ watermark }} or {{ forced or '1 = 0' }} then 1
            else 0
        end as differs
    from counts
),
partitions as (
    select
        partition_start,
        0 as batch,
        case
            when differs = 1 or sum((1 - differs) * row_count) over (
                order by checked_at asc nulls first, partition_start asc rows between unbounded preceding and current row
            ) - row_count < {{ m.scrub_rows }} then 1
            else 0
        end as is_wanted
    from judged
),
{{ dbt_dedup._ranges_cte(pick.seam) }}
    {%- endif %}
select low, high, settled_rows, new_rows, oldest_hash, counted_ahead, {{ dbt_dedup._purged_rows_sql(m, state.loads, pick.cutoff) }} as purged_rows
from (
{{ dbt_dedup._settled_rows_sql(m, state.covered_to) }}
) as old_total
cross join (
    select count(*) as new_rows from _dedup_raw where {{ dbt_dedup._stamped_after(m, state.covered_to) }} and {{ m.ingested_at.quoted }} <= {{ candidate }}
) as new_total
cross join (
    select min(hash_version) as oldest_hash, count(case when counted_to <= {{ watermark }} then null else 1 end) as counted_ahead
    from {{ m.helpers.ledger }}
    where entry = 'partition'
) as ledger_total
left join ranges on 1 = 1
order by tile
{%- endmacro %}
