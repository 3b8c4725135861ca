{#
    Decides which partitions the census looks at. It changes nothing.

    ranges                   the partitions to checksum, as `low` and `high` bounds
    settled_rows, new_rows   the rows up to the old watermark, and from there to the new one
    is_off                   the first number is not what the ledger records
    only_purged              a purge, or nothing, explains the difference
    counted_ahead            an unfinished run has counted some partition beyond the watermark
#}
{% macro _survey(run, pick, counts_all) %}
    {% set rows = dbt_dedup._query(dbt_dedup._survey_sql(run, pick, counts_all)) %}
    {% set totals = rows[0] %}
    {% set is_off = totals.settled_rows != run.ledger.covered_rows %}
    {% if is_off and not counts_all %}
        {# The total says that something has changed. Only a count of each partition says where. #}
        {{ return(dbt_dedup._survey(run, pick, true)) }}
    {% endif %}
    {{ return({
        'ranges': rows | selectattr('high') | list,
        'settled_rows': totals.settled_rows | int,
        'new_rows': totals.new_rows | int,
        'is_off': is_off,
        'only_purged': dbt_dedup._only_purged(run.rule, run.ledger, totals),
        'counted_ahead': totals.counted_ahead > 0,
    }) }}
{% endmacro %}


{#
    The ranges of the partitions whose count differs, or whose turn in the scrub it is. A build takes them all.
    Each row has the totals.
#}
{% macro _survey_sql(run, pick, counts_all) -%}
    {%- set rule = run.rule -%}
{{ rule.with_raw }},
    {%- if run.mode.has_readers %}
{{ dbt_dedup._counts_cte(rule, run.work.ledger, run.old, pick, pick.stamp, counts_all) }},
judged as (
    select
        counts.*,
        case
            when was_dirty = 1 or known_rows <> recorded_rows or row_count <> known_rows then 1
            {%- if not counts_all %}
            {#- The total does not reach the rows that an unfinished run counted. #}
            when counted_to > {{ run.old.stamp }} then 1
            {%- endif %}
            {%- if run.repair %}
            when {{ run.repair.partitions }} then 1
            {%- endif %}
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
            ) - row_count < {{ rule.scrub_rows }} then 1
            else 0
        end as is_wanted
    from judged
),
{{ dbt_dedup._ranges_cte(pick.bound) }}
    {%- else %}
ranges as (
    select 1 as tile, {{ dbt_dedup._as_text('null') }} as low, {{ dbt_dedup._bound_text(pick.bound) }} as high
)
    {%- endif %}
select
    low, high, settled_rows, new_rows, counted_ahead,
    {{ dbt_dedup._purged_rows_sql(rule, run.ledger.loads, pick.cutoff) }} as purged_rows
from (
{{ dbt_dedup._settled_rows_sql(rule, run.old) }}
) as old_total
cross join (
    select count(*) as new_rows from _dedup_raw where {{ run.old.is_beyond }} and {{ pick.covers }}
) as new_total
cross join (
    select count(case when counted_to <= {{ run.old.stamp }} then null else 1 end) as counted_ahead
    from {{ run.work.ledger }}
    where entry = 'partition'
) as ledger_total
left join ranges on 1 = 1
order by tile
{%- endmacro %}
