{# `describe` cuts the type of a wide struct short, and `typeof` does not. Neither reads a row. #}
{% macro spark__describe(relation, query) %}
    {% set empty = 'select * from (\n' ~ query ~ '\n) as described limit 0' %}
    {% set columns = [] %}
    {% for row in dbt_dedup._query('describe query ' ~ empty) %}
        {% if ' more field' in row.data_type %}
            {% set name = dbt_dedup._name_as_sql(row.col_name) %}
            {% set type = dbt_dedup._query('select typeof(first(' ~ name ~ ')) as type from (' ~ empty ~ ')')[0].type %}
        {% else %}
            {% set type = row.data_type %}
        {% endif %}
        {% do columns.append([row.col_name, type]) %}
    {% endfor %}
    {{ return({'columns': columns}) }}
{% endmacro %}


{#
    Each row also has the table's `format` and `location`. Listing a missing schema is an error.
    Databricks lists only the connection's own catalog, and takes a pattern of 2,048 bytes at most.
#}
{% macro spark__catalog(relation, names) %}
    {% if not dbt_dedup._schema_exists(relation) %}
        {{ return([]) }}
    {% endif %}
    {% set own = dbt_dedup._query('select current_catalog() as name')[0].name if relation.database else none %}
    {% set is_elsewhere = own and own | lower != relation.database | lower %}
    {% do dbt_dedup._execute('use catalog ' ~ dbt_dedup._name_as_sql(relation.database)) if is_elsewhere %}

    {% set rows = [] %}
    {% for group in (names or ['*']) | batch(15) %}
        {% set listing = 'show table extended in ' ~ relation.without_identifier()
            ~ ' like ' ~ dbt_dedup._text(group | join('|')) %}
        {% for row in dbt_dedup._query(listing) if not row.istemporary %}
            {% set type = dbt_dedup._spark_detail(row.information, 'Type') %}
            {% do rows.append({
                'name': row.tablename,
                'kind': {'VIEW': 'view', 'MATERIALIZED_VIEW': 'materialized view'}.get(type, 'table'),
                'definition': row.information.partition('\nView Text: ')[2].partition('\nView Original Text: ')[0],
                'format': dbt_dedup._spark_detail(row.information, 'Provider') | lower,
                'location': dbt_dedup._spark_detail(row.information, 'Location'),
            }) %}
        {% endfor %}
    {% endfor %}
    {% do dbt_dedup._execute('use catalog ' ~ dbt_dedup._name_as_sql(own)) if is_elsewhere %}
    {{ return(rows) }}
{% endmacro %}


{# What follows `label` in a text that has one fact a line, or ''. #}
{% macro _spark_detail(text, label) %}
    {% set found = modules.re.search('(?m)^' ~ label ~ ': (.*)', text) %}
    {{ return(found.group(1) if found else '') }}
{% endmacro %}


{# Only Unity Catalog has an `information_schema`. #}
{% macro spark__schemas_with(relation) %}
    {% set name = relation.identifier | lower %}
    {% if relation.database and relation.database | lower != 'hive_metastore' %}
        {{ return(dbt_dedup._standard_schemas_with(relation.incorporate(path={'identifier': name}))) }}
    {% endif %}
    {% set schemas = [] %}
    {% for schema in list_schemas(relation.database).columns[0].values() %}
        {% set place = relation.incorporate(path={'schema': schema}).quote(schema=true).without_identifier() %}
        {% set tables = dbt_dedup._query('show tables in ' ~ place ~ ' like ' ~ dbt_dedup._text(name)) %}
        {% do schemas.append(schema) if tables | rejectattr('istemporary') | list %}
    {% endfor %}
    {{ return(schemas) }}
{% endmacro %}
