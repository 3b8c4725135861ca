{# The rows of `left` that have a match in `right`, or that have none. #}
{% macro _rows_by_match(macro_name, left, right, left_keys, right_keys, matched, trusted=false) %}
    {% set exact = dbt_dedup._exact_terms(macro_name, [left, right], [left_keys, right_keys], trusted) %}
    {% set sql = adapter.dispatch('matching_rows', 'dbt_dedup')(
        left, right, exact.expressions[0], exact.expressions[1], matched
    ) %}
    {{ return(dbt_dedup._single_select(dbt_dedup._with_types(exact, sql), [left, right])) }}
{% endmacro %}


{% macro default__matching_rows(left, right, left_keys, right_keys, matched) -%}
{% set keys = dbt_dedup._fresh_cte_name('keys', [left, right]) -%}
with {{ dbt_dedup._keys_cte(keys, right.sql, right_keys) }}

select *
from {{ left.sql }}
{{ dbt_dedup._match_clause(keys, left_keys, matched) }}
{%- endmacro %}


{#
    The right side's keys under reserved names. Neither side can then capture a column of the
    other, and the left side's expressions need no table alias.
#}
{% macro _keys_cte(name, relation_sql, keys) -%}
{{ name }} as (
    select
        {%- for key in keys %}
        {{ key }} as _dbt_dedup_key_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ relation_sql }}
)
{%- endmacro %}


{% macro _as_keys(expressions) -%}
    {% for expression in expressions %}{{ expression }} as _dbt_dedup_key_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}


{# What follows `from <left>` to keep the rows with, or without, a match in a `_keys_cte`. #}
{% macro _match_clause(keys_cte, left_keys, matched, margin='') %}
    {% set conditions = [] %}
    {% for key in left_keys %}
        {% set left = key if dbt_dedup._name_in_term(key) else '(' ~ key ~ ')' %}
        {% do conditions.extend(adapter.dispatch('key_match', 'dbt_dedup')(left, '_dbt_dedup_key_' ~ loop.index)) %}
    {% endfor %}
    {% set lines = adapter.dispatch('match_lines', 'dbt_dedup')(keys_cte, conditions, matched) %}
    {{ return(lines | join('\n' ~ margin)) }}
{% endmacro %}


{# The conditions under which two keys are equal, NULLs included. #}
{% macro default__key_match(left, right) %}
    {{ return([left ~ ' is not distinct from ' ~ right]) }}
{% endmacro %}


{% macro default__match_lines(keys_cte, conditions, matched) %}
    {% set lines = ['where exists (' if matched else 'where not exists (', '    select 1', '    from ' ~ keys_cte] %}
    {% for condition in conditions %}
        {% do lines.append(('    where ' if loop.first else '        and ') ~ condition) %}
    {% endfor %}
    {{ return(lines + [')']) }}
{% endmacro %}


{# The conditions of `match_lines`, for an engine that joins. #}
{% macro _on_lines(conditions) %}
    {% set lines = [] %}
    {% for condition in conditions %}
        {% do lines.append(('    on ' if loop.first else '    and ') ~ condition) %}
    {% endfor %}
    {{ return(lines) }}
{% endmacro %}
