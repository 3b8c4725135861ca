{#
    Snowflake masks a column for each reader wherever a query reads it, in joins and filters too. So a view that tells
    by a masked column which rows to show gives that reader duplicates, or loses rows, with no error.
    https://docs.snowflake.com/en/user-guide/security-column-intro
#}

{#
    The id is enough once a run has checked it, and is less often masked than a key. A dynamic LIVE runs ahead
    of that check, so there the key and the seam keep a loser from hiding another key's row with its id.
#}
{% macro snowflake__match_columns(m) %}
    {{ return(m.carried if dbt_dedup._snowflake_schedule_of(m) else m.id + m.prune_by) }}
{% endmacro %}


{# Stops if a column by which the view decides has the name of a masked column under the model `node`. #}
{% macro _snowflake_refuse_masks(m, node) %}
    {% set deciding = dbt_dedup._snowflake_deciding_columns(m) %}
    {% set nodes = dbt_dedup._snowflake_nodes_read(node).values() | selectattr('relation_name') | list %}
    {% set found = dbt_dedup._snowflake_find_masks(nodes) %}
    {% for relation in found.unseen %}
        {% do dbt_dedup._progress(m.name, 'could not look for masking policies on ' ~ relation) %}
    {% endfor %}

    {% set silencing = "add 'silence': ['masking'] to the settings." %}
    {% for relation, column in found.masks %}
        {% set subject = 'the column ' ~ column ~ ' of ' ~ relation %}
        {% if column in deciding %}
            {% set is_for_lag = deciding[column] in ['key', 'seam'] %}
            {% do dbt_dedup._stop(m.run,
                subject ~ ' has a masking policy, and the view tells by the setting ' ~ deciding[column]
                ~ ' which rows to show. A reader for whom it is masked would get duplicates or miss rows.'
                ~ ' Nothing was changed. Set the policy on the model instead,'
                ~ (" remove 'target_lag'," if is_for_lag else '') ~ ' or use a dedup_table.'
                ~ " If it is masked for none of the view's readers, " ~ silencing
            ) %}
        {% elif column not in m.columns | map(attribute='name') | list %}
            {% do dbt_dedup._progress(m.name,
                subject ~ ' is masked. Make sure that none of ' ~ deciding | join(', ') ~ ' comes from it, then '
                ~ silencing
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# By the name of each column that the view joins or filters on, the first setting that makes it do so. #}
{% macro _snowflake_deciding_columns(m) %}
    {% set settings = [('id', m.id), ('ingested_at', [m.ingested_at]), ('prune_by', m.prune_by)] %}
    {% if m.deleted_when %}
        {% do settings.append(('deleted_when', [{'expression': m.deleted_when}])) %}
    {% endif %}
    {% if dbt_dedup._snowflake_schedule_of(m) %}
        {% do settings.extend([('key', m.key), ('seam', [m.seam])]) %}
    {% endif %}

    {% set deciding = {} %}
    {% for setting, terms in settings %}
        {% for term in terms %}
            {% for column in (dbt_dedup._columns_read(m, term.expression) if term.get('expression') else [term]) %}
                {% do deciding.update({column.name: setting}) if column.name not in deciding %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return(deciding) }}
{% endmacro %}


{#
    By id, what a query of `node` reads with the reader's role: its parents, and what those read that store no rows.
    The result includes the nodes that are `known` already, which are not visited again.
#}
{% macro _snowflake_nodes_read(node, known={}) %}
    {% set found = dict(known) %}
    {% for id in node.depends_on.nodes %}
        {% set parent = graph.nodes.get(id) or graph.sources.get(id) %}
        {% if parent and id not in found %}
            {% do found.update({id: parent}) %}
            {% if parent.config.get('materialized') in ['view', 'dedup_view', 'ephemeral'] %}
                {% do found.update(dbt_dedup._snowflake_nodes_read(parent, found)) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{#
    Asks about the relations of `nodes` in one request.

    masks    a (relation, column) pair for each masked column
    unseen   the relations that could not be described

    DESCRIBE needs no further privilege, but misses a policy that comes from a tag. POLICY_REFERENCES
    has those too, but fails or stays silent for most roles, so its errors are passed over.
    https://docs.snowflake.com/en/sql-reference/sql/desc-table
    https://docs.snowflake.com/en/sql-reference/functions/policy_references
#}
{% macro _snowflake_find_masks(nodes) %}
    {% set found = {'masks': [], 'unseen': []} %}
    {% if not nodes %}
        {{ return(found) }}
    {% endif %}

    {# Each line of the answer has the number of a node, then a column. For a node that is unseen it has no column. #}
    {% set script -%}
declare
    listed varchar;
    answer varchar default '';
begin
        {%- for node in nodes %}
            {%- set number = loop.index0 %}
            {%- set database = adapter.quote(node.database) if node.relation_name.startswith('"') else node.database %}
    begin
        describe table {{ node.relation_name }};
        select listagg('{{ number }} ' || "name" || chr(10)) into :listed
        from table(result_scan(last_query_id()))
        where "policy name" is not null;
        answer := answer || coalesce(listed, '');
    exception when other then
        answer := answer || '{{ number }} ' || chr(10);
    end;
            {%- for domain in dbt_dedup._snowflake_domains(node) %}
    begin
        select listagg('{{ number }} ' || ref_column_name || chr(10)) into :listed
        from table({{ database }}.information_schema.policy_references(
            ref_entity_name => {{ dbt_dedup._text(node.relation_name) }}, ref_entity_domain => '{{ domain }}'
        ))
        where policy_kind = 'MASKING_POLICY';
        answer := answer || coalesce(listed, '');
    exception when other then
        null;
    end;
            {%- endfor %}
        {%- endfor %}
    return answer;
end;
    {%- endset %}

    {% for line in dbt_dedup._snowflake_ask(script).split('\n') | select | unique(case_sensitive=true) %}
        {% set number = line.split(' ')[0] %}
        {% set relation = nodes[number | int].relation_name %}
        {% set column = line[number | length + 1:] %}
        {% if column %}
            {% do found.masks.append((relation, column)) %}
        {% else %}
            {% do found.unseen.append(relation) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# What POLICY_REFERENCES must be told that the node is. A source may be either. #}
{% macro _snowflake_domains(node) %}
    {% if node.resource_type == 'source' %}
        {{ return(['table', 'view']) }}
    {% endif %}
    {{ return(['view' if node.config.materialized in ['view', 'dedup_view'] else 'table']) }}
{% endmacro %}
