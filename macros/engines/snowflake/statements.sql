{# Sends statements as scripts. https://docs.snowflake.com/en/developer-guide/snowflake-scripting/index #}

{#
    All the statements go in one script. In it, each stretch of those that change rows is one transaction, and DDL
    commits by itself. For a model, the script and each transaction start by renewing the lease.
    That locks the lease's table until the commit, so no one can take it in between.
#}
{% macro snowflake__as_requests(m, statements) %}
    {% set renewal = [dbt_dedup._snowflake_renewal_sql(m)] if m else [] %}
    {% set steps = renewal + [] %}
    {% for statement in statements %}
        {% set is_in_transaction = loop.first or statements[loop.index0 - 1].changes_rows %}
        {% if statement.changes_rows and not is_in_transaction %}
            {% do steps.extend(['begin transaction'] + renewal) %}
        {% elif is_in_transaction and not statement.changes_rows %}
            {% do steps.append('commit') %}
        {% endif %}
        {% do steps.append(statement.sql) %}
    {% endfor %}
    {% if not m %}
        {{ return([dbt_dedup._snowflake_transaction_sql(steps)]) }}
    {% endif %}

    {% set message = 'dbt_dedup: ' ~ m.name ~ ': this run lost its lease, which expired or was broken, and has stopped.'
        ~ ' Run the model again. If one of its steps is slow, raise the var dedup_lease.' %}
    {% set exception = 'lease_lost exception (-20001, ' ~ dbt_dedup._text(message) ~ ')' %}
    {{ return([dbt_dedup._snowflake_transaction_sql(steps, [exception])]) }}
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


{#
    A script that rolls itself back on any error. Sent statement by statement, a failed transaction
    would stay open on dbt's connection, and the next model's DDL would commit its first half.
    https://docs.snowflake.com/en/sql-reference/transactions
#}
{% macro _snowflake_transaction_sql(steps, declarations=[]) %}
    {% set script -%}
        {%- if declarations %}
declare
            {%- for declaration in declarations %}
    {{ declaration }};
            {%- endfor %}
        {%- endif %}
begin
begin transaction;
        {%- for step in steps %}
{{ step }};
        {%- endfor %}
commit;
exception when other then
    rollback;
    raise;
end;
    {%- endset %}
    {{ return(dbt_dedup._snowflake_script_sql(script)) }}
{% endmacro %}


{# Dollar quotes read best, but cannot hold `$$`. https://docs.snowflake.com/en/sql-reference/sql/execute-immediate #}
{% macro _snowflake_script_sql(script) %}
    {% set text = '\n' ~ script | trim ~ '\n' %}
    {{ return('execute immediate ' ~ (dbt_dedup._text(text) if '$$' in text else '$$' ~ text ~ '$$')) }}
{% endmacro %}


{# Runs a script that returns a text, and gives that. NULL comes back as an empty text. #}
{% macro _snowflake_ask(script) %}
    {% set row = dbt_dedup._query(dbt_dedup._snowflake_script_sql(script))[0] %}
    {{ return(row.values() | first or '') }}
{% endmacro %}


{#
    Runs `statements` until one fails, and returns its `code` and `message`, or none. A macro cannot catch an error,
    but a script can. https://docs.snowflake.com/en/developer-guide/snowflake-scripting/exceptions
#}
{% macro _snowflake_attempt(statements) %}
    {% set script -%}
begin
        {%- for statement in statements %}
{{ statement }};
        {%- endfor %}
return '';
exception when other then
    return sqlcode || ' ' || sqlerrm;
end;
    {%- endset %}
    {% set error = dbt_dedup._snowflake_ask(script) %}
    {% if not error %}
        {{ return(none) }}
    {% endif %}
    {% set code = error.split(' ')[0] %}
    {{ return({'code': code | int, 'message': error[code | length + 1:]}) }}
{% endmacro %}
