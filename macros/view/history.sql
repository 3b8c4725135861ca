{#
    Brings HIST up to date for the dirty partitions, in batches that each hold all the rows of their keys.
    Returns the number of `batches`, and as `live` where to read the facts for LIVE, if it has staged those too.
#}
{% macro _derive_history(run, pick, count) %}
    {% set rule = run.rule %}
    {% if run.mode.starts_blank %}
        {% do dbt_dedup._write(
            run, dbt_dedup._new_loser_set(run, 'hist', run.work.hist, dbt_dedup._no_facts_sql(rule))
        ) %}
    {% elif run.ledger.dirty_partitions %}
        {% set left = dbt_dedup._figure(run.ledger.dirty_partitions) %}
        {% do dbt_dedup._progress(rule.name, 'resuming an interrupted run, with ' ~ left ~ ' partitions left') %}
    {% endif %}
    {% if not count.dirty_partitions and not run.repair %}
        {{ return({'batches': 0, 'live': none}) }}
    {% endif %}

    {# Growth only adds losers. A resumed run cannot know what the interrupted one saw, so it must remove some too. #}
    {% set may_remove = count.suspect_partitions > 0 or run.repair is not none or run.ledger.dirty_partitions > 0 %}
    {% if rule.seam_in_key %}
        {% set batches = dbt_dedup._range_batches(run, pick, count) %}
    {% else %}
        {% set batches = dbt_dedup._bucket_batches(run, pick, count, may_remove) %}
    {% endif %}

    {% for batch in batches %}
        {% if not batch.is_done %}
            {% do dbt_dedup._write(run, [{'kind': 'stage', 'rows': batch.losers, 'width': batch.width}]) %}
            {% set found = dbt_dedup._require_sound_ids(
                run, pick, count, batch.hist, [run.work.hist] if count.damaged else []
            ) %}
            {% do dbt_dedup._write(run, dbt_dedup._store_batch(run, batch, found.losers, may_remove)) %}
            {% if loop.length > 1 or count.dirty_rows >= 1000000 %}
                {% do dbt_dedup._progress(rule.name, 'history batch ' ~ loop.index ~ ' of ' ~ loop.length ~ ' done') %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return({'batches': batches | length, 'live': batches[-1].live}) }}
{% endmacro %}


{% macro _no_facts_sql(rule) -%}
(
{{ rule.with_raw }}
select {{ dbt_dedup._names(rule.carried) }}, {{ rule.ingested_at.quoted }} as _lost_at from _dedup_raw where 1 = 0
) as _dedup_none
{%- endmacro %}


{#
    A batch that stages the query `losers`, with `fields` in the place of these defaults:

    width           the number of that query's columns
    hist, live      where to read the facts for each set once they are staged. For LIVE there may be none.
    scope           the condition for the facts in HIST that it speaks for
    before, after   what the ledger records before its writes, and after them
    cleared         the condition for the partitions that are then done, or none
    is_done         an interrupted run has stored it
#}
{% macro _batch(run, losers, fields) %}
    {% set defaults = {
        'losers': losers, 'width': run.rule.carried | length + 1, 'hist': run.work.stage, 'live': none,
        'scope': '1 = 1', 'before': {}, 'after': {}, 'cleared': none, 'is_done': false,
    } %}
    {{ return(dict(defaults, **fields)) }}
{% endmacro %}


{# With the seam in the key, a key lives in one partition, so a batch is a range of partitions. #}
{% macro _range_batches(run, pick, count) %}
    {% set rule = run.rule %}
    {% set batches = [] %}
    {% for number in count.ranges | map(attribute='batch') | unique | list or [none] %}
        {% set ranges = count.ranges | selectattr('batch', 'equalto', number) | list %}
        {% set in_batch = dbt_dedup._in_ranges(rule, rule.seam, ranges) %}
        {% do batches.append(dbt_dedup._batch(run, dbt_dedup._losers_sql(rule, [in_batch, pick.covers]), {
            'scope': in_batch ~ ' or ' ~ dbt_dedup._is_stray(run) if run.repair and loop.first else in_batch,
            'cleared': 'partition_start < ' ~ dbt_dedup._bound(ranges[-1].high) if ranges else none,
        })) %}
    {% endfor %}
    {{ return(batches) }}
{% endmacro %}


{# The condition that a fact lies in no partition of history. Only something else can have written it. #}
{% macro _is_stray(run) -%}
{{ run.rule.seam.quoted }} is null
    or {{ run.rule.partition_of }} not in (select partition_start from {{ run.work.ledger }} where entry = 'partition')
{%- endmacro %}


{#
    With the seam outside the key, a batch is a hash bucket of the keys that have a row in a dirty partition,
    ranked over all history.
#}
{% macro _bucket_batches(run, pick, count, may_remove) %}
    {% set rule = run.rule %}
    {% if count.dirty_partitions == count.partitions %}
        {% set keys = none %}
    {% else %}
        {% set is_dirty = dbt_dedup._in_ranges(rule, rule.seam, count.ranges) %}
        {% set keys = [dbt_dedup._keys_sql(rule.key, '_dedup_raw', is_dirty ~ ' and ' ~ pick.covers)] %}
        {# A deleted winner may have left no trace in RAW, but its losers are in HIST. #}
        {% do keys.append(dbt_dedup._keys_sql(rule.key, run.work.hist)) if may_remove %}
    {% endif %}

    {# Buckets that are done still count if history is, row for row, what it was then, and is split in the same way. #}
    {% set buckets = dbt_dedup._buckets(rule, count.dirty_rows) %}
    {% set hashes_part = buckets | length > 1 and dbt_dedup._hashable(rule, rule.key) != rule.key %}
    {% set plan = [buckets | length, count.dirty_partitions, count.dirty_rows, count.history_checksum] | join(' ')
        ~ (' by some columns' if hashes_part else '') %}
    {% set done = run.ledger.batches_done | int if plan == run.ledger.batch_plan and not run.repair else 0 %}

    {% set batches = [] %}
    {% for bucket in buckets %}
        {% set fields = {
            'is_done': loop.index <= done,
            'scope': bucket or '1 = 1',
            'before': {'batch_plan': dbt_dedup._text(plan), 'batches_done': loop.index0},
            'after': {'batch_plan': dbt_dedup._text(plan), 'batches_done': 0 if loop.last else loop.index},
            'cleared': '1 = 1' if loop.last else none,
        } %}
        {% if loop.length == 1 and not may_remove %}
            {% do batches.append(dbt_dedup._batch_for_both_sets(run, pick, count, keys, fields)) %}
        {% else %}
            {% set losers = dbt_dedup._losers_sql(rule, [pick.in_history, pick.covers, bucket], keys) %}
            {% do batches.append(dbt_dedup._batch(run, losers, fields)) %}
        {% endif %}
    {% endfor %}
    {{ return(batches) }}
{% endmacro %}


{#
    Where one batch does, one search of RAW serves both sets, which saves a fifth of a day's run.
    It ranks `keys` and those of the tail, or all keys. A row's loss within history is staged as `_dedup_stamp`.
#}
{% macro _batch_for_both_sets(run, pick, count, keys, fields) %}
    {% set rule = run.rule %}
    {% set carried = dbt_dedup._names(rule.carried) %}
    {% set outputs = [
        'case when ' ~ pick.in_history ~ ' then ' ~ dbt_dedup._lost_at(rule, pick.in_history) ~ ' end as _dedup_stamp',
        dbt_dedup._is_live_key(run, pick),
    ] %}
    {% set losers -%}
{{ dbt_dedup._ranking_sql(rule, [pick.covers], keys and keys + dbt_dedup._live_keys(run, pick, count), outputs) }}
select {{ carried }}, case when _dedup_is_live = 1 then _lost_at end as _lost_at, _dedup_stamp
from _dedup_ranked
where _dedup_rank > 1
    {%- endset %}
    {% set hist -%}
(select {{ carried }}, _dedup_stamp as _lost_at from {{ run.work.stage }} where _dedup_stamp is not null) as _dedup_staged
    {%- endset %}
    {% set live -%}
(select {{ carried }}, _lost_at from {{ run.work.stage }} where _lost_at is not null) as _dedup_staged
    {%- endset %}
    {{ return(dbt_dedup._batch(run, losers, dict(fields, width=rule.carried | length + 2, hist=hist, live=live))) }}
{% endmacro %}


{#
    Writes that add the staged facts that HIST lacks, and only then remove those that are false.

    A kill in between must not be taken for tampering. The marks in the ledger already allow HIST to hold more
    than is recorded, and before it can hold less, the ledger records the least that will be left.
    The ledger also forgets LIVE's count. LIVE is replaced next, and until then no run may trust it.
#}
{% macro _store_batch(run, batch, losers, may_remove) %}
    {% set rule = run.rule %}
    {% set hist = run.work.hist %}
    {% set writes = [] %}
    {% if losers %}
        {% set facts = dbt_dedup._facts_in(run, dbt_dedup._facts_missing_from(rule, batch.hist, hist)) %}
        {% do writes.append(dict(facts, kind='insert', target=hist, sorted_by=rule.seam)) %}
    {% endif %}

    {% if may_remove %}
        {% set false_facts = dbt_dedup._facts_missing_from(rule, hist, batch.hist) ~ ' and (' ~ batch.scope ~ ')' %}
        {% set least = dbt_dedup._rows_in(hist) ~ ' - ' ~ dbt_dedup._rows_in(false_facts) %}
        {% set opening = dict(batch.before, writing='true', stored_rows=least, row_count='null') %}
        {% set columns = dbt_dedup._loser_columns(rule) %}
        {% set writes = [dbt_dedup._record(run, run.work.ledger, opening)] + writes + [{
            'kind': 'delete',
            'target': hist,
            'where': '1 = 1',
            'among': {
                'terms': [rule.id[0].quoted, dbt_dedup._row_hash(columns)],
                'rows': 'select ' ~ dbt_dedup._names(columns) ~ ' from ' ~ false_facts,
            },
        }] %}
    {% endif %}

    {% set organizing = [{'kind': 'organize', 'target': hist, 'role': 'hist', 'is_new': false}] if writes else [] %}
    {% set closing = dict(batch.after, writing='false', stored_rows=dbt_dedup._rows_in(hist), row_count='null') %}
    {{ return(writes + organizing + [dbt_dedup._record(run, run.work.ledger, closing, batch.cleared)]) }}
{% endmacro %}
