{# The task that publishes the watermark between runs. https://docs.snowflake.com/en/sql-reference/sql/create-task #}

{% macro _snowflake_task(m) %}
    {{ return(dbt_dedup._engine_objects(m.home).publisher.relation) }}
{% endmacro %}


{# A run makes the task last, when all that it reads is in place. #}
{% macro snowflake__after_publishing(m, start, seam, watermark) %}
    {% set statements = [] %}
    {# The run has dropped the other leftovers of an abandoned build. #}
    {% if m.next.live.identifier in start.kinds %}
        {% set next_seen = dbt_dedup._engine_objects(m.home).next_seen %}
        {% do statements.append(dbt_dedup._drop_sql(next_seen.relation, next_seen.kind)) %}
    {% endif %}

    {% set schedule = dbt_dedup._snowflake_schedule_of(m) %}
    {% if schedule %}
        {# SEEN reads LIVE by name, so it cannot follow a LIVE that was renamed into place. #}
        {% if not dbt_dedup._snowflake_show('dynamic tables', dbt_dedup._snowflake_seen(m)) %}
            {% do statements.append(dbt_dedup._snowflake_create_seen_sql(m, schedule, seam, watermark)) %}
        {% endif %}
        {% set shown = dbt_dedup._snowflake_show('tasks', dbt_dedup._snowflake_task(m)) %}
        {% do statements.extend(dbt_dedup._snowflake_start_task_sql(m, schedule, seam, shown)) %}
    {% endif %}
    {% do dbt_dedup._write(m.run, [{'kind': 'define', 'sql': statements}]) %}
{% endmacro %}


{# Statements that leave the task running. `shown` is its row of SHOW. It is replaced only if it has changed. #}
{% macro _snowflake_start_task_sql(m, schedule, seam, shown) %}
    {% set task = dbt_dedup._snowflake_task(m) %}
    {% set tag = m.config.get('query_tag') %}
    {# Where the account turns autocommit off, a task's DML fails unless the task turns it on. #}
    {% set options -%}
warehouse = {{ schedule.warehouse }}
schedule = '{{ schedule.minutes }} minutes'
autocommit = true{{ ', query_tag = ' ~ dbt_dedup._text(tag) if tag }}
    {%- endset %}
    {% set script = dbt_dedup._snowflake_publisher_sql(m, seam) %}
    {% set purpose = 'the task that moves the watermark between runs' %}
    {% set label = dbt_dedup._snowflake_label(m, purpose, [options, script]) %}

    {# A new task is suspended, and so is one that has failed too often. #}
    {% set resume = 'alter task ' ~ task ~ ' resume' %}
    {% if shown.get('comment') == label %}
        {{ return([] if shown.state | lower == 'started' else [resume]) }}
    {% endif %}
    {% set create -%}
create or replace task {{ task }}
{{ options }}
comment = {{ dbt_dedup._text(label) }}
as
{{ script }}
    {%- endset %}
    {{ return([create, resume]) }}
{% endmacro %}


{#
    What the task does, in one transaction. Its first update locks the lease's table, so a run that starts meanwhile
    waits, and a task that dies holds nothing. It takes an expired lease away, so that its holder cannot go on.

    It adds to `covered_rows` and `checksum` rather than counting afresh, which would hide damage from the next run.
    `select … into` is refused in a query with subqueries, so each query gives one value, and `:=` takes it.
#}
{% macro _snowflake_publisher_sql(m, seam) %}
    {% set loaded_to = m.run.loaded_to %}
    {% set frontier = dbt_dedup._frontier(m, {'sql': ':old_stamp'}, seam) %}
    {% set reach = dbt_dedup._snowflake_reach_sql(
        m, seam, frontier.watermark, {'sql': ':last_stamp'},
        [dbt_dedup._blind_rows_cte(m, m.helpers.ledger, frontier), dbt_dedup._snowflake_bad_rows_cte(m, frontier)],
        ['select stamp from blind_rows', 'select stamp from bad_rows']
    ) %}
    {% set move = dbt_dedup._move_watermark(m, m.helpers.watermark, {'sql': ':new_stamp'}) %}

    {% set steps -%}
update {{ dbt_dedup._snowflake_lease(m.home) }} set holder = null where {{ dbt_dedup._snowflake_lease_is_free() }};
if (sqlrowcount = 0) then
    rollback;
    return 'a run holds the lease';
end if;

old_stamp := (
    select max(covered_to)
    from {{ m.helpers.ledger }}
    where entry = 'model'
        and fingerprint = {{ dbt_dedup._text(m.fingerprint) }}
        and {{ dbt_dedup._same('seam', frontier.bound) }}
        and {{ dbt_dedup._same('next_seam', 'seam') }}
);
if (old_stamp is null) then
    rollback;
    return 'the ledger is for another rule or seam, or a run was interrupted';
end if;

last_stamp := (select horizon from (
{{ 'with ' ~ dbt_dedup._loaded_to_cte(loaded_to) if loaded_to }}
select {{ dbt_dedup._stamp_text(m, dbt_dedup._horizon_sql(m, loaded_to)) }} as horizon
) as bounds);
advance := (select newest || '|' || cast(added_rows as varchar) || '|' || added_checksum from (
{{ reach }}
) as reach);

if (advance is not null) then
    new_stamp := split_part(advance, '|', 1);
    new_rows := cast(split_part(advance, '|', 2) as integer);
    new_checksum := cast(split_part(advance, '|', 3) as number(38, 0));
    update {{ m.helpers.ledger }} set
        covered_to = :new_stamp,
        covered_rows = covered_rows + :new_rows,
        checksum = checksum + :new_checksum,
        holder = 'publisher',
        written_at = {{ m.run.signature.written_at }}
    where entry = 'model';
    {{ dbt_dedup._change_sql(move, none) }};
end if
    {%- endset %}
    {{ return(dbt_dedup._snowflake_transaction_sql([steps], [
        'old_stamp varchar', 'last_stamp varchar', 'advance varchar',
        'new_stamp varchar', 'new_rows integer', 'new_checksum number(38, 0)',
    ])) }}
{% endmacro %}


{#
    The CTE `bad_rows`: the stamps of rows that a run would refuse. The view here matches a loser on its key and seam
    as well as its id, so only a second copy within one key of the live tail can hide a survivor.
#}
{% macro _snowflake_bad_rows_cte(m, frontier) -%}
    {%- set stamp = m.ingested_at.quoted -%}
    {%- set identity = dbt_dedup._names(dbt_dedup._each_once(m.id + m.key)) -%}
new_ids as (
    {{ dbt_dedup._keys_sql(m.id, '_dedup_raw', frontier.in_tail ~ ' and ' ~ frontier.is_beyond) }}
),
copies as (
    select {{ stamp }} as stamp, row_number() over (partition by {{ identity }} order by {{ stamp }}) as copy_number
    from {{ dbt_dedup._rows_among(m, m.id, 'new_ids') }}
    where {{ frontier.in_tail }} and not ({{ m.stands_alone }})
),
bad_rows as (
    select stamp from copies where copy_number > 1
    union all
    select {{ stamp }} from _dedup_raw where {{ dbt_dedup._has_null(m.required | map(attribute='quoted') | list) }}
)
{%- endmacro %}
