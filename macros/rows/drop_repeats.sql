{% macro drop_repeats(relation=none, key=none, order_by=none, columns=none) %}
    {% do dbt_dedup._check_call(
        'drop_repeats',
        dict(relation=relation, key=key, order_by=order_by, columns=columns),
        ['relation', 'key', 'order_by'], varargs, kwargs
    ) %}
    {% set input = dbt_dedup._input_relation(relation, 'drop_repeats: `relation`') %}
    {% set key = dbt_dedup._grouping_list(key, 'drop_repeats: `key`', input) %}
    {% set terms = dbt_dedup._order_list(order_by, 'drop_repeats: `order_by`', input) %}

    {% if columns is not none %}
        {% set compared = dbt_dedup._grouping_list(columns, 'drop_repeats: `columns`', input) %}
    {% elif input.columns is none %}
        {% do dbt_dedup._fail(
            'drop_repeats cannot look up the columns of ' ~ input.label ~ ': a CTE, a query, an ephemeral model '
            ~ "or a unit test's input is not in the database. Pass those to compare as `columns`."
        ) %}
    {% elif not input.columns %}
        {{ return(dbt_dedup._unbuilt_input_sql(input)) }}
    {% else %}
        {% set ordering = dbt_dedup._names_in(terms | map(attribute='expression') | list) %}
        {% set others = dbt_dedup._input_names(input, none, '') | rejectattr('name', 'in', ordering) %}
        {% set compared = others | map(attribute='quoted') | list %}
    {% endif %}

    {% set window = dbt_dedup._winner_window(key, terms) %}
    {% set repeats = ['lag(1) over (' ~ window ~ ') = 1'] %}
    {% for expression in compared %}
        {% do repeats.append(
            '(' ~ dbt_dedup._same('(' ~ expression ~ ')', 'lag(' ~ expression ~ ') over (' ~ window ~ ')') ~ ')'
        ) %}
    {% endfor %}
    {% set rank = 'case when ' ~ dbt_dedup._all_of(repeats) ~ ' then 2 else 1 end' %}
    {{ return(dbt_dedup._single_select(adapter.dispatch('first_rows', 'dbt_dedup')(input, rank), [input])) }}
{% endmacro %}
