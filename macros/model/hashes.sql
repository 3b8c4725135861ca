{# Hashes that tell whether a row has changed. An engine's own follows its equality, and for some types misses more than that. #}

{# `values`, each in a form whose hash shows any change. Their types are those of RAW's columns `origins`. #}
{% macro _exact_values(m, values, origins) %}
    {% set coarse, exact = [], [] %}
    {% for column in m.columns if m.engine.exact_form and (column.collation or modules.re.search(m.engine.coarse_types, column.type | lower)) %}
        {% do coarse.append(column.quoted) %}
    {% endfor %}
    {% for value, origin in zip(values, origins) %}
        {% do exact.append(m.engine.exact_form | replace('?', value) if origin in coarse else value) %}
    {% endfor %}
    {{ return(exact) }}
{% endmacro %}


{# A hash of the columns `names` that is never stored. They are cast as a table would hold them, since a hash may tell one precision from another. #}
{% macro _row_hash(m, names, origins=none) %}
    {% set values = [] %}
    {% for name, origin in zip(names, origins or names) %}
        {% set column = m.columns | selectattr('quoted', 'equalto', origin) | list %}
        {% set type = (dbt_dedup._time_type(column[0].type) or {}).get('stored_as') if column else none %}
        {% do values.append('cast(' ~ name ~ ' as ' ~ type ~ ')' if type else name) %}
    {% endfor %}
    {{ return(adapter.dispatch('row_hash', 'dbt_dedup')(dbt_dedup._exact_values(m, values, origins or names))) }}
{% endmacro %}


{#
    The hash that checksums add up, as `sql` and its `version`, and the `older` ones in the same form.
    A checksum is compared by the hash that made it, and then stored by today's. So none of them may ever change.

    1   the engine's `row_hash`
    2   its `quick_row_hash`, if it has one
    3   the later of those, over exact forms. Only a model that has a coarse column moves to it.
#}
{% macro _row_hashes(m) %}
    {% set expressions = (m.checked | map(attribute='quoted') | list + m.order_by | map(attribute='expression') | list) | unique(case_sensitive=true) | list %}
    {% set plain, quick = adapter.dispatch('row_hash', 'dbt_dedup'), adapter.dispatch('quick_row_hash', 'dbt_dedup') %}
    {% set exact = dbt_dedup._exact_values(m, expressions, expressions) %}
    {% set hashes = [
        {'version': 1, 'sql': plain(expressions)},
        {'version': 2, 'sql': quick(expressions, m.columns)},
        {'version': 3, 'sql': (quick(exact, m.columns) or plain(exact)) if exact != expressions else none},
    ] | selectattr('sql') | list %}
    {{ return(dict(hashes[-1], older=hashes[:-1])) }}
{% endmacro %}
