{#
    Snowflake runs only some correlated subqueries, and any join. The keys are made distinct so that no row is
    multiplied. For that they must have the type and collation of the left side's.
    https://docs.snowflake.com/en/user-guide/querying-subqueries
#}
{% macro snowflake__match_lines(keys_cte, conditions, matched) %}
    {% set keys = '(select distinct *, 1 as _dbt_dedup_match from ' ~ keys_cte ~ ') as _dbt_dedup_matches' %}
    {% set lines = [('inner join ' if matched else 'left join ') ~ keys] + dbt_dedup._on_lines(conditions) %}
    {{ return(lines if matched else lines + ['where _dbt_dedup_match is null']) }}
{% endmacro %}


{# The empty branch of the union gives the keys that type and collation. The join's columns are then taken off again. #}
{% macro snowflake__matching_rows(left, right, left_keys, right_keys, matched) -%}
{% set keys = dbt_dedup._fresh_cte_name('keys', [left, right]) -%}
{% set joined = dbt_dedup._fresh_cte_name('joined', [left, right]) -%}
with {{ keys }} as (
    select {{ dbt_dedup._as_keys(left_keys) }}
    from {{ left.sql }}
    where false
    union all
    select {{ dbt_dedup._as_keys(right_keys) }}
    from {{ right.sql }}
),

{{ joined }} as (
    select *
    from {{ left.sql }}
    {{ dbt_dedup._match_clause(keys, left_keys, matched, margin='    ') }}
)

select * exclude ({% for key in left_keys %}_dbt_dedup_key_{{ loop.index }}, {% endfor %}_dbt_dedup_match)
from {{ joined }}
{%- endmacro %}
