{#
    Every write leaves a snapshot and a few files, which each later query must open. So once the ledger, which is
    written most, has gathered 12 snapshots, each helper is compacted and loses what is past its retention.
    The ledger is last, so a kill only puts this off by one run.
    https://trino.io/docs/current/connector/iceberg.html#alter-table-execute
#}
{% macro trino__compact_helpers(m) %}
    {% set retention = dbt_dedup._trino_retention(m.name) %}
    {% if not retention or dbt_dedup._trino_writes_since_compaction(m.own.ledger) < 12 %}
        {{ return(none) }}
    {% endif %}

    {% set age = "(retention_threshold => '" ~ retention ~ "')" %}
    {% set spared = [] %}
    {% for helper in dbt_dedup._lasting_helpers(m) %}
        {% set alter = 'alter table ' ~ helper ~ ' execute ' %}
        {% set statements = [alter ~ 'optimize'] %}
        {% if dbt_dedup._trino_may_delete_files(helper) %}
            {% do statements.extend([alter ~ 'expire_snapshots' ~ age, alter ~ 'remove_orphan_files' ~ age]) %}
        {% else %}
            {% do spared.append(helper.identifier) %}
        {% endif %}
        {% do dbt_dedup._write(m.run, [{'kind': 'verbatim', 'sql': statements}]) %}
    {% endfor %}

    {% set exception = ', except in ' ~ spared | join(', ') ~ ', where gc.enabled is false' if spared else '' %}
    {% do dbt_dedup._progress(m.name,
        'compacted its helpers, and removed their snapshots older than ' ~ retention ~ exception
    ) %}
{% endmacro %}


{% macro _trino_writes_since_compaction(table) %}
    {% set snapshots = dbt_dedup._trino_metadata_table(table, 'snapshots') %}
    {% set query -%}
select count(*) as writes
from {{ snapshots }}
where committed_at > all (select committed_at from {{ snapshots }} where operation = 'replace')
    {%- endset %}
    {{ return(dbt_dedup._query(query)[0].writes) }}
{% endmacro %}


{# Iceberg deletes no file where garbage collection is off. Nessie turns it off, since its branches share files. #}
{% macro _trino_may_delete_files(table) %}
    {% set query -%}
select value
from {{ dbt_dedup._trino_metadata_table(table, 'properties') }}
where key = 'gc.enabled' and lower(value) = 'false'
    {%- endset %}
    {{ return(not dbt_dedup._query(query)) }}
{% endmacro %}


{% macro _trino_metadata_table(table, name) %}
    {{ return(table.without_identifier() ~ '.' ~ adapter.quote(table.identifier ~ '$' ~ name)) }}
{% endmacro %}


{# A bad value stops the run before it changes anything. Trino needs no lease. #}
{% macro trino__take_lease(name, relation) %}
    {% do dbt_dedup._trino_retention(name) %}
{% endmacro %}


{# The var `dedup_snapshot_retention` as Trino writes a duration, or none if the helpers are left alone. #}
{% macro _trino_retention(name) %}
    {% set duration = dbt_dedup._snapshot_retention(name) %}
    {{ return(duration.amount ~ duration.unit[0] if duration else none) }}
{% endmacro %}
