{# What dedup_selftest asks of Snowflake alone: the assumptions that docs/snowflake.md lists. #}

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
    {% set table, checks = m.helpers.watermark, [] %}
    {% set damages = [
        ('doubled', 'insert into ' ~ table ~ ' select * from ' ~ table),
        ('missing', 'delete from ' ~ table),
    ] %}
    {% for state, damage in damages %}
        {% do dbt_dedup._write(none, [{'kind': 'verbatim', 'sql': [damage]}]) %}
        {% set faults = [] %}
        {% for output in ['*', 'count(*)'] %}
            {% do faults.append(dbt_dedup._snowflake_must_fail('select ' ~ output ~ ' from ' ~ m.relation, 'the watermark of')) %}
        {% endfor %}
        {% do checks.append({'name': 'a query fails while the watermark is ' ~ state, 'fault': faults[0] or faults[1]}) %}
    {% endfor %}
    {% set fence = dbt_dedup._fence_sql(m.name, m.own.ledger, 'overtaken') %}
    {% set write = dbt_dedup._change_sql(dbt_dedup._record(m.run, m.own.ledger, {}), fence) %}
    {{ return(checks + [{'name': 'a run that was overtaken cannot write', 'fault': dbt_dedup._snowflake_must_fail(write, 'another run has taken over')}]) }}
{% endmacro %}


{% macro _snowflake_must_fail(statement, words) %}
    {% set error = dbt_dedup._snowflake_attempt([statement]) %}
    {{ return('Snowflake raised no error.' if not error else none if words in error.message else 'Snowflake raised another error: ' ~ error.message) }}
{% endmacro %}


{% macro _snowflake_check_collation(m, raw) %}
    {% do dbt_dedup._execute('alter table ' ~ raw ~ " add column caseless varchar collate 'en-ci'") %}
    {% set type = dbt_dedup._describe(m.relation, 'select caseless from ' ~ raw).columns[0][1] %}
    {% do dbt_dedup._execute('alter table ' ~ raw ~ ' drop column caseless') %}
    {{ return({'name': 'a copy of a column keeps its collation', 'fault': none if 'en-ci' in type else "a copy of an 'en-ci' column is " ~ type ~ '.'}) }}
{% endmacro %}


{# Only SEEN is told to refresh. https://docs.snowflake.com/en/sql-reference/sql/execute-task #}
{% macro _snowflake_check_dynamic_tables(m) %}
    {% set seen, task = dbt_dedup._snowflake_seen(m), dbt_dedup._engine_objects(m.home).publisher.relation %}
    {% set refusal = dbt_dedup._snowflake_attempt(['alter dynamic table ' ~ seen ~ ' refresh']) %}
    {% set shown = [dbt_dedup._snowflake_show('dynamic tables', m.helpers.live), dbt_dedup._snowflake_show('dynamic tables', seen)] %}
    {% set modes, times = shown | map(attribute='refresh_mode') | list, shown | map(attribute='data_timestamp') | list %}
    {% set failure = dbt_dedup._snowflake_attempt(['execute task ' ~ task ~ ' await']) %}
    {{ return([
        {
            'name': 'both dynamic tables refresh incrementally',
            'fault': refusal.message if refusal else none if modes == ['INCREMENTAL'] * 2 else 'their modes are ' ~ modes | join(' and ') ~ '.',
        },
        {
            'name': 'both dynamic tables refresh from one snapshot',
            'fault': none if times[0] and times[0] == times[1] else 'they hold RAW as of ' ~ times | join(' and ') ~ '.',
        },
        {'name': 'the task runs', 'fault': failure.message if failure else none},
    ]) }}
{% endmacro %}
