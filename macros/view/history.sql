{#
    Step 3 of a view: brings HIST up to date for the dirty partitions, in batches that each hold all
    the rows of their keys. It returns the number of `batches`, and as `live` the facts for LIVE if it has staged them too.
#}
{% macro _derive_history(start, pick, count) %}
    {% set m, state = start.m, start.state %}
    {% if start.is_blank %}
        {% set no_losers = '(\n' ~ m.with_raw ~ '\nselect ' ~ dbt_dedup._names(m.carried) ~ ', ' ~ m.ingested_at.quoted ~ ' as _lost_at from _dedup_raw where 1 = 0\n) as _dedup_none' %}
        {% do dbt_dedup._send(m, dbt_dedup._new_loser_set_sql(m, 'hist', no_losers)) %}
    {% elif state.dirty_partitions %}
        {% do dbt_dedup._progress(m, 'resuming an interrupted run, with ' ~ dbt_dedup._figure(state.dirty_partitions) ~ ' partitions left') %}
    {% endif %}
    {% if not count.dirty_partitions and not count.forced %}
        {{ return({'batches': 0, 'live': none}) }}
    {% endif %}

    {# Growth only adds losers. A resumed run cannot know what the interrupted one saw, so it repairs too. #}
    {% set repairing = count.suspect_partitions or count.forced or state.get('dirty_partitions') %}
    {% set batches = (dbt_dedup._range_batches if m.seam_in_key else dbt_dedup._bucket_batches)(start, pick, count, repairing) %}
    {% for batch in batches if not batch.get('is_done') %}
        {% set stage = dbt_dedup._stage(m, batch.losers, m.carried | length + (2 if batch.get('live') else 1)) %}
        {% set staged = batch.get('hist', stage) %}
        {% set found = dbt_dedup._require_sound_ids(start, pick, count, staged, [m.helpers.hist] if count.damaged else []) %}
        {% do dbt_dedup._send(m, dbt_dedup._store_batch_sql(m, batch, staged, found.losers, repairing, count.is_open and loop.first)) %}
        {% if batches | length > 1 or count.dirty_rows >= 1000000 %}
            {% do dbt_dedup._progress(m, 'history batch ' ~ batch.number ~ ' of ' ~ batches | length ~ ' done') %}
        {% endif %}
    {% endfor %}
    {{ return({'batches': batches | length, 'live': batches[-1].get('live')}) }}
{% endmacro %}


{#
    With the seam in the key, a key lives in one partition, so a batch is a range of partitions. A batch has:

    losers          the query for its facts
    scope           the condition for the facts in HIST that it speaks for
    before, after   what the ledger records around its writes
    cleared         the condition for the partitions that are then done, or none
#}
{% macro _range_batches(start, pick, count, repairing) %}
    {% set m = start.m %}
    {% set strays = ' or ' ~ m.seam.quoted ~ ' is null or ' ~ m.partition_of ~ ' not in (select partition_start from ' ~ m.helpers.ledger ~ " where entry = 'partition')" %}
    {% set batches = [] %}
    {% for number in count.ranges | map(attribute='batch') | unique | list or [none] %}
        {% set ranges = count.ranges | selectattr('batch', 'equalto', number) | list %}
        {% set rows = dbt_dedup._in_ranges(m, ranges) %}
        {% do batches.append({
            'number': loop.index,
            'losers': dbt_dedup._losers_sql(m, [rows, dbt_dedup._stamped_by(m, pick.candidate)]),
            'scope': rows ~ (strays if count.forced and loop.first else ''),
            'before': {}, 'after': {},
            'cleared': 'partition_start < ' ~ dbt_dedup._bound(ranges[-1].high) if ranges else none,
        }) %}
    {% endfor %}
    {{ return(batches) }}
{% endmacro %}


{#
    With the seam outside the key, a batch is a hash bucket of the keys that have a row in a dirty partition,
    ranked over all history. A deleted winner may have left no trace, so a repair ranks the keys of HIST too.
#}
{% macro _bucket_batches(start, pick, count, repairing) %}
    {% set m, state = start.m, start.state %}
    {% set covered = dbt_dedup._stamped_by(m, pick.candidate) %}
    {% set keys = [dbt_dedup._keys_sql(m.key, '_dedup_raw', dbt_dedup._in_ranges(m, count.ranges) ~ ' and ' ~ covered)] %}
    {% set keys = none if count.dirty_partitions == count.partitions else keys + ([dbt_dedup._keys_sql(m.key, m.helpers.hist)] if repairing else []) %}
    {% set buckets = dbt_dedup._buckets(m, count.dirty_rows) %}

    {# Buckets already done still count if history is, row for row, what it was then, and is split in the same way. #}
    {% set plan = [buckets | length, count.dirty_partitions, count.dirty_rows, count.history_checksum] | join(' ') %}
    {% set plan = plan ~ (' by some columns' if buckets | length > 1 and dbt_dedup._hashable(m, m.key) != m.key else '') %}
    {% set done = state.batches_done | int if plan == state.batch_plan and not count.forced else 0 %}

    {% set batches = [] %}
    {% for bucket in buckets %}
        {% set ranking = dbt_dedup._both_sets(start, pick, count, keys) if loop.length == 1 and not repairing
            else {'losers': dbt_dedup._losers_sql(m, [dbt_dedup._in_history(m, pick.seam), covered, bucket], keys)} %}
        {% do batches.append(dict(ranking, **{
            'number': loop.index,
            'is_done': loop.index <= done,
            'scope': bucket,
            'before': {'batch_plan': dbt_dedup._text(plan), 'batches_done': loop.index0},
            'after': {'batches_done': 0 if loop.last else loop.index},
            'cleared': '1 = 1' if loop.last else none,
        })) %}
    {% endfor %}
    {{ return(batches) }}
{% endmacro %}


{#
    Where one batch does, one search of RAW serves both sets: for `keys` and those of the tail, or for all.
    `losers` has each row's loss in history as `_dedup_stamp`, and `hist` and `live` read the two kinds of fact from the stage.
#}
{% macro _both_sets(start, pick, count, keys) %}
    {% set m, carried = start.m, dbt_dedup._names(start.m.carried) %}
    {% set in_history = dbt_dedup._in_history(m, pick.seam) %}
    {% set losers -%}
{{ dbt_dedup._ranking_sql(m, [dbt_dedup._stamped_by(m, pick.candidate)], keys and keys + dbt_dedup._live_keys(start, pick, count), [
    'case when ' ~ in_history ~ ' then ' ~ dbt_dedup._lost_at(m, in_history) ~ ' end as _dedup_stamp',
    dbt_dedup._is_live_key(start, pick),
]) }}
select {{ carried }}, case when _dedup_is_live = 1 then _lost_at end as _lost_at, _dedup_stamp
from _dedup_ranked
where _dedup_rank > 1
    {%- endset %}
    {{ return({
        'losers': losers,
        'hist': '(select ' ~ carried ~ ', _dedup_stamp as _lost_at from ' ~ m.helpers.stage ~ ' where _dedup_stamp is not null) as _dedup_staged',
        'live': '(select ' ~ carried ~ ', _lost_at from ' ~ m.helpers.stage ~ ' where _lost_at is not null) as _dedup_staged',
    }) }}
{% endmacro %}


{#
    Adds the staged facts that HIST lacks, and only then, in a repair, removes those that are false.
    The ledger first records the least that HIST will hold, so that a kill in between is not taken for tampering.
    At the end it forgets LIVE's count, since LIVE is replaced next. The facts are sorted, so that a filter on the seam prunes them too and their columns compress well.
#}
{% macro _store_batch_sql(m, batch, stage, losers, repairing, is_open) %}
    {% set hist, held = m.helpers.hist, dbt_dedup._is_held(m) %}
    {% set stored = '(select count(*) from ' ~ hist ~ ')' %}
    {% set before, writes = dict(batch.before, writing='true'), [] %}
    {% if losers %}
        {% do writes.append(
            'insert into ' ~ hist ~ '\nselect ' ~ dbt_dedup._fact_columns(m).sql ~ '\n' ~ dbt_dedup._facts_missing_from(m, stage, hist)
            ~ '\n    and ' ~ held ~ '\norder by ' ~ m.seam.quoted
        ) %}
    {% endif %}
    {% if repairing %}
        {# LIVE may be wrong too. Without its count, the next run does not trust it, should this one die first. #}
        {% do before.update(row_count='null') %}
        {% set false_facts = dbt_dedup._facts_missing_from(m, hist, stage) ~ ' and (' ~ batch.scope ~ ')' %}
        {# Not every engine compares whole rows with `in`, so a fact goes by its id and its hash. Both sides read HIST. #}
        {% set id, hash = m.id[0].quoted, dbt_dedup._row_hash(m, m.carried | map(attribute='quoted') | list + ['_lost_at']) %}
        {% do before.update(stored_rows=stored ~ ' - (select count(*) ' ~ false_facts ~ ')') %}
        {% do writes.append(
            'delete from ' ~ hist ~ '\nwhere ' ~ id ~ ' in (\nselect ' ~ id ~ '\n' ~ false_facts ~ '\n)'
            ~ '\n    and ' ~ hash ~ ' in (\nselect ' ~ hash ~ '\n' ~ false_facts ~ '\n)\n    and ' ~ held
        ) %}
    {% endif %}
    {% set opening = [] if is_open and before | length == 1 else [dbt_dedup._record_sql(m, before)] %}
    {{ return(
        (opening + writes + adapter.dispatch('organize', 'dbt_dedup')(m, 'hist', false) if writes else [])
        + [dbt_dedup._record_sql(m, dict(dict(batch.before, **batch.after), writing='false', stored_rows=stored, row_count='null'), batch.cleared)]
    ) }}
{% endmacro %}
