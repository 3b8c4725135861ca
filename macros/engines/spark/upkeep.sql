{#
    Every write leaves a file or two. So once the ledger, which is written most, has had 40 commits, a run merges
    each helper's files and deletes those that no version within the retention reads. Setting that retention is a
    commit, which marks the ledger as done. The ledger is last, so a kill only puts this off by one run.
    https://docs.delta.io/delta-utility/#remove-files-no-longer-referenced-by-a-delta-table
#}
{% macro spark__compact_helpers(m) %}
    {% set days = dbt_dedup._spark_retention(m.name) %}
    {% if not days or not m.run.mode.has_readers %}
        {{ return(none) }}
    {% endif %}
    {% set commits = dbt_dedup._query('describe history ' ~ m.own.ledger ~ ' limit 40') %}
    {% if commits | length < 40 or commits | selectattr('operation', 'equalto', 'SET TBLPROPERTIES') | list %}
        {{ return(none) }}
    {% endif %}

    {% set retention = dbt_dedup._spark_pairs({'delta.deletedFileRetentionDuration': 'interval ' ~ days ~ ' days'}) %}
    {% for helper in dbt_dedup._lasting_helpers(m) %}
        {% set statements = ['optimize ' ~ helper, 'alter table ' ~ helper ~ ' set tblproperties ' ~ retention] %}
        {% do dbt_dedup._write(m.run, [{'kind': 'verbatim', 'sql': statements + ['vacuum ' ~ helper]}]) %}
    {% endfor %}
    {% do dbt_dedup._progress(m.name, 'compacted its helpers, and removed the files unused for ' ~ days ~ ' days') %}
{% endmacro %}


{# The var `dedup_snapshot_retention` in days, or none. Delta itself holds less than a week to be unsafe for readers. #}
{% macro _spark_retention(name) %}
    {% set duration = dbt_dedup._snapshot_retention(name) %}
    {% if duration and (duration.unit != 'day' or duration.amount < 7) %}
        {% do dbt_dedup._fail(
            name ~ ": on Spark the var dedup_snapshot_retention must be '7 days' or more days, or none,"
            ~ ' since a reader may still need younger files.'
        ) %}
    {% endif %}
    {{ return(duration.amount if duration else none) }}
{% endmacro %}
