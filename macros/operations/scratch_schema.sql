{#
    Where dedup_selftest works. A macro cannot catch a database error, so a test may end without clearing up. Its
    marker, a table that it makes first and drops last, tells the next one that the other names are its own, and whether
    the schema is.
#}
{% macro _scratch_marker(schema) %}
    {% if schema is not string or not dbt_dedup._full_match('[^"`\'.;\\s]+', schema) %}
        {% do dbt_dedup._fail(
            "dedup_selftest: the argument 'schema' must be the name of one schema in the target's database, but is "
            ~ tojson(schema) ~ '.'
        ) %}
    {% endif %}
    {{ return(
        api.Relation.create(database=target.get('database'), schema=schema, identifier='dedup_selftest', type='table')
    ) }}
{% endmacro %}


{# The relation of each model, and of its RAW. #}
{% macro _scratch_relations(marker) %}
    {% set relations = {} %}
    {% for name in ['view', 'table', 'dynamic'] %}
        {% do relations.update(
            {name: [dbt_dedup._beside(marker, '_' ~ name), dbt_dedup._beside(marker, '_' ~ name ~ '_raw')]}
        ) %}
    {% endfor %}
    {{ return(relations) }}
{% endmacro %}


{% macro _claim_scratch(marker) %}
    {% for name in dbt_dedup._list_schema(marker) if name.lower().startswith(marker.identifier) %}
        {% do dbt_dedup._fail(
            'dedup_selftest: the schema ' ~ marker.schema ~ ' holds ' ~ name
            ~ ', which no self-test made, so nothing was changed.'
            ~ " Name another schema with --args '{schema: ...}'."
        ) %}
    {% endfor %}
    {% set is_new = not dbt_dedup._schema_exists(marker) %}
    {% do adapter.create_schema(marker.without_identifier()) if is_new %}
    {% set row = 'select ' ~ (1 if is_new else 0) ~ ' as dedup_made_schema' %}
    {% do dbt_dedup._write(none, [{'kind': 'create', 'target': marker, 'rows': row}]) %}
{% endmacro %}


{#
    Drops what a self-test made, and returns whether there was anything.
    Its schema stays if someone has put something else there.
#}
{% macro _clear_scratch(marker) %}
    {% set listing = dbt_dedup._list_schema(marker) %}
    {% set found = dbt_dedup._query('select * from ' ~ marker)
        if listing.get(dbt_dedup._listed_name(marker)) == 'table'
        else [] %}
    {% if not found or 'dedup_made_schema' not in found[0] %}
        {{ return(false) }}
    {% endif %}

    {% set writes = [] %}
    {% for relation, raw in dbt_dedup._scratch_relations(marker).values() %}
        {% set kind = listing.get(dbt_dedup._listed_name(relation)) %}
        {% set objects = ([{'relation': relation, 'kind': kind}] if kind else [])
            + dbt_dedup._leftovers(relation, listing) %}
        {% for item in objects + [{'relation': raw, 'kind': 'table'}] %}
            {% do writes.append({'kind': 'drop', 'target': item.relation, 'type': item.kind, 'cascade': false}) %}
        {% endfor %}
    {% endfor %}
    {% do dbt_dedup._write(none, writes + [{'kind': 'drop', 'target': marker, 'cascade': false}]) %}

    {% if found[0].dedup_made_schema %}
        {% set others = dbt_dedup._list_schema(marker) | list %}
        {% if others %}
            {% do log(
                'dbt_dedup: kept the schema ' ~ marker.schema ~ ', which holds ' ~ others | join(', ') ~ '.', info=true
            ) %}
        {% else %}
            {% do dbt_dedup._write(
                none, [{'kind': 'verbatim', 'sql': [adapter.dispatch('drop_empty_schema', 'dbt_dedup')(marker)]}]
            ) %}
        {% endif %}
    {% endif %}
    {{ return(true) }}
{% endmacro %}
