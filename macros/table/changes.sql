{#
    Step 3 of a table. It returns `queries` for the shown keys whose survivor may have changed, and `warnings`.
    They are the keys that have a new row, and those that RAW or the table has where either is in doubt.
#}
{% macro _find_changes(start, pick, count) %}
    {% set m, state, table = start.m, start.state, start.m.helpers.model %}
    {% set key, table_key = m.shown_key, dbt_dedup._on_model(m, m.shown_key) %}
    {% set covered, is_new = dbt_dedup._stamped_by(m, pick.candidate), dbt_dedup._stamped_after(m, state.covered_to) %}
    {% set keys = [dbt_dedup._keys_sql(key, '_dedup_raw', is_new ~ ' and ' ~ covered)] if count.covered_rows != count.settled_rows else [] %}
    {% if m.keeps and pick.candidate != state.covered_to %}
        {% do keys.append(dbt_dedup._keys_sql(key, m.helpers.kept, is_new ~ ' and ' ~ covered)) %}
    {% endif %}

    {% set doubt = '1 = 1' if count.forced == '1 = 1' or state.writing and m.keeps else dbt_dedup._in_doubt(m, state, count) %}
    {% if doubt %}
        {% set times = dbt_dedup._on_model(m, [m.seam, m.ingested_at]) %}
        {% set in_table = '1 = 1' if doubt == '1 = 1' or times | length < 2 else dbt_dedup._in_doubt(dict(m, seam=times[0], ingested_at=times[1]), state, count) %}
        {% do keys.extend([dbt_dedup._keys_sql(key, '_dedup_raw', doubt ~ ' and ' ~ covered), dbt_dedup._keys_sql(table_key, table, in_table)]) %}
    {% endif %}

    {# A purged tombstone leaves no trace in RAW or in the table, but its key is one that the table lacks. #}
    {% if m.keeps %}
        {% do keys.append(dbt_dedup._keys_sql(key, m.helpers.kept)) if doubt == '1 = 1' %}
    {% elif doubt and doubt != '1 = 1' and (state.writing or m.deleted_when and not m.seam_in_key) %}
        {% set present = '' if m.hides_key else ' except ' ~ dbt_dedup._keys_sql(table_key, table) %}
        {% do keys.append('select * from (' ~ dbt_dedup._keys_sql(key, '_dedup_raw', covered) ~ present ~ ') as absent') %}
    {% endif %}
    {{ return({'queries': keys, 'warnings': [dbt_dedup._found_damage(m, state, count.settled_rows, 'the live tail')] if count.tail_changed and not count.damaged else []}) }}
{% endmacro %}


{# The condition that a row lies where RAW may have lost or changed rows, or a killed run may have written. None if there is no such place. #}
{% macro _in_doubt(m, state, count) %}
    {% set places = [dbt_dedup._in_live_tail(m, state.seam)] if count.tail_changed or count.forced or state.writing else [] %}
    {% do places.append(dbt_dedup._stamped_after(m, state.covered_to)) if state.writing %}
    {% if count.suspect_partitions %}
        {% do places.append(
            dbt_dedup._in_ranges(m, count.ranges) ~ ' and ' ~ dbt_dedup._partition_start(m, dbt_dedup._local_time(m, m.seam, m.seam.quoted))
            ~ ' in (select partition_start from ' ~ m.helpers.ledger ~ " where reason in ('damage', 'repair'))"
        ) %}
    {% endif %}
    {{ return('(' ~ places | join('\n        or ') ~ ')' if places else none) }}
{% endmacro %}


{% macro _stage_keys(m, queries) %}
    {{ return(dbt_dedup._stage(m, m.with_raw ~ '\nselect distinct * from (\n    ' ~ queries | join('\n    union all\n    ') ~ '\n) as _dedup_changed', m.shown_key | length)) }}
{% endmacro %}


{#
    Statements that replace the survivors of the `changed` keys, which it stages. None if there are none.
    The ledger first notes that the table is being written, so that a run that finds it ahead resumes.
#}
{% macro _replace_survivors(start, pick, count, changed) %}
    {% set m, state = start.m, start.state %}
    {% if not changed %}
        {{ return([]) }}
    {% endif %}
    {% set keys = dbt_dedup._stage_keys(m, changed) %}

    {# With the seam in the key, those keys have no rows in the partitions that nothing touched. #}
    {% set scope = '1 = 1' %}
    {% if m.seam_in_key and not m.hides_key and m.seam.name in m.shown | map(attribute='name') | list and not count.forced and not state.writing %}
        {% set scope = dbt_dedup._in_live_tail(m, state.seam) %}
        {% set scope = '(' ~ dbt_dedup._in_ranges(m, count.ranges) ~ ' or ' ~ scope ~ ')' if count.repaired_partitions else scope %}
    {% endif %}
    {% set winners = dbt_dedup._winners_sql(m, dbt_dedup._stamped_by(m, pick.candidate) ~ ' and ' ~ scope, keys) %}
    {{ return(
        [dbt_dedup._record_sql(m, {'writing': 'true', 'stored_rows': 0})]
        + adapter.dispatch('replace_rows', 'dbt_dedup')(dict(m, key=dbt_dedup._on_model(m, m.shown_key)), keys, scope, winners)
    ) }}
{% endmacro %}


{#
    The two ways in which an engine's `replace_rows` puts the query `winners` in the place of the rows
    that have one of `keys`, all of which meet `scope`. This one is for a transaction only.
#}
{% macro _delete_and_insert_sql(m, keys, scope, winners) %}
    {% set table, held, stamp = m.helpers.model, dbt_dedup._is_held(m), dbt_dedup._on_model(m, [m.ingested_at]) %}
    {{ return([
        'delete from ' ~ table ~ '\nwhere ' ~ scope ~ '\n    and exists (select 1 from ' ~ keys ~ ' where ' ~ dbt_dedup._has_key(m.key) ~ ')\n    and ' ~ held,
        'insert into ' ~ table ~ ' (' ~ dbt_dedup._output_names(m) | join(', ') ~ ')\nselect * from (\n' ~ winners ~ '\n) as _dedup_winners\nwhere ' ~ held
        ~ ('\norder by ' ~ stamp[0].quoted if stamp else ''),
    ]) }}
{% endmacro %}


{# A key deletes its rows, and a winner is inserted. The winner's NULL in `_dedup_is_null` keeps it from matching, in a join that can be hashed. #}
{% macro _merge_sql(m, keys, scope, winners) -%}
    {%- set names = dbt_dedup._output_names(m) -%}
merge into {{ m.helpers.model }}
using (
    select * from (
        select
            {%- for column in m.key %}
            {{ column.quoted }} as _dedup_key_{{ loop.index }},
            {%- endfor %}
            {%- for name in names %}
            {{ name }} as _dedup_match_{{ loop.index }},
            {%- endfor %}
            cast(null as boolean) as _dedup_is_null
        from (
{{ winners }}
        ) as _dedup_winners
        union all
        select _dedup_keys.*, {% for name in names %}null, {% endfor %}_dedup_key_1 is null from {{ keys }} as _dedup_keys
    ) as _dedup_both
    where {{ dbt_dedup._is_held(m) }}
) as _dedup_changes
on {{ dbt_dedup._has_key(m.key) }} and ({{ m.key[0].quoted }} is null) = _dedup_is_null{{ ' and ' ~ scope if scope != '1 = 1' }}
when matched then delete
when not matched and _dedup_is_null is null then insert ({{ names | join(', ') }})
    values ({% for name in names %}_dedup_match_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}
