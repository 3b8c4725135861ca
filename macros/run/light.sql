{#
    Between two audits a run is light. It takes one total count, ranks the keys that have new rows, and publishes.
    It freezes nothing, scrubs nothing and does not read the tail again. Whatever is unusual makes it an audit.
#}

{# Decides whether the run `audits`, and why, as `audit_reason`. Returns that run and its pick. #}
{% macro _choose_and_pick(run) %}
    {% set reason = dbt_dedup._reason_to_audit(run) %}
    {% if reason %}
        {{ return((dict(run, audit_reason=reason), dbt_dedup._pick(run))) }}
    {% endif %}

    {# A light run has no write of its own for taking the ledger, so any of its writes may be the one that does. #}
    {% set fence = dbt_dedup._fence_sql(run.rule.name, run.work.ledger, run.holder, run.ledger) %}
    {% set light = dict(run, audits=false, fence=fence) %}
    {% set pick = dbt_dedup._pick(light) %}
    {% if pick.settled_rows != run.ledger.covered_rows %}
        {{ return((dict(run, audit_reason='the number of covered rows has changed'), dbt_dedup._pick(run))) }}
    {% elif pick.has_backfill %}
        {{ return((dict(run, audit_reason='new rows belong to frozen history'), dbt_dedup._pick(run))) }}
    {% endif %}
    {{ return((light, pick)) }}
{% endmacro %}


{# Why the run must audit, as far as that is known before it looks at RAW. None if it need not. #}
{% macro _reason_to_audit(run) %}
    {% set ledger = run.ledger %}
    {% if not run.rule.audit_every.amount or run.is_operation or not run.mode.has_readers %}
        {{ return('it was asked for' if run.mode.has_readers else 'it was built afresh') }}
    {% elif run.definition != ledger.definition %}
        {{ return('its settings or its columns have changed') }}
    {% endif %}

    {% set is_published = ledger.revision and ledger.covered_to is not none and ledger.next_seam == ledger.seam %}
    {% set leftovers = run.relations.spare | selectattr('identifier', 'in', run.kinds) | list %}
    {% set has_its_watermark = ledger.published == ledger.covered_to %}
    {% set has_its_side = not run.store.side or ledger.side == 'intact' %}
    {% set engine_reason = adapter.dispatch('reason_to_audit', 'dbt_dedup')(dbt_dedup._model_for_engine(run)) %}
    {% if ledger.state != 'settled' or not is_published or leftovers or run.former %}
        {{ return('the last run did not finish') }}
    {% elif engine_reason %}
        {{ return(engine_reason) }}
    {% elif not has_its_watermark or not has_its_side %}
        {{ return('a helper is not as the last run left it') }}
    {% endif %}
    {{ return('it was due' if ledger.is_audit_due else none) }}
{% endmacro %}
