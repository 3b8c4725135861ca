{# The same rows as dedup_view, stored in a table that each run brings up to date. #}
{% materialization dedup_table, default %}
    {{ return(dbt_dedup._materialize('dedup_table')) }}
{% endmaterialization %}
