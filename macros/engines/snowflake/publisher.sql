{#
    The task that publishes the watermark between runs. A run makes it last, when all that it reads
    is in place, and replaces it only if its definition has changed.
    https://docs.snowflake.com/en/sql-reference/sql/create-task
#}
{% macro snowflake__after_publishing(m, start, seam, watermark) %}
    {# The run has dropped the other leftovers of an abandoned build. #}
    {% set objects = dbt_dedup._engine_objects(m.home) %}
    {% if m.next.live.identifier in start.kinds %}
        {% do dbt_dedup._write(m.run, [{'kind': 'drop', 'target': objects.next_seen.relation, 'type': 'dynamic table'}]) %}
    {% endif %}
    {% set schedule = dbt_dedup._snowflake_schedule_of(m) %}
    {% if not schedule %}
        {{ return(none) }}
    {% endif %}
    {% set task = objects.publisher.relation %}
    {% set options = ['warehouse = ' ~ schedule.warehouse, "schedule = '" ~ schedule.minutes ~ " minutes'"] %}
    {# Where the account turns autocommit off, a task's DML fails unless the task turns it on. #}
    {% do options.append('autocommit = true' ~ (', query_tag = ' ~ dbt_dedup._text(m.config.get('query_tag')) if m.config.get('query_tag') else '')) %}
    {% set script = dbt_dedup._snowflake_publisher_script(m, seam) %}
    {% set label = dbt_dedup._snowflake_label(m, 'the task that moves the watermark between runs', [options, script]) %}

    {% set statements = [] %}
    {# SEEN reads LIVE by name, so it cannot follow a LIVE that was renamed into place. #}
    {% if not dbt_dedup._snowflake_show('dynamic tables', dbt_dedup._snowflake_seen(m)) %}
        {% do statements.append(dbt_dedup._snowflake_create_seen(m, schedule, seam, watermark)) %}
    {% endif %}
    {% set shown = dbt_dedup._snowflake_show('tasks', task) %}
    {% if shown.get('comment') != label %}
        {% do statements.append((['create or replace task ' ~ task] + options + ['comment = ' ~ dbt_dedup._text(label), 'as', script]) | join('\n')) %}
    {% endif %}
    {# A new task is suspended, and so is one that has failed too often. #}
    {% if shown.get('comment') != label or shown.state | lower != 'started' %}
        {% do statements.append('alter task ' ~ task ~ ' resume') %}
    {% endif %}
    {% do dbt_dedup._snowflake_define(m, statements) %}
{% endmacro %}


{#
    One transaction. Its first update locks the lease's table, so a run that starts meanwhile waits,
    and a task that dies holds nothing. It takes an expired lease away, so that its holder cannot go on.
    It adds to `covered_rows` and `checksum` rather than counting afresh, which would hide damage from the next run.
    `select … into` is refused in a query with subqueries, so each query gives one value, and `:=` takes it.
#}
{% macro _snowflake_publisher_script(m, seam) %}
    {% set watermark, horizon, newest = {'sql': ':old_stamp'}, {'sql': ':last_stamp'}, {'sql': ':new_stamp'} %}
    {% set read_watermark -%}
old_stamp := (
select max(covered_to)
from {{ m.helpers.ledger }}
where entry = 'model'
    and fingerprint = {{ dbt_dedup._text(m.fingerprint) }}
    and {{ dbt_dedup._same('seam', dbt_dedup._bound(seam)) }}
    and {{ dbt_dedup._same('next_seam', 'seam') }}
)
    {%- endset %}
    {% set reach = dbt_dedup._snowflake_reach_sql(
        m, seam, watermark, horizon,
        [dbt_dedup._blind_rows_cte(m, m.helpers.ledger, dbt_dedup._frontier(m, watermark, seam)), dbt_dedup._snowflake_bad_rows_cte(m, seam, watermark)],
        ['select stamp from blind_rows', 'select stamp from bad_rows']
    ) %}
    {{ return(dbt_dedup._snowflake_transaction(
        [
            'update ' ~ dbt_dedup._snowflake_lease(m.home) ~ ' set holder = null where ' ~ dbt_dedup._snowflake_lease_is_free(),
            dbt_dedup._snowflake_leave_if('sqlrowcount = 0', 'a run holds the lease'),
            read_watermark,
            dbt_dedup._snowflake_leave_if('old_stamp is null', 'the ledger is for another rule or seam, or a run was interrupted'),
            'last_stamp := (select horizon from (\n' ~ ('with ' ~ dbt_dedup._loaded_to_cte(m.run.loaded_to) ~ '\n' if m.run.loaded_to else '')
            ~ 'select ' ~ dbt_dedup._stamp_text(m, dbt_dedup._horizon_sql(m, m.run.loaded_to)) ~ ' as horizon\n) as bounds)',
            "advance := (select newest || '|' || cast(added_rows as varchar) || '|' || added_checksum from (\n" ~ reach ~ '\n) as reach)',
            'if (advance is not null) then\n' ~ [
                "new_stamp := split_part(advance, '|', 1)",
                "new_rows := cast(split_part(advance, '|', 2) as integer)",
                "new_checksum := cast(split_part(advance, '|', 3) as number(38, 0))",
                'update ' ~ m.helpers.ledger ~ " set covered_to = :new_stamp, covered_rows = covered_rows + :new_rows, checksum = checksum + :new_checksum,"
                ~ " holder = 'publisher', written_at = " ~ m.run.signature.written_at ~ " where entry = 'model'",
                dbt_dedup._change_sql(dbt_dedup._move_watermark(m, m.helpers.watermark, newest), none),
                'end if',
            ] | join(';\n'),
        ],
        ['    old_stamp varchar;', '    last_stamp varchar;', '    advance varchar;', '    new_stamp varchar;', '    new_rows integer;', '    new_checksum number(38, 0);']
    )) }}
{% endmacro %}


{% macro _snowflake_leave_if(condition, reason) -%}
if ({{ condition }}) then
    rollback;
    return {{ dbt_dedup._text(reason) }};
end if
{%- endmacro %}


{#
    The CTE `bad_rows`: the stamps of rows that a run would refuse. The view here matches a loser on
    its key and seam as well as its id, so only a second copy within one key of the live tail can hide a survivor.
#}
{% macro _snowflake_bad_rows_cte(m, seam, watermark) -%}
    {%- set stamp, in_tail = m.ingested_at.quoted, dbt_dedup._in_live_tail(m, m.seam, seam) -%}
    {%- set identity = (m.id + m.key) | unique(case_sensitive=true, attribute='name') | list -%}
new_ids as (
    {{ dbt_dedup._keys_sql(m.id, '_dedup_raw', in_tail ~ ' and ' ~ dbt_dedup._frontier(m, watermark, seam).is_beyond) }}
),
copies as (
    select {{ stamp }} as stamp, row_number() over (partition by {{ dbt_dedup._names(identity) }} order by {{ stamp }}) as copy_number
    from {{ dbt_dedup._rows_among(m, m.id, 'new_ids') }}
    where {{ in_tail }}
        {%- if m.null_keys == 'keep' %}
        and not {{ dbt_dedup._has_null(m.key | map(attribute='quoted') | list) }}
        {%- endif %}
),
bad_rows as (
    select stamp from copies where copy_number > 1
    union all
    select {{ stamp }} from _dedup_raw where {{ dbt_dedup._has_null((m.id + [m.ingested_at]) | map(attribute='quoted') | list) }}
)
{%- endmacro %}
