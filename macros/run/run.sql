{#
    The steps of a run, for the materializations, the operations and the self-test. docs/contributing/how-it-works.md says why
    readers are right between any two statements. `run` is from `_start`. `publish` is the macro that sends
    the last writes, since a materialization adds grants and hooks to them. Returns what `_conclude` does.
#}
{% macro _run(run, publish=none) %}
    {% set run, pick = dbt_dedup._choose_and_pick(run) %}
    {% set run = dbt_dedup._prepare(run) %}
    {% set count = (dbt_dedup._count if run.audits else dbt_dedup._count_new_rows)(run, pick) %}
    {% do dbt_dedup._cancel_earlier_writes(run) %}
    {% set aside = dbt_dedup._set_aside(run) %}
    {% set ranked = run.store.rank(run, pick, count) %}

    {% set writes = dbt_dedup._publication(run, pick, count, ranked) %}
    {% do publish(run, writes) if publish else dbt_dedup._write(run, writes) %}
    {% for former in run.former %}
        {% do dbt_dedup._write(run, dbt_dedup._clear_home(former)) %}
    {% endfor %}
    {{ return(dbt_dedup._conclude(run, pick, count, ranked, aside)) }}
{% endmacro %}


{# Gives the run a ledger of today's format to write to. A blank one is created before all that it will vouch for. #}
{% macro _prepare(run) %}
    {% if not run.mode.starts_blank %}
        {{ return(dbt_dedup._upgrade(run, run.memory.upgrades)) }}
    {% elif run.mode.swaps %}
        {% set blank = {'kind': 'replace', 'target': run.work.ledger, 'rows': dbt_dedup._blank_ledger_sql(run)} %}
        {% do dbt_dedup._write(run, dbt_dedup._drops(run.relations.spare, run.kinds) + [blank]) %}
    {% else %}
        {% do dbt_dedup._write(run, [dbt_dedup._claim(run, none)]) %}
    {% endif %}
    {{ return(run) }}
{% endmacro %}


{# The count has taken the ledger. A run that did not finish may still have a write under way that passed its fence. #}
{% macro _cancel_earlier_writes(run) %}
    {% set is_unfinished = run.ledger.state != 'settled' or run.ledger.side == 'unrecorded' %}
    {% if run.mode.starts_blank or not is_unfinished %}
        {{ return(none) }}
    {% endif %}
    {% set m = dbt_dedup._model_for_engine(run) %}
    {% for role in run.store.derived if run.kinds.get(run.work[role].identifier) == 'table' %}
        {% set statements = adapter.dispatch('cancel_writes', 'dbt_dedup')(m, run.work[role]) %}
        {% do dbt_dedup._write(run, [{'kind': 'define', 'sql': statements}]) %}
    {% endfor %}
{% endmacro %}


{#
    Frees the lease. Returns the `summary` of the run, its `warnings`, as `damage` those which say that RAW changed,
    and what the store has `ranked`.
    Warnings wait until the end, since under --warn-error an earlier one would prevent its own repair.
#}
{% macro _conclude(run, pick, count, ranked, aside) %}
    {% set withheld = pick.withheld + [('not yet in the live set', count.covered_rows - ranked.covered_rows)] %}
    {% if run.audits %}
        {% set work = [
            run.store.tally(run, ranked),
            dbt_dedup._figure(count.dirty_partitions - count.repaired_partitions) ~ ' partitions frozen',
            dbt_dedup._figure(count.repaired_partitions) ~ ' repaired',
        ] %}
        {% set audit = '. Audited now, because ' ~ run.audit_reason if run.rule.audit_every.amount else '' %}
    {% else %}
        {% set work = [dbt_dedup._figure(count.covered_rows - count.settled_rows) ~ ' of them new'] %}
        {% set audit = '. A light run: the last audit was at ' ~ run.ledger.audited_at[:19] ~ ' UTC' %}
    {% endif %}
    {% set summary = [dbt_dedup._figure(ranked.covered_rows) ~ ' rows covered'] + work + [
        'watermark ' ~ dbt_dedup._show_stamp(run.rule, ranked.watermark),
        dbt_dedup._withheld_text(withheld),
    ] %}

    {% set m = dbt_dedup._model_for_engine(run, run.relations.own) %}
    {% do adapter.dispatch('after_publishing', 'dbt_dedup')(
        m, dbt_dedup._start_for_engine(run), pick.seam, ranked.watermark
    ) %}
    {% do dbt_dedup._release_lease(run.relations.home) %}
    {{ return({
        'summary': summary | join(', ') ~ audit,
        'ranked': ranked,
        'damage': count.warnings + ranked.damage,
        'warnings': run.warnings + aside + pick.warnings + count.warnings + ranked.damage + ranked.warnings,
    }) }}
{% endmacro %}


{% macro _withheld_text(reasons) %}
    {% set total = reasons | map('last') | map('int') | sum %}
    {% set parts = [] %}
    {% for reason, rows in reasons if rows > 0 %}
        {% do parts.append(dbt_dedup._figure(rows) ~ ' ' ~ reason) %}
    {% endfor %}
    {{ return(dbt_dedup._figure(total) ~ ' withheld' ~ (' (' ~ parts | join(', ') ~ ')' if parts else '')) }}
{% endmacro %}


{# Upkeep comes after the warnings. It may fail, and the next run would find nothing to warn of. #}
{% macro _report(run, conclusion) %}
    {% for warning in conclusion.warnings %}
        {% do exceptions.warn('dbt_dedup: ' ~ run.rule.name ~ ': ' ~ warning) %}
    {% endfor %}
    {% do adapter.dispatch('compact_helpers', 'dbt_dedup')(dbt_dedup._model_for_engine(run, run.relations.own)) %}
    {% do dbt_dedup._note_arbitrary_winners(run, conclusion.ranked) if not run.mode.has_readers %}
    {% do dbt_dedup._progress(run.rule.name, conclusion.summary) %}
{% endmacro %}
