{# Brings what an earlier release stored into today's form. No other step needs to know of older ones. #}

{#
    Upgrades the ledger that the run builds on, and sends `others`, the store's own upgrades. Returns the run
    with that `ledger`, and with a `repair` of everything if an earlier release may have left wrong rows.
#}
{% macro _upgrade(run, others) %}
    {% set ledger = run.ledger %}
    {% set has_old_hashes = ledger.hashes != run.hash.version %}
    {% set writes = others + ([dbt_dedup._rehash_partitions(run)] if has_old_hashes else []) %}
    {% if ledger.format_version == 1 %}
        {% do dbt_dedup._write(run, [dbt_dedup._from_format_1(run, run.work.ledger)] + writes) %}
    {% elif writes %}
        {% do dbt_dedup._write(run, ([] if run.mode.swaps else [dbt_dedup._claim(run, ledger)]) + writes) %}
    {% endif %}

    {# The tail's checksum keeps its old version until the publication, so a killed run leaves the doubt in place. #}
    {% set has_old_tail = ledger.covered_to is not none and ledger.hash_version != run.hash.version %}
    {% if has_old_tail %}
        {% set ledger = dict(ledger, checksum=dbt_dedup._query(dbt_dedup._rehash_tail_sql(run))[0].checksum) %}
    {% endif %}

    {# No checksum shows either of these. #}
    {% set ignored_a_collation = 'collations' not in ledger.raw and run.rule.key | selectattr('collation') | list %}
    {% set missed_coarse_edits = has_old_tail and run.hash.version == 3 %}
    {% set is_in_doubt = ignored_a_collation or missed_coarse_edits %}
    {{ return(dict(run, ledger=ledger, repair=dbt_dedup._repair_of() if is_in_doubt else run.repair)) }}
{% endmacro %}


{#
    A run's `repair`: the condition on `partition_start` for the `partitions` that it must rank even though they look
    clean, and whether those are `everything`. `bounds` is a list of such conditions.
#}
{% macro _repair_of(bounds=[]) %}
    {{ return({'partitions': dbt_dedup._all_of(bounds), 'everything': not bounds}) }}
{% endmacro %}


{# In format 1 a dirty partition kept the count of its last ranking. The next count replaces that. #}
{% macro _from_format_1(run, table) %}
    {% set values = {
        'format_version': "case when entry = 'model' then " ~ dbt_dedup._format_version() ~ ' end',
        'hash_version': 1,
        'writing': 'false',
    } %}
    {% set reason = "case when not dirty then null when counted_to is null then 'freeze' else 'repair' end" %}
    {% for column, value in dict(run.signature, reason=reason, revision='null', loads='null').items() %}
        {% do values.update({column: dbt_dedup._as_text(value)}) %}
    {% endfor %}
    {% set rows = 'select ' ~ dbt_dedup._ledger_row(values) ~ '\nfrom ' ~ table %}
    {{ return(dbt_dedup._replace_ledger(run, table, rows, 'max(format_version) <> 1')) }}
{% endmacro %}


{#
    Moves each checksum by the difference between today's hash of its rows and the one that made it.
    A checksum that did not fit its rows does not fit them afterwards, so no damage is forgiven.
#}
{% macro _rehash_partitions(run) %}
    {% set rule = run.rule %}
    {% set values = {
        'checksum': 'cast(checksum + coalesce(shift, 0) as ' ~ rule.engine.checksum_type ~ ')',
        'hash_version': "case when entry = 'model' then hash_version else " ~ run.hash.version ~ ' end',
    } %}
    {% set rows -%}
{{ rule.with_raw }},
outdated as (
    select partition_start as _dedup_key_1, counted_to as _dedup_stamp, hash_version as _dedup_key_version
    from {{ run.work.ledger }}
    where entry = 'partition' and hash_version <> {{ run.hash.version }}
),
shifts as (
    select
        _dedup_key_1,
        sum({{ run.hash.sql }}) - sum(case _dedup_key_version
            {%- for hash in dbt_dedup._checksum_hashes(rule) %}
            when {{ hash.version }} then {{ hash.sql }}
            {%- endfor %}
        end) as shift
    from _dedup_raw
    inner join outdated on {{ rule.partition_of }} = _dedup_key_1
    where {{ run.old.covers }} or {{ rule.ingested_at.quoted }} <= _dedup_stamp
    group by 1
)
select {{ dbt_dedup._ledger_row(values) }}
from {{ run.work.ledger }}
left join shifts on partition_start = _dedup_key_1
    {%- endset %}
    {% set width = dbt_dedup._ledger_columns() | length %}
    {{ return({'kind': 'overwrite', 'target': run.work.ledger, 'role': 'ledger', 'rows': rows, 'width': width}) }}
{% endmacro %}


{# The same for the live tail, as the text `checksum`. #}
{% macro _rehash_tail_sql(run) -%}
    {%- set type = run.rule.engine.checksum_type -%}
    {%- set older = dbt_dedup._checksum_hashes(run.rule) | selectattr(
        'version', 'equalto', run.ledger.hash_version | int
    ) -%}
    {%- set shift = 'sum(' ~ run.hash.sql ~ ') - sum(' ~ (older | first | default(run.hash)).sql ~ ')' -%}
    {%- set recorded = 'cast(' ~ dbt_dedup._text(run.ledger.checksum) ~ ' as ' ~ type ~ ')' -%}
{{ run.rule.with_raw }}
select {{ dbt_dedup._as_text(recorded ~ ' + coalesce(' ~ shift ~ ', 0)') }} as checksum
from _dedup_raw
where {{ run.old.covers }} and {{ run.old.in_tail }}
{%- endmacro %}
