{#
    A dedup_table under `on_purge: keep` or `archive`. RAW's winners first go into the helper `kept`, and the table
    is made from that alone. `_store_for` lists the fields.

    The helper holds each key's winner, tombstones included, and for `retention` the winners that later rows replaced.
    So too each row that gives a filled value or ends the search for one, and the last marker. An archive holds all.
    It is never swapped or dropped with the other helpers, and one statement changes it at a time. Its columns are
    RAW's, those that RAW once had, and:

    _dedup_lost_at     when a newer row of its key replaced the row, which from then on can expire
    _dedup_is_pinned   the row was a winner when the rule changed, so it never expires
    its mark           see `_kept_mark`
#}
{% macro _kept_store() %}
    {{ return(dict(
        dbt_dedup._table_store(),
        outlives_raw=true,
        derived=['model', 'kept'],
        side='kept',
        damage_note=" Under on_purge: 'keep' a deleted row stays in the model, until dedup_forget removes its key.",
        find_fault=dbt_dedup._kept_fault,
        remember=dbt_dedup._remember_kept_rows,
        rank=dbt_dedup._rank_kept,
        tally=dbt_dedup._tally_kept,
        all_rows=dbt_dedup._raw_and_kept,
        change_log=dbt_dedup._kept_alone,
        density_sql=dbt_dedup._raw_density_sql
    )) }}
{% endmacro %}


{% macro _kept_fault(ledger, helpers, kinds) %}
    {% if ledger.covered_to is none or ledger.side == 'unrecorded' %}
        {{ return({'flaw': 'its last build was interrupted'}) }}
    {% endif %}
    {% set is_emptied = not ledger.side_rows and ledger.counted_rows %}
    {% set is_miscounted = ledger.side == 'miscounted' and ledger.state != 'writing' %}
    {% if ledger.side == 'missing' or is_emptied or is_miscounted %}
        {% set flaw = dbt_dedup._miscount(helpers.kept, ledger.row_count or 0) %}
        {% set warning = flaw ~ ', so something else wrote to it. The rows of the model were taken back in,'
            ~ ' but a tombstone that RAW has lost is forgotten.' %}
        {{ return({'condition': 'kept_damaged', 'flaw': flaw, 'warning': warning}) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro _rank_kept(run, pick, count) %}
    {% set changed = (dbt_dedup._keep_all if run.mode.starts_blank else dbt_dedup._keep_changes)(run, pick, count) %}
    {% set ranked = dbt_dedup._table_result(run, pick, count, changed.writes) %}
    {% if changed.writes %}
        {% do ranked.record.update(row_count=dbt_dedup._rows_in(run.work.kept)) %}
        {% do ranked.update(scratch=[] if run.mode.starts_blank else [run.work.to_keep, run.work.stage]) %}
    {% endif %}
    {{ return(dict(ranked, revised=changed.revised, warnings=changed.warnings, tables=['kept'])) }}
{% endmacro %}


{# The table may hold more rows than RAW, so their difference says nothing. #}
{% macro _tally_kept(run, ranked) %}
    {{ return(dbt_dedup._figure(dbt_dedup._rows_in_table(run, ranked)) ~ ' in the table') }}
{% endmacro %}


{% macro _raw_and_kept(rule, helpers) %}
    {% set columns = dbt_dedup._describe_table(helpers.model, helpers.kept) %}
    {% set query -%}
{{ rule.with_raw }},
{{ dbt_dedup._remembered_cte(rule, dbt_dedup._memory_of(rule, helpers.kept, columns)) }}
select {{ dbt_dedup._names(rule.columns) }} from _dedup_remembered
    {%- endset %}
    {{ return(dbt_dedup._reading(rule, query)) }}
{% endmacro %}


{% macro _kept_alone(rule, helpers) %}
    {{ return(dbt_dedup._reading(rule, 'select ' ~ dbt_dedup._names(rule.columns) ~ ' from ' ~ helpers.kept)) }}
{% endmacro %}
