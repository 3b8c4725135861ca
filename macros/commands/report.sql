{# For `dbt-dedup report`. #}

{# One answer, which lists the project's models. #}
{% macro _list_models() %}
    {% do dbt_dedup._require_connection() %}
    {% set models = [] %}
    {% for node in dbt_dedup._dedup_nodes() %}
        {% do models.append(
            {'id': node.unique_id, 'name': dbt_dedup._node_label(node), 'materialized': node.config.materialized}
        ) %}
    {% endfor %}
    {% do dbt_dedup._answer({'project': project_name, 'target': target.name, 'models': models}) %}
{% endmacro %}


{#
    One answer for each model whose unique_id is in `subjects`: its `checks`, and if it can be read, its `status` and its
    `loads`. Those go by the `unit` of time, from the wall-clock time `since` on. Only `with_rows` gives any of RAW's values.
#}
{% macro _report_on(subjects, unit, since=none, with_rows=false) %}
    {% set settings = dbt_dedup._health_settings(var('dedup_health', {})) %}
    {% set tests = dbt_dedup._attached_tests() %}
    {% for id in subjects %}
        {% set node = graph.nodes[id] %}
        {% set built = dbt_dedup._with_raw_checked(dbt_dedup._built_model(node, dbt_dedup._own_relation(node))) %}
        {% set is_readable = not dbt_dedup._reading_fault(built) %}

        {# A test with a `where` would fail here on rows that its user has let off. #}
        {% set attached = [] %}
        {% for label, uses in tests.items() if label.startswith(id ~ ' ') and not uses[0].config.get('where') %}
            {% do attached.append(uses[0].test_metadata.name) %}
        {% endfor %}
        {% set wanted = (settings.checks + attached) | unique | list if is_readable else [] %}

        {% set checks = [] %}
        {% for check in dbt_dedup._checks_of(built, dict(settings, checks=wanted), tests) %}
            {% do checks.append(dbt_dedup._run_check(built, check, with_rows)) %}
        {% endfor %}
        {% set answer = {'checks': checks, 'status': [], 'loads': [], 'removed': []} %}
        {% if is_readable %}
            {% set rule = built.store.all_rows(built.rule, built.helpers) %}
            {% do answer.update(status=dbt_dedup._status_of(built), loads=dbt_dedup._loads_of(built, rule, unit, since)) %}
            {% do answer.update(
                removed=dbt_dedup._some_rows(dbt_dedup._removed_sql(built, rule), 'order by _dedup_removed_at desc')
            ) if with_rows %}
        {% endif %}
        {% do dbt_dedup._answer(answer) %}
    {% endfor %}
{% endmacro %}


{% macro _run_check(built, check, with_rows) %}
    {% if check.skipped %}
        {{ return({'name': check.name, 'failures': none, 'problem': check.skipped, 'rows': []}) }}
    {% endif %}
    {% set found = dbt_dedup._query(dbt_dedup._health_row(built, check))[0] %}
    {% set rows = dbt_dedup._some_rows(check.query) if with_rows and found.failures else [] %}
    {{ return({'name': check.name, 'failures': found.failures | int, 'problem': found.problem, 'rows': rows}) }}
{% endmacro %}


{# `since` is moved back to the start of its unit, so that the first load is whole. #}
{% macro _loads_of(built, rule, unit, since) %}
    {% set start = dbt_dedup._partition_of(dict(rule, partition=unit), rule.ingested_at) %}
    {% set is_wanted = start ~ ' >= ' ~ dbt_dedup._partition_start(unit, dbt_dedup._bound(since)) if since else none %}
    {% set kinds = dbt_dedup._kinds_sql(rule, dbt_dedup._is_covered(built), dbt_dedup._bound_text(start), is_wanted) %}
    {% set loads = [] %}
    {% for row in dbt_dedup._query(dbt_dedup._load_stats_sql(kinds)) %}
        {% set load = {'start': row.load} %}
        {% for name in ['new_keys', 'updates', 'copies', 'stale_rows', 'deletes'] %}
            {% do load.update({name: row[name] | int}) %}
        {% endfor %}
        {% do loads.append(load) %}
    {% endfor %}
    {{ return(loads) }}
{% endmacro %}


{# Up to ten rows of `query`, each as pairs of a column's name and its text. #}
{% macro _some_rows(query, order='') %}
    {% set rows = [] %}
    {% for row in dbt_dedup._query('select * from (\n' ~ query ~ '\n) as _dedup_found ' ~ order ~ ' limit 10') %}
        {% set cells = [] %}
        {% for name, value in row.items() %}
            {% do cells.append([name, 'NULL' if value is none else value | string]) %}
        {% endfor %}
        {% do rows.append(cells) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
