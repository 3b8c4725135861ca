{#
    The last step, as writes. The ledger goes first, and its copy of the watermark is the one that runs trust.
    The watermark moves last, when all that it promises is in place. `ranked` is what the store has made:

    watermark, covered_rows   how far it got
    writes                    its last changes, which go out with the publication
    record                    what else the ledger records, as SQL by column
    clears_marks              the dirty partitions are done only once those writes are
    revised                   the rows at the old watermark may differ from those that readers got
    tables                    the roles of its plain helper tables, which get a comment
    scratch                   the tables that it has filled and no longer needs
    exposure                  writes that point readers at the helpers that the run has filled
    renaming                  after a swap, writes that bring those helpers to their usual names
    serves_earlier            those helpers are right at an earlier watermark too
    warnings, damage          what the user must hear. The second list is for changes to RAW.
#}
{% macro _publication(run, pick, count, ranked) %}
    {% set own = run.relations.own %}
    {% set revises = dbt_dedup._revises(run, ranked) %}
    {% set writes = ranked.writes + dbt_dedup._closing_record(run, pick, count, ranked, revises) %}

    {% if run.mode.swaps %}
        {% do writes.extend(dbt_dedup._swap(run, ranked)) %}
    {% else %}
        {% do writes.extend(
            dbt_dedup._mend_watermark(run.rule, own.watermark, run.ledger.watermark_rows) + ranked.exposure
        ) %}
    {% endif %}
    {% if run.mode.swaps or ranked.watermark != run.ledger.published %}
        {% do writes.append(dbt_dedup._move_watermark(run.rule, own.watermark, ranked.watermark)) %}
    {% endif %}

    {% if revises %}
        {% for role in ['ledger', 'watermark'] + ranked.tables %}
            {% do writes.append({'kind': 'comment', 'target': own[role], 'role': role}) %}
        {% endfor %}
        {% set revision = local_md5(run.holder ~ run.ledger.written_at)[:12] %}
        {% do writes.append(dbt_dedup._record(run, own.ledger, {'revision': dbt_dedup._text(revision)})) %}
    {% endif %}
    {{ return(writes + dbt_dedup._clearing_up(run, ranked)) }}
{% endmacro %}


{#
    While the ledger's `revision` stays the same, the model changes only by rows beyond its watermark, and `changes`
    relies on that. Any other change clears it with the record, and sets a new one only when all is in place.
#}
{% macro _revises(run, ranked) %}
    {% set ledger = run.ledger %}
    {% if ranked.revised or not run.mode.has_readers or not ledger.revision or ledger.state == 'writing' %}
        {{ return(true) }}
    {% endif %}
    {{ return(dbt_dedup._is_reshaped(run.rule, ledger)) }}
{% endmacro %}


{# The write that records all that has changed, in a list that is empty if nothing has. #}
{% macro _closing_record(run, pick, count, ranked, revises) %}
    {% set ledger = run.ledger %}
    {% set values = dict(count.record, **ranked.record) %}
    {% if ledger.state in run.store.may_be_ahead %}
        {% do values.update(writing='false', stored_rows=dbt_dedup._rows_in(run.work[run.store.counted])) %}
    {% endif %}
    {% if run.definition != ledger.definition %}
        {% do values.update(definition=dbt_dedup._text(run.definition)) %}
    {% endif %}
    {% set covers_others = ranked.watermark != ledger.covered_to or ranked.covered_rows != ledger.covered_rows | int %}
    {% if covers_others or pick.seam != ledger.seam %}
        {% do values.update(
            covered_to=dbt_dedup._text(ranked.watermark), covered_rows=ranked.covered_rows, seam=pick.bound
        ) %}
    {% endif %}
    {% if revises and ledger.revision %}
        {% do values.update(revision='null') %}
    {% endif %}

    {% set cleared = '1 = 1' if ranked.clears_marks else none %}
    {{ return([dbt_dedup._record(run, run.work.ledger, values, cleared)] if values or cleared else []) }}
{% endmacro %}


{#
    Puts the next relations in the place of the model's own. Readers stay at the old watermark if both sets can
    serve it. If not, whoever reads the watermark gets an error until the new one is published.
    The ledger is withdrawn first and replaced last, so a run that finds a swap cut short rebuilds.
#}
{% macro _swap(run, ranked) %}
    {% set own = run.relations.own %}
    {% set old = run.served.ledger %}
    {% set is_comparable = run.inherited is not none and old.state != 'withdrawn' and old.published is not none %}
    {% set held = old.published
        if ranked.serves_earlier and is_comparable and old.published <= ranked.watermark
        else none %}

    {% set writes = [dbt_dedup._record(run, own.ledger, {'fingerprint': "'withdrawn'"})] %}
    {% if held is none and own.watermark.identifier in run.kinds %}
        {% do writes.append(dbt_dedup._move_watermark(run.rule, own.watermark, none)) %}
    {% endif %}
    {% do writes.append({'kind': 'retire', 'relations': run.relations}) %}

    {# Until the renaming is done, readers use the next helpers, and so the next watermark. #}
    {% if ranked.renaming %}
        {% do writes.append(dbt_dedup._new_watermark(run.rule, run.work.watermark, held)) %}
    {% endif %}
    {% do writes.extend(ranked.exposure) %}

    {# `as_of` reads the loser sets by name. Both go before either returns, so that it never meets one of each build. #}
    {% do writes.extend(dbt_dedup._drops([own.live, own.hist], run.kinds)) %}
    {% do writes.append(dbt_dedup._new_watermark(run.rule, own.watermark, held)) %}
    {% do writes.extend(ranked.renaming) %}
    {% do writes.append({'kind': 'replace', 'target': own.ledger, 'rows': 'select * from ' ~ run.work.ledger}) %}
    {{ return(writes) }}
{% endmacro %}


{# Writes that drop what this run or an unfinished one has left, and the kept rows of a store that has given them up. #}
{% macro _clearing_up(run, ranked) %}
    {% set own = run.relations.own %}
    {% set kinds = dict(run.kinds) %}
    {% for table in (run.relations.spare if run.mode.swaps else ranked.scratch) %}
        {% do kinds.update({table.identifier: 'table'}) %}
    {% endfor %}
    {% set discarded = [own.kept] if run.discards and not run.store.outlives_raw else [] %}

    {% set writes = [] %}
    {% for drop in dbt_dedup._drops(run.relations.spare + discarded, kinds) %}
        {# Nobody reads the stage, and a run that loses it only fails. So its drop needs no fence. #}
        {% do writes.append(dict(drop, fence=none) if drop.target.identifier == own.stage.identifier else drop) %}
    {% endfor %}
    {{ return(writes) }}
{% endmacro %}
