{# Asks the engine what exists. dbt's cache predates the wait for a lease, and knows nothing of another run. #}

{#
    What a query gives. `relation` is the model on whose behalf it is asked.

    columns      [name, type] pairs
    collations   by column name, a text that tells one collation from another, where the type does not show it
    reads        a text that changes when a view of the query would have to be created again to read the same names
#}
{% macro _describe(relation, query) %}
    {% set described = adapter.dispatch('describe', 'dbt_dedup')(relation, query) %}
    {{ return(dict({'collations': {}, 'reads': ''}, **described)) }}
{% endmacro %}


{#
    Looks for `relations`, which share a way of quoting and no name. The first two fields go by identifier.

    kinds      'table', 'view' or the like, for those that exist
    texts      the definition of each view, or '' if the engine does not tell
    unlocking  the statements that the engine needs before it lets anyone change the rows of those tables
#}
{% macro _look_up(relations) %}
    {% set found = {'kinds': {}, 'texts': {}, 'unlocking': []} %}
    {% set case = dbt_dedup._traits().name_case %}
    {% for schema in relations | map(attribute='schema') | unique(case_sensitive=true) %}
        {% set wanted = relations | selectattr('schema', 'equalto', schema) | list %}
        {% set identifiers = wanted | map(attribute='identifier') | list %}
        {% set is_quoted = not wanted[0].render().endswith('.' ~ identifiers[0]) %}
        {% if is_quoted and case != 'any' %}
            {% set names = identifiers %}
        {% else %}
            {% set names = identifiers | map('upper' if case == 'upper' else 'lower') | list %}
        {% endif %}

        {% for row in adapter.dispatch('catalog', 'dbt_dedup')(wanted[0], names) %}
            {% set listed = row.name | lower if case == 'any' else row.name %}
            {% for identifier, name in zip(identifiers, names) if name == listed %}
                {% do found.kinds.update({identifier: row.kind}) %}
                {% do found.texts.update({identifier: row.definition or ''}) %}
                {% do found.unlocking.append(row.unlocking) if row.get('unlocking') %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# The kind of everything in the schema of `relation`, by its listed name: in lower case where case does not count. #}
{% macro _list_schema(relation) %}
    {% set ignores_case = dbt_dedup._traits().name_case == 'any' %}
    {% set listing = {} %}
    {% for row in adapter.dispatch('catalog', 'dbt_dedup')(relation, none) %}
        {% do listing.update({row.name | lower if ignores_case else row.name: row.kind}) %}
    {% endfor %}
    {{ return(listing) }}
{% endmacro %}


{# The name that the engine stores for one written in SQL. What SQL cannot write bare stays as it is. #}
{% macro _stored_name(written) %}
    {% set engine = dbt_dedup._traits() %}
    {% if modules.re.search('^(?:' ~ engine.quoted_name ~ ')$', written) %}
        {{ return(written[1:-1] | replace(written[0] * 2, written[0])) }}
    {% elif engine.name_case != 'any' and modules.re.search('^[A-Za-z_][A-Za-z0-9_$]*$', written) %}
        {{ return(written | upper if engine.name_case == 'upper' else written | lower) }}
    {% endif %}
    {{ return(written) }}
{% endmacro %}


{# The name under which the catalog lists a `part` of the relation: 'schema' or 'identifier'. #}
{% macro _listed_name(relation, part='identifier') %}
    {% set alone = relation.include(database=false, schema=part == 'schema', identifier=part == 'identifier') %}
    {% set written = alone.render() %}
    {{ return(dbt_dedup._stored_name(written) if written == relation[part] else relation[part]) }}
{% endmacro %}


{% macro _schema_exists(relation) %}
    {% set name = dbt_dedup._listed_name(relation, 'schema') %}
    {% set ignores_case = dbt_dedup._traits().name_case == 'any' %}
    {{ return(adapter.check_schema_exists(relation.database, name | lower if ignores_case else name)) }}
{% endmacro %}


{% macro _create_schema_if_missing(relation) %}
    {% if not dbt_dedup._schema_exists(relation) %}
        {% do adapter.create_schema(relation) %}
    {% endif %}
{% endmacro %}
