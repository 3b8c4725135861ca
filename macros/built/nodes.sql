{# Finds the dbt node of a dedup model, for tests, operations and reads. #}

{# As in a `ref`, the bare name of a model with versions means its latest one. #}
{% macro _node_named(name, context) %}
    {% set matches = [] %}
    {% for node in (dbt_dedup._nodes_filed_under('names', name) if name is string else []) %}
        {% set names_version = name.endswith(dbt_dedup._node_label(node)) %}
        {% do matches.append(node) if names_version or node.version == node.latest_version %}
    {% endfor %}
    {% if matches | length == 1 %}
        {{ return(matches[0]) }}
    {% elif matches %}
        {% do dbt_dedup._fail(
            context ~ ": several packages have a model '" ~ name ~ "'. Write it as " ~ matches[0].package_name ~ '.'
            ~ name ~ '.'
        ) %}
    {% endif %}

    {% set labels = [] %}
    {% for node in dbt_dedup._dedup_nodes() %}
        {% do labels.append(dbt_dedup._node_label(node)) %}
    {% endfor %}
    {% set fault = "'" ~ name ~ "' is no dedup_view or dedup_table." if name else "the argument 'model' is required." %}
    {% set hint = dbt_dedup._did_you_mean(name, labels) if labels else 'This project has none.' %}
    {% do dbt_dedup._fail(context ~ ': ' ~ fault ~ ' ' ~ hint) %}
{% endmacro %}


{# What `_built_model` gives for `target`, which is what `ref` gave, deferred or not. #}
{% macro _built_behind(target, context) %}
    {% set stores = ['dedup_view', 'dedup_table'] %}
    {% if target is string %}
        {# A test's `where` config wraps the ref in a subquery. Then the test's own node says which model it is. #}
        {% set node = graph.nodes.get(model.get('attached_node') or '') %}
        {% if node and node.config.materialized in stores %}
            {{ return(
                dbt_dedup._built_behind(builtins.ref(node.package_name, node.name, version=node.version), context)
            ) }}
        {% endif %}
    {% elif target.identifier is defined %}
        {% for node in dbt_dedup._nodes_at(target) + dbt_dedup._nodes_at(target, 'deferred') %}
            {% set aliases = [node.get('alias'), (node.get('defer_relation') or {}).get('alias')] %}
            {% if node.config.get('materialized') in stores and target.identifier in aliases %}
                {{ return(dbt_dedup._built_model(node, dbt_dedup._unfiltered(target))) }}
            {% endif %}
        {% endfor %}
    {% endif %}
    {% do dbt_dedup._fail(context ~ ' needs a ref to a dedup_view or a dedup_table, but was given ' ~ target ~ '.') %}
{% endmacro %}


{#
    The home that the project's present config gives the helpers of `node`, however it is built.
    A bad setting is ignored.
#}
{% macro _configured_home(node) %}
    {% set settings = {} %}
    {% for layer in [var('dedup_defaults', {}), dbt_dedup._settings_in(node.config.get('meta'))] if layer is mapping %}
        {% do settings.update(layer) %}
    {% endfor %}
    {% set schema = settings.get('helper_schema') %}
    {% set is_set = schema is string and schema not in ['none', 'None'] %}
    {{ return(dbt_dedup._home_for(dbt_dedup._own_relation(node), schema | trim if is_set else none, node)) }}
{% endmacro %}
