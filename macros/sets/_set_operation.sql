{# The engine's own operator pairs columns by position, so each side lists the same names in the same order. #}
{% macro _set_operation(operator, inputs, columns) -%}
{#- An adapter whose `intersect` needs the word `distinct` needs it after every operator. -#}
{% set operator = operator if operator.endswith(' all') else ([operator] + dbt.intersect().split()[1:]) | join(' ') -%}
{% for input in inputs -%}
select {{ columns | join(', ') }}
from {{ input.sql }}
{%- if not loop.last %}
{{ operator }}
{% endif %}
{%- endfor %}
{%- endmacro %}


{# The body of `intersect_rows` and `except_rows`. #}
{% macro _compare_rows(operator, left, right, all, columns) %}
    {% set macro_name = operator ~ '_rows' %}
    {% do dbt_dedup._require_switch(all, macro_name ~ ': `all`') %}
    {% set inputs = [
        dbt_dedup._input_relation(left, macro_name ~ ': `left`'),
        dbt_dedup._input_relation(right, macro_name ~ ': `right`'),
    ] %}
    {{ return(dbt_dedup._combine_rows(operator, inputs, all, dbt_dedup._shared_columns(macro_name, inputs, columns))) }}
{% endmacro %}


{# Any of the three operations, on values that the change to a common type leaves unaltered. #}
{% macro _combine_rows(operator, inputs, all, columns) %}
    {% set terms = [] %}
    {% for input in inputs %}
        {% do terms.append(columns) %}
    {% endfor %}
    {% set exact = dbt_dedup._exact_terms(operator ~ '_rows', inputs, terms) %}
    {% set sides = [] %}
    {% for input, expressions in zip(inputs, exact.expressions) %}
        {% do sides.append(
            input if expressions == columns else dict(input, sql=dbt_dedup._retyped_sql(input, expressions, columns))
        ) %}
    {% endfor %}

    {% if all and operator != 'union' %}
        {% set sql = adapter.dispatch('multiset_operation', 'dbt_dedup')(operator, sides, columns) %}
    {% else %}
        {% set sql = dbt_dedup._set_operation(operator ~ (' all' if all else ''), sides, columns) %}
    {% endif %}
    {{ return(dbt_dedup._single_select(dbt_dedup._with_types(exact, sql), inputs)) }}
{% endmacro %}


{% macro _retyped_sql(input, expressions, columns) -%}
(
    select
        {%- for expression, column in zip(expressions, columns) %}
        {{ expression }}{{ ' as ' ~ column if expression != column }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ input.sql }}
) as _dbt_dedup_retyped
{%- endmacro %}


{# Both sides in one CTE, so that their types agree before any copies are counted. #}
{% macro _stacked_cte(name, inputs, columns) -%}
{{ name }} as (
    select {{ columns | join(', ') }}, 0 as _dbt_dedup_is_right
    from {{ inputs[0].sql }}
    union all
    select {{ columns | join(', ') }}, 1 as _dbt_dedup_is_right
    from {{ inputs[1].sql }}
)
{%- endmacro %}


{# For engines without INTERSECT ALL and EXCEPT ALL: a row's nth copy has a match if the right side has n or more. #}
{% macro default__multiset_operation(operator, inputs, columns) -%}
{% set stacked = dbt_dedup._fresh_cte_name('stacked', inputs) -%}
{% set numbered = dbt_dedup._fresh_cte_name('numbered', inputs) -%}
{% set listed = columns | join(', ') -%}
with {{ dbt_dedup._stacked_cte(stacked, inputs, columns) }},

{{ numbered }} as (
    select
        *,
        row_number() over (partition by {{ listed }} order by _dbt_dedup_is_right) as _dbt_dedup_copy,
        sum(_dbt_dedup_is_right) over (partition by {{ listed }}) as _dbt_dedup_right_copies
    from {{ stacked }}
)

select {{ listed }}
from {{ numbered }}
where _dbt_dedup_is_right = 0
    and _dbt_dedup_copy {{ '<=' if operator == 'intersect' else '>' }} _dbt_dedup_right_copies
{%- endmacro %}
