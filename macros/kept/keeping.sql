{#
    Writes the kept rows. The first two macros return the `writes` that go out with the publication,
    whether the table is `revised`, and `warnings`.
#}

{# For a first build or a rebuild. It replaces the helper at once, since that has no next one to swap in. #}
{% macro _keep_all(run, pick, count) %}
    {% set own = run.relations.own %}
    {% set warnings = dbt_dedup._check_carried_rows(run, pick) %}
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

    {% set creation = dbt_dedup._create_by_ranking(dbt_dedup._kept_alone(run.rule, own), pick) %}
    {{ return({'writes': [creation], 'revised': true, 'warnings': warnings}) }}
{% endmacro %}


{# For the keys that may have changed. Replaced rows expire along the way. #}
{% macro _keep_changes(run, pick, count) %}
    {% set rule = run.rule %}
    {% set helpers = run.work %}
    {% set queries = dbt_dedup._changed_kept_keys(run, pick, count) %}
    {% if not queries %}
        {{ return({'writes': [], 'revised': run.repair is not none, 'warnings': []}) }}
    {% endif %}
    {% do dbt_dedup._stage_keys(run, queries) %}

    {# The helper's new rows are made from those that they replace, which an engine may delete first. #}
    {% set rows = dbt_dedup._to_keep_sql(run, pick, helpers.stage) %}
    {% do dbt_dedup._write(run, [{'kind': 'replace', 'target': helpers.to_keep, 'rows': rows}]) %}

    {# A mart learns from a replaced row which group its key has left, so the rows that this run replaces must stay. #}
    {% set expired_to = dbt_dedup._stamp(rule, [pick.cutoff, run.old.watermark] | min) %}
    {% set writes = dbt_dedup._opening_record(run, {'writing': 'true', 'stored_rows': 0}) + [
        {
            'kind': 'replace_keys',
            'target': helpers.kept,
            'key': rule.shown_key,
            'listed': helpers.stage,
            'scope': '1 = 1',
            'rows': 'select * from ' ~ helpers.to_keep,
            'columns': run.memory.columns + run.memory.own_columns,
            'sorted_by': rule.ingested_at,
        },
        dbt_dedup._replace_survivors(run, dbt_dedup._kept_alone(rule, helpers), pick, helpers.stage, '1 = 1'),
        {'kind': 'delete', 'target': helpers.kept, 'where': '_dedup_lost_at <= ' ~ expired_to},
        {'kind': 'organize', 'target': helpers.kept, 'role': 'kept', 'is_new': false},
    ] %}
    {% set has_unknown_winner = count.is_unusual and dbt_dedup._query(dbt_dedup._unknown_winner_sql(run)) != [] %}
    {% set revised = has_unknown_winner or run.repair is not none %}
    {{ return({'writes': writes, 'revised': revised, 'warnings': []}) }}
{% endmacro %}


{# Queries for the keys that any table would rank again, and for those that only the helper still knows of. #}
{% macro _changed_kept_keys(run, pick, count) %}
    {% set key = run.rule.shown_key %}
    {# A killed run may have changed the helper and not the table, for keys that have left RAW since. #}
    {% set was_cut_short = run.ledger.state == 'writing' %}
    {% set repairs_everything = run.repair and run.repair.everything %}
    {% set doubt = dbt_dedup._doubt(run, count, was_cut_short or repairs_everything) %}
    {% set queries = dbt_dedup._changed_keys(run, pick, count, doubt) %}
    {% if doubt and doubt.is_total %}
        {% do queries.append(dbt_dedup._keys_sql(key, run.work.kept)) %}
    {% elif pick.watermark != run.old.watermark %}
        {% do queries.append(dbt_dedup._keys_sql(key, run.work.kept, run.old.is_beyond ~ ' and ' ~ pick.covers)) %}
    {% endif %}
    {{ return(queries) }}
{% endmacro %}


{#
    What the helper should hold, of the shown `keys` if given: all that it has, and the winners at the new watermark.
    A row gets its `_dedup_lost_at`, and so can expire, only when a newly covered row replaces it.
#}
{% macro _to_keep_sql(run, pick, keys=none) -%}
    {%- set rule = run.rule -%}
{{ rule.with_raw }},
{{ dbt_dedup._remembered_cte(rule, run.memory, pick.covers, keys) }},
_dedup_ranked as (
    select _dedup_remembered.*, {{ dbt_dedup._lost_at(rule, pick.covers) }} as _dedup_stamp
    from _dedup_remembered
)
select
    {{ dbt_dedup._names(run.memory.columns) }},
    case
        when _dedup_stamp is null or {{ rule.stands_alone }} then null
        when _dedup_is_pinned = 1 or not ({{ pick.covers }}) then null
        when _dedup_stamp > {{ dbt_dedup._stamp(rule, run.inherited) }} then _dedup_stamp
        else _dedup_lost_at
    end as _dedup_lost_at,
    _dedup_is_pinned = 1 as _dedup_is_pinned
    {%- for mark in run.memory.marks %},
    cast(null as {{ rule.engine.flag_type }}) as {{ mark }}
    {%- endfor %}
from _dedup_ranked
where _dedup_is_kept = 1 or _dedup_stamp is null or {{ rule.stands_alone }}
{%- endmacro %}


{#
    A row if one of the staged keys now has a winner at the old watermark that was not kept, value for value.
    That is how an edit or a late commit shows. A purge alone leaves none.
#}
{% macro _unknown_winner_sql(run) -%}
    {%- set rule = run.rule -%}
    {%- set hash = dbt_dedup._row_hash(rule.columns) -%}
{{ rule.with_raw }},
{{ dbt_dedup._remembered_cte(rule, run.memory, run.old.covers, run.work.stage) }},
_dedup_best as (
{{ dbt_dedup._best_rows_sql(rule, '_dedup_remembered as _dedup_raw', run.old.covers) }}
)
select 1 as found from (
    select {{ hash }} as _dedup_hash from _dedup_best
    except
    select {{ hash }} from _dedup_copies where _dedup_copy > 0
) as _dedup_unknown
limit 1
{%- endmacro %}
