{#
    Snowflake has no lock that outlasts a transaction, so the lease is a row. Its `holder` is a dbt
    invocation, or NULL. Changes to one table take turns, so two runs cannot both claim it.
    https://docs.snowflake.com/en/sql-reference/transactions#resource-locking
#}

{% macro _snowflake_lease(relation) %}
    {{ return(dbt_dedup._engine_objects(relation).lease.relation) }}
{% endmacro %}


{% macro _snowflake_lease_is_free() %}
    {{ return('(holder is null or expires_at < sysdate())') }}
{% endmacro %}


{% macro _snowflake_lease_end(name) %}
    {% set term = dbt_dedup._duration(var('dedup_lease', '1 hour'), name ~ ': the var dedup_lease') %}
    {% if not term.amount %}
        {% do dbt_dedup._fail(name ~ ": the var dedup_lease cannot be zero. Make it longer than a run's slowest step, such as '1 hour'.") %}
    {% endif %}
    {{ return('dateadd(' ~ term.unit ~ ', ' ~ term.amount ~ ', sysdate())') }}
{% endmacro %}


{# https://docs.snowflake.com/en/sql-reference/sql/create-table #}
{% macro snowflake__take_lease(name, relation) %}
    {% set lease, holder, ends = dbt_dedup._snowflake_lease(relation), dbt_dedup._text(invocation_id), dbt_dedup._snowflake_lease_end(name) %}
    {% set claim -%}
merge into {{ lease }}
using (select 1 as claims) as claim on claim.claims = 1
when matched and {{ dbt_dedup._snowflake_lease_is_free() }} then update set holder = {{ holder }}, expires_at = {{ ends }}
when not matched then insert (holder, expires_at) values ({{ holder }}, {{ ends }})
    {%- endset %}
    {% do dbt_dedup._execute('create table if not exists ' ~ lease ~ ' comment = ' ~ dbt_dedup._text('dbt_dedup: the lock that lets one run at a time write, for the model ' ~ name ~ '.') ~ ' as\nselect cast(null as varchar) as holder, cast(null as timestamp_ntz) as expires_at') %}
    {% do dbt_dedup._execute(dbt_dedup._snowflake_transaction([claim])) %}

    {% for row in dbt_dedup._query('select holder, ' ~ dbt_dedup._bound_text('expires_at') ~ ' as expires_at from ' ~ lease) if row.holder != invocation_id %}
        {% do dbt_dedup._fail(
            name ~ ': another run (dbt invocation ' ~ row.holder ~ ') holds the lease until ' ~ (row.expires_at | string)[:19]
            ~ ' UTC, so this one changed nothing. Wait for it to end. If it is dead, break its lease: update ' ~ lease ~ ' set holder = null'
        ) %}
    {% endfor %}
{% endmacro %}


{% macro _snowflake_renewal(m) -%}
update {{ dbt_dedup._snowflake_lease(m.home) }}
set expires_at = {{ dbt_dedup._snowflake_lease_end(m.name) }}
where holder = {{ dbt_dedup._text(invocation_id) }}
{%- endmacro %}


{% macro snowflake__release_lease(relation) %}
    {% do dbt_dedup._execute(dbt_dedup._snowflake_transaction([
        'update ' ~ dbt_dedup._snowflake_lease(relation) ~ ' set holder = null where holder = ' ~ dbt_dedup._text(invocation_id)
    ])) %}
{% endmacro %}


{# A first run that failed before it built anything leaves no lease either. #}
{% macro snowflake__clean_up_failed_run(relation) %}
    {% set lease = dbt_dedup._snowflake_lease(relation) %}
    {% set kinds = dbt_dedup._look_up([lease] + dbt_dedup._relations(relation).all[1:]).kinds %}
    {% if lease.identifier in kinds %}
        {% do dbt_dedup._release_lease(relation) %}
        {% if kinds | length == 1 and not dbt_dedup._query('select holder from ' ~ lease ~ ' where holder is not null') %}
            {% do dbt_dedup._execute(dbt_dedup._drop_sql(lease)) %}
        {% endif %}
    {% endif %}
{% endmacro %}
