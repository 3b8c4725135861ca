{# The writes with which a run marks the dirty partitions, and the query that reads the marks. #}

{% macro _census(run, pick, survey) %}
    {% set table = run.work.ledger %}
    {% set census = {
        'kind': 'overwrite',
        'target': table,
        'role': 'ledger',
        'rows': dbt_dedup._census_sql(run, pick, survey),
        'width': dbt_dedup._ledger_columns() | length,
    } %}
    {% if run.mode.has_readers %}
        {# For a run in any other mode, an earlier write has taken the ledger. #}
        {{ return([dict(census, fence=dbt_dedup._fence_sql(run.rule.name, table, run.holder, run.ledger))]) }}
    {% endif %}
    {{ return([census, {'kind': 'organize', 'target': table, 'role': 'ledger', 'is_new': true}]) }}
{% endmacro %}


{#
    The whole new ledger, with the partitions that the survey chose counted, checksummed and judged. Their verdicts:

    freeze     it has just become history
    damage     rows that were counted have changed
    repair     rows were purged, an earlier mark still stands, or a repair asks for it
    backfill   it has only gained rows
#}
{% macro _census_sql(run, pick, survey) -%}
    {%- set rule = run.rule -%}
    {%- set losses_are_purges = survey.only_purged and (survey.is_off or survey.counted_ahead) -%}
    {%- set model_row = dict(run.signature, fingerprint=dbt_dedup._text(rule.fingerprint), next_seam=pick.bound) -%}
    {#- Where every run audits, this is the one write that each makes, so it records the audit. -#}
    {%- do model_row.update(checked_at=rule.engine.utc_now) if not rule.audit_every.amount -%}
    {%- set partition_row = {
        'entry': "'partition'",
        'partition_start': 'partition_start',
        'row_count': 'case when is_checked then found_rows else row_count end',
        'counted_to': 'case when is_checked and verdict is not null then ' ~ pick.stamp ~ ' else counted_to end',
        'checksum': 'cast(case when is_checked then found_checksum else checksum end as ' ~ rule.engine.checksum_type
            ~ ')',
        'checked_at': 'case when is_checked then ' ~ rule.engine.utc_now ~ ' else checked_at end',
        'dirty': 'verdict is not null',
        'reason': 'verdict',
        'hash_version': run.hash.version,
    } -%}
    {%- set hashed -%}
    select {{ rule.partition_of }} as partition_start, {{ rule.ingested_at.quoted }} as stamp, {{ run.hash.sql }} as row_hash
    from _dedup_raw
    where {{ dbt_dedup._in_ranges(rule, rule.seam, survey.ranges) }}
    {%- endset -%}
{{ rule.with_raw }},
recorded as {{ rule.engine.inlined_cte }}(
    select * from {{ run.work.ledger }} where entry = 'partition'
),
hashed as (
    {{ adapter.dispatch('few_groups', 'dbt_dedup')(hashed) }}
),
parts as (
    select
        hashed.partition_start,
        stamp <= {{ run.old.stamp }}{{ ' or stamp <= counted_to' if survey.counted_ahead }} as is_known,
        stamp <= {{ pick.stamp }} as is_covered,
        count(*) as row_count,
        sum(row_hash) as row_hashes
    from hashed
    {%- if survey.counted_ahead %}
    left join recorded on hashed.partition_start = recorded.partition_start
    {%- endif %}
    group by 1, 2, 3
),
sums as (
    select
        partition_start,
        sum(case when is_known then row_count end) as known_rows,
        sum(case when is_known then row_hashes end) as known_checksum,
        cast(sum(case when is_covered then row_count end) as {{ rule.engine.count_type }}) as found_rows,
        sum(case when is_covered then row_hashes end) as found_checksum
    from parts
    group by 1
),
compared as (
    select
        coalesce(sums.partition_start, recorded.partition_start) as partition_start,
        coalesce(row_count, 0) as row_count, checksum, counted_to, checked_at, reason,
        coalesce(known_rows, 0) as known_rows,
        coalesce(found_rows, 0) as found_rows,
        coalesce(found_checksum, 0) as found_checksum,
        sums.partition_start is not null
        {%- for span in survey.ranges %}
            or recorded.partition_start < {{ dbt_dedup._bound(span.high) }}
            {%- if span.low %} and recorded.partition_start >= {{ dbt_dedup._bound(span.low) }}{% endif %}
        {%- endfor %} as is_checked,
        coalesce(known_rows, 0) <> coalesce(row_count, 0)
            or coalesce(known_checksum, 0) <> coalesce(checksum, 0) as has_changed,
        coalesce(reason, '') <> 'freeze' and counted_to is not null
        {%- if run.old.seam %}
            or coalesce(sums.partition_start, recorded.partition_start) < {{ run.old.bound }}
        {%- endif %} as was_frozen
    from sums
    full outer join recorded on sums.partition_start = recorded.partition_start
),
judged as (
    select
        compared.*,
        case
            when not is_checked then reason
            when not was_frozen then case when found_rows > 0 or reason is not null then 'freeze' end
            when has_changed{{ ' and known_rows >= row_count' if losses_are_purges }} or reason = 'damage' then 'damage'
            when has_changed or found_rows < known_rows or reason is not null then 'repair'
            {%- if run.repair %}
            when {{ run.repair.partitions }} then 'repair'
            {%- endif %}
            when found_rows > known_rows then 'backfill'
        end as verdict
    from compared
)
select {{ dbt_dedup._ledger_row(model_row) }}
from {{ run.work.ledger }}
where entry = 'model'
    {%- if rule.generation %}
union all
select * from {{ run.work.ledger }} where entry = 'generation'
    {%- endif %}
union all
select {{ dbt_dedup._ledger_row(partition_row, 'null') }}
from judged
where verdict is not null or row_count > 0
{%- endmacro %}


{#
    The ranges of the dirty partitions. Each row has the totals, and the checksums of the old live tail and the new.
    Those are taken after the census, so that a late row which that has counted into a newly frozen partition
    shows in the old tail.
#}
{% macro _marks_sql(run, pick) -%}
    {%- set rule = run.rule -%}
    {%- set read = pick if run.old.watermark is none else run.old -%}
{{ rule.with_raw }},
partitions as (
    select
        partition_start, row_count, checksum, reason,
        case when dirty then 1 else 0 end as is_wanted,
        floor(
            (sum(case when dirty then row_count else 0 end) over (order by partition_start) - row_count) / {{ rule.batch_rows }}
        ) as batch
    from {{ run.work.ledger }}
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
{{ dbt_dedup._ranges_cte(pick.bound) }}
select totals.*, cast(batch as {{ rule.engine.count_type }}) as batch, low, high, old_checksum, new_checksum
from totals
cross join (
    select
        {{ dbt_dedup._as_text('coalesce(sum(case when was_covered then row_hash end), 0)') }} as old_checksum,
        {{ dbt_dedup._as_text('coalesce(sum(case when is_live then row_hash end), 0)') }} as new_checksum
    from (
        select
            {{ rule.ingested_at.quoted }} <= {{ run.old.stamp }} as was_covered,
            {{ pick.in_tail }} as is_live,
            sum({{ run.hash.sql }}) as row_hash
        from _dedup_raw
        where {{ pick.covers }} and {{ read.in_tail }}
        group by 1, 2
    ) as hashed
) as tail
left join ranges on 1 = 1
order by ranges.batch, tile
{%- endmacro %}
