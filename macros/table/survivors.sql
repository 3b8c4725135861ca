{#
    Step 4 of a table: stages what it needs, and returns what `_publication_sql` takes. The table
    itself changes with the publication. `is_new` says that it is created then.
#}
{% macro _rank_survivors(start, pick, count, changes) %}
    {% set m, state = start.m, start.state %}
    {% set is_copy = state.covered_to is none %}
    {% if m.keeps %}
        {% set change = dbt_dedup._keep_all(start, pick) if is_copy else dbt_dedup._keep_changes(start, pick, count, changes.queries) %}
    {% else %}
        {% set statements = dbt_dedup._copy_survivors(start, pick, count) if is_copy else dbt_dedup._replace_survivors(start, pick, count, changes.queries) %}
        {% set change = {'statements': statements, 'revised': count.is_unusual, 'record': {}, 'warnings': []} %}
    {% endif %}
    {% set statements = change.statements + (adapter.dispatch('organize', 'dbt_dedup')(m, 'model', true) if is_copy else []) %}
    {% set counted = {'writing': 'false', 'stored_rows': '(select count(*) from ' ~ m.helpers.model ~ ')'} %}
    {% set swap = adapter.dispatch('swap_table', 'dbt_dedup')(start) if start.swapping else [] %}
    {{ return({
        'statements': statements,
        'watermark': pick.candidate,
        'covered_rows': count.covered_rows,
        'record': dict(counted, **change.record) if statements else {},
        'revised': change.revised,
        'clears_marks': count.dirty_partitions > 0,
        'tables': ['kept'] if m.keeps else [],
        'staged': statements != [],
        'losers': none if statements else count.covered_rows - state.stored_rows | int,
        'damage': changes.warnings,
        'warnings': changes.warnings + change.warnings,
        'exposure': swap,
        'renaming': [],
        'is_new': is_copy or start.swapping,
    }) }}
{% endmacro %}


{#
    Statements that create the table. Where ids allow, only the losers are ranked and the payload streams past
    them, which is fast and keeps RAW's order. Otherwise whole rows are ranked, and sorted into the order of loading.
#}
{% macro _copy_survivors(start, pick, count) %}
    {% set m = start.m %}
    {% set covered = dbt_dedup._stamped_by(m, pick.candidate) %}
    {% do dbt_dedup._send(m, dbt_dedup._drops_sql(m, [] if start.is_blank else [m.helpers.model], start.kinds)) %}
    {% if count.covered_rows >= 1000000 %}
        {% do dbt_dedup._progress(m, 'copying the survivors of ' ~ dbt_dedup._figure(count.covered_rows) ~ ' rows') %}
    {% endif %}
    {% set losers = dbt_dedup._stage_all_losers(m, pick.candidate, count.covered_rows) if m.id else none %}
    {% if losers is not none %}
        {% set query = dbt_dedup._without_losers_sql(m, m.id, [(m.helpers.stage, none)], covered) %}
        {% set copy = adapter.dispatch('copy_survivors', 'dbt_dedup')(start, query, covered, losers / (count.covered_rows or 1)) %}
    {% else %}
        {% set copy = adapter.dispatch('create_table', 'dbt_dedup')(start, dbt_dedup._winners_sql(m, covered) ~ '\norder by ' ~ m.ingested_at.quoted) %}
    {% endif %}
    {{ return(dbt_dedup._fenced_ddl_sql(m, copy)) }}
{% endmacro %}


{# Returns their number, or none if their ids do not tell them from every other row. #}
{% macro _stage_all_losers(m, candidate, rows) %}
    {% set buckets = dbt_dedup._buckets(m, rows) %}
    {% for bucket in buckets %}
        {% set query = dbt_dedup._losers_sql(m, [dbt_dedup._stamped_by(m, candidate), bucket]) %}
        {% if loop.first %}
            {% do dbt_dedup._stage(m, query, m.carried | length + 1) %}
        {% else %}
            {% do dbt_dedup._progress(m, 'ranking batch ' ~ loop.index ~ ' of ' ~ loop.length) %}
            {% do dbt_dedup._send(m, ['insert into ' ~ m.helpers.stage ~ '\nselect * from (\n' ~ query ~ '\n) as _dedup_batch\nwhere ' ~ dbt_dedup._is_held(m)]) %}
        {% endif %}
    {% endfor %}
    {% set null_ids = '(select count(*) from _dedup_losers where ' ~ dbt_dedup._has_null(m.id | map(attribute='quoted') | list) ~ ') as null_ids' %}
    {% set found = dbt_dedup._check_ids(m, candidate, m.helpers.stage, facts=[null_ids]) %}
    {{ return(none if found.fault or found.null_ids else found.losers | int) }}
{% endmacro %}
