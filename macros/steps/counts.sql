{# The counts that a run and the monitors share. None of them ranks. #}

{# Whether to count every partition, and not just all the covered rows at once. #}
{% macro _counts_all(rule, ledger) %}
    {% set has_no_history = ledger.seam is none or ledger.partitions == 0 %}
    {% set is_small = rule.count_rows is none or ledger.covered_rows <= rule.count_rows %}
    {# Damage that cancels in the total is left to the scrub, so without one every partition must be counted. #}
    {% set has_no_scrub = not rule.scrub_rows %}
    {{ return(has_no_history or is_small or has_no_scrub) }}
{% endmacro %}


{#
    The number of rows that `frontier` covers, as `settled_rows`.
    A columnar engine has the count of all rows at hand, and those to take off are few.
#}
{% macro _settled_rows_sql(rule, frontier) -%}
    {%- if frontier.watermark is none -%}
select 0 as settled_rows
    {%- else -%}
select
    (select count(*) from _dedup_raw)
    - (select count(*) from _dedup_raw where {{ frontier.is_beyond }})
    - (select count(*) from _dedup_raw where {{ rule.ingested_at.quoted }} is null) as settled_rows
    {%- endif -%}
{%- endmacro %}


{#
    The CTE `counts`: RAW set against the table `ledger`, which has published the frontier `old`. It has one row for
    each partition in the history of `new`. Unless `counts_all`, it takes the ledger's word for frozen partitions.

    recorded_rows   what the ledger holds. A partition that is missing there counts as zero.
    known_rows      what RAW holds now up to the same stamp. A difference is damage.
    row_count       the rows up to the stamp `horizon`
#}
{% macro _counts_cte(rule, ledger, old, new, horizon, counts_all) -%}
    {%- set is_trusted = '1 = 0' if counts_all else 'recorded.partition_start < ' ~ old.bound -%}
recorded as (
    select partition_start, row_count, counted_to, checked_at, dirty
    from {{ ledger }}
    where entry = 'partition'
),
settled as (
    select {{ rule.partition_of }} as partition_start, count(*) as row_count
    from _dedup_raw
    where {{ old.covers }} and {{ new.in_history }}
        {%- if not counts_all %} and {{ dbt_dedup._seam_is(rule, rule.seam, '>=', old.seam) }}{% endif %}
    group by 1
),
recent_rows as (
    select {{ rule.partition_of }} as partition_start, {{ rule.ingested_at.quoted }} as stamp
    from _dedup_raw
    where {{ old.is_beyond }} and {{ new.in_history }}
),
recent as (
    select
        recent_rows.partition_start,
        count(case when stamp <= recorded.counted_to then 1 end) as known_rows,
        count(case when stamp <= {{ horizon }} then 1 end) as row_count
    from recent_rows
    left join recorded on recent_rows.partition_start = recorded.partition_start
    where recorded.counted_to is null or stamp > recorded.counted_to or not ({{ is_trusted }})
    group by 1
),
parts as (
    select partition_start, row_count as known_rows, row_count from settled
    union all
    select partition_start, known_rows, row_count from recent
    union all
    select
        partition_start,
        case when {{ is_trusted }} then row_count else 0 end,
        case when {{ is_trusted }} then row_count else 0 end
    from recorded
),
counts as (
    select
        parts.partition_start,
        sum(parts.known_rows) as known_rows,
        sum(parts.row_count) as row_count,
        coalesce(max(recorded.row_count), 0) as recorded_rows,
        max(recorded.counted_to) as counted_to,
        max(recorded.checked_at) as checked_at,
        max(case when recorded.dirty then 1 else 0 end) as was_dirty
    from parts
    left join recorded on parts.partition_start = recorded.partition_start
    group by 1
)
{%- endmacro %}


{#
    The CTE `ranges`: `batch`, and the texts `low` and `high`, for each run of neighbours that is wanted in
    the CTE `partitions`, which has `partition_start`, `is_wanted` and `batch`. Very many ranges
    would cost more than they save, so those are joined up, and then take in other partitions too.
    A range reaches up to the next partition, and the first has no `low`, so that no row can lie outside them all.
#}
{% macro _ranges_cte(seam_bound) -%}
neighbours as (
    select
        partitions.*,
        min(partition_start) over () as lowest,
        coalesce(lead(partition_start) over (order by partition_start), {{ seam_bound }}) as partition_end,
        sum(1 - is_wanted) over (order by partition_start) as gaps_before
    from partitions
),
spans as (
    select
        batch, min(lowest) as lowest, min(partition_start) as low, max(partition_end) as high,
        ntile(48) over (partition by batch order by gaps_before) as tile
    from neighbours
    where is_wanted = 1
    group by batch, gaps_before
),
ranges as (
    select
        batch,
        tile,
        {{ dbt_dedup._bound_text('nullif(min(low), min(lowest))') }} as low,
        {{ dbt_dedup._bound_text('max(high)') }} as high
    from spans
    group by batch, tile
)
{%- endmacro %}
