{% macro distinct_rows(relation=none, columns=none) %}
    {% do dbt_dedup._check_call(
        'distinct_rows', dict(relation=relation, columns=columns), ['relation'], varargs, kwargs
    ) %}
    {% set input = dbt_dedup._input_relation(relation, 'distinct_rows: `relation`') %}
    {% set columns = ['*'] if columns is none else dbt_dedup._key_list(columns, 'distinct_rows: `columns`', [input]) %}
    {{ return('select distinct ' ~ columns | join(', ') ~ '\nfrom ' ~ input.sql) }}
{% endmacro %}
