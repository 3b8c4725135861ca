{#
    dbt's own dynamic-table settings, checked: `lag`, `minutes`, `warehouse` and `refresh_mode`.
    None unless this is a dedup_view with a `target_lag`.
#}
{% macro _snowflake_schedule(name, config) %}
    {% if config.get('materialized') != 'dedup_view' or not config.get('target_lag') %}
        {{ return(none) }}
    {% endif %}
    {% set lag = dbt_dedup._duration(config.get('target_lag'), name ~ ": the config 'target_lag'") %}
    {% set seconds = lag.amount * {'second': 1, 'minute': 60, 'hour': 3600, 'day': 86400}.get(lag.unit, 0) %}
    {# The least lag of a dynamic table, and the longest interval of a task. #}
    {% if seconds < 60 or seconds > 8 * 86400 %}
        {% do dbt_dedup._fail(name ~ ": the config 'target_lag' must be from 1 minute to 8 days, in seconds, minutes, hours or days, but is '" ~ config.get('target_lag') ~ "'.") %}
    {% endif %}

    {% set warehouse = config.get('refresh_warehouse') or config.get('snowflake_warehouse') %}
    {% if not warehouse %}
        {% do dbt_dedup._fail(name ~ ": the config 'target_lag' needs a warehouse to refresh on. Set 'snowflake_warehouse' too.") %}
    {% endif %}
    {% set refresh_mode = (config.get('refresh_mode') or 'incremental') | lower %}
    {% do dbt_dedup._require_choice(refresh_mode, ['incremental', 'full', 'auto'], name ~ ": the config 'refresh_mode'") %}
    {{ return({
        'lag': lag.amount ~ ' ' ~ lag.unit ~ ('s' if lag.amount > 1 else ''),
        'minutes': seconds // 60,
        'warehouse': warehouse,
        'refresh_mode': refresh_mode,
    }) }}
{% endmacro %}


{# The schedule that a run follows. One with --empty or --sample leaves nothing running. #}
{% macro _snowflake_schedule_of(m) %}
    {{ return(none if m.raw.trial else dbt_dedup._snowflake_schedule(m.name, m.config)) }}
{% endmacro %}


{# The comment on a dynamic table or a task. A run compares it to see whether that is still the one it wants. #}
{% macro _snowflake_label(m, purpose, definition) %}
    {{ return(dbt_dedup._comment_text(m.relation, purpose) ~ ' ' ~ local_md5(dbt_dedup._json(definition))) }}
{% endmacro %}


{#
    Statements that drop what publishes between runs. They come before any change of LIVE's kind or rule.
    https://docs.snowflake.com/en/sql-reference/sql/drop-task
    https://docs.snowflake.com/en/sql-reference/sql/drop-dynamic-table
#}
{% macro _snowflake_unschedule(m) %}
    {% set statements = [] %}
    {% for role, object in dbt_dedup._engine_objects(m.home).items() if role != 'lease' %}
        {% do statements.append(dbt_dedup._drop_sql(object.relation, object.kind)) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}


{% macro snowflake__retire_helpers(m) %}
    {{ return(dbt_dedup._snowflake_unschedule(m)) }}
{% endmacro %}


{# Bad dynamic-table settings stop the run here, before anything is changed. #}
{% macro snowflake__open_session() %}
    {# Across a boundary, SEEN could count rows that LIVE has not ranked. https://docs.snowflake.com/en/user-guide/dynamic-tables/data-consistency #}
    {% if dbt_dedup._snowflake_schedule(model.name, config) and modules.re.search('(?i)dynamic_table_refresh_boundary\\s*\\(', sql) %}
        {% do dbt_dedup._fail(
            model.name ~ ": the config 'target_lag' needs both dynamic tables to read RAW as of one moment, which DYNAMIC_TABLE_REFRESH_BOUNDARY gives up."
            ~ " Read what is behind the boundary directly, or remove 'target_lag'."
        ) %}
    {% endif %}
    {{ return(set_query_tag()) }}
{% endmacro %}


{% macro snowflake__close_session(session) %}
    {% do unset_query_tag(session) %}
{% endmacro %}
