{# The writes that a run makes to a ledger. #}

{# A select list in the ledger's order: the SQL in `values`, and for the others `rest`, or else the column itself. #}
{% macro _ledger_row(values, rest=none) %}
    {% set outputs = [] %}
    {% for column in dbt_dedup._ledger_columns() %}
        {% do outputs.append(values[column] ~ ' as ' ~ column if column in values else rest or column) %}
    {% endfor %}
    {{ return(outputs | join(', ')) }}
{% endmacro %}


{#
    The text of the column `definition`. A ledger away from its model names the model's `schema`, and its own as
    `home`, which tells it from a backup. While it has `moved`, helpers may remain where they were before.
    `hashes` is the version of the hash that made all its checksums.
#}
{% macro _definition(run) %}
    {% set model = run.relations.model %}
    {% set definition = {
        'raw': run.rule.raw, 'rule': run.rule.parts, 'build': run.build, 'identifier': model.identifier
    } %}
    {% if run.relations.home.schema != model.schema %}
        {% do definition.update(schema=model.schema, home=run.relations.home.schema) %}
    {% endif %}
    {% do definition.update(moved=true) if run.former %}
    {% do definition.update(hashes=run.hash.version) if run.hash.version > 1 %}
    {{ return(dbt_dedup._json(definition)) }}
{% endmacro %}


{#
    The write that signs the model's row of `table`, and gives it `values`, which maps columns to SQL.
    The same statement takes the marks off the partitions that meet `cleared`.
#}
{% macro _record(run, table, values, cleared=none) %}
    {% set values = dict(values, **run.signature) %}
    {% if not cleared %}
        {{ return({'kind': 'update', 'target': table, 'set': values, 'where': "entry = 'model'"}) }}
    {% endif %}
    {% set both = {'dirty': 'false', 'reason': 'null'} %}
    {% for column, value in values.items() %}
        {% do both.update({column: "case when entry = 'model' then " ~ value ~ ' else ' ~ column ~ ' end'}) %}
    {% endfor %}
    {{ return(
        {'kind': 'update', 'target': table, 'set': both, 'where': "(entry = 'model' or dirty and " ~ cleared ~ ')'}
    ) }}
{% endmacro %}


{#
    The write that notes `values` before the stored rows change, so that a kill in between is not taken for tampering.
    It comes in a list, which is empty for a light run whose writes are one transaction: nothing can come between those.
#}
{% macro _opening_record(run, values) %}
    {% set is_atomic = not run.audits and run.rule.engine.transactions %}
    {{ return([] if is_atomic else [dbt_dedup._record(run, run.work.ledger, values)]) }}
{% endmacro %}


{% macro _rows_in(table) %}
    {{ return('(select count(*) from ' ~ table ~ ')') }}
{% endmacro %}


{# The row of a new ledger. It is withdrawn until the first count. #}
{% macro _blank_ledger_sql(run) %}
    {% set engine = run.rule.engine %}
    {% set values = {
        'format_version': dbt_dedup._format_version(),
        'hash_version': 1,
        'dirty': 'false',
        'writing': 'true',
        'counted_to': dbt_dedup._stamp(run.rule, none),
        'checksum': 'cast(0 as ' ~ engine.checksum_type ~ ')',
    } %}
    {% for column in ['covered_rows', 'stored_rows', 'batches_done', 'row_count'] %}
        {% do values.update({column: 'cast(0 as ' ~ engine.count_type ~ ')'}) %}
    {% endfor %}
    {% for column in ['seam', 'next_seam', 'partition_start', 'checked_at'] %}
        {% do values.update({column: dbt_dedup._bound(none)}) %}
    {% endfor %}

    {% set definition = dbt_dedup._text(dbt_dedup._definition(run)) %}
    {% set texts = dict(run.signature, entry="'model'", fingerprint="'withdrawn'", definition=definition) %}
    {% for column in dbt_dedup._ledger_columns() if column not in values %}
        {% do values.update({column: dbt_dedup._as_text(texts.get(column, 'null'))}) %}
    {% endfor %}
    {{ return('select ' ~ dbt_dedup._ledger_row(values)) }}
{% endmacro %}


{#
    The write that makes this run the holder of the model's own ledger, which it has read as `ledger`.
    Each form fails if another run got there first.
#}
{% macro _claim(run, ledger) %}
    {% set table = run.relations.own.ledger %}
    {% if table.identifier not in run.kinds %}
        {{ return({'kind': 'create', 'target': table, 'rows': dbt_dedup._blank_ledger_sql(run), 'fence': none}) }}
    {% elif ledger is none %}
        {{ return(dbt_dedup._replace_ledger(run, table, dbt_dedup._blank_ledger_sql(run), 'count(*) = 1')) }}
    {% elif ledger.format_version == 1 %}
        {{ return(dbt_dedup._from_format_1(run, table)) }}
    {% endif %}
    {% set fence = dbt_dedup._fence_sql(run.rule.name, table, run.holder, ledger) %}
    {{ return(dict(dbt_dedup._record(run, table, {}), fence=fence)) }}
{% endmacro %}


{# For a ledger that can name no holder yet. `is_taken` says of its model rows that another run has replaced it. #}
{% macro _replace_ledger(run, table, rows, is_taken) %}
    {% set message = 'dbt_dedup: ' ~ run.rule.name
        ~ ': another run has taken the ledger, so this one has changed nothing.' %}
    {% set fence -%}
select {{ dbt_dedup._zero_or_error(is_taken, dbt_dedup._text(message)) }} as is_lost
from {{ table }} where entry = 'model'
    {%- endset %}
    {% set width = dbt_dedup._ledger_columns() | length %}
    {{ return({'kind': 'replace', 'target': table, 'rows': rows, 'width': width, 'fence': fence}) }}
{% endmacro %}
