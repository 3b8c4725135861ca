{# Derives a model's history again, all of it or the partitions from `start` to `end`, and publishes. #}
{% macro dedup_repair(model=none, start=none, end=none) %}
    {% do dbt_dedup._check_call('dedup_repair', {'model': model, 'start': start, 'end': end}, [], varargs, kwargs) %}
    {% set node = dbt_dedup._node_named(model, 'dedup_repair') %}
    {% set start, end = dbt_dedup._repair_bound('start', start, '00:00:00'), dbt_dedup._repair_bound('end', end, '23:59:59') %}
    {% if start and end and start > end %}
        {% do dbt_dedup._fail("dedup_repair: 'start' (" ~ start ~ ") is after 'end' (" ~ end ~ ').') %}
    {% endif %}

    {% set m, found, present = dbt_dedup._model_to_repair(dbt_dedup._built_model(node, dbt_dedup._own_relation(node)), 'dedup_repair') %}
    {% set bounds = [] %}
    {# If stored rows were lost or added, nothing says where, so all history is derived. #}
    {% if start and not present.miscounted %}
        {% do bounds.append('partition_start >= ' ~ dbt_dedup._partition_start(m, dbt_dedup._bound(start))) %}
    {% endif %}
    {% if end and not present.miscounted %}
        {% do bounds.append('partition_start <= ' ~ dbt_dedup._bound(end)) %}
    {% endif %}
    {% do dbt_dedup._report(m, dbt_dedup._run_steps(dbt_dedup._continuation(m, found, present, bounds | join(' and ') or '1 = 1'))) %}
{% endmacro %}


{# The five steps of a run, for an operation. A view that is built stays as it is, unless its text holds the watermark. Returns what `_conclude` does. #}
{% macro _run_steps(start) %}
    {% set m, pick = start.m, dbt_dedup._pick(start) %}
    {% set count = dbt_dedup._count(start, pick) %}
    {% if m.materialized == 'dedup_view' %}
        {% set live = dbt_dedup._refresh_live(start, pick, count, dbt_dedup._derive_history(start, pick, count)) %}
        {% set ranked = dict(live, exposure=[]) if m.engine.one_snapshot and not start.rebuilding else dbt_dedup._expose_view(start, live) %}
    {% else %}
        {% set ranked = dbt_dedup._rank_survivors(start, pick, count, dbt_dedup._find_changes(start, pick, count)) %}
    {% endif %}
    {% do dbt_dedup._send(m, dbt_dedup._publication_sql(start, pick, count, ranked)) %}
    {{ return(dbt_dedup._conclude(start, pick, count, ranked)) }}
{% endmacro %}


{% macro _repair_bound(argument, value, time_of_day) %}
    {% if value is none %}
        {{ return(none) }}
    {% endif %}
    {% set parts = dbt_dedup._full_match('(\\d{4}-\\d\\d-\\d\\d)(?:[ T]((?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d)?))?', value | string | trim) %}
    {% if not parts or not dbt_dedup._is_calendar_date(parts.group(1)) %}
        {% do dbt_dedup._fail("dedup_repair: '" ~ argument ~ "' must be a date or a time such as 2024-01-31 or 2024-01-31 13:00, in the model's timezone, but is '" ~ value ~ "'.") %}
    {% endif %}
    {{ return(parts.group(1) ~ ' ' ~ ((parts.group(2) or time_of_day) ~ ':00')[:8]) }}
{% endmacro %}


{# Jinja cannot catch the error of an impossible date, so the day is counted from the first of its month. #}
{% macro _is_calendar_date(text) %}
    {% set year, month, day = text.split('-') | map('int') | list %}
    {{ return(year > 0 and month >= 1 and month <= 12 and (modules.datetime.date(year, month, 1) + modules.datetime.timedelta(day - 1)).month == month) }}
{% endmacro %}


{# Takes the lease. Returns `m`, its `_look_up` and its `_inspect`, or stops if only a run can help. #}
{% macro _model_to_repair(built, operation) %}
    {% set node, relation = built.node, dbt_dedup._own_relation(built.node) %}
    {% if relation.identifier not in built.kinds or built.relation.render() != relation.render() %}
        {% do dbt_dedup._fail(operation ~ ': ' ~ built.name ~ ' was not built in this target, and a repair never writes to another. Run the model here, or repair it where it was built.') %}
    {% elif built.problem %}
        {% do dbt_dedup._fail(built.name ~ ': ' ~ built.problem) %}
    {% endif %}

    {# An operation cannot see a var that is scoped to the project, so the last run's defaults lie under those it can. #}
    {% set raw, defaults = built.m.raw, var('dedup_defaults', {}) %}
    {% set settings = dbt_dedup._settings(built.name, {'dedup': dbt_dedup._written_settings(node, built.state)}, dict(raw.defaults, **defaults) if defaults is mapping else defaults) %}
    {% do dbt_dedup._send(none, [node.config.sql_header]) if node.config.get('sql_header') %}

    {# The types of RAW's columns are part of the rule, and may have changed since the build. The ledger keeps the columns that the view has. #}
    {% set described = dbt_dedup._describe(relation, raw.sql) %}
    {% set today = dbt_dedup._dedup_model(built.name, built.m.materialized, relation, settings, dict(raw, columns=described.columns, collations=described.collations), built.home) %}
    {% set m = dbt_dedup._with_lease(dict(today, raw=raw), node.config, described.reads) %}
    {% set found = dbt_dedup._look_up(dbt_dedup._all_relations(m.own, m.next)) %}
    {% set present = dbt_dedup._inspect(m, found.kinds) %}
    {% if present.flaw and not present.miscounted %}
        {% do dbt_dedup._stop(m, 'it cannot be repaired, because ' ~ present.flaw ~ '. Run the model, which rebuilds it.') %}
    {% endif %}
    {{ return((m, found, present)) }}
{% endmacro %}
