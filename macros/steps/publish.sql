{#
    Step 5, as statements. The ledger goes first, and its copy of the watermark is the one that runs
    trust. The watermark moves last, when all that it promises is in place. `ranked` is what a
    materialization has made:

    statements                its last changes, which go out with the publication
    watermark, covered_rows   how far it got
    record                    what else the ledger records
    clears_marks              the dirty partitions are done only by those statements
    revised                   the rows at the old watermark may differ from those that readers got
    tables                    the roles of its plain helper tables
    staged                    it has left something in the stage
    losers                    their number, or none if they are the covered rows that the store lacks
    warnings                  and as `damage` any among them which say that RAW has changed
    exposure                  statements that point readers at the helpers of `start`
    renaming                  after a swap, those that bring its relations to their usual names
    serves_earlier            if true, those relations are right at an earlier watermark too
#}
{% macro _publication_sql(start, pick, count, ranked) %}
    {% set m, state = start.m, start.state %}
    {% set own = dict(m, helpers=m.own) %}
    {% set values, definition = dict(count.record, **ranked.record), dbt_dedup._definition(m) %}
    {% if state.writing or count.is_open %}
        {% do values.update(writing='false', stored_rows='(select count(*) from ' ~ m.helpers[m.store] ~ ')') %}
    {% endif %}
    {% if definition != state.definition %}
        {% do values.update(definition=dbt_dedup._text(definition)) %}
    {% endif %}
    {% if [ranked.watermark, ranked.covered_rows, pick.seam] != [state.covered_to, state.covered_rows | int, state.seam] %}
        {% do values.update(covered_to=dbt_dedup._text(ranked.watermark), covered_rows=ranked.covered_rows, seam=dbt_dedup._bound(pick.seam)) %}
    {% endif %}
    {% set revises = not state.revision or start.rebuilding or state.writing or ranked.revised or dbt_dedup._shape_changed(m, state) %}
    {% do values.update(revision='null') if revises and state.revision %}
    {% set record = [dbt_dedup._record_sql(m, values, '1 = 1' if ranked.clears_marks else none)] if values or ranked.clears_marks else [] %}

    {% if start.swapping %}
        {% set exposure = dbt_dedup._swap_sql(start, own, ranked) %}
    {% else %}
        {% set exposure = dbt_dedup._mend_watermark_sql(m, state.get('watermark_rows')) + ranked.exposure %}
    {% endif %}
    {% set moves = start.swapping or ranked.watermark != state.get('published') %}
    {% set spares = dict(start.kinds) %}
    {% for relation in (dbt_dedup._spare_relations(m.next) if start.swapping else [m.next.to_keep] if m.keeps and ranked.staged else []) %}
        {% do spares.update({relation.identifier: 'table'}) %}
    {% endfor %}
    {# Nobody reads the stage, and a run that loses it only fails. So its drop needs no fence. #}
    {{ return(
        ranked.statements + record + exposure
        + ([dbt_dedup._move_watermark_sql(own, ranked.watermark, dbt_dedup._is_held(m))] if moves else [])
        + (dbt_dedup._comments_sql(own, ['ledger', 'watermark'] + ranked.tables) + [dbt_dedup._new_revision_sql(own, state)] if revises else [])
        + dbt_dedup._drops_sql(m, dbt_dedup._spare_relations(m.next)[:-1] + ([] if m.keeps else [m.own.kept]), spares)
        + ([dbt_dedup._drop_sql(m.helpers.stage)] if ranked.staged or m.helpers.stage.identifier in spares else [])
    ) }}
{% endmacro %}


{#
    While the ledger's `revision` stays the same, the model changes only by rows beyond its watermark, and `changes` relies on
    that. Any other change clears it with the record, and sets a new one only when all is in place.
#}
{% macro _new_revision_sql(m, state) %}
    {{ return(dbt_dedup._record_sql(m, {'revision': dbt_dedup._text(local_md5(m.holder ~ state.written_at)[:12])})) }}
{% endmacro %}


{# Whether something has changed that a view applies as it is read, with no rebuild. #}
{% macro _shape_changed(m, state) %}
    {% set now, then = dict(m.raw.defaults, **m.raw.settings), dict(state.raw.defaults, **state.raw.settings) %}
    {% for setting in ['deleted_when', 'finished_at', 'exclude_columns'] if now.get(setting, 0) != then.get(setting, 0) %}
        {{ return(true) }}
    {% endfor %}
    {{ return(m.raw.columns != state.raw.columns) }}
{% endmacro %}


{#
    Puts the next relations in the place of the model's `own`, at the old watermark if both sets
    can serve it. If not, whoever reads the watermark gets an error until the new one is published. The ledger
    is withdrawn first and replaced last, so a run that finds a swap cut short rebuilds.
#}
{% macro _swap_sql(start, own, ranked) %}
    {% set m, old = start.m, start.present.state %}
    {% set keeps = ranked.get('serves_earlier') and dbt_dedup._shares_stamps(m, old) and old.fingerprint != 'withdrawn' and old.published and old.published <= ranked.watermark %}
    {% set held = old.published if keeps else none %}
    {% set withdrawal = [dbt_dedup._record_sql(own, {'fingerprint': "'withdrawn'"})] %}
    {% if not held and own.helpers.watermark.identifier in start.kinds %}
        {% do withdrawal.append(dbt_dedup._move_watermark_sql(own, none, dbt_dedup._is_held(m))) %}
    {% endif %}
    {# `as_of` reads the loser sets by name. Both go before either returns, so that it never meets one of each build. #}
    {{ return(
        withdrawal + dbt_dedup._fenced_ddl_sql(m, adapter.dispatch('retire_helpers', 'dbt_dedup')(own))
        + (dbt_dedup._new_watermark_sql(m, held) if ranked.renaming else []) + ranked.exposure
        + dbt_dedup._drops_sql(m, [own.helpers.live, own.helpers.hist], start.kinds)
        + dbt_dedup._new_watermark_sql(own, held) + ranked.renaming
        + dbt_dedup._fenced_ddl_sql(m, [dbt_dedup._replace_table_sql(own.helpers.ledger, 'select * from ' ~ m.helpers.ledger)])
    ) }}
{% endmacro %}


{# Statements that drop the model's present relation, which dbt's cache then forgets with its dependants. #}
{% macro _drop_model(start) %}
    {% set relation = start.m.relation %}
    {% if relation.identifier in start.kinds %}
        {% do adapter.cache_dropped(relation) %}
    {% endif %}
    {{ return(dbt_dedup._drops_sql(start.m, [relation], start.kinds)) }}
{% endmacro %}


{# Frees the lease, and tells the user. Warnings wait until now: under --warn-error, an earlier one would prevent its own repair. #}
{% macro _conclude(start, pick, count, ranked) %}
    {% set m = dict(start.m, helpers=start.m.own) %}
    {% set losers = ranked.losers if ranked.losers is not none else ranked.covered_rows - dbt_dedup._read_ledger(m.helpers.ledger).stored_rows %}
    {# A table that outlives RAW may hold more rows than that. #}
    {% set outcome = dbt_dedup._figure(ranked.covered_rows - losers) ~ ' in the table' if m.keeps else dbt_dedup._figure(losers) ~ ' losers' %}
    {% do adapter.dispatch('after_publishing', 'dbt_dedup')(m, start, pick.seam, ranked.watermark) %}
    {% do dbt_dedup._release_lease(m.home) %}
    {{ return({
        'damage': count.warnings + ranked.get('damage', []),
        'warnings': start.warnings + pick.warnings + count.warnings + ranked.warnings,
        'summary': dbt_dedup._figure(ranked.covered_rows) ~ ' rows covered, ' ~ outcome ~ ', '
            ~ dbt_dedup._figure(count.dirty_partitions - count.repaired_partitions) ~ ' partitions frozen, '
            ~ dbt_dedup._figure(count.repaired_partitions) ~ ' repaired, watermark ' ~ dbt_dedup._show_stamp(m, ranked.watermark)
            ~ ', ' ~ dbt_dedup._withheld_text(pick.withheld + [('not yet in the live set', count.covered_rows - ranked.covered_rows)]),
    }) }}
{% endmacro %}


{% macro _withheld_text(reasons) %}
    {% set parts = [] %}
    {% for reason, rows in reasons if rows > 0 %}
        {% do parts.append(dbt_dedup._figure(rows) ~ ' ' ~ reason) %}
    {% endfor %}
    {{ return(dbt_dedup._figure(reasons | map('last') | map('int') | sum) ~ ' withheld' ~ (' (' ~ parts | join(', ') ~ ')' if parts else '')) }}
{% endmacro %}


{# Upkeep comes after the warnings. It may fail, and the next run would find nothing to warn of. #}
{% macro _report(m, conclusion) %}
    {% for warning in conclusion.warnings %}
        {% do exceptions.warn('dbt_dedup: ' ~ m.name ~ ': ' ~ warning) %}
    {% endfor %}
    {% do adapter.dispatch('compact_helpers', 'dbt_dedup')(m) %}
    {% do dbt_dedup._progress(m, conclusion.summary) %}
{% endmacro %}
