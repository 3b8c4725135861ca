{#
    Creates a dedup_table. dbt-spark's own statement makes a Delta table only if the config says so, and would put a
    rebuild in the folder of the table that readers have.
#}

{% macro spark__create_table(start, query) %}
    {% if start.swapping %}
        {{ return([adapter.dispatch('new_table', 'dbt_dedup')(start.m.next.model, query)]) }}
    {% endif %}
    {{ return([dbt_dedup._spark_model_sql(start.m, query)]) }}
{% endmacro %}


{# A rename would move the files from under a reader. A Delta table is replaced in one commit, and keeps its grants. #}
{% macro spark__swap_table(start) %}
    {% set m = start.m %}
    {% set location = dbt_dedup._spark_location(m) %}
    {% set present = adapter.dispatch('catalog', 'dbt_dedup')(m.relation, [m.relation.identifier | lower]) %}
    {% set is_replaceable = present and present[0].format == 'delta' and present[0].location.endswith(location) %}
    {% set copy = [dbt_dedup._spark_model_sql(m, 'select * from ' ~ m.next.model)] %}
    {{ return(([] if is_replaceable else dbt_dedup._drop_model(start)) + dbt_dedup._fenced_ddl_sql(m, copy)) }}
{% endmacro %}


{# The folder that the config gives the table, or ''. #}
{% macro _spark_location(m) %}
    {% set root = m.config.get('location_root') %}
    {% set has_full_name = m.relation.database and m.config.get('include_full_name_in_path') %}
    {% set folders = [m.relation.database, m.relation.schema] if has_full_name else [] %}
    {{ return(([root.rstrip('/')] + folders + [m.relation.identifier]) | join('/') if root else '') }}
{% endmacro %}


{% macro _spark_model_sql(m, query) %}
    {% set properties = dbt_dedup._spark_isolation() %}
    {# Some programs cannot read a table with column mapping, so it is on only where a name needs it. #}
    {% for column in m.shown if modules.re.search('[ ,;{}()=\\n\\t]', column.name) or ' ' in column.type %}
        {% do properties.update({'delta.columnMapping.mode': 'name'}) %}
    {% endfor %}
    {% do properties.update(m.config.get('tblproperties') or {}) %}
    {% set layouts = {
        'partitioned by': m.config.get('partition_by'), 'cluster by': m.config.get('liquid_clustered_by')
    } %}
    {% set location = dbt_dedup._spark_location(m) %}

    {% set create -%}
create or replace table {{ m.relation }} using delta
    {%- if m.config.get('options') %}
options {{ dbt_dedup._spark_pairs(m.config.get('options')) }}
    {%- endif %}
    {%- for clause, columns in layouts.items() if columns %}
{{ clause }} ({{ columns if columns is string else columns | join(', ') }})
    {%- endfor %}
    {%- if location %}
location {{ dbt_dedup._text(location) }}
    {%- endif %}
tblproperties {{ dbt_dedup._spark_pairs(properties) }}
as
{{ query }}
    {%- endset %}
    {{ return(create) }}
{% endmacro %}
