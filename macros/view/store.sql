{#
    A dedup_view: RAW minus two sets of losers. HIST is frozen history, and LIVE is the tail.
    `_store_for` lists the fields.
#}
{% macro _view_store() %}
    {{ return({
        'materialized': 'dedup_view',
        'relation_type': 'view',
        'copies_rows': false,
        'outlives_raw': false,
        'derived': ['hist', 'live'],
        'loser_sets': ['hist', 'live'],
        'counted': 'hist',
        'side': 'live',
        'may_be_ahead': ['marked', 'writing'],
        'resumes': true,
        'damage_note': '',
        'find_fault': dbt_dedup._view_fault,
        'remember': dbt_dedup._remember_nothing,
        'rank': dbt_dedup._rank_view,
        'tally': dbt_dedup._tally_view,
        'all_rows': dbt_dedup._raw_alone,
        'change_log': dbt_dedup._raw_alone,
        'as_of_sql': dbt_dedup._view_as_of_sql,
        'density_sql': dbt_dedup._view_density_sql,
    }) }}
{% endmacro %}


{% macro _view_fault(ledger, helpers, kinds) %}
    {% set is_next = helpers.model.identifier.endswith('__dedup_next') %}
    {% set is_displaced = not is_next and kinds.get(helpers.model.identifier) == 'table' %}
    {{ return({'flaw': 'a table has taken its place'} if is_displaced else none) }}
{% endmacro %}


{# HIST comes first, so that it holds whatever LIVE is about to forget. #}
{% macro _rank_view(run, pick, count) %}
    {% if run.audits %}
        {% set history = dbt_dedup._derive_history(run, pick, count) %}
        {% set live = dbt_dedup._refresh_live(run, pick, count, history) %}
    {% else %}
        {% set live = dbt_dedup._extend_live(run, pick, count) %}
    {% endif %}
    {{ return(dict(live, **dbt_dedup._expose_view(run, live))) }}
{% endmacro %}


{% macro _tally_view(run, ranked) %}
    {{ return(dbt_dedup._figure(ranked.losers) ~ ' losers') }}
{% endmacro %}


{# Without one snapshot, the loser sets are safe to read only through the view's own text. #}
{% macro _view_as_of_sql(rule, helpers, bound) %}
    {% if not rule.engine.one_snapshot %}
        {{ return(dbt_dedup._ranked_as_of_sql(rule, helpers, bound)) }}
    {% endif %}
    {{ return(dbt_dedup._view_sql(
        rule, helpers, bound, rule.carried if rule.engine.prunes_by_join else rule.id + rule.prune_by
    )) }}
{% endmacro %}


{% macro _view_density_sql(rule, helpers, watermark) -%}
    select ledger.covered_rows, lost.losers
    from (select covered_rows from {{ helpers.ledger }} where entry = 'model') as ledger
    cross join (
        {{ dbt_dedup._count_losers_sql(rule, helpers.hist, helpers.live, watermark) | indent(8) }}
    ) as lost
{%- endmacro %}
