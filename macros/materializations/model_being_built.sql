{# Opens the run of the model that dbt is building. It stops on any bad setting before it takes the lease. #}
{% macro _open_model_run(materialized, settings) %}
    {% set query = sql | trim %}
    {% if ';' in query and (dbt_dedup._bare_code(query) | trim).endswith(';') %}
        {% do dbt_dedup._fail(
            model.name ~ ": the model's SQL ends in a semicolon. Remove it: the SQL becomes a subquery."
        ) %}
    {% endif %}

    {# The engine's error for a bad condition would hide the other faults, so a first run tries those last. #}
    {% set may_have_faults = settings.faults or not load_cached_relation(this) %}
    {% set conditions = dbt_dedup._conditions_in(settings) %}
    {% set described = dbt_dedup._describe_raw(this, query, settings.key, [] if may_have_faults else conditions) %}
    {% set raw = {
        'sql': described.sql,
        'columns': described.columns,
        'collations': described.collations,
        'expressions': described.expressions,
        'settings': dbt_dedup._settings_in(config.get('meta')),
        'defaults': var('dedup_defaults', {}),
        'trial': dbt_dedup._is_trial(),
    } %}
    {% set store = dbt_dedup._store_for(materialized, settings, raw.trial) %}
    {% set rule = dbt_dedup._bind_rule(model.name, store, settings, raw) %}
    {% if conditions %}
        {% set tried = dbt_dedup._describe_raw(this, query, [], conditions) if may_have_faults else described %}
        {% do dbt_dedup._require_conditions(rule, conditions, tried.trial_types) %}
    {% endif %}

    {% set relations = dbt_dedup._relations(this, dbt_dedup._home_for(this, rule.helper_schema, model)) %}
    {% do dbt_dedup._refuse_taken_names(relations) %}
    {% do dbt_dedup._refuse_rounded_types(rule) %}
    {% if (config.get('contract') or {}).enforced %}
        {% do get_assert_columns_equivalent(dbt_dedup._shape_sql(rule)) %}
    {% endif %}
    {% do dbt_dedup._create_schema_if_missing(relations.home) if rule.helper_schema %}
    {{ return(dbt_dedup._open_run(rule, store, relations, {
        'config': config,
        'reads': described.reads,
        'node_id': model.unique_id,
        'warnings': dbt_dedup._unsteady_sql_warnings(rule),
    })) }}
{% endmacro %}


{# Whether --empty or --sample has narrowed RAW. dbt v2 shows --sample only in the command line. #}
{% macro _is_trial() %}
    {% set arguments = invocation_args_dict %}
    {% set is_sampled = arguments.get('sample') or ' --sample' in arguments.get('invocation_command', '') %}
    {{ return(true if arguments.get('empty') or is_sampled else false) }}
{% endmacro %}


{% macro _require_conditions(rule, conditions, types) %}
    {% set examples = {'deleted_when': "op = 'd'", 'truncated_when': "op = 't'", 'fill': "note = '(unchanged)'"} %}
    {% for condition, type in zip(conditions, types) if type | lower != rule.engine.flag_type %}
        {% do dbt_dedup._fail(
            dbt_dedup._setting_context(rule.name, condition.setting) ~ ' must be a condition, such as '
            ~ examples[condition.setting] ~ ', but ' ~ condition.sql ~ ' is ' ~ type ~ '.'
        ) %}
    {% endfor %}
{% endmacro %}


{# A run replaces the model's relation and its helpers. So the first may not be RAW, and no helper may be a node. #}
{% macro _refuse_taken_names(relations) %}
    {% set owners = dbt_dedup._nodes_at(relations.model) | selectattr('unique_id', 'in', model.depends_on.nodes) | list %}
    {% set objects = dbt_dedup._engine_objects(relations.home).values() | map(attribute='relation') | list %}
    {% for helper in relations.all[1:] + objects %}
        {% do owners.extend(dbt_dedup._nodes_at(helper)) %}
    {% endfor %}
    {% for node in owners %}
        {% do dbt_dedup._fail(
            model.name ~ ' would overwrite ' ~ node.relation_name ~ ', which belongs to ' ~ node.unique_id
            ~ '. Give one of them another alias or schema.'
        ) %}
    {% endfor %}
{% endmacro %}


{# A rounded copy of a key or a stamp would no longer match the row that it came from. #}
{% macro _refuse_rounded_types(rule) %}
    {% for column in rule.checked if modules.re.search(rule.engine.rounded_types, column.type | lower) %}
        {% do dbt_dedup._fail(
            rule.name ~ ": the column '" ~ column.name ~ "' is " ~ column.type
            ~ ', which a table of this engine would round. Cast it to a coarser type in the model.'
        ) %}
    {% endfor %}
{% endmacro %}
