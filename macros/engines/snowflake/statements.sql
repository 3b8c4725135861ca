{#
    All the statements go in one script. In it, each stretch of those that change rows is one transaction, and DDL
    commits by itself. For a model, the script and each transaction start by renewing the lease.
    That locks the lease's table until the commit, so no one can take it in between.
#}
{% macro snowflake__as_requests(m, statements) %}
    {% set renewal = [dbt_dedup._snowflake_renewal(m), 'if (sqlrowcount = 0) then\n    raise lease_lost;\nend if'] if m else [] %}
    {% set steps = renewal + [] %}
    {% for statement in statements %}
        {% set was_changing_rows = loop.first or statements[loop.index0 - 1].changes_rows %}
        {% if statement.changes_rows and not was_changing_rows %}
            {% do steps.extend(['begin transaction'] + renewal) %}
        {% elif was_changing_rows and not statement.changes_rows %}
            {% do steps.append('commit') %}
        {% endif %}
        {% do steps.append(statement.sql) %}
    {% endfor %}
    {% if not m %}
        {{ return([dbt_dedup._snowflake_transaction(steps)]) }}
    {% endif %}

    {% set lost = 'dbt_dedup: ' ~ m.name ~ ': this run lost its lease, which expired or was broken, and has stopped.'
        ~ ' Run the model again. If one of its steps is slow, raise the var dedup_lease.' %}
    {{ return([dbt_dedup._snowflake_transaction(steps, ['    lease_lost exception (-20001, ' ~ dbt_dedup._text(lost) ~ ');'])]) }}
{% endmacro %}


{# If the run has an `on_stop`, an error is caught so that it reaches that. #}
{% macro snowflake__send(m, statements) %}
    {% for request in statements %}
        {% if m and m.run.on_stop %}
            {% set error = dbt_dedup._snowflake_attempt([request]) %}
            {% do dbt_dedup._stop(m.run, 'Snowflake said: ' ~ error.message) if error %}
        {% else %}
            {% do dbt_dedup._execute(request) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{% macro _snowflake_define(m, statements) %}
    {% do dbt_dedup._write(m.run, [{'kind': 'define', 'sql': statements}]) %}
{% endmacro %}


{#
    A script that rolls itself back on any error. Sent statement by statement, a failed transaction
    would stay open on dbt's connection, and the next model's DDL would commit its first half.
    https://docs.snowflake.com/en/sql-reference/transactions
#}
{% macro _snowflake_transaction(steps, declarations=[]) -%}
    {%- set lines = (['declare'] + declarations if declarations else []) + ['begin', 'begin transaction;'] -%}
    {%- for step in steps -%}
        {%- do lines.append(step ~ ';') -%}
    {%- endfor -%}
    {{ return(dbt_dedup._snowflake_script(lines + ['commit;', 'exception when other then', '    rollback;', '    raise;', 'end;'])) }}
{%- endmacro %}


{# Dollar quotes read best, but cannot hold `$$`. https://docs.snowflake.com/en/sql-reference/sql/execute-immediate #}
{% macro _snowflake_script(lines) %}
    {% set script = '\n' ~ lines | join('\n') ~ '\n' %}
    {{ return('execute immediate ' ~ (dbt_dedup._text(script) if '$$' in script else '$$' ~ script ~ '$$')) }}
{% endmacro %}


{#
    Runs `statements` until one fails, and returns its `code` and `message`, or none. A macro cannot catch an error, but a script can.
    https://docs.snowflake.com/en/developer-guide/snowflake-scripting/exceptions
#}
{% macro _snowflake_attempt(statements) %}
    {% set lines = ['begin', statements | join(';\n') ~ ';', "return '';", 'exception when other then', "    return sqlcode || ' ' || sqlerrm;", 'end;'] %}
    {% set error = dbt_dedup._query(dbt_dedup._snowflake_script(lines))[0].values() | first %}
    {% set code = (error or '').split(' ')[0] %}
    {{ return({'code': code | int, 'message': error[code | length + 1:]} if error else none) }}
{% endmacro %}
