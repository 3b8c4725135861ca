{#
    Step 2. Counts RAW against the ledger, and marks there the partitions that must be ranked. That
    write also takes the ledger. A row that commits after it is missing from the count, so the next run repairs it.

    covered_rows, settled_rows   the rows up to the candidate, and up to the old watermark
    ranges                       the dirty partitions: `low`, `high` and `batch`, which holds about `batch_rows` rows
    partitions, dirty_partitions, dirty_rows, history_checksum
    repaired_partitions          the dirty ones that were frozen before
    suspect_partitions           those among them that may have lost rows, and not only gained some
    forced                       the condition under which a partition was marked whatever its count, or none
    damaged                      RAW has changed at or below the watermark, if only by a purge
    tail_changed                 the rows of the old live tail no longer have the checksum that was published with them
    only_grew                    the table is above `count_rows` and nothing is amiss, so a run need look only at what is new
    is_unusual                   the rows at the old watermark may change, or readers may have seen wrong ones
    is_open                      the ledger now says that HIST is being written, which spares the day's first batch a statement
    record                       what the publication must record of the new tail and the loads
    warnings
#}
{% macro _count(start, pick) %}
    {% set m, state, hash = start.m, start.state, dbt_dedup._row_hashes(start.m) %}
    {% set forced = '1 = 1' if dbt_dedup._inherits_doubt(start, hash) else start.forced %}
    {% do dbt_dedup._send(m, dbt_dedup._prepare_sql(start)) %}

    {% set counts_all = dbt_dedup._counts_all(m, state) %}
    {% set survey = dbt_dedup._query(dbt_dedup._survey_sql(start, pick, forced, counts_all)) %}
    {% if not counts_all and survey[0].settled_rows != state.covered_rows %}
        {% set survey = dbt_dedup._query(dbt_dedup._survey_sql(start, pick, forced, true)) %}
    {% endif %}
    {% set is_open = m.store == 'hist' and pick.seam != state.seam %}
    {% set census = dbt_dedup._census_sql(start, pick, forced, survey, hash, is_open) %}
    {% set marking = dbt_dedup._overwrite_sql(m, 'ledger', census, dbt_dedup._ledger_columns() | length, none if start.swapping else state) %}
    {% do dbt_dedup._send(m, marking + (adapter.dispatch('organize', 'dbt_dedup')(m, 'ledger', true) if start.rebuilding else [])) %}

    {% set marks = dbt_dedup._query(dbt_dedup._marks_sql(start, pick, hash)) %}
    {% set count = {'is_open': is_open, 'ranges': marks | selectattr('high') | list, 'forced': forced, 'history_checksum': marks[0].history_checksum} %}
    {% for total in ['partitions', 'dirty_partitions', 'dirty_rows', 'repaired_partitions', 'suspect_partitions'] %}
        {% do count.update({total: marks[0][total] | int}) %}
    {% endfor %}
    {% set settled, damaged = survey[0].settled_rows | int, marks[0].damaged_partitions %}
    {% set where = damaged ~ ' frozen partitions, from ' ~ marks[0].first_damaged ~ ' on' if damaged else 'the live tail' %}
    {% set is_off, is_purged = settled != state.covered_rows, dbt_dedup._only_purged(m, state, survey[0]) %}
    {% set warnings = [dbt_dedup._found_damage(m, state, settled, where)] if damaged or is_off and not is_purged else [] %}
    {% if is_off and is_purged %}
        {% do dbt_dedup._progress(m,
            dbt_dedup._figure(state.covered_rows - settled) ~ ' rows were purged from RAW'
            ~ ('' if state.loads else '. Their age is unknown, since this is the first run with retention')
        ) %}
    {% endif %}
    {% set checksum, tail_changed = marks[0].new_checksum, marks[0].old_checksum != state.checksum %}
    {% set record = {} if checksum == state.checksum and hash.version == state.hash_version
        else {'checksum': "cast('" ~ checksum ~ "' as decimal(38, 0))", 'hash_version': hash.version} %}
    {% set covered = settled + survey[0].new_rows | int %}
    {% set loads = dbt_dedup._count_loads(start, pick, covered, not warnings) %}
    {% do record.update(loads=dbt_dedup._text(loads and tojson(loads))) if loads != state.loads %}
    {% set is_damaged = is_off or warnings != [] %}
    {% set is_amiss = is_damaged or tail_changed or forced or state.get('dirty_partitions') %}
    {{ return(dict(
        count, settled_rows=settled, covered_rows=covered, damaged=is_damaged, warnings=warnings, tail_changed=tail_changed, record=record,
        only_grew=not (counts_all or is_amiss), is_unusual=is_amiss or count.suspect_partitions
    )) }}
{% endmacro %}


{#
    Whether an earlier release may have left wrong rows that no checksum shows, so that all history must be ranked once.
    Format 1 ranked some keys without regard to their collation, and hashes before version 3 missed some edits of a coarse column.
#}
{% macro _inherits_doubt(start, hash) %}
    {% set m, state = start.m, start.state %}
    {{ return(
        not start.is_blank and 'collations' not in state.raw and m.key | selectattr('collation') | list
        or state.covered_to is not none and hash.version == 3 and state.hash_version != 3
    ) }}
{% endmacro %}


{# Returns the warning, which waits for the end of the run. The find is logged at once: if a hook fails after the repair, no later run knows of it. #}
{% macro _found_damage(m, state, settled_rows, where) %}
    {% do dbt_dedup._progress(m, 'found a change to rows that readers already had') %}
    {{ return(
        'RAW changed at or below the watermark, in ' ~ where ~ ' (' ~ state.covered_rows | int ~ ' rows covered before, '
        ~ settled_rows ~ ' now): a late commit, a delete or an edit. This run repaired it, but readers may have seen'
        ~ ' wrong rows meanwhile. If commits land late, set settle or loaded_to.'
        ~ (" Under on_purge: 'keep' a deleted row stays in the model, until dedup_forget removes its key." if m.keeps else '')
    ) }}
{% endmacro %}
