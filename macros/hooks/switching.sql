{#
    When a model moves to one of dbt's own materializations, none of our code runs for it. Two project hooks finish
    the move. They consult dbt's cache, and send no SQL unless it shows a ledger beside such a model.
    On an engine without the materializations they do nothing at all.
#}

{% macro _hooks_are_on() %}
    {{ return(execute and var('dedup_hooks', true) | string | lower != 'false' and dbt_dedup._traits().time_types) }}
{% endmacro %}


{% macro _prepare_before_run() %}
    {% if dbt_dedup._hooks_are_on() and flags.WHICH in ['run', 'build', 'retry'] %}
        {% set selected = [] %}
        {% for id in selected_resources if id in graph.nodes %}
            {% do selected.append(graph.nodes[id]) %}
        {% endfor %}
        {% do dbt_dedup._create_helper_schemas(selected) %}
        {% for node in selected if node.config.materialized == 'incremental' %}
            {% do dbt_dedup._park_table(node) %}
        {% endfor %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{% macro _drop_helpers_after_run(results) %}
    {% for result in (results if dbt_dedup._hooks_are_on() else []) if result.node and result.node.resource_type == 'model' %}
        {% if result.status in ['success', 'warn'] %}
            {% do dbt_dedup._drop_abandoned_helpers(result.node) %}
        {% elif result.status == 'error' and result.node.config.materialized in ['dedup_view', 'dedup_table'] %}
            {# A macro cannot catch an error, so a run that failed may still hold its lease. #}
            {% do adapter.dispatch('clean_up_failed_run', 'dbt_dedup')(dbt_dedup._configured_home(result.node)) %}
        {% endif %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}


{# A run would create its own, but two threads that create one schema can collide. #}
{% macro _create_helper_schemas(nodes) %}
    {% set homes = {} %}
    {% for node in nodes if node.config.materialized in ['dedup_view', 'dedup_table'] %}
        {% set home = dbt_dedup._configured_home(node) %}
        {% do homes.update({home.database ~ '.' ~ home.schema: home}) if home.schema != node.schema %}
    {% endfor %}
    {% for home in homes.values() %}
        {% do dbt_dedup._create_schema_if_missing(home) %}
    {% endfor %}
{% endmacro %}


{#
    The `home` and the `ledger` that the model `node` has left, if it is now built otherwise. Otherwise none.
    They are looked for beside it, and in the `helper_schema` that it still has.
#}
{% macro _abandoned_home(node) %}
    {% if node.resource_type != 'model' or node.config.materialized in ['dedup_view', 'dedup_table', 'ephemeral'] %}
        {{ return(none) }}
    {% endif %}
    {% set relation = dbt_dedup._own_relation(node) %}
    {% for home in [relation, dbt_dedup._configured_home(node)] | unique(attribute='schema') %}
        {% if load_cached_relation(dbt_dedup._beside(home, '_dedup_ledger')) %}
            {% set found = dbt_dedup._ledger_at(relation, home) %}
            {% set is_unclaimed = found.whose == "nobody's" and home.schema == relation.schema %}
            {% if found.whose == 'ours' or is_unclaimed %}
                {{ return({'home': home, 'ledger': found.ledger}) }}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{#
    An incremental model would append to a dedup_table's rows, and trip over its added column.
    So the table is put behind a view, where it serves readers until dbt has built the model afresh.
#}
{% macro _park_table(node) %}
    {% set ledger = (dbt_dedup._abandoned_home(node) or {}).get('ledger') %}
    {# A ledger that has never published may stand beside a table that is still the user's own. #}
    {% set has_built_table = ledger and ledger.covered_to is not none and ledger.parts.materialized == 'dedup_table' %}
    {% set table = load_cached_relation(dbt_dedup._own_relation(node)) if has_built_table else none %}
    {% if table and table.is_table %}
        {% set parked = dbt_dedup._relations(dbt_dedup._own_relation(node)).next.model %}
        {# Only the name is taken over. The cache may know the table's format too, and dbt would trust that. #}
        {% set path = {'database': table.database, 'schema': table.schema, 'identifier': table.identifier} %}
        {% set view = dbt_dedup._own_relation(node).incorporate(path=path, type='view') %}
        {% call dbt_dedup._send(none, dbt_dedup._spell(none, [{'kind': 'drop', 'target': parked}])) %}
            {% do adapter.cache_dropped(parked) %}
            {% do adapter.rename_relation(table, parked) %}
            {% do dbt_dedup._execute('create view ' ~ view ~ ' as select * from ' ~ parked) %}
        {% endcall %}
        {% do adapter.cache_added(view) %}
    {% endif %}
{% endmacro %}


{% macro _drop_abandoned_helpers(node) %}
    {% set home = (dbt_dedup._abandoned_home(node) or {}).get('home') %}
    {% if not home %}
        {{ return(none) }}
    {% endif %}

    {# A parked table stands beside the model, wherever the helpers are. #}
    {% set relation = dbt_dedup._own_relation(node) %}
    {% set writes = [{'kind': 'drop', 'target': dbt_dedup._relations(relation).next.model}]
        if home.schema != relation.schema
        else [] %}
    {% for leftover in dbt_dedup._leftovers(home, dbt_dedup._list_schema(home)) %}
        {% if leftover.holds_kept_rows %}
            {% do dbt_dedup._progress(node.name,
                'it no longer shows the rows that RAW has lost. They stay in ' ~ leftover.relation
                ~ ' until you drop it'
            ) %}
        {% else %}
            {% do writes.append({'kind': 'drop', 'target': leftover.relation, 'type': leftover.kind}) %}
        {% endif %}
    {% endfor %}
    {% if writes %}
        {% do dbt_dedup._write(none, writes) %}
        {% do dbt_dedup._progress(
            node.name, 'dropped its helpers, since it is now materialized as ' ~ node.config.materialized
        ) %}
    {% endif %}
{% endmacro %}
