{#
    Snowflake has no lock that outlasts a transaction, so the lease is a row. Its `holder` is a dbt
    invocation, or NULL. Changes to one table take turns, so two runs cannot both claim it.
    https://docs.snowflake.com/en/sql-reference/transactions#resource-locking
#}

{% macro _snowflake_lease(home) %}
    {{ return(dbt_dedup._engine_objects(home).lease.relation) }}
{% endmacro %}


{% macro _snowflake_lease_is_free() %}
    {{ return('(holder is null or expires_at < sysdate())') }}
{% endmacro %}


{# When a lease that is taken or renewed now will expire. #}
{% macro _snowflake_lease_end(name) %}
    {% set context = name ~ ': the var dedup_lease' %}
    {% set term = dbt_dedup._duration(var('dedup_lease', '1 hour'), context) %}
    {% if not term.amount %}
        {% do dbt_dedup._fail(
            context ~ " cannot be zero. Make it longer than a run's slowest step, such as '1 hour'."
        ) %}
    {% endif %}
    {{ return('dateadd(' ~ term.unit ~ ', ' ~ term.amount ~ ', sysdate())') }}
{% endmacro %}


{# One request makes the table, claims its row, and answers with the `rival` that holds it instead, if any. #}
{% macro snowflake__take_lease(name, relation) %}
    {% set lease = dbt_dedup._snowflake_lease(relation) %}
    {% set holder = dbt_dedup._text(invocation_id) %}
    {% set ends = dbt_dedup._snowflake_lease_end(name) %}
    {% set comment = 'dbt_dedup: the lock that lets one run at a time write, for the model ' ~ name ~ '.' %}
    {% set script -%}
declare
    rival varchar;
begin
    create transient table if not exists {{ lease }} comment = {{ dbt_dedup._text(comment) }} as
    select cast(null as varchar) as holder, cast(null as timestamp_ntz) as expires_at;

    begin transaction;
    merge into {{ lease }}
    using (select 1 as claims) as claim on claim.claims = 1
    when matched and {{ dbt_dedup._snowflake_lease_is_free() }}
        then update set holder = {{ holder }}, expires_at = {{ ends }}
    when not matched then insert (holder, expires_at) values ({{ holder }}, {{ ends }});
    commit;

    rival := (
        select max(holder || '|' || coalesce({{ dbt_dedup._bound_text('expires_at') }}, ''))
        from {{ lease }}
        where holder <> {{ holder }}
    );
    return rival;
exception when other then
    rollback;
    raise;
end;
    {%- endset %}

    {% set rival = dbt_dedup._snowflake_ask(script).split('|') %}
    {% if rival[0] %}
        {% do dbt_dedup._fail(
            name ~ ': another run (dbt invocation ' ~ rival[0] ~ ') holds the lease until ' ~ rival[-1][:19]
            ~ ' UTC, so this one changed nothing. Wait for it to end.'
            ~ ' If it is dead, break its lease: update ' ~ lease ~ ' set holder = null'
        ) %}
    {% endif %}
{% endmacro %}


{# Steps of a script that has declared the exception `lease_lost`. #}
{% macro _snowflake_renewal_sql(m) -%}
update {{ dbt_dedup._snowflake_lease(m.home) }}
set expires_at = {{ dbt_dedup._snowflake_lease_end(m.name) }}
where holder = {{ dbt_dedup._text(invocation_id) }};
if (sqlrowcount = 0) then
    raise lease_lost;
end if
{%- endmacro %}


{% macro snowflake__release_lease(relation) %}
    {% do dbt_dedup._write(none, [{
        'kind': 'update',
        'target': dbt_dedup._snowflake_lease(relation),
        'set': {'holder': 'null'},
        'where': 'holder = ' ~ dbt_dedup._text(invocation_id),
    }]) %}
{% endmacro %}


{# Frees the lease. A first run that failed before it built anything leaves no table for it either. #}
{% macro snowflake__clean_up_failed_run(relation) %}
    {% set lease = dbt_dedup._snowflake_lease(relation) %}
    {% set helpers = dbt_dedup._relations(relation).all[1:] %}
    {% set kinds = dbt_dedup._look_up([lease] + helpers).kinds %}
    {% if lease.identifier not in kinds %}
        {{ return(none) }}
    {% endif %}

    {% do dbt_dedup._release_lease(relation) %}
    {% set has_no_helpers = kinds | length == 1 %}
    {% if has_no_helpers and not dbt_dedup._query('select holder from ' ~ lease ~ ' where holder is not null') %}
        {% do dbt_dedup._write(none, [{'kind': 'drop', 'target': lease}]) %}
    {% endif %}
{% endmacro %}
