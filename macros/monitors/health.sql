{# The parts of the model dedup_health. #}

{# The var `dedup_health`, checked. The default checks count, or rank the last day's keys. The others rank all of RAW. #}
{% macro _health_settings(given) %}
    {% set routine = [
        'watermark_present', 'watermark_fresh', 'no_backfill_blindness', 'duplicate_density', 'no_flood_of_copies',
    ] %}
    {% set settings = {'checks': routine, 'max_lag': '1 day', 'after': []} %}
    {% if given is not mapping %}
        {% do dbt_dedup._fail('the var dedup_health must be a mapping with any of: ' ~ settings | join(', ') ~ '.') %}
    {% endif %}
    {% for name, value in given.items() %}
        {% if name not in settings %}
            {% do dbt_dedup._fail(
                "the var dedup_health has no setting '" ~ name ~ "'. " ~ dbt_dedup._did_you_mean(name, settings | list)
            ) %}
        {% endif %}
        {% set context = dbt_dedup._setting_context('dedup_health', name) %}
        {% if name == 'max_lag' %}
            {% do dbt_dedup._duration(value, context) %}
        {% endif %}
        {% do settings.update(
            {name: value if name == 'max_lag' else dbt_dedup._split_terms(value, context) | unique | list}
        ) %}
    {% endfor %}
    {% set thorough = ['one_survivor_per_key', 'reconciles', 'duplicates_agree', 'no_arbitrary_winner'] %}
    {% for check in settings.checks %}
        {% do dbt_dedup._require_choice(check, routine + thorough, 'dedup_health: a check') %}
    {% endfor %}
    {{ return(settings) }}
{% endmacro %}


{# Queries that give, for each model and check, one `_health_row`. #}
{% macro _health_queries(settings) %}
    {% set tests = dbt_dedup._attached_tests() %}
    {% set queries = [] %}
    {% for node in dbt_dedup._dedup_nodes() %}
        {% set built = dbt_dedup._with_raw_checked(dbt_dedup._built_model(node, dbt_dedup._reported_relation(node))) %}
        {% for check in dbt_dedup._checks_of(built, settings, tests) %}
            {% do queries.append(dbt_dedup._health_row(built, check)) %}
        {% endfor %}
    {% endfor %}
    {% do dbt_dedup._note_unordered_models() %}
    {# A view must not hold the answers of the day on which it was built. #}
    {% set is_stored = config.get('materialized') in ['table', 'incremental'] and not dbt_dedup._is_only_compiling() %}
    {{ return(dbt_dedup._answered(queries) if dbt_dedup._traits().limits_stages and is_stored else queries) }}
{% endmacro %}


{#
    The checks that `settings` ask of a model. Each has its `name`, and either the `query` of its monitor or the reason
    why it is `skipped`. `tests` is from `_attached_tests`.
#}
{% macro _checks_of(built, settings, tests) %}
    {% set checks = [{'name': 'model_intact', 'query': dbt_dedup._model_intact(built), 'skipped': none}] %}
    {% for name in settings.checks %}
        {% set attached = tests.get(built.node.unique_id ~ ' ' ~ name, []) %}
        {% set arguments = dbt_dedup._health_arguments(built.name ~ ': ' ~ name, name, attached, settings) %}
        {% set skipped = none if built.problem else dbt_dedup._why_skipped(built, name, attached, arguments) %}
        {% set query = none if skipped else dbt_dedup._monitor_query(name, built, arguments) %}
        {% do checks.append({'name': name, 'query': query, 'skipped': skipped}) %}
    {% endfor %}
    {{ return(checks) }}
{% endmacro %}


{# Why the check would say nothing of use about this model, or none. #}
{% macro _why_skipped(built, check, attached, arguments) %}
    {% set rule = built.rule %}
    {% set keeps_latest = rule.deleted_when or 'desc' in rule.order_by | map(attribute='direction') | list %}
    {% if check == 'duplicate_density' and built.store.copies_rows and arguments.max_share is none %}
        {{ return('a dedup_table is held only to the max_share of a test that is attached to it') }}
    {% elif check == 'duplicate_density' and keeps_latest and not attached %}
        {{ return('its losers may be updates, which are no duplicates. Attach the test to hold it to a share') }}
    {% elif check == 'no_flood_of_copies' and rule.generation and not attached %}
        {{ return('its source sends full copies') }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{# The project's uses of this package's generic tests, by the model's unique_id and the test's name. #}
{% macro _attached_tests() %}
    {% set attached = {} %}
    {% for test in graph.nodes.values() | selectattr('resource_type', 'equalto', 'test') | sort(attribute='unique_id') %}
        {% if (test.get('test_metadata') or {}).get('namespace') == 'dbt_dedup' %}
            {% set label = test.get('attached_node') ~ ' ' ~ test.test_metadata.name %}
            {% do attached.update({label: attached.get(label, []) + [test]}) %}
        {% endif %}
    {% endfor %}
    {{ return(attached) }}
{% endmacro %}


{# Sends each of those queries by itself, and returns ones that only repeat their answers. #}
{% macro _answered(queries) %}
    {% set rows = [] %}
    {% for query in queries %}
        {% set row = dbt_dedup._query(query)[0] %}
        {% set values = [
            dbt_dedup._text(row.model),
            dbt_dedup._text(row.check_name),
            'null' if row.failures is none else row.failures | int,
            dbt_dedup._text(row.problem)
        ] %}
        {% do rows.append('(' ~ values | join(', ') ~ ')') %}
    {% endfor %}
    {{ return(['select * from (values\n    ' ~ rows | join(',\n    ') ~ '\n) as answers'] if rows else []) }}
{% endmacro %}


{# What `ref` would give, which a model cannot call for nodes that it finds in the graph. #}
{% macro _reported_relation(node) %}
    {% set own = dbt_dedup._own_relation(node) %}
    {% set deferred = node.get('defer_relation') %}
    {% set favored = invocation_args_dict.get('favor_state') and node.unique_id not in selected_resources %}
    {% if deferred and invocation_args_dict.get('defer') and (favored or not dbt_dedup._look_up([own]).kinds) %}
        {{ return(dbt_dedup._own_relation(deferred)) }}
    {% endif %}
    {{ return(own) }}
{% endmacro %}


{# A model's own test sets a check's argument, so that the two agree. Of several, one that is an error counts first. #}
{% macro _health_arguments(context, check, attached, settings) %}
    {% set given = {
        'watermark_fresh': {'max_lag': settings.max_lag},
        'no_backfill_blindness': {'grace': '0 seconds'},
        'duplicate_density': {'max_share': none},
        'no_flood_of_copies': {'max_share': none, 'within': '1 day'},
        'duplicates_agree': {'columns': none, 'ignore': []},
    }.get(check, {}) %}
    {% for test in (attached | sort(attribute='config.severity'))[:1] %}
        {% for name, value in test.test_metadata.kwargs.items() if name in given %}
            {% set is_call = value is string and modules.re.match('\\s*(env_var|var)\\s*\\(.+\\)\\s*$', value) %}
            {% do given.update(
                {name: render('{{ ' ~ value ~ ' }}' if is_call else value) if value is string else value}
            ) %}
        {% endfor %}
    {% endfor %}
    {{ return(dbt_dedup._check_arguments(context, given)) }}
{% endmacro %}


{% macro _model_intact(built) %}
    {% set fault = dbt_dedup._reading_fault(built) or (dbt_dedup._trial_problem() if built.rule.raw.trial else none) %}
    {{ return(dbt_dedup._finding(built, fault or '') ~ ('' if fault else '\nwhere 1 = 0')) }}
{% endmacro %}


{# One row of `model`, `check_name`, `failures` and `problem`. If the check is skipped, its failures are NULL. #}
{% macro _health_row(built, check) -%}
select
    {{ dbt_dedup._text(built.name) }} as model,
    '{{ check.name }}' as check_name,
    {%- if check.skipped %}
    cast(null as {{ built.rule.engine.count_type }}) as failures,
    {{ dbt_dedup._text(check.skipped) }} as problem
    {%- else %}
    count(*) as failures,
    min(problem) as problem
from (
{{ check.query }}
) as findings
    {%- endif %}
{%- endmacro %}


{% macro _note_unordered_models() %}
    {% set unordered = [] %}
    {% for node in dbt_dedup._dedup_nodes() if node.unique_id in selected_resources and node.unique_id not in model.depends_on.nodes %}
        {% do unordered.append(dbt_dedup._node_label(node)) %}
    {% endfor %}
    {% if unordered and flags.WHICH in ['run', 'build'] %}
        {% do dbt_dedup._progress(model.name,
            'this command also builds ' ~ unordered | join(', ')
            ~ ', perhaps after the report. Build dedup_health in a step of its own,'
            ~ " or list them under 'after' in the var dedup_health."
        ) %}
    {% endif %}
{% endmacro %}
