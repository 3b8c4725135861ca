{# With a `target_lag`, LIVE is a dynamic table. The run has checked the ids up to the watermark that it has picked. #}
{% macro snowflake__maintain_live(start, pick, count) %}
    {% set m = start.m %}
    {% set run = start.run %}
    {% set schedule = dbt_dedup._snowflake_schedule_of(m) %}
    {% set has_plain_live = run.kinds.get(m.helpers.live.identifier) == 'table' %}
    {% if not schedule %}
        {# A dynamic LIVE may have left its task behind, even if it is gone itself. #}
        {% if not has_plain_live and not run.mode.starts_blank %}
            {% do dbt_dedup._write(run, [{'kind': 'retire', 'relations': run.relations}]) %}
        {% endif %}
        {{ return(none) }}
    {% endif %}

    {# One kind of table cannot replace another, and readers keep the plain one until the dynamic one is proven. #}
    {% set is_switching = has_plain_live and run.mode.has_readers %}
    {% set built = dict(m, helpers=dict(m.helpers, live=m.next.live)) if is_switching else m %}
    {% do dbt_dedup._snowflake_update_dynamic_tables(built, pick, schedule) %}
    {% set reached = dbt_dedup._snowflake_reach(built, pick, count, is_switching) %}

    {% set rename = 'alter dynamic table ' ~ m.next.live ~ ' rename to ' ~ m.own.live %}
    {% if is_switching %}
        {% do dbt_dedup._write(run, dbt_dedup._snowflake_widen_join(run) + [
            {'kind': 'retire', 'relations': run.relations},
            {'kind': 'drop', 'target': m.own.live},
            {'kind': 'define', 'sql': [rename]},
        ]) %}
    {% endif %}
    {{ return(dict(reached, adoption=dbt_dedup._fenced_ddl_sql(m, [rename]))) }}
{% endmacro %}


{#
    Writes that make the view join on key and seam, as it must before it meets a dynamic LIVE.
    The new view may show other rows or columns too, and then marts must learn of that first.
#}
{% macro _snowflake_widen_join(run) %}
    {% set name = run.relations.model.identifier %}
    {% set query = dbt_dedup._signed_view(run, run.work, run.old.watermark, run.texts.get(name, '')) %}
    {% if not query or run.kinds.get(name) != 'view' %}
        {{ return([]) }}
    {% endif %}
    {% set writes = [] %}
    {% if dbt_dedup._is_reshaped(run.rule, run.ledger) %}
        {% do writes.append(dbt_dedup._record(run, run.work.ledger, {'revision': 'null'})) %}
    {% endif %}
    {{ return(writes + [{'kind': 'define', 'sql': [dbt_dedup._replace_view_statement(run, query)]}]) }}
{% endmacro %}


{#
    Leaves LIVE and SEEN defined for this seam and freshly refreshed. SEEN is dropped before LIVE
    changes, so it never speaks for another LIVE. https://docs.snowflake.com/en/user-guide/dynamic-tables/modify
#}
{% macro _snowflake_update_dynamic_tables(m, pick, schedule) %}
    {% set watermark = m.run.old.watermark %}
    {% set live = m.helpers.live %}
    {% set seen = dbt_dedup._snowflake_seen(m) %}
    {% set shown_live = dbt_dedup._snowflake_show('dynamic tables', live) %}
    {% set shown_seen = dbt_dedup._snowflake_show('dynamic tables', seen) %}

    {% set definition = [m.fingerprint, pick.seam, schedule.refresh_mode] %}
    {% set label = dbt_dedup._snowflake_label(m, 'the hidden duplicates among recent rows', definition) %}
    {% set live_fits = shown_live.get('comment') == label %}
    {% set seen_fits = shown_seen.get('comment') == dbt_dedup._snowflake_seen_label(m, schedule, pick.seam) %}
    {# Only a SEEN that served the published watermark is known to have its floor at or below that. #}
    {% set seen_has_served = watermark is not none and live.identifier == m.own.live.identifier %}
    {% set keeps_seen = seen_fits and seen_has_served %}

    {# Each is refreshed by name, since SEEN's error would say only that a table upstream has failed. #}
    {% set is_fresh = live_fits and dbt_dedup._snowflake_refresh(m, live, shown_live) %}
    {% set is_fresh = is_fresh and (not keeps_seen or dbt_dedup._snowflake_refresh(m, seen, shown_seen)) %}
    {% if is_fresh and keeps_seen %}
        {{ return(none) }}
    {% elif live_fits and not is_fresh %}
        {% do dbt_dedup._progress(m.name, 'recreating ' ~ live.identifier ~ ', which can no longer refresh') %}
    {% endif %}

    {% set statements = [] %}
    {# The task of an earlier release would misread the stamps in today's SEEN, and that of a clone writes elsewhere. #}
    {% if shown_seen and dbt_dedup._snowflake_origin(m) not in (shown_seen.comment or '') %}
        {% do statements.append(dbt_dedup._drop_sql(dbt_dedup._snowflake_task(m), 'task')) %}
    {% endif %}
    {% do statements.append(dbt_dedup._drop_sql(seen, 'dynamic table')) %}
    {% if is_fresh %}
        {% set options = "target_lag = '" ~ schedule.lag ~ "' warehouse = " ~ schedule.warehouse %}
        {% do statements.append('alter dynamic table ' ~ live ~ ' set ' ~ options) %}
    {% else %}
        {% set query = dbt_dedup._snowflake_live_sql(m, pick.seam) %}
        {% set clustering = dbt_dedup._snowflake_clustering_sql(m) %}
        {% do statements.append(dbt_dedup._drop_sql(live)) if m.run.kinds.get(live.identifier) == 'table' %}
        {% do statements.append(dbt_dedup._snowflake_dynamic_table_sql(live, schedule, label, query, clustering)) %}
    {% endif %}
    {% set floor = watermark or pick.watermark %}
    {% do statements.append(dbt_dedup._snowflake_create_seen_sql(m, schedule, pick.seam, floor)) %}
    {% do dbt_dedup._write(m.run, [{'kind': 'define', 'sql': statements}]) %}
{% endmacro %}


{#
    A refresh's snapshot can precede the command, so LIVE may not reach the picked watermark. This then gives the
    `watermark`, `covered_rows`, `losers` and `warnings` for what it does reach.
    A LIVE that `is_switching` into the place of a plain one must at least reach the present watermark.
#}
{% macro _snowflake_reach(m, pick, count, is_switching) %}
    {% set present = m.run.old.watermark %}
    {% set query = dbt_dedup._snowflake_reach_sql(m, pick.seam, present or pick.watermark, pick.watermark) %}
    {% set reach = dbt_dedup._query(query)[0] %}
    {% if not reach.stops %}
        {{ return({}) }}
    {% endif %}

    {% set news = 'the last refresh of ' ~ m.helpers.live.identifier ~ ' did not see all the rows up to '
        ~ dbt_dedup._show_stamp(m, pick.watermark) %}
    {% set can_stay = present is not none and not is_switching %}
    {% if reach.null_stops and not can_stay %}
        {% do dbt_dedup._stop(m.run,
            news ~ ', so nothing was published. Run the model again. If commits land late, set settle or loaded_to.'
        ) %}
    {% endif %}

    {% set watermark = reach.newest or present %}
    {% set counting = dbt_dedup._count_losers_sql(m, m.helpers.hist, m.helpers.live, dbt_dedup._stamp(m, watermark)) %}
    {{ return({
        'watermark': watermark,
        'covered_rows': count.settled_rows + reach.added_rows | int,
        'losers': dbt_dedup._query(counting)[0].losers,
        'warnings': [news ~ ', so the watermark stays behind. The task publishes the rest after a later refresh.'],
    }) }}
{% endmacro %}
