{% macro semi_join(left=none, right=none, on=none) %}
    {% do dbt_dedup._check_call(
        'semi_join', dict(left=left, right=right, on=on), ['left', 'right', 'on'], varargs, kwargs
    ) %}
    {% set left = dbt_dedup._input_relation(left, 'semi_join: `left`') %}
    {% set right = dbt_dedup._input_relation(right, 'semi_join: `right`') %}
    {% set left_keys, right_keys = dbt_dedup._join_keys(on, 'semi_join: `on`', left, right) %}
    {{ return(dbt_dedup._rows_by_match('semi_join', left, right, left_keys, right_keys, matched=true)) }}
{% endmacro %}
