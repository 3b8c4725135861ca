{# Decides which rows a run carries forward. No count and no ledger decides that: only the rows themselves do. #}

{#
    The kept store's `remember`. It gives a memory, the fields of `_remember_nothing`, and:

    marks         the names of the marks that the helper will have
    own_columns   all the columns that it will have beyond those of the memory
    carried       the rowsets that a rebuild takes in
#}
{% macro _remember_kept_rows(run) %}
    {% set mark = dbt_dedup._kept_mark(run.rule, run.relations.model, run.relations.own.kept) %}
    {% set memory = (dbt_dedup._rows_to_carry if run.mode.starts_blank else dbt_dedup._rows_kept_here)(run, mark) %}
    {% set own_columns = [] %}
    {% for name in ['_dedup_lost_at', '_dedup_is_pinned'] + memory.marks %}
        {% do own_columns.append({'quoted': name}) %}
    {% endfor %}
    {{ return(dict(memory, own_columns=own_columns)) }}
{% endmacro %}


{#
    For a run that goes on from the helper. One that an earlier release made, or that was renamed, gets today's `mark`.
#}
{% macro _rows_kept_here(run, mark) %}
    {% set keeper = run.keepers[0] %}
    {% set upgrades = [] %}
    {% for name in ['_dedup_is_pinned', mark.name] if not dbt_dedup._find_column(keeper.columns, name) %}
        {% do upgrades.append(
            {'kind': 'add_column', 'target': keeper.table, 'name': name, 'type': run.rule.engine.flag_type}
        ) %}
    {% endfor %}
    {{ return(dict(
        dbt_dedup._memory_of(run.rule, keeper.table, keeper.columns),
        marks=(keeper.marks | map(attribute='name') | list + [mark.name]) | unique | list,
        upgrades=upgrades,
        abandoned=none,
        carried=[]
    )) }}
{% endmacro %}


{#
    For a build: the rows of every keeper, and those of the model's table that no keeper has. The table may have been
    an incremental model since the keeper was written, or the keeper may have been damaged.
#}
{% macro _rows_to_carry(run, mark) %}
    {% set carried = [] %}
    {% for keeper in ([] if run.discards else run.keepers) %}
        {% set rowset = {'sql': 'select * from ' ~ keeper.table, 'columns': keeper.columns, 'table': keeper.table} %}
        {% do dbt_dedup._refuse_unfit(run, rowset, dbt_dedup._unfit_for_keeping(run.rule, rowset, true)) %}
        {% do carried.append(dict(rowset, is_pinned=dbt_dedup._pinned_in(run, keeper, mark))) %}
    {% endfor %}

    {% set unkept = dbt_dedup._unkept_rows(run, carried) %}
    {% set fault = dbt_dedup._unfit_for_keeping(run.rule, unkept, false) if unkept else none %}
    {% set has_sound_keeper = carried and run.served.condition != 'kept_damaged' %}
    {% set abandoned = none %}
    {% if fault and has_sound_keeper %}
        {% set abandoned = dict(unkept, advice='They could not be kept, because ' ~ fault) %}
    {% elif unkept %}
        {% do dbt_dedup._refuse_unfit(run, unkept, fault) %}
        {% set abandoned = dbt_dedup._disputed_rows(run.rule, unkept, carried) %}
        {# Nothing says by which rule they won. #}
        {% do carried.append(dict(unkept, is_pinned='1 = 1')) %}
    {% endif %}

    {% set sources = [] %}
    {% for rowset in carried %}
        {% do sources.append(dict(rowset, sql='(\n' ~ rowset.sql ~ '\n) as _dedup_carried')) %}
    {% endfor %}
    {% set memory = dbt_dedup._gather_memory(run.rule, sources, true) %}
    {{ return(dict(memory, marks=[mark.name], upgrades=[], abandoned=abandoned, carried=carried)) }}
{% endmacro %}


{#
    The condition for the rows of `keeper` to pin. If the rule has changed, they include all that nothing had replaced.
#}
{% macro _pinned_in(run, keeper, mark) %}
    {% if keeper.marks %}
        {% set has_same_rule = keeper.marks[-1].ranking == mark.ranking %}
    {% else %}
        {% set has_same_rule = run.served.ledger and run.served.ledger.fingerprint == run.rule.fingerprint %}
    {% endif %}
    {% if has_same_rule %}
        {{ return(dbt_dedup._was_pinned(keeper.columns)) }}
    {% endif %}
    {{ return('_dedup_lost_at is null' if dbt_dedup._find_column(keeper.columns, '_dedup_lost_at') else '1 = 1') }}
{% endmacro %}


{# The rowset of the rows of the model's table that are in none of the rowsets `kept`. None if there are none. #}
{% macro _unkept_rows(run, kept) %}
    {% if run.discards or not dbt_dedup._has_real_table(run) %}
        {{ return(none) }}
    {% endif %}
    {% set unkept = dbt_dedup._rows_of_model(run) %}
    {% set last_fill = run.served.ledger.parts.get('fill') if run.served.ledger else none %}
    {% set were_filled = last_fill.columns if last_fill else [] %}
    {% set wanted = dbt_dedup._copied_columns(run.rule) | rejectattr('name', 'in', were_filled) | list %}
    {% for rowset in kept %}
        {% do unkept.update(dbt_dedup._rows_lacking_in(run.rule, unkept, rowset.sql, rowset.columns, wanted)) %}
    {% endfor %}
    {{ return(unkept if not kept or dbt_dedup._count_rows(unkept.sql) else none) }}
{% endmacro %}


{#
    The part of `unkept` that one of the rowsets `kept` has too, but with other values. Only one version of a row can
    be kept, and nothing says which is right. None if nothing was kept.
#}
{% macro _disputed_rows(rule, unkept, kept) %}
    {% set identity = dbt_dedup._each_once(rule.key + rule.id + [rule.ingested_at] + dbt_dedup._columns_in_order(rule)) %}
    {% set unknown = dict(unkept) %}
    {% for rowset in kept %}
        {% do unknown.update(dbt_dedup._rows_lacking_in(rule, unknown, rowset.sql, rowset.columns, identity)) %}
    {% endfor %}
    {% set disputed = dbt_dedup._rows_lacking_in(rule, unkept, unknown.sql, unknown.columns, identity) %}
    {{ return(dict(disputed, advice='The kept rows have the same ones with other values, and those are shown.') if kept else none) }}
{% endmacro %}


{% macro _refuse_unfit(run, rowset, fault) %}
    {% if fault %}
        {% do dbt_dedup._stop(run,
            'the rows of ' ~ rowset.table.identifier ~ ' must be kept, but ' ~ fault
            ~ ' Alter that table, or the model.'
            ~ dbt_dedup._how_to_discard(run)
        ) %}
    {% endif %}
{% endmacro %}


{# Why the rows of `rowset` would not come through whole under `rule`, or none. Only a keeper `has_tombstones`. #}
{% macro _unfit_for_keeping(rule, rowset, has_tombstones) %}
    {% set needed = rule.key + [rule.ingested_at] + dbt_dedup._columns_in_order(rule) %}
    {% do needed.extend(rule.id) if rule.null_keys == 'keep' %}
    {% do needed.append(rule.generation) if rule.generation %}
    {% do needed.extend(dbt_dedup._columns_read(rule, rule.deleted_when)) if rule.deleted_when and has_tombstones %}
    {% for column in needed if not dbt_dedup._as_found_in(rule, rowset.columns, column) %}
        {{ return("it has no column '" ~ (column.expression or column.name) ~ "', which the rule needs.") }}
    {% endfor %}

    {# Each check is a condition that no row may meet, and the fault if one does. #}
    {% set checks = [] %}
    {% for column in rule.columns %}
        {% set old = dbt_dedup._as_found_in(rule, rowset.columns, column) or column %}
        {% set old_type = dbt_dedup._bare_type(old) %}
        {% set new_type = dbt_dedup._bare_type(column) %}
        {% set fault = "its column '" ~ old.name ~ "' is " ~ old_type ~ ', and as ' ~ new_type
            ~ ' its values would change.' %}
        {% set times = [dbt_dedup._time_type(old_type), dbt_dedup._time_type(new_type)] | select | list %}
        {% set zoned_times = times | selectattr('kind', 'equalto', 'zoned') | list %}
        {% set gains_or_loses_zone = times | length == 2 and zoned_times | length == 1 %}
        {% if gains_or_loses_zone %}
            {# The connection's zone would decide what they become. #}
            {{ return(fault) }}
        {% elif old_type != new_type %}
            {% set there_and_back = 'cast(cast(' ~ old.quoted ~ ' as ' ~ new_type ~ ') as ' ~ old_type ~ ')' %}
            {% set survives = dbt_dedup._same(dbt_dedup._as_text(there_and_back), dbt_dedup._as_text(old.quoted)) %}
            {% do checks.append(('not (' ~ survives ~ ')', fault)) %}
        {% endif %}
    {% endfor %}
    {% set stamp = dbt_dedup._as_found_in(rule, rowset.columns, rule.ingested_at) %}
    {% do checks.append((stamp.quoted ~ ' is null', "some have no '" ~ rule.ingested_at.name ~ "'.")) %}

    {% for condition, fault in checks %}
        {% if dbt_dedup._query(
            'select 1 as found from (\n' ~ rowset.sql ~ '\n) as _dedup_carried where ' ~ condition ~ ' limit 1'
        ) %}
            {{ return(fault) }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{#
    Logs what a rebuild does to the rows that it carries.
    Returns a warning if the model's new SQL would have changed them.
#}
{% macro _check_carried_rows(run, pick) %}
    {% set rule = run.rule %}
    {% for rowset in run.memory.carried %}
        {% set name = rowset.table.identifier %}
        {% do dbt_dedup._progress(rule.name, 'adopting the rows of the table ' ~ name)
            if name == run.relations.model.identifier %}
        {% for column in rule.columns if not dbt_dedup._as_found_in(rule, rowset.columns, column) %}
            {% do dbt_dedup._progress(rule.name,
                "the column '" ~ column.name ~ "' is NULL in the rows of " ~ name ~ ' that RAW no longer has'
            ) %}
        {% endfor %}
    {% endfor %}

    {% set has_new_sql = run.served.ledger and run.served.ledger.parts.sql != rule.parts.sql %}
    {% if not run.memory.rows or not has_new_sql %}
        {{ return([]) }}
    {% endif %}
    {# RAW cannot have purged a young row, so if it lacks one, the new SQL must have dropped or changed it. #}
    {% set is_young = rule.ingested_at.quoted ~ ' >= ' ~ dbt_dedup._stamp(rule, pick.cutoff) %}
    {% set query -%}
{{ rule.with_raw }},
{{ dbt_dedup._remembered_cte(rule, run.memory, is_young) }}
select count(*) as strays from _dedup_remembered where _dedup_copy > 0 and {{ is_young }}
    {%- endset %}
    {% set strays = dbt_dedup._query(query)[0].strays %}
    {{ return([
        dbt_dedup._figure(strays) ~ " kept rows are younger than retention, yet the model's new SQL does not give them."
        ~ ' They stay. If it was meant to drop or change them, delete them from ' ~ run.work.kept.identifier
        ~ ' and from the model, and run it again.'
    ] if strays else []) }}
{% endmacro %}
