{# Finds nodes of the dbt project. #}

{# This reads the whole graph, so it is for what a command does once. #}
{% macro _dedup_nodes() %}
    {% set nodes = graph.nodes.values() | selectattr('config.materialized', 'in', ['dedup_view', 'dedup_table']) %}
    {{ return(nodes | sort(attribute='unique_id') | list) }}
{% endmacro %}


{#
    The nodes and sources that the project files under `label` in one of its `indexes`:

    places     `database.schema.name` in lower case. A source that is a file has no place.
    deferred   the same for the relations to which --defer sends models
    names      each name by which a user may mean a dedup_view or a dedup_table
    aliases    the aliases of those
    models     the name of every model, however it is built

    The indexes are made once a command. They are kept in `graph`, the one mapping that all its models share.
#}
{% macro _nodes_filed_under(index, label) %}
    {% if graph.get('dbt_dedup_indexes', {}).get('invocation') != invocation_id %}
        {% do graph.update({'dbt_dedup_indexes': dbt_dedup._index_graph()}) %}
    {% endif %}
    {% set nodes = [] %}
    {% for id in graph.dbt_dedup_indexes[index].get(label, []) %}
        {% do nodes.append(graph.nodes.get(id) or graph.sources[id]) %}
    {% endfor %}
    {{ return(nodes) }}
{% endmacro %}


{% macro _index_graph() %}
    {% set entries = [] %}
    {% for node in graph.nodes.values() if node.relation_name %}
        {% do entries.append(('places', [node.database, node.schema, node.alias] | join('.') | lower, node)) %}
    {% endfor %}
    {% for node in graph.nodes.values() if node.resource_type == 'model' %}
        {% do entries.append(('models', node.name, node)) %}
    {% endfor %}
    {% for source in graph.sources.values() if source.relation_name %}
        {% set name = (source.get('identifier') or source.name) | lower %}
        {% if modules.re.sub('["`\\[\\]]', '', source.relation_name | lower).endswith('.' ~ name) %}
            {% do entries.append(('places', [source.database, source.schema, name] | join('.') | lower, source)) %}
        {% endif %}
    {% endfor %}
    {% for node in dbt_dedup._dedup_nodes() %}
        {% set label = dbt_dedup._node_label(node) %}
        {% for name in [node.name, label] | unique(case_sensitive=true) %}
            {% do entries.extend([('names', name, node), ('names', node.package_name ~ '.' ~ name, node)]) %}
        {% endfor %}
        {% do entries.append(('aliases', node.alias, node)) %}
        {% set deferred = node.get('defer_relation') %}
        {% if deferred %}
            {% do entries.append(
                ('deferred', [deferred.database, deferred.schema, deferred.alias] | join('.') | lower, node)
            ) %}
        {% endif %}
    {% endfor %}

    {% set indexes = {'places': {}, 'deferred': {}, 'names': {}, 'aliases': {}, 'models': {}} %}
    {% for index, label, node in entries %}
        {% do indexes[index].update({label: indexes[index].get(label, []) + [node.unique_id]}) %}
    {% endfor %}
    {{ return(dict(indexes, invocation=invocation_id)) }}
{% endmacro %}


{% macro _nodes_at(relation, index='places') %}
    {{ return(dbt_dedup._nodes_filed_under(
        index, [relation.database, relation.schema, relation.identifier] | join('.') | lower
    )) }}
{% endmacro %}


{# What an operation's `model` argument calls a node: `orders`, or `orders.v2` for a version. #}
{% macro _node_label(node) %}
    {{ return(node.name ~ ('.v' ~ node.version if node.version is not none else '')) }}
{% endmacro %}
