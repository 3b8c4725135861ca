{# A SELECT of every covered row that readers do not get, with why and since when. #}
{% macro removed(relation=none) %}
    {% do dbt_dedup._check_call('removed', {'relation': relation}, ['relation'], varargs, kwargs) %}
    {% set added = [
        dbt_dedup._as_text('null') ~ ' as _dedup_reason',
        dbt_dedup._bound(none) ~ ' as _dedup_removed_at',
    ] if execute else [] %}
    {% set read = dbt_dedup._begin_read('removed', relation, added) %}
    {% if read.stand_in %}
        {{ return(read.stand_in) }}
    {% endif %}
    {% set rule = read.built.store.all_rows(read.built.rule, read.built.helpers) %}
    {{ return(dbt_dedup._filtered_sql(read, dbt_dedup._removed_sql(read.built, rule))) }}
{% endmacro %}


{#
    The reason is what came first: a cut, or the first better row to be loaded. Without an id the rule may leave a tie
    open, and then only the table can say which row won. If it has none of them, a tombstone did.
#}
{% macro _removed_sql(built, rule) -%}
    {%- set stamp = rule.ingested_at.quoted -%}
    {%- set is_covered = dbt_dedup._is_covered(built) -%}
    {%- set may_tie = not rule.id and not rule.fill -%}
    {%- set hash = dbt_dedup._row_hash(rule.shown) -%}
    {%- set order = rule.full_order + ([dbt_dedup._order_term('_dedup_tie_break')] if may_tie else []) -%}
    {%- set better = dbt_dedup._better_rivals(rule) -%}
    {%- set is_ended = '(_dedup_truncated_at is not null or _dedup_outdated_at is not null)' -%}
{{ rule.with_raw }},
_dedup_ended as (
    select
        *
    {%- if may_tie %},
        case
            when {{ hash }} in (select {{ hash }} from {{ built.read_from }}) then 1
            when not ({{ rule.is_present }}) then 2
            else 3
        end as _dedup_tie_break
    {%- endif %}
    from (
{{ dbt_dedup._ended_rows_sql(rule, '_dedup_raw', '_dedup_raw', built.helpers.ledger, dbt_dedup._watermark_of(built)) }}
    ) as _dedup_cut
),
{{ dbt_dedup._turns_cte(rule, '_dedup_ended', is_covered, order) }},
_dedup_beaten as (
    select
        *,
        min({{ stamp }}) over ({{ better }}) as _dedup_beaten_at,
        min(case when not {{ is_ended }} then _dedup_turn end) over ({{ better }}) as _dedup_still_beaten_in,
        min(case when not ({{ rule.is_present }}) then _dedup_turn end) over ({{ better }}) as _dedup_deleted_in,
        min(_dedup_turn) over ({{ dbt_dedup._better_rivals(rule, ['_dedup_original']) }}) as _dedup_repeated_in,
        not ({{ rule.is_present }}) or {{ rule.is_only_marker }} as _dedup_is_tombstone
    from _dedup_turns
),
_dedup_removed as (
    select
        *,
        {{ dbt_dedup._earliest(['_dedup_beaten_at', '_dedup_truncated_at', '_dedup_outdated_at']) }} as _dedup_ended_at
    from _dedup_beaten
    where _dedup_is_tombstone or {{ is_ended }} or _dedup_still_beaten_in is not null
)
select
    {{ dbt_dedup._output_columns(rule) }},
    case
        when _dedup_is_tombstone then 'tombstone'
        when _dedup_beaten_at = _dedup_ended_at then case
            when _dedup_beaten_in < _dedup_turn and _dedup_kind = 'copy' then 'copy'
            when _dedup_repeated_in = _dedup_beaten_in and _dedup_beaten_in > _dedup_turn then 'copy'
            when _dedup_deleted_in = _dedup_beaten_in then 'deleted'
            when _dedup_beaten_in < _dedup_turn then 'stale'
            else 'replaced'
        end
        when _dedup_truncated_at = _dedup_ended_at then 'truncated'
        else 'absent'
    end as _dedup_reason,
    case when _dedup_is_tombstone or _dedup_ended_at < {{ stamp }} then {{ stamp }} else _dedup_ended_at end as _dedup_removed_at
from _dedup_removed
{%- endmacro %}
