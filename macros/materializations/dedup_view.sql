{# RAW minus its losers, as a view. docs/contributing/how-it-works.md gives the guarantee, and `_run` the steps. #}
{% materialization dedup_view, default %}
    {{ return(dbt_dedup._materialize('dedup_view')) }}
{% endmaterialization %}
