{#
    One row per frozen partition whose rows are not the ones that were ranked, and one if what
    was derived from them has lost or gained rows. It counts, and never ranks.
#}
{% macro _no_backfill_blindness(built, grace) -%}
    {%- set count_type = built.rule.engine.count_type -%}
    {%- set table = built.helpers[built.store.counted] -%}
    {%- set was_interrupted = built.ledger.state in built.store.may_be_ahead -%}
    {%- set miscount = table.identifier ~ ' does not hold the number of rows that the ledger records' -%}
{{ built.rule.with_raw }},
{{ dbt_dedup._blind_partitions_cte(built, dbt_dedup._count_settled(built), grace) }}
select
    {{ dbt_dedup._text(built.name) }} as model,
    case
        when known_rows < recorded_rows then 'rows that were ranked have left RAW'
        when known_rows > recorded_rows then 'rows committed behind the watermark have not been ranked'
        when row_count > known_rows then 'backfilled rows have not been ranked'
        else 'a repair was interrupted'
    end as problem,
    partition_start,
    cast(greatest(row_count - known_rows, 0) + greatest(known_rows - recorded_rows, 0) as {{ count_type }}) as blind_rows,
    cast(greatest(recorded_rows - known_rows, 0) as {{ count_type }}) as lost_rows
from blind_partitions
union all
select
    {{ dbt_dedup._text(built.name) }},
    {{ dbt_dedup._text('a repair was interrupted' if was_interrupted else miscount) }},
    {{ dbt_dedup._bound(none) }},
    null,
    null
from {{ built.helpers.ledger }}
where entry = 'model' and stored_rows <> {{ dbt_dedup._rows_in(table) }}
{%- endmacro %}


{# RAW's `settled_rows` up to the ledger's watermark, and the `purged_rows`, as `_only_purged` takes them. #}
{% macro _count_settled(built) %}
    {% set rule = built.rule %}
    {% set cutoff = dbt_dedup._query('select ' ~ dbt_dedup._cutoff_sql(rule) ~ ' as cutoff')[0].cutoff
        if rule.retention
        else none %}
    {% set query -%}
{{ rule.with_raw }}
select settled_rows, {{ dbt_dedup._purged_rows_sql(rule, built.ledger.loads, cutoff) }} as purged_rows
from (
{{ dbt_dedup._settled_rows_sql(rule, dbt_dedup._frontier(rule, built.ledger.covered_to, none)) }}
) as total
    {%- endset %}
    {{ return(dbt_dedup._query(query)[0]) }}
{% endmacro %}


{#
    The CTE `blind_partitions`, with the columns of `counts`. `total` is from `_count_settled`.
    As in a run, a large table is counted by partition only if its total is off, and a purge is no fault.
#}
{% macro _blind_partitions_cte(built, total, grace=none) -%}
    {%- set rule = built.rule -%}
    {%- set ledger = built.ledger -%}
    {%- set published = dbt_dedup._frontier(rule, ledger.covered_to, ledger.seam) -%}
    {%- set is_off = total.settled_rows != ledger.covered_rows -%}
    {%- set counts_all = is_off or dbt_dedup._counts_all(rule, ledger) -%}
    {%- set losses_are_purges = is_off and dbt_dedup._only_purged(rule, ledger, total) -%}
{{ dbt_dedup._counts_cte(rule, built.helpers.ledger, published, published, dbt_dedup._clock(rule, grace), counts_all) }},
blind_partitions as (
    select * from counts
    where partition_start < {{ published.bound }}
        and (known_rows {{ '>' if losses_are_purges else '<>' }} recorded_rows or row_count > known_rows or was_dirty = 1)
)
{%- endmacro %}
