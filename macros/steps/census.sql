{# The statement with which step 2 marks the dirty partitions, and the query that reads the marks. #}

{# The whole new ledger, with the partitions that `survey` chose counted, checksummed and judged. #}
{% macro _census_sql(start, pick, forced, survey, hash, is_open) -%}
    {%- set m, state = start.m, start.state -%}
    {%- set ranges, candidate = survey | selectattr('high') | list, dbt_dedup._stamp(m, pick.candidate) -%}
    {%- set older = hash.older | selectattr('version', 'ge', (survey[0].oldest_hash or hash.version) | int) | list -%}
    {#- A partition's own stamp matters only if an unfinished run counted it beyond the watermark. #}
    {%- set per_partition = older or survey[0].counted_ahead -%}
    {%- set is_purged = dbt_dedup._only_purged(m, state, survey[0]) and (survey[0].settled_rows != state.covered_rows or survey[0].counted_ahead) -%}
    {%- set hashed -%}
    select {{ m.partition_of }} as partition_start, {{ m.ingested_at.quoted }} as stamp, {{ hash.sql }} as row_hash
        {%- for old in older %}, {{ old.sql }} as hash_{{ old.version }}{% endfor %}
    from _dedup_raw
    where {{ dbt_dedup._in_ranges(m, ranges) }}
    {%- endset -%}
    {%- set known = 'stamp <= ' ~ dbt_dedup._stamp(m, state.covered_to) ~ (' or stamp <= counted_to' if per_partition else '') -%}
{{ m.with_raw }},
recorded as {{ m.engine.inlined_cte }}(
    select * from {{ m.helpers.ledger }} where entry = 'partition'
),
hashed as (
    {{ adapter.dispatch('few_groups', 'dbt_dedup')(hashed) }}
),
parts as (
    select
        hashed.partition_start,
        {{ known }} as is_known,
        stamp <= {{ candidate }} as is_covered,
        count(*) as row_count,
        sum(row_hash) as new_sum
        {%- if older %},
        sum(case hash_version{% for old in older %} when {{ old.version }} then hash_{{ old.version }}{% endfor %} else row_hash end) as old_sum
        {%- endif %}
    from hashed
    {%- if per_partition %}
    left join recorded on hashed.partition_start = recorded.partition_start
    {%- endif %}
    group by 1, 2, 3
),
sums as (
    select
        partition_start,
        sum(case when is_known then row_count end) as known_rows,
        sum(case when is_known then {{ 'old_sum' if older else 'new_sum' }} end) as known_checksum,
        cast(sum(case when is_covered then row_count end) as bigint) as found_rows,
        sum(case when is_covered then new_sum end) as found_checksum
    from parts
    group by 1
),
compared as (
    select
        coalesce(sums.partition_start, recorded.partition_start) as partition_start,
        coalesce(row_count, 0) as row_count, checksum, counted_to, checked_at, reason, hash_version,
        coalesce(known_rows, 0) as known_rows,
        coalesce(found_rows, 0) as found_rows,
        coalesce(found_checksum, 0) as found_checksum,
        sums.partition_start is not null
        {%- for span in ranges %}
            or recorded.partition_start < {{ dbt_dedup._bound(span.high) }}{{ ' and recorded.partition_start >= ' ~ dbt_dedup._bound(span.low) if span.low }}
        {%- endfor %} as is_checked,
        coalesce(known_rows, 0) <> coalesce(row_count, 0) or coalesce(known_checksum, 0) <> coalesce(checksum, 0) as has_changed,
        coalesce(reason, '') <> 'freeze' and counted_to is not null
            {%- if state.seam %} or coalesce(sums.partition_start, recorded.partition_start) < {{ dbt_dedup._bound(state.seam) }}{% endif %} as was_frozen
    from sums
    full outer join recorded on sums.partition_start = recorded.partition_start
),
judged as (
    select
        compared.*,
        case
            when not is_checked then reason
            when not was_frozen then case when found_rows > 0 or reason is not null then 'freeze' end
            when has_changed{{ ' and known_rows >= row_count' if is_purged }} or reason = 'damage' then 'damage'
            when has_changed or found_rows < known_rows or reason is not null or {{ forced or '1 = 0' }} then 'repair'
            when found_rows > known_rows then 'backfill'
        end as verdict
    from compared
)
select {{ dbt_dedup._ledger_row(dict(dbt_dedup._signature(m), fingerprint="'" ~ m.fingerprint ~ "'", next_seam=dbt_dedup._bound(pick.seam), writing='true' if is_open else 'writing')) }}
from {{ m.helpers.ledger }}
where entry = 'model'
union all
select {{ dbt_dedup._ledger_row({
    'entry': "'partition'",
    'partition_start': 'partition_start',
    'row_count': 'case when is_checked then found_rows else row_count end',
    'counted_to': 'case when is_checked and verdict is not null then ' ~ candidate ~ ' else counted_to end',
    'checksum': 'cast(case when is_checked then found_checksum else checksum end as decimal(38, 0))',
    'checked_at': 'case when is_checked then ' ~ m.engine.utc_now ~ ' else checked_at end',
    'dirty': 'verdict is not null',
    'reason': 'verdict',
    'hash_version': 'case when is_checked then ' ~ hash.version ~ ' else hash_version end',
}, 'null') }}
from judged
where verdict is not null or row_count > 0
{%- endmacro %}


{#
    The ranges of the dirty partitions. Each row has the totals, and the checksums of the old live tail and the new one.
    Those come after the census, so that a late row which that counted into a newly frozen partition shows in the old tail.
#}
{% macro _marks_sql(start, pick, hash) -%}
    {%- set m, state = start.m, start.state -%}
    {%- set candidate, watermark = dbt_dedup._stamp(m, pick.candidate), dbt_dedup._stamp(m, state.covered_to) -%}
    {%- set older = hash.older | selectattr('version', 'equalto', (state.hash_version or 0) | int) | list -%}
{{ m.with_raw }},
partitions as (
    select
        partition_start, row_count, checksum, reason,
        case when dirty then 1 else 0 end as is_wanted,
        floor((sum(case when dirty then row_count else 0 end) over (order by partition_start) - row_count) / {{ m.batch_rows }}) as batch
    from {{ m.helpers.ledger }}
    where entry = 'partition'
),
totals as (
    select
        count(*) as partitions,
        count(reason) as dirty_partitions,
        coalesce(sum(is_wanted * row_count), 0) as dirty_rows,
        count(case when reason <> 'freeze' then 1 end) as repaired_partitions,
        count(case when reason in ('damage', 'repair') then 1 end) as suspect_partitions,
        count(case when reason = 'damage' then 1 end) as damaged_partitions,
        {{ dbt_dedup._bound_text("min(case when reason = 'damage' then partition_start end)") }} as first_damaged,
        {{ dbt_dedup._as_text('coalesce(sum(checksum), 0)') }} as history_checksum
    from partitions
),
{{ dbt_dedup._ranges_cte(pick.seam) }}
select totals.*, cast(batch as integer) as batch, low, high, old_checksum, new_checksum
from totals
cross join (
    select
        {{ dbt_dedup._as_text('coalesce(sum(case when was_covered then ' ~ ('old_hash' if older else 'row_hash') ~ ' end), 0)') }} as old_checksum,
        {{ dbt_dedup._as_text('coalesce(sum(case when is_live then row_hash end), 0)') }} as new_checksum
    from (
        select
            {{ m.ingested_at.quoted }} <= {{ watermark }} as was_covered,
            {{ dbt_dedup._in_live_tail(m, pick.seam) }} as is_live,
            sum({{ hash.sql }}) as row_hash{{ ', sum(' ~ older[0].sql ~ ') as old_hash' if older }}
        from _dedup_raw
        where {{ m.ingested_at.quoted }} <= {{ candidate }} and {{ dbt_dedup._in_live_tail(m, pick.seam if state.covered_to is none else state.seam) }}
        group by 1, 2
    ) as hashed
) as tail
left join ranges on 1 = 1
order by ranges.batch, tile
{%- endmacro %}
