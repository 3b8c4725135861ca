{# Text that cannot be cast to the other side's type becomes NULL, and must not then match a real NULL. #}
{% macro spark__key_match(left, right) %}
    {{ return([left ~ ' <=> ' ~ right, 'isnull(' ~ left ~ ') = isnull(' ~ right ~ ')']) }}
{% endmacro %}


{% macro spark__multiset_operation(operator, inputs, columns) %}
    {{ return(dbt_dedup._set_operation(operator ~ ' all', inputs, columns)) }}
{% endmacro %}


{% macro spark__is_altered(value, shared) %}
    {{ return(dbt_dedup._is_altered_by_typeof(value, shared, 'timestamp_ntz')) }}
{% endmacro %}


{#
    Where a constant overflows to NULL, every result of the default's CASE is NULL, and Spark drops its condition
    unevaluated.
#}
{% macro spark__value_or_error(value, condition, message) -%}
    case when {{ condition }} then raise_error({{ message }}) else {{ value }} end
{%- endmacro %}
