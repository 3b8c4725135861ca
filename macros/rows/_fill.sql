{# The SQL of `deduplicate` with `fill`, which is what `_fill_argument` gives. `columns` is the user's argument. #}
{% macro _deduplicate_and_fill(input, key, terms, null_keys, fill, columns) %}
    {% set names = dbt_dedup._input_names(input, columns, 'deduplicate: `columns`') %}
    {% if names == [] %}
        {{ return(dbt_dedup._unbuilt_input_sql(input)) }}
    {% endif %}
    {% set key_columns = [] %}
    {% for expression in key %}
        {% do key_columns.append({'quoted': expression}) %}
    {% endfor %}
    {% set rule = {
        'key': key_columns,
        'full_order': terms,
        'generation': none,
        'fill': dbt_dedup._named_fill(fill, names, key + terms | map(attribute='expression') | list, 'deduplicate'),
        'is_present': '1 = 1',
        'stands_alone': dbt_dedup._has_null(key) if null_keys == 'keep' else '1 = 0',
    } %}
    {% if not rule.fill %}
        {{ return(adapter.dispatch('winning_rows', 'dbt_dedup')(input, key, terms, null_keys)) }}
    {% endif %}
    {{ return(dbt_dedup._filled_winners_sql(input.sql, names, rule, 'deduplicate')) }}
{% endmacro %}


{#
    The columns of `input`, or those that the user has `listed`, each as `quoted` and its comparable `name`.
    It is none or empty as `input.columns` is.
#}
{% macro _input_names(input, listed, context) %}
    {% if listed is none and input.columns is none %}
        {{ return(none) }}
    {% endif %}
    {% set names = [] %}
    {% for term in (dbt_dedup._column_names(input) if listed is none else dbt_dedup._name_list(listed, context, [input])) %}
        {% do names.append({'quoted': term, 'name': dbt_dedup._name_in_term(term)}) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# `dbt compile` must work before the input is built. No engine accepts the SQL that results. #}
{% macro _unbuilt_input_sql(input) %}
    {{ return('select _dbt_dedup_columns_unknown_until_the_inputs_are_built from ' ~ input.sql) }}
{% endmacro %}


{#
    The columns to fill, where only their names are known. `columns` is from `_input_names`.
    Those that the expressions `deciding` read say which row wins, and so are never filled.
#}
{% macro _named_fill(fill, columns, deciding, macro_name) %}
    {% set context = macro_name ~ ': `fill`' %}
    {% set fixed = dbt_dedup._names_in(deciding) %}
    {% set found = [] %}
    {% if fill == 'all' %}
        {% do dbt_dedup._refuse_unknown_columns(macro_name) if columns is none %}
        {% for column in columns if column.name not in fixed %}
            {% do found.append(dbt_dedup._fillable(column, none)) %}
        {% endfor %}
        {{ return(found) }}
    {% endif %}

    {% for entry in fill %}
        {% set written = dbt_dedup._name_list([entry.name], context)[0] %}
        {% set name = dbt_dedup._name_in_term(written) %}
        {% set matches = columns | selectattr('name', 'equalto', name) | list if columns else [{'quoted': written}] %}
        {% if name in fixed %}
            {% do dbt_dedup._fail(
                context ~ ' names ' ~ written ~ ', which the key or the order reads. Take it out of `fill`.'
            ) %}
        {% elif not matches %}
            {% do dbt_dedup._fail(
                context ~ ' names ' ~ written ~ ', which is not a column of the input. '
                ~ dbt_dedup._did_you_mean(name, columns | map(attribute='name') | list)
            ) %}
        {% endif %}
        {% do found.append(dbt_dedup._fillable(matches[0], entry.unchanged)) %}
    {% endfor %}
    {{ return(found | unique(case_sensitive=true, attribute='quoted') | list) }}
{% endmacro %}
