{#
    One row per frozen partition whose rows are not the ones that were ranked, and one if what
    was derived from them has lost or gained rows. It counts, and never ranks.
#}
{% macro _no_backfill_blindness(built, grace) -%}
    {%- set m, state = built.m, built.state -%}
    {%- set store = m.helpers[m.store] -%}
{{ m.with_raw }},
{{ dbt_dedup._blind_partitions_cte(m, state, grace) }}
select
    {{ dbt_dedup._text(built.name) }} as model,
    case
        when known_rows < recorded_rows then 'rows that were ranked have left RAW'
        when known_rows > recorded_rows then 'rows committed behind the watermark have not been ranked'
        when row_count > known_rows then 'backfilled rows have not been ranked'
        else 'a repair was interrupted'
    end as problem,
    partition_start,
    cast(greatest(row_count - known_rows, 0) + greatest(known_rows - recorded_rows, 0) as bigint) as blind_rows,
    cast(greatest(recorded_rows - known_rows, 0) as bigint) as lost_rows
from blind_partitions
union all
select
    {{ dbt_dedup._text(built.name) }},
    {{ dbt_dedup._text('a repair was interrupted' if state.writing else store.identifier ~ ' does not hold the number of rows that the ledger records') }},
    {{ dbt_dedup._bound(none) }},
    null,
    null
from {{ m.helpers.ledger }}
where entry = 'model' and stored_rows <> (select count(*) from {{ store }})
{%- endmacro %}


{# The CTE `blind_partitions`, with the columns of `counts`. As in a run, a large table is counted by partition only if its total is off, and a purge is no fault. #}
{% macro _blind_partitions_cte(m, state, grace=none) -%}
    {%- set total = dbt_dedup._count_settled(m, state) -%}
    {%- set is_off = total.settled_rows != state.covered_rows -%}
{{ dbt_dedup._counts_cte(m, state, state.seam, 'stamp <= ' ~ dbt_dedup._clock(m, grace), is_off or dbt_dedup._counts_all(m, state)) }},
blind_partitions as (
    select * from counts
    where partition_start < {{ dbt_dedup._bound(state.seam) }}
        and (known_rows {{ '>' if is_off and dbt_dedup._only_purged(m, state, total) else '<>' }} recorded_rows or row_count > known_rows or was_dirty = 1)
)
{%- endmacro %}
