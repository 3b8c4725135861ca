{#
    A store is the way in which a model holds its result: a view over loser sets, a table, or a table over kept rows.
    Shared code never asks which one it has. Each gives these facts:

    materialized    dbt's name for it
    relation_type   what readers query
    copies_rows     it holds the rows themselves, and not the identities of the losers
    outlives_raw    it still shows what RAW has lost
    derived         the roles of the relations that a run derives
    loser_sets      the roles of the tables that list the keys which have losers, if it has any
    counted, side   the roles of the tables whose rows the ledger records as `stored_rows` and as `row_count`
    may_be_ahead    the states of the ledger in which the `counted` table may have more rows than that
    resumes         a rebuild that was killed goes on where it stopped
    damage_note     what a warning about a change in RAW adds

    And these macros, of which the first four serve a run, and the others serve tests and reads:

    find_fault(ledger, helpers, kinds)       why a run cannot build on it, as `_ledger_fault` says it, or none
    remember(run)                            what the run must carry forward, as `_remember_nothing` describes
    rank(run, pick, count)                   brings it up to the pick, and returns what `_publication` takes
    tally(run, ranked)                       the part of the closing line that says how much it holds
    all_rows(rule, helpers)                  the rule, over every row that still counts
    change_log(rule, helpers)                the rule, over the rows from which `changes` learns what has changed
    as_of_sql(rule, helpers, bound)          what readers got at the watermark `bound`
    density_sql(rule, helpers, watermark)    one row of `covered_rows` and `losers`
#}
{% macro _store_for(materialized, settings, is_trial) %}
    {% if materialized == 'dedup_view' %}
        {{ return(dbt_dedup._view_store()) }}
    {% endif %}
    {# The few rows of --empty and --sample are not worth keeping. #}
    {% set keeps = settings.on_purge != 'mirror' and not is_trial %}
    {{ return(dbt_dedup._kept_store() if keeps else dbt_dedup._table_store()) }}
{% endmacro %}
