{# The watermark of a dedup_view or dedup_table, as a scalar subquery that fails closed. #}
{% macro covered_to(relation=none) %}
    {% do dbt_dedup._check_call('covered_to', {'relation': relation}, ['relation'], varargs, kwargs) %}
    {% if not execute %}
        {{ return('(select null)') }}
    {% endif %}
    {% set context = dbt_dedup._caller('covered_to') %}
    {% if dbt_dedup._in_unit_test() %}
        {% do dbt_dedup._fail(
            context ~ ': a fixture has no watermark. Give the unit test one:'
            ~ " overrides: {macros: {dbt_dedup.covered_to: \"timestamp '2024-01-31'\"}}"
        ) %}
    {% endif %}
    {% set built = dbt_dedup._built_behind(relation, context) %}
    {% set fault = dbt_dedup._missing_relation(built, ['watermark']) if built.rule else built.problem %}
    {% if fault and not dbt_dedup._is_only_compiling() %}
        {% do dbt_dedup._fail(context ~ ' cannot read the watermark of ' ~ built.name ~ ': ' ~ fault) %}
    {% endif %}
    {{ return(dbt_dedup._watermark_of(built)) }}
{% endmacro %}
