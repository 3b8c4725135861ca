{#
    Opens the run of an operation that writes to the model `built`, and returns it as `_look_around` does.
    It stops unless the run can go on from the present helpers, since only `dbt run` has the model's present SQL.
#}
{% macro _open_operation(built, operation) %}
    {% set node = built.node %}
    {% set relation = dbt_dedup._own_relation(node) %}
    {% if relation.identifier not in built.kinds or built.helpers.model.render() != relation.render() %}
        {% do dbt_dedup._fail(
            operation ~ ': ' ~ built.name ~ ' was not built in this target, and a repair never writes to another.'
            ~ ' Run the model here, or repair it where it was built.'
        ) %}
    {% elif built.problem %}
        {% do dbt_dedup._fail(built.name ~ ': ' ~ built.problem) %}
    {% endif %}

    {% set settings = dbt_dedup._operation_settings(built) %}
    {% if node.config.get('sql_header') %}
        {% do dbt_dedup._write(none, [{'kind': 'verbatim', 'sql': [node.config.sql_header]}]) %}
    {% endif %}
    {% set described = dbt_dedup._describe(relation, built.rule.sql) %}
    {% set rule = dbt_dedup._operation_rule(built, settings, described) %}
    {% set given = {'config': node.config, 'reads': described.reads, 'node_id': node.unique_id, 'is_operation': true} %}
    {% set run = dbt_dedup._look_around(dbt_dedup._open_run(rule, built.store, built.relations, given)) %}

    {% set is_only_miscounted = run.present.condition == 'miscounted' and run.obstacle == run.present.flaw %}
    {% if run.obstacle and not is_only_miscounted %}
        {% do dbt_dedup._stop(
            run, 'it cannot be repaired, because ' ~ run.obstacle ~ '. Run the model, which rebuilds it.'
        ) %}
    {% endif %}
    {{ return(run) }}
{% endmacro %}


{#
    An operation cannot see a var that is scoped to the project, so the last run's defaults lie under those that it can.
#}
{% macro _operation_settings(built) %}
    {% set raw = built.rule.raw %}
    {% set visible = var('dedup_defaults', {}) %}
    {% set defaults = dict(raw.defaults, **visible) if visible is mapping else visible %}
    {% set written = dbt_dedup._written_settings(built.node, built.ledger) %}
    {% set settings = dbt_dedup._settings(built.name, {'dedup': written}, defaults) %}

    {% set reshaped = dbt_dedup._differing_settings({'settings': written, 'defaults': defaults}, raw, ['reshape']) %}
    {% if reshaped %}
        {% do dbt_dedup._fail(built.name ~ ': ' ~ dbt_dedup._config_problem(reshaped)) %}
    {% endif %}
    {{ return(settings) }}
{% endmacro %}


{#
    The rule over RAW as it is `described` today, so that a change of type shows as a change of the rule.
    But readers go on getting just the columns that the last run gave them, and that its contract allowed.
#}
{% macro _operation_rule(built, settings, described) %}
    {% set recorded = built.rule %}
    {% set raw = dict(recorded.raw, columns=described.columns, collations=described.collations) %}
    {% set rule = dbt_dedup._bind_rule(built.name, built.store, settings, raw) %}
    {% set shown = [] %}
    {% for column in recorded.shown %}
        {% do shown.append(dbt_dedup._column_named(rule.shown, column.name)) %}
        {% if not shown[-1] %}
            {% do dbt_dedup._fail(
                built.name ~ ": RAW no longer has the column '" ~ column.name ~ "'. Run the model."
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(dict(rule, raw=recorded.raw, shown=shown)) }}
{% endmacro %}
