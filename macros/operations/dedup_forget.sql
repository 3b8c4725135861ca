{# Removes a key that RAW no longer holds from a model and from every helper, then brings the model up to date. #}
{% macro dedup_forget(model=none, key=none) %}
    {% do dbt_dedup._check_call('dedup_forget', {'model': model, 'key': key}, [], varargs, kwargs) %}
    {% set node = dbt_dedup._node_named(model, 'dedup_forget') %}
    {% set built = dbt_dedup._built_model(node, dbt_dedup._own_relation(node)) %}
    {# A bad key must stop the operation before it holds the lease. #}
    {% set values = dbt_dedup._key_argument(built.rule, key, 'dedup_forget') if built.rule else none %}
    {% set run = dbt_dedup._start_update(dbt_dedup._open_operation(built, 'dedup_forget')) %}
    {% set rule = run.rule %}

    {% set holders = dbt_dedup._tables_with_keys(run) %}
    {% do dbt_dedup._refuse_to_forget(run, holders.tables, values) %}
    {% do dbt_dedup._progress(rule.name, 'forgetting the key ' ~ dbt_dedup._key_text(values)) %}
    {% do dbt_dedup._erase_key(run, holders, values) %}

    {#
        A run now counts RAW afresh, and drops what an unfinished one has left.
        A table that hides its key is made again.
    #}
    {% set repair = dbt_dedup._repair_of() if rule.hides_key and run.store.copies_rows else none %}
    {% set run = dbt_dedup._start_update(dbt_dedup._look_around(run), repair) %}
    {% set conclusion = dbt_dedup._run(run) %}
    {# The user has deleted from RAW on purpose, so that is no cause for a warning. #}
    {% for damage in conclusion.damage %}
        {% do dbt_dedup._progress(rule.name, damage) %}
    {% endfor %}
    {% set warnings = holders.warnings + conclusion.warnings | reject('in', conclusion.damage) | list %}
    {% do dbt_dedup._report(run, dict(conclusion, warnings=warnings)) %}
{% endmacro %}


{#
    The `tables` that hold rows by key, the model's first, each as its `table` and the `columns` of the key there.
    Also their `unlocking`, and `warnings` for those that cannot be searched.
#}
{% macro _tables_with_keys(run) %}
    {% set rule = run.rule %}
    {% set tables = [] %}
    {% for role in run.store.derived if run.kinds.get(run.work[role].identifier) == 'table' %}
        {% if role != 'model' %}
            {% do tables.append({'table': run.work[role], 'columns': rule.key}) %}
        {% elif not rule.hides_key %}
            {% do tables.append({'table': run.work.model, 'columns': dbt_dedup._on_model(rule, rule.key)}) %}
        {% endif %}
    {% endfor %}

    {% set warnings = [] %}
    {% set aside = dbt_dedup._set_aside_tables(run.relations.model) %}
    {% for table in aside.taken %}
        {% set present = dbt_dedup._describe_table(run.relations.model, table) %}
        {% set columns = [] %}
        {% for column in rule.key %}
            {% set found = dbt_dedup._as_found_in(rule, present, column) %}
            {# In another type, the text `010` could match the number 10, which is another key. #}
            {% set needs_text = found
                and found.type != column.type
                and column.type.lower().startswith(rule.engine.text_type) %}
            {% do columns.append(dict(column, quoted=dbt_dedup._value_text(found)) if needs_text else found) %}
        {% endfor %}
        {% if none in columns %}
            {% do warnings.append(
                table.identifier
                ~ ' lacks a column of the key, so it may still hold the key. Delete its rows there yourself.'
            ) %}
        {% else %}
            {% do tables.append({'table': table, 'columns': columns}) %}
        {% endif %}
    {% endfor %}
    {{ return({'tables': tables, 'unlocking': aside.unlocking, 'warnings': warnings}) }}
{% endmacro %}


{% macro _refuse_to_forget(run, tables, values) %}
    {% set rule = run.rule %}
    {% if run.obstacle %}
        {% do dbt_dedup._stop(run, 'nothing was forgotten, because ' ~ run.obstacle ~ '. Run the model first.') %}
    {% elif rule.raw.trial %}
        {% do dbt_dedup._stop(run, 'nothing was forgotten, because ' ~ dbt_dedup._trial_problem()) %}
    {% endif %}

    {% set raw = {'table': '(\n' ~ rule.sql ~ '\n) as _dedup_raw', 'columns': rule.key} %}
    {% for value in values %}
        {% if value.is_doubtful and dbt_dedup._may_be_misread(rule, [raw] + tables, loop.index0, value.text) %}
            {% do dbt_dedup._stop(run,
                "nothing was forgotten, because YAML has read the value of '" ~ value.name ~ "' as " ~ value.text
                ~ ', and it may have been spelled otherwise: 0010 is read as 8, and no as false.'
                ~ ' Put the value in quotes.'
            ) %}
        {% endif %}
    {% endfor %}

    {% set in_raw = dbt_dedup._count_rows(
        'select 1 as found from ' ~ raw.table ~ ' where ' ~ dbt_dedup._has_values(rule, rule.key, values)
    ) %}
    {% if in_raw %}
        {% do dbt_dedup._stop(run,
            'RAW still holds ' ~ dbt_dedup._rows_text(in_raw) ~ ' of this key, which the next run would bring back,'
            ~ ' so nothing was forgotten. Delete the key from RAW first.'
        ) %}
    {% endif %}
{% endmacro %}


{#
    Whether the user may have meant another value than `text` for the key's column at `position`.
    For a whole number, that is so if one of `tables` holds a text that YAML would read as the same number.
#}
{% macro _may_be_misread(rule, tables, position, text) %}
    {% set holds_numbers = modules.re.search('(?i)int|^(dec|num|float|double|real)', rule.key[position].type) %}
    {% if not dbt_dedup._full_match('-?\\d+', text) %}
        {{ return(not holds_numbers) }}
    {% elif holds_numbers %}
        {{ return(false) }}
    {% endif %}

    {% set spellings = [] %}
    {% for spelling in dbt_dedup._other_spellings(text | int) %}
        {% do spellings.append(dbt_dedup._text(spelling)) %}
    {% endfor %}
    {% for holder in tables %}
        {% set held = 'lower(' ~ dbt_dedup._value_text(holder.columns[position]) ~ ')' %}
        {% set query -%}
select 1 as found
from {{ holder.table }}
where regexp_replace(replace({{ held }}, '_', ''), '^[-+0]+', '') in ({{ spellings | join(', ') }})
    and {{ held }} <> {{ dbt_dedup._text(text) }}
    and regexp_replace({{ held }}, '^[1-9][0-9]*', '') <> ''
limit 1
        {%- endset %}
        {% if dbt_dedup._query(query) %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}


{# `number` in the bases that YAML reads, without sign and leading zeros: 10, 8, 16, 2, and 60 as in `12:30`. #}
{% macro _other_spellings(number) %}
    {% set spellings = [] %}
    {% for base, prefix in [(10, ''), (8, ''), (8, 'o'), (16, 'x'), (2, 'b'), (60, '')] %}
        {% set rest = [number | abs] %}
        {% set digits = [] %}
        {% for _ in range(4 * number | string | length) %}
            {% if rest[-1] %}
                {% set digit = rest[-1] % base %}
                {% do digits.append(('0' ~ digit)[-2:] if base == 60 else '0123456789abcdef'[digit]) %}
                {% do rest.append(rest[-1] // base) %}
            {% endif %}
        {% endfor %}
        {% do spellings.append(prefix ~ (digits | reverse | join(':' if base == 60 else '')).lstrip('0')) %}
    {% endfor %}
    {{ return(spellings) }}
{% endmacro %}


{# The ledger is marked as by a run that writes, so that a kill in between is not taken for tampering. #}
{% macro _erase_key(run, holders, values) %}
    {% set deletes = [] %}
    {% set removed = [] %}
    {% for holder in holders.tables %}
        {% set condition = dbt_dedup._has_values(run.rule, holder.columns, values) %}
        {% set rows = dbt_dedup._count_rows('select 1 as found from ' ~ holder.table ~ ' where ' ~ condition) %}
        {% do removed.append(dbt_dedup._rows_text(rows) ~ ' from ' ~ holder.table.identifier) if rows %}
        {% if run.rule.truncated_when and holder.table.identifier == run.work.kept.identifier %}
            {% do deletes.append(dbt_dedup._blank_markers(run, condition)) %}
            {% set condition = condition ~ ' and not ' ~ run.rule.is_marker %}
        {% endif %}
        {% do deletes.append({'kind': 'delete', 'target': holder.table, 'where': condition}) %}
    {% endfor %}

    {% set opening = {'writing': 'true', 'stored_rows': 0, 'revision': 'null'} %}
    {% set closing = {'writing': 'false', 'stored_rows': dbt_dedup._rows_in(run.work[run.store.counted])} %}
    {% if run.store.outlives_raw %}
        {% do closing.update(row_count=dbt_dedup._rows_in(run.work.kept)) %}
    {% else %}
        {# Without its count, the second table is derived again. #}
        {% do opening.update(row_count='null') %}
    {% endif %}
    {% set writes = [{'kind': 'verbatim', 'sql': holders.unlocking}, dbt_dedup._record(run, run.work.ledger, opening)]
        + deletes %}
    {# What an unfinished run was writing is still in doubt afterwards. #}
    {% do writes.append(dbt_dedup._record(run, run.work.ledger, closing)) if run.ledger.state != 'writing' %}
    {% do dbt_dedup._write(run, [dbt_dedup._claim(run, run.ledger)]) %}
    {% do dbt_dedup._write(run, writes) %}

    {% set nothing = 'no helper held this key'
        if run.rule.hides_key
        else 'neither the model nor a helper held this key' %}
    {% do dbt_dedup._progress(run.rule.name, 'removed ' ~ removed | join(', ') if removed else nothing) %}
{% endmacro %}


{#
    The write that turns the kept markers which meet `condition` into markers without a key, and without any value
    that does not place them. Deleting them would bring back the rows of other keys that they have ended.
#}
{% macro _blank_markers(run, condition) %}
    {% set rule = run.rule %}
    {% set needed = dbt_dedup._columns_in_order(rule) + dbt_dedup._columns_read(rule, rule.truncated_when)
        + rule.id + [rule.ingested_at] %}
    {% set blanks = {} %}
    {% for column in run.memory.columns if not dbt_dedup._column_named(needed, column.name) %}
        {% do blanks.update({column.quoted: 'null'}) %}
    {% endfor %}
    {% set markers = condition ~ ' and ' ~ rule.is_marker %}
    {% set needs_the_key = rule.key | rejectattr('quoted', 'in', blanks) | list %}
    {% if needs_the_key and dbt_dedup._count_rows('select 1 as found from ' ~ run.work.kept ~ ' where ' ~ markers) %}
        {% do dbt_dedup._stop(run,
            'nothing was forgotten, because a row of this key marks a truncate, and cannot do that without the key.'
            ~ ' Add a marker that has no key to RAW, run the model, and delete that row from ' ~ run.work.kept.identifier ~ '.'
        ) %}
    {% endif %}
    {{ return({'kind': 'update', 'target': run.work.kept, 'set': blanks, 'where': markers}) }}
{% endmacro %}
