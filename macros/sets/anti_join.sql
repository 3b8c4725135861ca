{% macro anti_join(left=none, right=none, on=none) %}
    {% do dbt_dedup._check_call(
        'anti_join', dict(left=left, right=right, on=on), ['left', 'right', 'on'], varargs, kwargs
    ) %}
    {% set left = dbt_dedup._input_relation(left, 'anti_join: `left`') %}
    {% set right = dbt_dedup._input_relation(right, 'anti_join: `right`') %}
    {% set left_keys, right_keys = dbt_dedup._join_keys(on, 'anti_join: `on`', left, right) %}
    {{ return(dbt_dedup._rows_by_match('anti_join', left, right, left_keys, right_keys, matched=false)) }}
{% endmacro %}
