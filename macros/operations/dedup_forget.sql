{# Removes a key that RAW no longer holds from a model and from every helper, then brings the model up to date. #}
{% macro dedup_forget(model=none, key=none) %}
    {% do dbt_dedup._check_call('dedup_forget', {'model': model, 'key': key}, [], varargs, kwargs) %}
    {% set node = dbt_dedup._node_named(model, 'dedup_forget') %}
    {# A bad key must stop the operation before it holds the lease. #}
    {% set built = dbt_dedup._built_model(node, dbt_dedup._own_relation(node)) %}
    {% set condition = dbt_dedup._key_condition(built.m, key, 'dedup_forget') if built.m else none %}
    {% set m, found, present = dbt_dedup._model_to_repair(built, 'dedup_forget') %}
    {% if present.flaw or m.raw.trial %}
        {% do dbt_dedup._stop(m, 'nothing was forgotten, because ' ~ (present.flaw ~ '. Run the model first.' if present.flaw else dbt_dedup._trial_problem())) %}
    {% endif %}
    {% set in_raw = dbt_dedup._query(m.with_raw ~ '\nselect count(*) as found from _dedup_raw where ' ~ condition)[0].found %}
    {% if in_raw %}
        {% do dbt_dedup._stop(m, 'RAW still holds ' ~ dbt_dedup._rows_text(in_raw) ~ ' of this key, which the next run would bring back, so nothing was forgotten. Delete the key from RAW first.') %}
    {% endif %}

    {% set tables, warnings = dbt_dedup._tables_with_keys(m, found.kinds, key) %}
    {% set removed = [] %}
    {% for table, condition in tables %}
        {% set rows = dbt_dedup._query('select count(*) as found from ' ~ table ~ ' where ' ~ condition)[0].found %}
        {% do removed.append(dbt_dedup._rows_text(rows) ~ ' from ' ~ table.identifier) if rows %}
    {% endfor %}
    {% do dbt_dedup._send(m, [dbt_dedup._claim_sql(dict(m, build=present.state.build), present.state, found.kinds)]) %}
    {% do dbt_dedup._send(m, dbt_dedup._forgetting_sql(m, present.state, tables)) %}
    {% do dbt_dedup._progress(m, 'removed ' ~ removed | join(', ') if removed else 'no helper held this key' if m.hides_key else 'neither the model nor a helper held this key') %}

    {# These steps count RAW afresh, and drop what an unfinished run has left. They also make a table that hides its key again. #}
    {% set conclusion = dbt_dedup._run_steps(dbt_dedup._continuation(m, found, dbt_dedup._inspect(m, found.kinds), '1 = 1' if m.hides_key and m.store == 'model' else none)) %}
    {% for warning in conclusion.warnings %}
        {% do dbt_dedup._progress(m, warning) if warning in conclusion.damage else warnings.append(warning) %}
    {% endfor %}
    {% do dbt_dedup._report(m, dict(conclusion, warnings=warnings)) %}
{% endmacro %}


{# The tables that hold rows by key, the model's first, each with its condition for `key`, and a warning for each that cannot be searched. #}
{% macro _tables_with_keys(m, kinds, key) %}
    {% set tables, warnings = [], [] %}
    {% set keys = [(m.relation, none if m.hides_key else dbt_dedup._on_model(m, m.key)), (m.own.kept, m.key), (m.own.hist, m.key), (m.own.live, m.key)] %}
    {% for table, columns in keys if columns and kinds.get(table.identifier) == 'table' %}
        {% do tables.append((table, dbt_dedup._key_condition(dict(m, key=columns), key, 'dedup_forget'))) %}
    {% endfor %}
    {% for table in dbt_dedup._set_aside_tables(m).taken %}
        {% set present, columns = dbt_dedup._columns_of(dbt_dedup._describe(m.relation, 'select * from ' ~ table)), [] %}
        {% for column in m.key %}
            {% do columns.append(dbt_dedup._as_found_in(m, present, column)) %}
        {% endfor %}
        {% if none in columns %}
            {% do warnings.append(table.identifier ~ ' lacks a column of the key, so it may still hold the key. Delete its rows there yourself.') %}
        {% else %}
            {% do tables.append((table, dbt_dedup._key_condition(dict(m, key=columns), key, 'dedup_forget'))) %}
        {% endif %}
    {% endfor %}
    {{ return((tables, warnings)) }}
{% endmacro %}


{# The ledger is marked as by a run that writes, so that a kill in between is not taken for tampering. #}
{% macro _forgetting_sql(m, state, tables) %}
    {% set statements = [dbt_dedup._record_sql(m, dict({'writing': 'true', 'stored_rows': 0, 'revision': 'null'}, **({} if m.keeps else {'row_count': 'null'})))] %}
    {% for table, condition in tables %}
        {% do statements.append('delete from ' ~ table ~ '\nwhere ' ~ condition ~ '\n    and ' ~ dbt_dedup._is_held(m)) %}
    {% endfor %}
    {% set counts = dict(dbt_dedup._kept_count(m) if m.keeps else {}, writing='false', stored_rows='(select count(*) from ' ~ m.helpers[m.store] ~ ')') %}
    {{ return(statements + ([] if state.writing else [dbt_dedup._record_sql(m, counts)])) }}
{% endmacro %}
