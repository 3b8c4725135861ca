{#
    How a dedup_table is created and swapped. An Iceberg table can be neither swapped nor renamed, so its rebuild
    fills an ordinary table, and then replaces the model with a copy of that.
    https://docs.snowflake.com/en/sql-reference/sql/alter-iceberg-table
#}

{% macro snowflake__create_table(start, query) %}
    {% set m = start.m %}
    {% if not start.swapping %}
        {{ return(dbt_dedup.default__create_table(start, query)) }}
    {% elif dbt_dedup._snowflake_wants_iceberg() %}
        {{ return(['create or replace transient table ' ~ m.next.model ~ ' as\n' ~ query]) }}
    {% endif %}

    {#
        A table takes its grants with it in a swap. So under `copy_grants` the new one starts as an
        empty twin of the old, whose grants dbt's own statement then keeps.
    #}
    {% set needs_twin = m.config.get('copy_grants') and dbt_dedup._snowflake_present_format(start) == 'ordinary' %}
    {% set twin = 'create transient table ' ~ m.next.model ~ ' like ' ~ m.relation ~ ' copy grants' %}
    {{ return(([twin] if needs_twin else []) + dbt_dedup.default__create_table(start, query)) }}
{% endmacro %}


{#
    A table can take the place of one of its own format in one statement. Anything else is dropped first.
    A bare new name would move the table to the connection's schema.
    https://docs.snowflake.com/en/sql-reference/sql/alter-table
#}
{% macro snowflake__swap_table(start) %}
    {% set m = start.m %}
    {% set wanted = 'iceberg' if dbt_dedup._snowflake_wants_iceberg() else 'ordinary' %}
    {% set is_replaceable = dbt_dedup._snowflake_present_format(start) == wanted %}
    {% if wanted == 'iceberg' %}
        {% set statements = dbt_dedup._copy_into_place(start) %}
    {% elif is_replaceable %}
        {% set statements = ['alter table ' ~ m.relation ~ ' swap with ' ~ m.next.model] %}
    {% else %}
        {% set statements = ['alter table ' ~ m.next.model ~ ' rename to ' ~ m.relation] %}
    {% endif %}
    {{ return(([] if is_replaceable else dbt_dedup._drop_model(start)) + dbt_dedup._fenced_ddl_sql(m, statements)) }}
{% endmacro %}


{# dbt alters an Iceberg table by other statements, and goes by the format that the relation names. #}
{% macro snowflake__store_docs(relation) %}
    {% set has_table_docs = config.get('persist_docs') and relation.type == 'table' %}
    {% if has_table_docs and dbt_dedup._snowflake_show('tables', relation).get('is_iceberg') == 'Y' %}
        {% set relation = relation.incorporate(table_format='ICEBERG') %}
    {% endif %}
    {% do persist_docs(relation, model) %}
{% endmacro %}


{# Whether the config of the model that dbt is building asks for Iceberg, by itself or through its catalog. #}
{% macro _snowflake_wants_iceberg() %}
    {% if config.get('catalog_name') %}
        {{ return(adapter.build_catalog_relation(config.model).table_format | lower == 'iceberg') }}
    {% endif %}
    {{ return(config.get('table_format') | lower == 'iceberg') }}
{% endmacro %}


{# 'iceberg' or 'ordinary' for the table that has the model's name, or none if no table has it. #}
{% macro _snowflake_present_format(start) %}
    {% if start.kinds.get(start.m.relation.identifier) != 'table' %}
        {{ return(none) }}
    {% endif %}
    {% set shown = dbt_dedup._snowflake_show('tables', start.m.relation) %}
    {{ return('iceberg' if shown.get('is_iceberg') == 'Y' else 'ordinary') }}
{% endmacro %}
