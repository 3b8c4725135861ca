{#
    dbt's own dynamic-table settings, checked: `lag`, `minutes`, `warehouse` and `refresh_mode`.
    None unless this is a dedup_view with a `target_lag`.
#}
{% macro _snowflake_schedule(name, config) %}
    {% if config.get('materialized') != 'dedup_view' or not config.get('target_lag') %}
        {{ return(none) }}
    {% endif %}
    {% set context = name ~ ": the config 'target_lag'" %}
    {% set lag = dbt_dedup._duration(config.get('target_lag'), context) %}
    {% set seconds = lag.amount * {'second': 1, 'minute': 60, 'hour': 3600, 'day': 86400}.get(lag.unit, 0) %}
    {# The least lag of a dynamic table, and the longest interval of a task. #}
    {% if seconds < 60 or seconds > 8 * 86400 %}
        {% do dbt_dedup._fail(
            context ~ ' must be from 1 minute to 8 days, in seconds, minutes, hours or days,'
            ~ " but is '" ~ config.get('target_lag') ~ "'."
        ) %}
    {% endif %}

    {% set warehouse = config.get('refresh_warehouse') or config.get('snowflake_warehouse') %}
    {% if not warehouse %}
        {% do dbt_dedup._fail(context ~ " needs a warehouse to refresh on. Set 'snowflake_warehouse' too.") %}
    {% endif %}
    {% set mode = (config.get('refresh_mode') or 'incremental') | lower %}
    {% do dbt_dedup._require_choice(mode, ['incremental', 'full', 'auto'], name ~ ": the config 'refresh_mode'") %}
    {{ return({
        'lag': lag.amount ~ ' ' ~ lag.unit ~ ('s' if lag.amount > 1 else ''),
        'minutes': seconds // 60,
        'warehouse': warehouse,
        'refresh_mode': mode,
    }) }}
{% endmacro %}


{#
    The schedule that a run follows, or none. One with --empty or --sample leaves nothing running.
    An operation does not start a schedule, since the view would have to change with it.
#}
{% macro _snowflake_schedule_of(m) %}
    {% set would_start = m.run.get('kinds', {}).get(m.own.live.identifier) == 'table' %}
    {% if m.raw.trial or m.run.is_operation and would_start %}
        {{ return(none) }}
    {% endif %}
    {{ return(dbt_dedup._snowflake_schedule(m.name, m.config)) }}
{% endmacro %}


{#
    The comment on a dynamic table or a task. A run compares it to see whether that is still the one it wants.
    It names the database, because a clone keeps the comment and goes on reading the original's helpers.
    https://docs.snowflake.com/en/user-guide/dynamic-tables/cloning
#}
{% macro _snowflake_label(m, purpose, definition) %}
    {% set digest = local_md5(dbt_dedup._json(definition)) %}
    {{ return(dbt_dedup._comment_text(m.relation, purpose) ~ dbt_dedup._snowflake_origin(m) ~ digest) }}
{% endmacro %}


{% macro _snowflake_origin(m) %}
    {{ return(' Made in ' ~ m.home.database ~ '.' ~ m.home.schema ~ ': ') }}
{% endmacro %}


{#
    Statements that drop what publishes between runs. They come before any change of LIVE's kind or rule.
    https://docs.snowflake.com/en/sql-reference/sql/drop-task
    https://docs.snowflake.com/en/sql-reference/sql/drop-dynamic-table
#}
{% macro snowflake__retire_helpers(m) %}
    {% set statements = [] %}
    {% for role, object in dbt_dedup._engine_objects(m.home).items() if role != 'lease' %}
        {% do statements.append(dbt_dedup._drop_sql(object.relation, object.kind)) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}


{#
    Bad dynamic-table settings stop the run here, before anything is changed. Across a refresh boundary, SEEN could
    count rows that LIVE has not ranked. https://docs.snowflake.com/en/user-guide/dynamic-tables/data-consistency
#}
{% macro snowflake__open_session() %}
    {% set schedule = dbt_dedup._snowflake_schedule(model.name, config) %}
    {% if schedule and modules.re.search('(?i)dynamic_table_refresh_boundary\\s*\\(', sql) %}
        {% do dbt_dedup._fail(
            model.name ~ ": the config 'target_lag' needs both dynamic tables to read RAW as of one moment,"
            ~ ' which DYNAMIC_TABLE_REFRESH_BOUNDARY gives up.'
            ~ " Read what is behind the boundary directly, or remove 'target_lag'."
        ) %}
    {% endif %}
    {{ return(set_query_tag()) }}
{% endmacro %}


{% macro snowflake__close_session(session) %}
    {% do unset_query_tag(session) %}
{% endmacro %}


{# A light run could not add to a dynamic LIVE. The task does its work there, between the runs. #}
{% macro snowflake__reason_to_audit(m) %}
    {{ return('it has a target_lag' if dbt_dedup._snowflake_schedule_of(m) else none) }}
{% endmacro %}
