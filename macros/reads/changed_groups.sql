{# Finds the groups that the rows stamped after a reader's `last` position touch. #}

{# The CTEs that `_changes_sql` takes. `joined` is from `_joined_reads`. #}
{% macro _recent_changes_cte(read, by, joined, position) -%}
    {%- set built = read.built -%}
    {%- set log = built.store.change_log(built.rule, built.helpers) -%}
    {#- A cut that moves ends the epoch, so the same rows count at the last position as now. -#}
    {%- set rule = dbt_dedup._counting(log, built.helpers.ledger, dbt_dedup._stamp(log, position.watermarks[0])) -%}
    {%- set last = dbt_dedup._frontier(rule, position.last[0], none) -%}
    {%- set is_new = dbt_dedup._is_new(built, position.last[0], position.watermarks[0]) -%}
    {%- set shown_stamp = dbt_dedup._on_model(rule, [rule.ingested_at]) | first | default(none) -%}
    {%- set groups_are_keys = shown_stamp
        and by | map(attribute='name') | sort == rule.key | map(attribute='name') | sort -%}
{{ rule.with_raw }},
_dedup_model as {{ rule.engine.inlined_cte }}(
    select * from {{ read.relation }}
),
    {%- if groups_are_keys %}
_dedup_fresh as (
    select * from _dedup_model where {{ shown_stamp.quoted }} > {{ last.stamp }}
),
{{ dbt_dedup._changed_keys_cte(rule, built.store, by, is_new) }},
    {%- else %}
{{ dbt_dedup._changed_groups_cte(rule, by, last, is_new) }},
    {%- endif %}
    {%- for other in joined %}
_dedup_joined_{{ loop.index }} as (
{{ dbt_dedup._new_keys_sql(other.built, position.last[loop.index], position.watermarks[loop.index]) }}
),
    {%- endfor %}
_dedup_groups as (
    select * from _dedup_touched
    {%- for other in joined %}
    union
    {{ dbt_dedup._keys_sql(by, dbt_dedup._rows_among(rule, other.columns, '_dedup_joined_' ~ loop.index, '_dedup_model')) }}
    {%- endfor %}
),
_dedup_listed as (
    {{ adapter.dispatch('short_list', 'dbt_dedup')('_dedup_groups') }}
),
_dedup_current as (
    select {{ dbt_dedup._output_names(rule) | join(', ') }}
    from {{ dbt_dedup._rows_among(rule, by, '_dedup_listed', '_dedup_model') }}
    {%- if groups_are_keys %}
    where {{ shown_stamp.quoted }} <= {{ last.stamp }}
    union all
    select * from _dedup_fresh
    {%- endif %}
)
{%- endmacro %}


{#
    The condition that a row of `built` is covered, and stamped after the text `last`.
    The `watermark` is read again, in case a run publishes before the query does.
#}
{% macro _is_new(built, last, watermark) %}
    {% set stamp = built.rule.ingested_at.quoted %}
    {% set newest = 'greatest(' ~ dbt_dedup._stamp(built.rule, watermark) ~ ', ' ~ dbt_dedup._watermark_of(built) ~ ')' %}
    {{ return(stamp ~ ' > ' ~ dbt_dedup._stamp(built.rule, last) ~ ' and ' ~ stamp ~ ' <= ' ~ newest) }}
{% endmacro %}


{% macro _new_keys_sql(built, last, watermark) -%}
    {%- set rule = built.store.change_log(built.rule, built.helpers) -%}
{{ rule.with_raw }}
{{ dbt_dedup._keys_sql(rule.key, '_dedup_raw', dbt_dedup._is_new(built, last, watermark)) }}
{%- endmacro %}


{#
    The CTE `_dedup_touched`, where groups are keys. A new winner, in `_dedup_fresh`, is the whole group of its key.
    So few keys must be looked for among the old rows: one with a new tombstone, and one that may have many rows.
    A copy of the rows may also have filled a column, or settled a tie in another way, so there it is every key
    that has a new row.
#}
{% macro _changed_keys_cte(rule, store, by, is_new) -%}
    {%- set needs_look = '1 = 1'
        if store.copies_rows
        else '(not (' ~ rule.is_present ~ ') or ' ~ rule.stands_alone ~ ')' -%}
_dedup_touched as (
    {{ dbt_dedup._keys_sql(by, '_dedup_raw', is_new ~ ' and ' ~ needs_look) }}
    except
    {{ dbt_dedup._keys_sql(by, '_dedup_fresh', 'not (' ~ rule.stands_alone ~ ')') }}
)
{%- endmacro %}


{#
    The same for other groups: those of the new rows, and those in which their keys stood at `last`. Rows that tie for
    first place all count. A partial update may not say its group, so under `fill` that is taken from the filled row.
#}
{% macro _changed_groups_cte(rule, by, last, is_new) -%}
    {%- set keys_can_move = by | reject('in', rule.key) | list -%}
    {%- set their_rows = dbt_dedup._rows_among(rule, rule.key, '_dedup_new_keys') -%}
    {%- if keys_can_move -%}
_dedup_new_keys as (
    {{ dbt_dedup._keys_sql(rule.key, '_dedup_raw', is_new) }}
),
_dedup_before as (
{{ dbt_dedup._best_rows_sql(rule, their_rows, last.covers, with_ties=true) }}
),
{% endif -%}
    {%- if keys_can_move and rule.fill -%}
_dedup_after as (
{{ dbt_dedup._best_rows_sql(rule, their_rows, '(' ~ last.covers ~ ' or ' ~ is_new ~ ')') }}
),
{% endif -%}
_dedup_touched as (
    select distinct * from (
        {%- if keys_can_move and rule.fill %}
        {{ dbt_dedup._keys_sql(by, '_dedup_after') }}
        {%- else %}
        {{ dbt_dedup._keys_sql(by, '_dedup_raw', is_new) }}
        {%- endif %}
        {%- if keys_can_move %}
        union all
        {{ dbt_dedup._keys_sql(by, '_dedup_before') }}
        {%- endif %}
    ) as _dedup_both
)
{%- endmacro %}
