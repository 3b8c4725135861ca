{#
    Hashes that tell whether a row has changed.
    An engine's own follows its equality, and for some types misses more than that.
#}

{# `value`, which has the type of `column`, in a form whose hash shows any change. #}
{% macro _exact_form(engine, column, value) %}
    {% set is_coarse_text = column.collation and engine.hash_follows_collation %}
    {% set is_coarse = is_coarse_text or modules.re.search(engine.coarse_types, column.type | lower) %}
    {{ return(engine.exact_form | replace('?', value) if engine.exact_form and is_coarse else value) }}
{% endmacro %}


{#
    A hash of `columns` that is never stored.
    Each is cast as a table would hold it, since a hash may tell one precision from another.
#}
{% macro _row_hash(columns) %}
    {% set engine = dbt_dedup._traits() %}
    {% set values = [] %}
    {% for column in columns %}
        {% set type = (dbt_dedup._time_type(column.type) or {}).get('stored_as') %}
        {% set as_stored = 'cast(' ~ column.quoted ~ ' as ' ~ type ~ ')' if type else column.quoted %}
        {% do values.append(dbt_dedup._exact_form(engine, column, as_stored)) %}
    {% endfor %}
    {{ return(adapter.dispatch('row_hash', 'dbt_dedup')(values)) }}
{% endmacro %}


{#
    Each hash that checksums of this model have added up, as its `version` and its `sql`. Today's is the last.
    Ledgers hold their sums, so none of them may ever change.

    1   the engine's `row_hash`
    2   its `quick_row_hash`, if it has one
    3   the later of those, over exact forms. Only a model that has a coarse column moves to it.
#}
{% macro _checksum_hashes(rule) %}
    {% set values = rule.checked | map(attribute='quoted') | list
        + rule.order_by | map(attribute='expression') | list %}
    {% set values = values | unique(case_sensitive=true) | list %}
    {% set exact = [] %}
    {% for value in values %}
        {% set columns = rule.columns | selectattr('quoted', 'equalto', value) | list
            if rule.engine.exact_form
            else [] %}
        {% do exact.append(dbt_dedup._exact_form(rule.engine, columns[0], value) if columns else value) %}
    {% endfor %}

    {% set plain = adapter.dispatch('row_hash', 'dbt_dedup') %}
    {% set quick = adapter.dispatch('quick_row_hash', 'dbt_dedup') %}
    {% set hashes = [{'version': 1, 'sql': plain(values)}, {'version': 2, 'sql': quick(values, rule.columns)}] %}
    {% if exact != values %}
        {% do hashes.append({'version': 3, 'sql': quick(exact, rule.columns) or plain(exact)}) %}
    {% endif %}
    {{ return(hashes | selectattr('sql') | list) }}
{% endmacro %}
