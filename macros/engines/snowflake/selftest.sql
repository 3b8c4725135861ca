{# What dedup_selftest asks of Snowflake alone: the assumptions that engine-evidence.md lists. #}

{# The lag is so long that nothing refreshes or fires unless a check asks for it. #}
{% macro snowflake__selftest_config() %}
    {% set warehouse = dbt_dedup._query('select current_warehouse() as name')[0].name %}
    {{ return({'target_lag': '8 days', 'snowflake_warehouse': adapter.quote(warehouse)}) }}
{% endmacro %}


{% macro snowflake__selftest_checks(m, raw) %}
    {% if m.config.get('target_lag') %}
        {{ return(dbt_dedup._snowflake_check_dynamic_tables(m)) }}
    {% elif m.materialized == 'dedup_view' %}
        {{ return(dbt_dedup._snowflake_check_failing_casts(m) + [dbt_dedup._snowflake_check_collation(m, raw)]) }}
    {% endif %}
    {{ return([]) }}
{% endmacro %}


{# It leaves the watermark missing, for the next run to mend. #}
{% macro _snowflake_check_failing_casts(m) %}
    {% set table = m.helpers.watermark %}
    {% set damages = [
        ('doubled', 'insert into ' ~ table ~ ' select * from ' ~ table),
        ('missing', 'delete from ' ~ table),
    ] %}
    {% set checks = [] %}
    {% for state, damage in damages %}
        {% do dbt_dedup._write(none, [{'kind': 'verbatim', 'sql': [damage]}]) %}
        {% set of_rows = dbt_dedup._snowflake_must_fail('select * from ' ~ m.relation, 'the watermark of') %}
        {% set of_count = dbt_dedup._snowflake_must_fail('select count(*) from ' ~ m.relation, 'the watermark of') %}
        {% do checks.append({'name': 'a query fails while the watermark is ' ~ state, 'fault': of_rows or of_count}) %}
    {% endfor %}

    {% set fence = dbt_dedup._fence_sql(m.name, m.own.ledger, 'overtaken') %}
    {% set write = dbt_dedup._change_sql(dbt_dedup._record(m.run, m.own.ledger, {}), fence) %}
    {% set fault = dbt_dedup._snowflake_must_fail(write, 'another run has taken over') %}
    {{ return(checks + [{'name': 'a run that was overtaken cannot write', 'fault': fault}]) }}
{% endmacro %}


{# Sends `statement`. Returns none if it fails with these `words`, and otherwise the fault. #}
{% macro _snowflake_must_fail(statement, words) %}
    {% set error = dbt_dedup._snowflake_attempt([statement]) %}
    {% if not error %}
        {{ return('Snowflake raised no error.') }}
    {% endif %}
    {{ return(none if words in error.message else 'Snowflake raised another error: ' ~ error.message) }}
{% endmacro %}


{% macro _snowflake_check_collation(m, raw) %}
    {% do dbt_dedup._execute('alter table ' ~ raw ~ " add column caseless varchar collate 'en-ci'") %}
    {% set type = dbt_dedup._describe(m.relation, 'select caseless from ' ~ raw).columns[0][1] %}
    {% do dbt_dedup._execute('alter table ' ~ raw ~ ' drop column caseless') %}
    {{ return({
        'name': 'a copy of a column keeps its collation',
        'fault': none if 'en-ci' in type else "a copy of an 'en-ci' column is " ~ type ~ '.',
    }) }}
{% endmacro %}


{# Only SEEN is told to refresh. https://docs.snowflake.com/en/sql-reference/sql/execute-task #}
{% macro _snowflake_check_dynamic_tables(m) %}
    {% set seen = dbt_dedup._snowflake_seen(m) %}
    {% set refresh_error = dbt_dedup._snowflake_attempt(['alter dynamic table ' ~ seen ~ ' refresh']) %}
    {% set shown = [
        dbt_dedup._snowflake_show('dynamic tables', m.helpers.live),
        dbt_dedup._snowflake_show('dynamic tables', seen),
    ] %}
    {% set task_error = dbt_dedup._snowflake_attempt(['execute task ' ~ dbt_dedup._snowflake_task(m) ~ ' await']) %}

    {% set modes = shown | map(attribute='refresh_mode') | list %}
    {% set mode_fault = none if modes == ['INCREMENTAL'] * 2 else 'their modes are ' ~ modes | join(' and ') ~ '.' %}
    {% set times = shown | map(attribute='data_timestamp') | list %}
    {% set is_one_snapshot = times[0] and times[0] == times[1] %}
    {{ return([
        {
            'name': 'both dynamic tables refresh incrementally',
            'fault': refresh_error.message if refresh_error else mode_fault,
        },
        {
            'name': 'both dynamic tables refresh from one snapshot',
            'fault': none if is_one_snapshot else 'they hold RAW as of ' ~ times | join(' and ') ~ '.',
        },
        {'name': 'the task runs', 'fault': task_error.message if task_error else none},
    ]) }}
{% endmacro %}
