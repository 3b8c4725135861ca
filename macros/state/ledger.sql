{#
    The ledger has one row with entry = 'model', and one with entry = 'partition' for each frozen or dirty
    partition. Under `generation`, one with entry = 'generation' stands for each that is complete.
    docs/contributing/how-it-works.md describes each column. A later format may add columns, and keeps these.
#}

{% macro _format_version() %}
    {{ return(2) }}
{% endmacro %}


{# In the order in which they are stored. Format 1 had those before `reason`. #}
{% macro _ledger_columns() %}
    {{ return([
        'entry', 'format_version', 'fingerprint', 'definition', 'seam', 'next_seam', 'covered_to', 'covered_rows',
        'stored_rows', 'batch_plan', 'batches_done', 'partition_start', 'row_count', 'counted_to', 'checksum',
        'checked_at', 'dirty', 'reason', 'hash_version', 'writing', 'holder', 'written_at', 'revision', 'loads',
    ]) }}
{% endmacro %}


{#
    The model's row of a ledger that exists, or none if that row is missing or doubled. `facts` are further outputs.
    It has the ledger's columns, its `table`, `audited_at`, the number of `partitions` and of `dirty_partitions`, and its `state`:

    later       a later release wrote it, so nothing else is read
    withdrawn   it vouches for nothing: a build has not yet counted, or is putting other helpers in place
    writing     a run has begun to change the stored rows, and has not recorded their number
    marked      a run has found partitions to rank, and has not ranked them all
    settled     no run is known to be unfinished

    From `definition` come `raw`, the rule's `parts`, `build`, `identifier`, `schema`, `home`, `moved` and `hashes`.
#}
{% macro _read_ledger(table, facts=[]) %}
    {% set query -%}
select
    ledger.*,
    {%- for fact in facts %}
    {{ fact }},
    {%- endfor %}
    (select count(partition_start) from {{ table }}) as partitions,
    (select count(*) from {{ table }} where dirty) as dirty_partitions,
    {{ dbt_dedup._as_text('checksum') }} as checksum_text,
    {{ dbt_dedup._bound_text('checked_at') }} as audited_at,
    {{ dbt_dedup._bound_text('seam') }} as seam_text,
    {{ dbt_dedup._bound_text('next_seam') }} as next_seam_text
from {{ table }} as ledger
where entry = 'model'
    {%- endset %}
    {% set rows = dbt_dedup._query(query) %}
    {% if rows | length != 1 %}
        {{ return(none) }}
    {% endif %}

    {% set row = rows[0] %}
    {% if row.format_version > dbt_dedup._format_version() %}
        {{ return(dict(dbt_dedup._blank_ledger(), state='later', format_version=row.format_version)) }}
    {% elif row.fingerprint == 'withdrawn' %}
        {% set state = 'withdrawn' %}
    {% elif row.get('writing') %}
        {% set state = 'writing' %}
    {% else %}
        {% set state = 'marked' if row.dirty_partitions else 'settled' %}
    {% endif %}

    {% set definition = fromjson(row.definition) %}
    {% set ledger = dict(dbt_dedup._blank_ledger(), **row) %}
    {% do ledger.update(definition) %}
    {{ return(dict(
        ledger,
        table=table,
        state=state,
        parts=definition.rule,
        checksum=row.checksum_text,
        seam=row.seam_text,
        next_seam=row.next_seam_text,
        loads=fromjson(row.loads) if row.get('loads') else none
    )) }}
{% endmacro %}


{# What `_inspect` would read from a ledger that was just created. An older ledger gets from here what it lacks. #}
{% macro _blank_ledger() %}
    {{ return({
        'state': 'writing', 'format_version': dbt_dedup._format_version(), 'fingerprint': none, 'definition': none,
        'seam': none, 'next_seam': none, 'covered_to': none, 'covered_rows': 0, 'stored_rows': 0, 'row_count': 0,
        'batch_plan': none, 'batches_done': 0, 'partitions': 0, 'dirty_partitions': 0,
        'checksum': '0', 'hash_version': 1, 'hashes': 1, 'written_at': none, 'revision': none, 'loads': none,
        'raw': none, 'parts': none, 'build': none, 'identifier': none, 'schema': none, 'home': none, 'moved': false,
        'side': 'missing', 'side_rows': none, 'watermark_rows': none, 'published': none,
    }) }}
{% endmacro %}


{% macro _later_format(table, ledger) %}
    {{ return(
        'the ledger ' ~ table.identifier ~ ' has format version ' ~ ledger.format_version
        ~ ', and this release reads up to version ' ~ dbt_dedup._format_version()
        ~ '. Upgrade dbt_dedup, or drop the ledger and run the model.'
    ) }}
{% endmacro %}


{# Whether `table` has the columns of a ledger, and not just the name. #}
{% macro _is_ledger(table) %}
    {% set present = adapter.get_columns_in_relation(table) | map(attribute='name') | map('lower') | list %}
    {% set columns = dbt_dedup._ledger_columns() %}
    {{ return(not columns[:columns.index('reason')] | reject('in', present) | list) }}
{% endmacro %}


{# Whether `rule` shows other columns or hides other tombstones than `ledger` records. A view needs no rebuild then. #}
{% macro _is_reshaped(rule, ledger) %}
    {% set has_new_columns = rule.raw.columns != ledger.raw.columns %}
    {{ return(has_new_columns or dbt_dedup._differing_settings(rule.raw, ledger.raw, ['reshape']) != []) }}
{% endmacro %}
