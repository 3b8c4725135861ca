{# Logs the state of one model, or of all. It counts, and never ranks or writes. #}
{% macro dedup_status(model=none) %}
    {% do dbt_dedup._check_call('dedup_status', {'model': model}, [], varargs, kwargs) %}
    {% set nodes = dbt_dedup._dedup_nodes() if model is none else [dbt_dedup._node_named(model, 'dedup_status')] %}
    {% for node in nodes %}
        {% set built = dbt_dedup._with_raw_checked(dbt_dedup._built_model(node, dbt_dedup._own_relation(node))) %}
        {% set fault = dbt_dedup._reading_fault(built) %}
        {% set lines = [built.name ~ ' (' ~ node.config.materialized ~ ')'] %}
        {% for label, value in ([('problem', fault)] if fault else dbt_dedup._status_of(built)) %}
            {% do lines.append('  ' ~ (label ~ ':' ~ ' ' * 18)[:18] ~ value) %}
        {% endfor %}
        {% do log(lines | join('\n'), info=true) %}
    {% else %}
        {% do log('dbt_dedup: this project has no dedup_view or dedup_table.', info=true) %}
    {% endfor %}
{% endmacro %}


{# Pairs of a label and its value. #}
{% macro _status_of(built) %}
    {% set rule = built.rule %}
    {% set watermark = dbt_dedup._published_stamp(built) %}
    {% set found = dbt_dedup._query(dbt_dedup._status_sql(built, watermark, dbt_dedup._count_settled(built)))[0] %}
    {% set share = found.losers | int / found.covered_rows | int if found.covered_rows else 0 %}
    {% set lag = [(found.lag_seconds or 0) | int, 0] | max %}
    {% set days = '' if lag < 86400 else lag // 86400 ~ (' day, ' if lag < 2 * 86400 else ' days, ') %}
    {% set covered = dbt_dedup._figure(found.covered_rows) ~ ' covered rows (' ~ '%.2f' | format(share * 100.0)
        ~ '%)' %}
    {% set first_blind = ', from ' ~ found.first_blind ~ ' on' if found.blind_partitions else '' %}
    {% set lines = [
        ('watermark', dbt_dedup._show_stamp(rule, watermark)),
        ('lag', days ~ '%d:%02d:%02d' | format(lag // 3600 % 24, lag // 60 % 60, lag % 60)),
        ('withheld rows', dbt_dedup._figure(found.withheld_rows)),
        ('last audit', built.ledger.audited_at[:19] ~ ' UTC' if built.ledger.audited_at else 'none recorded yet'),
        ('seam', built.ledger.seam ~ ' ' ~ rule.timezone if built.ledger.seam else 'none yet'),
        ('losers', dbt_dedup._figure(found.losers) ~ ' of ' ~ covered),
        ('blind partitions', dbt_dedup._figure(found.blind_partitions) ~ first_blind),
    ] %}
    {{ return(lines + ([('problem', dbt_dedup._trial_problem())] if rule.raw.trial else [])) }}
{% endmacro %}


{# The lag is how long the oldest withheld row has waited, so an idle source has none. #}
{% macro _status_sql(built, watermark, total) -%}
    {%- set rule = built.rule -%}
{{ rule.with_raw }},
{{ dbt_dedup._blind_partitions_cte(built, total) }},
{{ dbt_dedup._density_cte(built) }},
blind as (
    select count(*) as blind_partitions, {{ dbt_dedup._bound_text('min(partition_start)') }} as first_blind
    from blind_partitions
),
withheld as (
    select count(*) as withheld_rows, min({{ rule.ingested_at.quoted }}) as oldest
    from _dedup_raw
    where {{ dbt_dedup._frontier(rule, watermark, none).is_beyond }} or {{ rule.ingested_at.quoted }} is null
)
select
    covered_rows, losers, blind_partitions, first_blind, withheld_rows,
    {{ dbt_dedup._seconds_between(dbt_dedup._utc_time(rule, rule.ingested_at, 'oldest'), rule.engine.utc_now) }} as lag_seconds
from density
cross join blind
cross join withheld
{%- endmacro %}
