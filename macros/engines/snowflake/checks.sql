{# Refuses a model that Snowflake would build with no error, and then serve with wrong rows. #}
{% macro snowflake__check_model(m) %}
    {% do dbt_dedup._snowflake_refuse_new_collations(m) %}

    {# A table is filled with the builder's role, and an operation leaves the view as it is. #}
    {% set makes_view = m.run.store.relation_type == 'view' and not m.run.is_operation %}
    {% if makes_view and m.run.node_id and 'masking' not in m.silence %}
        {% do dbt_dedup._snowflake_refuse_masks(m, graph.nodes[m.run.node_id]) %}
    {% endif %}
{% endmacro %}


{# A comparison takes the collation of whichever side has one, so the stored loser 'a' would hide the survivor 'A'. #}
{% macro _snowflake_refuse_new_collations(m) %}
    {% set compared_copies = m.ranked if m.run.store.outlives_raw else m.carried %}
    {% for column in compared_copies if column.collation %}
        {% do dbt_dedup._stop(m.run,
            'the column ' ~ column.name ~ ' has no collation, but DEFAULT_DDL_COLLATION makes a copy of it '
            ~ column.collation ~ ', so different values could be taken for equal. Nothing was changed.'
            ~ ' Give the column a collation in the model, or run:'
            ~ ' alter schema ' ~ m.home.without_identifier() ~ " set default_ddl_collation = ''"
        ) %}
    {% endfor %}
{% endmacro %}
