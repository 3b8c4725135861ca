{#
    Writes the kept rows. The first two macros return the `writes` that go out with the publication,
    whether the table is `revised`, and `warnings`.
#}

{# For a first build or a rebuild. It replaces the helper at once, since that has no next one to swap in. #}
{% macro _keep_all(run, pick, count) %}
    {% set own = run.relations.own %}
    {% set warnings = dbt_dedup._check_carried_rows(run, pick) %}
    {% do dbt_dedup._move_cuts(run, pick, none) %}
    {% set rows = dbt_dedup._to_keep_sql(run, pick) ~ '\norder by ' ~ run.rule.ingested_at.quoted %}

    {#
        The model's own ledger first forgets the helper's count.
        Should this run die, that makes the next one rebuild too.
    #}
    {% set writes = [dbt_dedup._record(run, own.ledger, {'row_count': 'null'})] %}
    {% do writes.append({'kind': 'retire', 'relations': run.relations}) if own.kept.identifier in run.kinds %}
    {% do dbt_dedup._write(run, writes + [
        {'kind': 'replace', 'target': own.kept, 'rows': rows},
        {'kind': 'organize', 'target': own.kept, 'role': 'kept', 'is_new': true},
    ]) %}

    {% set creation = dbt_dedup._create_by_ranking(run, dbt_dedup._kept_alone(run.rule, own), pick) %}
    {{ return({'writes': [creation], 'revised': true, 'warnings': warnings}) }}
{% endmacro %}


{# For the keys that may have changed. Replaced rows expire along the way. #}
{% macro _keep_changes(run, pick, count) %}
    {% set rule = run.rule %}
    {% set helpers = run.work %}
    {# A killed run may have changed the helper and not the table, for keys that have left RAW since. #}
    {% set doubt = dbt_dedup._doubt(run, count, run.ledger.state == 'writing' or run.repair and run.repair.everything) %}
    {% set cuts_moved = dbt_dedup._move_cuts(run, pick, doubt) %}
    {% set is_total = cuts_moved or doubt and doubt.is_total %}
    {% set queries = [] if is_total else dbt_dedup._changed_kept_keys(run, pick, count, doubt) %}
    {% if not is_total and not queries %}
        {{ return({'writes': [], 'revised': run.repair is not none, 'warnings': []}) }}
    {% endif %}

    {# Two light runs would share the scratch tables, since neither has taken the ledger yet. #}
    {% do dbt_dedup._write(run, [dbt_dedup._record(run, helpers.ledger, {})]) if not run.audits %}
    {% set listed = none if is_total else dbt_dedup._stage_keys(run, queries) %}
    {% set table_is_trusted = run.ledger.state != 'writing' and not run.repair %}
    {% do dbt_dedup._refuse_strange_rows(run, listed) if table_is_trusted %}

    {# The helper's new rows are made from those that they replace, which an engine may delete first. #}
    {% set rows = dbt_dedup._to_keep_sql(run, pick, listed) %}
    {% set columns = run.memory.columns + run.memory.own_columns %}
    {% do dbt_dedup._write(run, [{'kind': 'stage', 'target': helpers.to_keep, 'rows': rows, 'width': columns | length}]) %}

    {# A mart learns from a replaced row which group its key has left, so the rows that this run replaces must stay. #}
    {% set expired_to = dbt_dedup._stamp(rule, [pick.cutoff, run.old.watermark] | min) %}
    {% set writes = dbt_dedup._opening_record(run, {'writing': 'true', 'stored_rows': 0}) + [
        dict(
            dbt_dedup._replacing(rule, rule.shown_key, listed),
            target=helpers.kept,
            scope='1 = 1',
            rows='select * from ' ~ helpers.to_keep,
            columns=columns,
            sorted_by=rule.ingested_at
        ),
        dbt_dedup._replace_survivors(run, dbt_dedup._kept_alone(rule, helpers), pick, listed),
        {'kind': 'delete', 'target': helpers.kept, 'where': '_dedup_lost_at <= ' ~ expired_to},
        {'kind': 'organize', 'target': helpers.kept, 'role': 'kept', 'is_new': false},
    ] %}
    {% set revised = is_total
        or run.repair is not none
        or count.is_unusual and dbt_dedup._query(dbt_dedup._unknown_row_sql(run)) != [] %}
    {{ return({'writes': writes, 'revised': revised, 'warnings': []}) }}
{% endmacro %}


{#
    Stops a run that would replace a row of the table which the helper lacks. An incremental model may have merged it
    there, without changing the number of rows. `listed` names the keys to replace, or is none for all.
#}
{% macro _refuse_strange_rows(run, listed) %}
    {% set rule = run.rule %}
    {% set telling = dbt_dedup._each_once(rule.shown_key + rule.id + rule.order_columns + [rule.ingested_at]) %}
    {% set in_table = dbt_dedup._on_model(rule, telling) %}
    {% set in_helper = telling | selectattr('name', 'in', in_table | map(attribute='name') | list) | list %}
    {% set shown_key = dbt_dedup._on_model(rule, rule.shown_key) %}
    {% set query -%}
with _dedup_model as {{ rule.engine.inlined_cte }}(select * from {{ run.work.model }}),
_dedup_kept as {{ rule.engine.inlined_cte }}(select * from {{ run.work.kept }})
{{ dbt_dedup._keys_sql(in_table, dbt_dedup._rows_among(rule, shown_key, listed, '_dedup_model')) }}
except
{{ dbt_dedup._keys_sql(in_helper, dbt_dedup._rows_among(rule, rule.shown_key, listed, '_dedup_kept')) }}
    {%- endset %}
    {% set strangers = dbt_dedup._count_rows(query) %}
    {% if strangers %}
        {% do dbt_dedup._stop(run,
            'its table has ' ~ dbt_dedup._figure(strangers) ~ ' rows that ' ~ run.work.kept.identifier ~ ' lacks, so something'
            ~ ' else wrote to it, and this run would have replaced them. Run it with --full-refresh to adopt them,'
            ~ ' or call dedup_repair to drop them.'
        ) %}
    {% endif %}
{% endmacro %}


{# Queries for the keys that any table would rank again, and for those that only the helper still knows of. #}
{% macro _changed_kept_keys(run, pick, count, doubt) %}
    {% set queries = dbt_dedup._changed_keys(run, pick, count, doubt) %}
    {% if pick.watermark != run.old.watermark %}
        {% set is_new = run.old.is_beyond ~ ' and ' ~ pick.covers %}
        {% do queries.append(dbt_dedup._keys_sql(run.rule.shown_key, run.work.kept, is_new)) %}
    {% endif %}
    {{ return(queries) }}
{% endmacro %}


{#
    What the helper should hold, of the shown `keys` if given: all that it has, and the rows that bear on what readers
    get at the new watermark. A row gets its `_dedup_lost_at`, and so can expire, only when a newly covered row ends
    that. A marker bears until a later one does. An archive takes every row, and none expires.
#}
{% macro _to_keep_sql(run, pick, keys=none) -%}
    {%- set rule = run.rule -%}
    {%- set ends = ['_dedup_spent_at', '_dedup_truncated_at', '_dedup_outdated_at'] -%}
    {#- While only some keys are ranked the cuts are as before, so the helper has their markers. -#}
    {%- set with_markers = '_dedup_kept' if keys else '_dedup_remembered' -%}
{{ rule.with_raw }},
{{ dbt_dedup._remembered_cte(rule, run.memory, pick.covers, keys) }},
_dedup_ranked as (
    {%- if rule.on_purge == 'archive' %}
    select *, cast(null as {{ rule.ingested_at.type }}) as _dedup_stamp from _dedup_remembered
    {%- elif rule.has_cuts %}
    select *, case when {{ rule.is_marker }} then _dedup_truncated_at else {{ dbt_dedup._earliest(ends) }} end as _dedup_stamp
    from (
        select *, {{ dbt_dedup._spent_at(rule, pick.covers) }} as _dedup_spent_at
        from (
{{ dbt_dedup._ended_rows_sql(rule, '_dedup_remembered', with_markers, run.work.ledger, pick.stamp) }}
        ) as _dedup_ended
    ) as _dedup_spent
    {%- else %}
    select *, {{ dbt_dedup._spent_at(rule, pick.covers) }} as _dedup_stamp from _dedup_remembered
    {%- endif %}
)
select
    {{ dbt_dedup._names(run.memory.columns) }},
    case
        when _dedup_stamp is null then null
        when _dedup_is_pinned = 1 or not ({{ pick.covers }}) then null
        when _dedup_stamp > {{ dbt_dedup._stamp(rule, run.inherited) }} then _dedup_stamp
        else _dedup_lost_at
    end as _dedup_lost_at,
    _dedup_is_pinned = 1 as _dedup_is_pinned
    {%- for mark in run.memory.marks %},
    cast(null as {{ rule.engine.flag_type }}) as {{ mark }}
    {%- endfor %}
from _dedup_ranked
where _dedup_is_kept = 1 or _dedup_stamp is null
{%- endmacro %}


{#
    A row if the helper is about to get one that the old watermark covers, and that it did not have, value for value.
    That is how an edit or a late commit shows. A purge alone leaves none.
#}
{% macro _unknown_row_sql(run) -%}
    {%- set rule = run.rule -%}
    {%- set hash = dbt_dedup._row_hash(rule.columns) -%}
with _dedup_kept as {{ rule.engine.inlined_cte }}(
    select * from {{ run.work.kept }}
)
select 1 as found from (
    select {{ hash }} as _dedup_hash from {{ run.work.to_keep }} where {{ run.old.covers }}
    except
    select {{ hash }} from {{ dbt_dedup._rows_among(rule, rule.shown_key, run.work.stage, '_dedup_kept') }}
) as _dedup_unknown
limit 1
{%- endmacro %}
