{#
    A dedup_table: a copy of the survivors, in which each run replaces the keys that have changed.
    Its rebuild does not resume, since after a swap the next table may be the old one. `_store_for` lists the fields.
#}
{% macro _table_store() %}
    {{ return({
        'materialized': 'dedup_table',
        'relation_type': 'table',
        'copies_rows': true,
        'outlives_raw': false,
        'derived': ['model'],
        'loser_sets': [],
        'counted': 'model',
        'side': none,
        'may_be_ahead': ['writing'],
        'resumes': false,
        'damage_note': '',
        'find_fault': dbt_dedup._table_fault,
        'remember': dbt_dedup._remember_nothing,
        'rank': dbt_dedup._rank_table,
        'tally': dbt_dedup._tally_table,
        'all_rows': dbt_dedup._raw_alone,
        'change_log': dbt_dedup._raw_alone,
        'as_of_sql': dbt_dedup._ranked_as_of_sql,
        'density_sql': dbt_dedup._table_density_sql,
    }) }}
{% endmacro %}


{# A ledger that has never published may stand beside a table that is still the user's own. #}
{% macro _table_fault(ledger, helpers, kinds) %}
    {% set is_unvouched = ledger.covered_to is none and helpers.model.identifier in kinds %}
    {{ return({'flaw': 'its last build was interrupted'} if is_unvouched else none) }}
{% endmacro %}


{# It only stages what it needs. The table itself changes with the publication. #}
{% macro _rank_table(run, pick, count) %}
    {% if run.mode.starts_blank %}
        {% do dbt_dedup._move_cuts(run, pick, none) %}
        {{ return(dbt_dedup._table_result(run, pick, count, dbt_dedup._copy_survivors(run, pick, count))) }}
    {% endif %}

    {% set doubt = dbt_dedup._doubt(run, count, run.repair and run.repair.everything) %}
    {% set cuts_moved = dbt_dedup._move_cuts(run, pick, doubt) %}
    {% set opening = dbt_dedup._opening_record(run, {'writing': 'true', 'stored_rows': 0}) %}

    {# A marker that has left RAW, or a row that only gave a value, leaves no trace of which keys it bore on. #}
    {% if cuts_moved or doubt and not run.rule.takes_whole_rows %}
        {% set writes = opening + [dbt_dedup._replace_survivors(run, run.rule, pick)] %}
        {{ return(dict(dbt_dedup._table_result(run, pick, count, writes), revised=true, scratch=[])) }}
    {% endif %}

    {% set queries = dbt_dedup._changed_keys(run, pick, count, doubt)
        + dbt_dedup._keys_without_trace(run, pick, doubt) %}
    {% if not queries %}
        {{ return(dbt_dedup._table_result(run, pick, count, [])) }}
    {% endif %}

    {# The keys of a light run are only those of the new rows, which cost less to find again than to stage. #}
    {% if run.audits %}
        {% set listed = dbt_dedup._stage_keys(run, queries) %}
    {% else %}
        {% set listed = '(\n' ~ dbt_dedup._distinct_keys_sql(run.rule, queries) ~ '\n) as _dedup_listed' %}
    {% endif %}
    {% set scope = dbt_dedup._all_of([dbt_dedup._touched_partitions(run, count), pick.among_new_keys]) %}
    {% set replacing = dbt_dedup._replace_survivors(run, run.rule, pick, listed, scope) %}
    {{ return(dbt_dedup._table_result(run, pick, count, opening + [replacing])) }}
{% endmacro %}


{# What `_publication` takes, for a table that `writes` create or change. #}
{% macro _table_result(run, pick, count, writes) %}
    {% set table = run.work.model %}
    {% set organizing = [{'kind': 'organize', 'target': table, 'role': 'model', 'is_new': true}] %}
    {% set has_new_damage = count.tail_changed and not count.damaged %}
    {{ return({
        'watermark': pick.watermark,
        'covered_rows': count.covered_rows,
        'writes': writes + organizing if run.mode.starts_blank else writes,
        'record': {'writing': 'false', 'stored_rows': dbt_dedup._rows_in(table)} if writes else {},
        'clears_marks': count.dirty_partitions > 0,
        'revised': count.is_unusual,
        'tables': [],
        'scratch': [run.work.stage] if writes and run.audits else [],
        'exposure': [{'kind': 'swap'}] if run.mode.swaps else [],
        'renaming': [],
        'serves_earlier': false,
        'warnings': [],
        'damage': [dbt_dedup._report_damage(run, count.settled_rows, 'the live tail')] if has_new_damage else [],
    }) }}
{% endmacro %}


{# The rows of the table once it is published. #}
{% macro _rows_in_table(run, ranked) %}
    {% set ledger = dbt_dedup._read_ledger(run.relations.own.ledger) if ranked.writes else run.ledger %}
    {{ return(ledger.stored_rows | int) }}
{% endmacro %}


{% macro _tally_table(run, ranked) %}
    {{ return(dbt_dedup._figure(ranked.covered_rows - dbt_dedup._rows_in_table(run, ranked)) ~ ' losers') }}
{% endmacro %}


{# A table stores no losers. They are the covered rows that it lacks, unless it also leaves out deleted ones. #}
{% macro _table_density_sql(rule, helpers, watermark) -%}
    {%- if rule.deleted_when or rule.has_cuts -%}
        {{ return(dbt_dedup._raw_density_sql(rule, helpers, watermark)) }}
    {%- endif -%}
    select covered_rows, covered_rows - {{ dbt_dedup._rows_in(helpers.model) }} as losers
    from {{ helpers.ledger }}
    where entry = 'model'
{%- endmacro %}


{# The same from RAW alone. #}
{% macro _raw_density_sql(rule, helpers, watermark) -%}
    select
        coalesce(sum(_dedup_rows), 0) as covered_rows,
        coalesce(sum(case when {{ rule.stands_alone }} then 0 else _dedup_rows - 1 end), 0) as losers
    from (
        select {{ dbt_dedup._names(rule.key) }}, count(*) as _dedup_rows
        from _dedup_raw
        where {{ rule.ingested_at.quoted }} <= {{ watermark }}
        group by {{ dbt_dedup._names(rule.key) }}
    ) as per_key
{%- endmacro %}
