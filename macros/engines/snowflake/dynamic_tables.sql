{# It returns once the first refresh is done. https://docs.snowflake.com/en/sql-reference/sql/create-dynamic-table #}
{% macro _snowflake_create_dynamic_table(relation, schedule, label, query, clustering=none) -%}
create or replace dynamic table {{ relation }}
target_lag = '{{ schedule.lag }}'
warehouse = {{ schedule.warehouse }}
refresh_mode = {{ schedule.refresh_mode }}
initialize = on_create
{%- if clustering %}
{{ clustering }}
{%- endif %}
comment = {{ dbt_dedup._text(label) }}
as (
{{ query }}
)
{%- endmacro %}


{#
    Refreshes `tables`, which pairs each with its row of SHOW. Each is named in turn, since the error of one that reads
    another says only that an upstream table failed. Returns false if only recreating them can help, and stops on any other failure.
    https://docs.snowflake.com/en/sql-reference/sql/alter-dynamic-table
    https://docs.snowflake.com/en/user-guide/dynamic-tables/error-codes
#}
{% macro _snowflake_refresh(m, tables) %}
    {# Time Travel has run out, it is no longer incremental, its row ids are broken, retention has passed, change tracking was lost. #}
    {% set incurable = [707, 2766, 2781, 2841, 91930] %}
    {% for relation, shown in tables %}
        {# Snowflake suspends a table after five failed refreshes. #}
        {% set resume = ['alter dynamic table ' ~ relation ~ ' resume'] if 'SUSPENDED' in shown.scheduling_state | upper else [] %}
        {% set error = dbt_dedup._snowflake_attempt(resume + ['alter dynamic table ' ~ relation ~ ' refresh']) %}
        {# The error for a base table that was replaced with other columns has no documented code. #}
        {% if error and (error.code in incurable or 'cannot read from stream' in error.message) %}
            {{ return(false) }}
        {% elif error %}
            {% do dbt_dedup._stop(m.run,
                relation.identifier ~ ' did not refresh, so nothing was published. Snowflake said: ' ~ error.message ~ ' (' ~ error.code ~ ').'
                ~ ' Mend that and run again. If you drop the dynamic table, the next run creates it anew.'
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}
