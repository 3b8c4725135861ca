{#
    Builds small models in a scratch schema with the steps of a run, and logs a line for each check of them.
    `target_lag: false` leaves out the one that the engine keeps up to date between runs.
#}
{% macro dedup_selftest(schema=none, target_lag=true, only_clean_up=false) %}
    {% set given = {'schema': schema, 'target_lag': target_lag, 'only_clean_up': only_clean_up} %}
    {% do dbt_dedup._check_call('dedup_selftest', given, [], varargs, kwargs) %}
    {% do dbt_dedup._require_switch(target_lag, "dedup_selftest: the argument 'target_lag'") %}
    {% do dbt_dedup._require_switch(only_clean_up, "dedup_selftest: the argument 'only_clean_up'") %}
    {% do dbt_dedup._require_supported_engine('dedup_selftest') %}
    {% set marker = dbt_dedup._scratch_marker(target.schema ~ '_dedup_selftest' if schema is none else schema) %}
    {% set session = adapter.dispatch('open_session', 'dbt_dedup')() %}
    {% set had_leftovers = dbt_dedup._clear_scratch(marker) %}
    {% if only_clean_up %}
        {% set outcome = 'removed what a self-test had left' if had_leftovers else 'no self-test has left anything' %}
        {% do log('dbt_dedup: ' ~ outcome ~ ' in ' ~ marker.schema ~ '.', info=true) %}
        {{ return(none) }}
    {% endif %}

    {% do dbt_dedup._claim_scratch(marker) %}
    {% do log(
        'dbt_dedup: testing in the schema ' ~ marker.schema
        ~ '. If dbt stops with a database error, run this again, or remove what is left with'
        ~ " --args '{only_clean_up: true" ~ ('' if schema is none else ', schema: ' ~ schema) ~ "}'.", info=true
    ) %}
    {% set background = adapter.dispatch('selftest_config', 'dbt_dedup')() if target_lag else none %}
    {% set checks = dbt_dedup._selftest_model(marker, 'view', 'dedup_view', {})
        + dbt_dedup._selftest_model(marker, 'table', 'dedup_table', {})
        + (dbt_dedup._selftest_model(marker, 'dynamic', 'dedup_view', background) if background else []) %}
    {% do dbt_dedup._clear_scratch(marker) %}
    {% do adapter.dispatch('close_session', 'dbt_dedup')(session) %}

    {% set failed = checks | selectattr('fault') | list %}
    {% if failed %}
        {% do dbt_dedup._fail(
            'dedup_selftest: ' ~ failed | length ~ ' of ' ~ checks | length
            ~ ' checks failed, so do not rely on the package here. The first: '
            ~ failed[0].name ~ ': ' ~ failed[0].fault
        ) %}
    {% endif %}
    {% do log(
        'dbt_dedup: all ' ~ checks | length ~ ' checks passed on ' ~ adapter.type()
        ~ ', and what they made is removed.',
        info=true
    ) %}
{% endmacro %}


{#
    Takes one model through three loads, and returns its checks, each a `name` and a `fault` or none.
    A row is its id, its key, and the days on which it happened and was loaded.
    The last one loaded wins, and after the first load the seam is day 8.
#}
{% macro _selftest_model(marker, name, materialized, options) %}
    {% set relation, raw = dbt_dedup._scratch_relations(marker)[name] %}
    {% set options = dict(options, materialized=materialized) %}
    {% set first_load = [
        (1, 'a', 1, 1), (2, 'a', 1, 2), (3, 'b', 2, 2), (4, 'b', 9, 9),
        (5, none, 9, 9), (6, none, 9, 10), (7, 'c', 3, 3), (8, 'd', 10, 10),
    ] %}
    {% do dbt_dedup._write(
        none, [{'kind': 'create', 'target': raw, 'rows': dbt_dedup._selftest_rows_sql(first_load)}]
    ) %}
    {% set run = dbt_dedup._selftest_run(relation, raw, options, false) %}
    {% set checks = [dbt_dedup._selftest_winners(run, 'the first run shows the winners', [2, 4, 6, 7, 8])] %}

    {% set waiting = dict(run, warnings=[]) %}
    {% do dbt_dedup._selftest_load(raw, [(9, 'd', 10, 11), (10, 'e', 11, 11)]) %}
    {% do checks.append(
        dbt_dedup._selftest_winners(waiting, 'new rows are withheld until they are ranked', [2, 4, 6, 7, 8])
    ) %}
    {% for check in adapter.dispatch('selftest_checks', 'dbt_dedup')(dbt_dedup._model_for_engine(run), raw) %}
        {% do checks.append(dbt_dedup._selftest_verdict(run, check.name, check.fault)) %}
    {% endfor %}
    {% if name == 'dynamic' %}
        {% do checks.append(
            dbt_dedup._selftest_winners(waiting, 'new winners show between runs', [2, 4, 6, 7, 9, 10])
        ) %}
    {% endif %}

    {% do dbt_dedup._selftest_load(raw, [(11, 'c', 3, 12), (12, 'f', 4, 12)]) %}
    {% for full_refresh in ([false, true] if name == 'dynamic' else [false]) %}
        {% set claim = 'a rebuild shows the same winners'
            if full_refresh
            else 'the next run takes in new rows and a backfill' %}
        {% set later_run = dbt_dedup._selftest_run(relation, raw, options, full_refresh) %}
        {% do checks.append(dbt_dedup._selftest_winners(later_run, claim, [2, 4, 6, 9, 10, 11, 12])) %}
    {% endfor %}
    {{ return(checks) }}
{% endmacro %}


{% macro _selftest_load(raw, rows) %}
    {% set columns = [{'quoted': '_id'}, {'quoted': 'code'}, {'quoted': 'happened_at'}, {'quoted': '_ingested_at'}] %}
    {% do dbt_dedup._write(
        none, [{'kind': 'insert', 'target': raw, 'rows': dbt_dedup._selftest_rows_sql(rows), 'columns': columns}]
    ) %}
{% endmacro %}


{% macro _selftest_rows_sql(rows) -%}
    {%- for id, key, happened, loaded in rows -%}
{{ '\nunion all\n' if not loop.first }}select
    cast({{ id }} as {{ dbt_dedup._traits().count_type }}) as _id,
    {{ dbt_dedup._as_text(dbt_dedup._text(key)) }} as code,
        {%- for name, day in [('happened_at', happened), ('_ingested_at', loaded)] %}
            {%- set time = dbt_dedup._bound('2024-01-' ~ ('0' ~ day)[-2:] ~ ' 12:00:00.123456') %}
    {{ dbt_dedup._instant(time, 'UTC') }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    {%- endfor -%}
{%- endmacro %}


{# One run, under settings that the project's defaults do not reach. Returns it, with all its `warnings`. #}
{% macro _selftest_run(relation, raw, options, full_refresh) %}
    {% set written = {'key': 'code', 'order_by': '_ingested_at desc', 'seam': 'happened_at', 'live_window': '2 days'} %}
    {% set query = 'select _id, code, happened_at, _ingested_at from ' ~ raw %}
    {% set described = dbt_dedup._describe(relation, query) %}
    {% set settings = dbt_dedup._settings(relation.identifier, {'dedup': written}, {}) %}
    {% set store = dbt_dedup._store_for(options.materialized, settings, false) %}
    {% set rule = dbt_dedup._bind_rule(relation.identifier, store, settings, {
        'sql': query, 'columns': described.columns, 'collations': described.collations,
        'settings': written, 'defaults': {}, 'trial': false,
    }) %}
    {% set given = {'config': options, 'reads': described.reads, 'on_stop': dbt_dedup._abandon_selftest} %}
    {% set run = dbt_dedup._start(
        dbt_dedup._open_run(rule, store, dbt_dedup._relations(relation), given), full_refresh
    ) %}
    {{ return(dict(run, warnings=dbt_dedup._run(run).warnings)) }}
{% endmacro %}


{% macro _abandon_selftest(run, message) %}
    {% do dbt_dedup._selftest_verdict(run, 'a run finishes', message) %}
    {% do dbt_dedup._clear_scratch(dbt_dedup._scratch_marker(run.relations.model.schema)) %}
{% endmacro %}


{% macro _selftest_winners(run, claim, expected) %}
    {% set rows = dbt_dedup._query('select _id as shown from ' ~ run.relations.model ~ ' order by 1') %}
    {% set shown = rows | map(attribute='shown') | map('int') | list %}
    {% set fault = 'readers get the rows ' ~ tojson(shown) ~ ' instead of ' ~ tojson(expected) ~ '.'
        if shown != expected
        else none %}
    {{ return(dbt_dedup._selftest_verdict(run, claim, fault or run.warnings | join(' '))) }}
{% endmacro %}


{% macro _selftest_verdict(run, claim, fault) %}
    {% set name = run.store.materialized ~ (' with target_lag' if run.config.get('target_lag') else '') ~ ': '
        ~ claim %}
    {% do log('FAIL ' ~ name ~ ': ' ~ fault.split() | join(' ') if fault else 'PASS ' ~ name, info=true) %}
    {{ return({'name': name, 'fault': fault}) }}
{% endmacro %}
