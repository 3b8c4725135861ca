{#
    Applies `on_backfill` to what `_pick_sql` has `found`. Under `error` a blind row stops the run. Under `hold` this
    gives the stamp to stay `below`, and a `warning`. It gives none if the run may go ahead.
#}
{% macro _apply_backfill_policy(run, found) %}
    {% set rule = run.rule %}
    {% set is_served = run.mode.has_readers and run.old.watermark is not none %}
    {% if rule.on_backfill == 'repair' or not found.backfilled_rows or not is_served %}
        {{ return(none) }}
    {% endif %}

    {% set query -%}
{{ rule.with_raw }},
{{ dbt_dedup._blind_rows_cte(rule, run.work.ledger, run.old) }}
select
    count(*) as blind_rows,
    {{ dbt_dedup._stamp_text(rule, 'min(stamp)') }} as earliest,
    {{ dbt_dedup._bound_text('min(partition_start)') }} as first_partition
from blind_rows
where stamp <= {{ dbt_dedup._stamp(rule, found.candidate) }}
        {%- if run.repair %}
    and not ({{ run.repair.partitions }})
        {%- endif %}
    {%- endset %}
    {% set blind = dbt_dedup._query(query)[0] %}
    {% if not blind.blind_rows %}
        {{ return(none) }}
    {% endif %}

    {% set news = 'a backfill put ' ~ blind.blind_rows ~ ' blind rows below the seam, from the partition '
        ~ blind.first_partition ~ ' on. ' %}
    {% set remedy = ' To take them in: dbt run-operation dedup_repair --args "{model: ' ~ rule.name ~ '}"' %}
    {% if rule.on_backfill == 'error' %}
        {% do dbt_dedup._stop(run, news ~ "on_backfill is 'error', so nothing was published." ~ remedy) %}
    {% endif %}
    {% set held = dbt_dedup._show_stamp(rule, blind.earliest) %}
    {{ return({
        'below': blind.earliest,
        'warning': news ~ "on_backfill is 'hold', so the watermark stays below " ~ held ~ '.' ~ remedy,
    }) }}
{% endmacro %}


{# The CTE `blind_rows`: rows in the history of `frontier` and beyond its watermark, which no ranking has taken in. #}
{% macro _blind_rows_cte(rule, ledger, frontier) -%}
arrivals as (
    select {{ rule.partition_of }} as partition_start, {{ rule.ingested_at.quoted }} as stamp
    from _dedup_raw
    where {{ frontier.in_history }} and {{ frontier.is_beyond }}
),
blind_rows as (
    select arrivals.partition_start, arrivals.stamp
    from arrivals
    left join {{ ledger }} as ledger on arrivals.partition_start = ledger.partition_start
    where ledger.counted_to is null or ledger.dirty or arrivals.stamp > ledger.counted_to
)
{%- endmacro %}
