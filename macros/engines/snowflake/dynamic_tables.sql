{#
    The statement returns once the first refresh is done. A run can make the table again, so it is transient.
    https://docs.snowflake.com/en/sql-reference/sql/create-dynamic-table
#}
{% macro _snowflake_dynamic_table_sql(relation, schedule, label, query, clustering=none) -%}
create or replace transient dynamic table {{ relation }}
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
    Refreshes the dynamic table `relation`, whose row of SHOW is `shown`. Returns false if only recreating it can help,
    and stops on any other failure.
    https://docs.snowflake.com/en/sql-reference/sql/alter-dynamic-table
    https://docs.snowflake.com/en/user-guide/dynamic-tables/error-codes
#}
{% macro _snowflake_refresh(m, relation, shown) %}
    {# Snowflake suspends a clone, and a table whose last five refreshes have failed. #}
    {% set is_suspended = 'SUSPENDED' in shown.scheduling_state | upper %}
    {% set alter = 'alter dynamic table ' ~ relation %}
    {% set error = dbt_dedup._snowflake_attempt(([alter ~ ' resume'] if is_suspended else []) + [alter ~ ' refresh']) %}
    {% if not error %}
        {{ return(true) }}
    {% endif %}

    {% set incurable = {
        707: 'Time Travel has run out',
        2766: 'it is no longer incremental',
        2781: 'its row ids are broken',
        2841: 'retention has passed',
        91930: 'change tracking was lost',
    } %}
    {# The error for a base table that was replaced with other columns has no documented code. #}
    {% if error.code in incurable or 'cannot read from stream' in error.message %}
        {{ return(false) }}
    {% endif %}
    {% do dbt_dedup._stop(m.run,
        relation.identifier ~ ' did not refresh, so nothing was published.'
        ~ ' Snowflake said: ' ~ error.message ~ ' (' ~ error.code ~ ').'
        ~ ' Mend that and run again. If you drop the dynamic table, the next run creates it anew.'
    ) %}
{% endmacro %}
