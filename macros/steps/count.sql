{#
    The second step. It counts RAW against the ledger, and marks there the partitions that must be ranked.
    That write also takes the ledger. A row that commits after it is missing from the count, so the next run repairs it.

    settled_rows, covered_rows   the rows up to the old watermark, and up to the new one
    partitions                   the number of partitions in history, and `history_checksum` their checksum
    dirty_partitions             those that must be ranked, which hold `dirty_rows`
    repaired_partitions          the dirty ones that were frozen before
    suspect_partitions           those among them that may have lost rows, and not only gained some
    ranges                       the dirty ones as `low` and `high` bounds, each in a `batch` of about `batch_rows` rows
    damaged                      RAW has changed at or below the watermark, if only by a purge
    tail_changed                 the rows of the old live tail no longer have the checksum that was published
    only_grew                    RAW is larger than `count_rows` and nothing is amiss, so only new rows need a look
    is_unusual                   the rows at the old watermark may change, or readers may have seen wrong ones
    record                       what the publication must record of the new tail and the loads, as SQL by column
    warnings
#}
{% macro _count(run, pick) %}
    {% set ledger = run.ledger %}
    {% set counts_all = dbt_dedup._counts_all(run.rule, ledger) %}
    {% set survey = dbt_dedup._survey(run, pick, counts_all) %}
    {% do dbt_dedup._write(run, dbt_dedup._census(run, pick, survey)) %}
    {% set marks = dbt_dedup._query(dbt_dedup._marks_sql(run, pick)) %}
    {% set totals = marks[0] %}

    {% set covered_rows = survey.settled_rows + survey.new_rows %}
    {% set warnings = dbt_dedup._judge_changes(run, survey, totals) %}
    {% set damaged = survey.is_off or warnings != [] %}
    {% set tail_changed = totals.old_checksum != ledger.checksum %}
    {% set is_amiss = damaged or tail_changed or run.repair is not none or ledger.state != 'settled' %}

    {% set record = dbt_dedup._count_record(run, pick, covered_rows, totals.new_checksum, not warnings) %}
    {% if run.rule.audit_every.amount %}
        {% do record.update(checked_at=run.rule.engine.utc_now) %}
    {% endif %}

    {{ return({
        'settled_rows': survey.settled_rows,
        'covered_rows': covered_rows,
        'partitions': totals.partitions | int,
        'history_checksum': totals.history_checksum,
        'dirty_partitions': totals.dirty_partitions | int,
        'dirty_rows': totals.dirty_rows | int,
        'repaired_partitions': totals.repaired_partitions | int,
        'suspect_partitions': totals.suspect_partitions | int,
        'ranges': marks | selectattr('high') | list,
        'damaged': damaged,
        'tail_changed': tail_changed,
        'only_grew': not counts_all and not is_amiss,
        'is_unusual': is_amiss or totals.suspect_partitions > 0,
        'record': record,
        'warnings': warnings,
    }) }}
{% endmacro %}


{# The same for a light run, whose pick has counted, and has found that RAW has only gained rows in the live tail. #}
{% macro _count_new_rows(run, pick) %}
    {% set settled_rows = pick.settled_rows | int %}
    {% set covered_rows = settled_rows + pick.new_rows %}
    {{ return({
        'settled_rows': settled_rows,
        'covered_rows': covered_rows,
        'dirty_partitions': 0,
        'dirty_rows': 0,
        'repaired_partitions': 0,
        'suspect_partitions': 0,
        'ranges': [],
        'damaged': false,
        'tail_changed': false,
        'only_grew': true,
        'is_unusual': false,
        'record': dbt_dedup._count_record(run, pick, covered_rows, pick.checksum, true),
        'warnings': [],
    }) }}
{% endmacro %}


{# What the ledger must record of the tail's `checksum` and of the loads. Without damage, the old loads are sound. #}
{% macro _count_record(run, pick, covered_rows, checksum, is_sound) %}
    {% set ledger = run.ledger %}
    {% set record = {} %}
    {% if checksum != ledger.checksum or run.hash.version != ledger.hash_version or run.mode.starts_blank %}
        {% set as_number = 'cast(' ~ dbt_dedup._text(checksum) ~ ' as ' ~ run.rule.engine.checksum_type ~ ')' %}
        {% do record.update(checksum=as_number, hash_version=run.hash.version) %}
    {% endif %}
    {% set loads = dbt_dedup._count_loads(run, pick, covered_rows, is_sound) %}
    {% if loads != ledger.loads %}
        {% do record.update(loads=dbt_dedup._text(loads and tojson(loads))) %}
    {% endif %}
    {{ return(record) }}
{% endmacro %}


{# Logs a purge, and returns the warnings for any other change to covered rows. `totals` is a row of `_marks_sql`. #}
{% macro _judge_changes(run, survey, totals) %}
    {% set warnings = [] %}
    {% if totals.damaged_partitions %}
        {% set where = totals.damaged_partitions ~ ' frozen partitions, from ' ~ totals.first_damaged ~ ' on' %}
        {% do warnings.append(dbt_dedup._report_damage(run, survey.settled_rows, where)) %}
    {% elif survey.is_off and not survey.only_purged %}
        {% do warnings.append(dbt_dedup._report_damage(run, survey.settled_rows, 'the live tail')) %}
    {% endif %}

    {% if survey.is_off and survey.only_purged %}
        {% set purged = dbt_dedup._figure(run.ledger.covered_rows - survey.settled_rows) %}
        {% set doubt = ''
            if run.ledger.loads
            else '. Their age is unknown, since this is the first run with retention' %}
        {% do dbt_dedup._progress(run.rule.name, purged ~ ' rows were purged from RAW' ~ doubt) %}
    {% endif %}
    {{ return(warnings) }}
{% endmacro %}


{#
    Returns the warning, which waits for the end of the run. The find is also logged at once:
    if a hook fails after the repair, no later run will know of it.
#}
{% macro _report_damage(run, settled_rows, where) %}
    {% do dbt_dedup._progress(run.rule.name, 'found a change to rows that readers already had') %}
    {{ return(
        'RAW changed at or below the watermark, in ' ~ where
        ~ ' (' ~ run.ledger.covered_rows | int ~ ' rows covered before, ' ~ settled_rows ~ ' now):'
        ~ ' a late commit, a delete or an edit. This run repaired it, but readers may have seen wrong rows meanwhile.'
        ~ ' If commits land late, set settle or loaded_to.' ~ run.store.damage_note
    ) }}
{% endmacro %}
