{# With a `target_lag`, LIVE is a dynamic table. The run has checked the ids up to its candidate. #}
{% macro snowflake__maintain_live(start, pick, count) %}
    {% set m, schedule = start.m, dbt_dedup._snowflake_schedule_of(start.m) %}
    {% set kind = none if start.run.mode.starts_blank else start.kinds.get(m.helpers.live.identifier) %}
    {% if not schedule %}
        {% do dbt_dedup._snowflake_define(m, dbt_dedup._snowflake_unschedule(m) if kind == 'dynamic table' else []) %}
        {{ return(none) }}
    {% endif %}

    {# One kind of table cannot replace another, and readers keep the plain one until the dynamic one is proven. #}
    {% set is_switching = kind == 'table' and not start.swapping %}
    {% set built = dict(m, helpers=dict(m.helpers, live=m.next.live)) if is_switching else m %}
    {% do dbt_dedup._snowflake_refresh_live(dict(start, m=built), pick, schedule, is_switching or start.swapping) %}
    {% set reached = dbt_dedup._snowflake_reach(built, start.run.ledger, pick, count, is_switching) %}
    {% set rename = ['alter dynamic table ' ~ m.next.live ~ ' rename to ' ~ m.own.live] %}
    {% if is_switching %}
        {% do dbt_dedup._snowflake_define(m, dbt_dedup._snowflake_unschedule(m) + [dbt_dedup._drop_sql(m.own.live)] + rename) %}
    {% endif %}
    {{ return(dict(reached, adoption=dbt_dedup._fenced_ddl_sql(m, rename))) }}
{% endmacro %}


{#
    Leaves LIVE and SEEN defined for this seam and freshly refreshed. SEEN is dropped before LIVE
    changes, so it never speaks for another LIVE.
    https://docs.snowflake.com/en/user-guide/dynamic-tables/modify
#}
{% macro _snowflake_refresh_live(start, pick, schedule, is_unread) %}
    {% set m, watermark = start.m, start.run.old.watermark %}
    {% set live, seen = m.helpers.live, dbt_dedup._snowflake_seen(m) %}
    {% set label = dbt_dedup._snowflake_label(m, 'the hidden duplicates among recent rows', [m.fingerprint, pick.seam, schedule.refresh_mode]) %}
    {% set tables = [(live, dbt_dedup._snowflake_show('dynamic tables', live)), (seen, dbt_dedup._snowflake_show('dynamic tables', seen))] %}
    {% set keep_live = tables[0][1].get('comment') == label %}
    {# Only a SEEN that served the published watermark is known to have its floor at or below that. #}
    {% set keep_seen = keep_live and watermark is not none and not is_unread
        and tables[1][1].get('comment') == dbt_dedup._snowflake_seen_label(m, schedule, pick.seam) %}

    {% set refreshed = keep_live and dbt_dedup._snowflake_refresh(m, tables if keep_seen else tables[:1]) %}
    {% if refreshed and keep_seen %}
        {{ return(none) }}
    {% endif %}

    {% set statements = [dbt_dedup._drop_sql(seen, 'dynamic table')] %}
    {% if refreshed %}
        {% do statements.append('alter dynamic table ' ~ live ~ " set target_lag = '" ~ schedule.lag ~ "' warehouse = " ~ schedule.warehouse) %}
    {% else %}
        {% if keep_live %}
            {% do dbt_dedup._progress(m.name, 'recreating ' ~ live.identifier ~ ', which can no longer refresh') %}
        {% endif %}
        {% do statements.extend([dbt_dedup._drop_sql(live)] if start.kinds.get(live.identifier) == 'table' else []) %}
        {% do statements.append(dbt_dedup._snowflake_create_dynamic_table(
            live, schedule, label, dbt_dedup._snowflake_live_sql(m, pick.seam), dbt_dedup._snowflake_clustering(m)
        )) %}
    {% endif %}
    {% do dbt_dedup._snowflake_define(m, statements + [dbt_dedup._snowflake_create_seen(m, schedule, pick.seam, watermark or pick.watermark)]) %}
{% endmacro %}


{#
    A refresh's snapshot can precede the command, so LIVE may not reach the candidate. This then gives the `watermark`,
    `covered_rows` and `warnings` for what it does reach. One that `is_unproven` must reach the present watermark.
#}
{% macro _snowflake_reach(m, ledger, pick, count, is_unproven) %}
    {% set reach = dbt_dedup._query(dbt_dedup._snowflake_reach_sql(m, pick.seam, ledger.covered_to or pick.watermark, pick.watermark))[0] %}
    {% set news = 'the last refresh of ' ~ m.helpers.live.identifier ~ ' did not see all the rows up to ' ~ dbt_dedup._show_stamp(m, pick.watermark) %}
    {% if reach.null_stops and (is_unproven or ledger.covered_to is none) %}
        {% do dbt_dedup._stop(m.run, news ~ ', so nothing was published. Run the model again. If commits land late, set settle or loaded_to.') %}
    {% elif not reach.stops %}
        {{ return({}) }}
    {% endif %}
    {% set watermark = reach.newest or ledger.covered_to %}
    {{ return({
        'watermark': watermark,
        'covered_rows': count.settled_rows + reach.added_rows | int,
        'losers': dbt_dedup._query(dbt_dedup._count_losers_sql(m, m.helpers.hist, m.helpers.live, dbt_dedup._stamp(m, watermark)))[0].losers,
        'warnings': [news ~ ', so the watermark stays behind. The task publishes the rest after a later refresh.'],
    }) }}
{% endmacro %}
