{# Compares losers with their winners, which is how a wrong key or an incomplete order shows. #}

{# The columns in which two copies of one record should agree. #}
{% macro _payload(rule) %}
    {% set others = (rule.id + rule.key + [rule.ingested_at]) | map(attribute='name') | list %}
    {{ return(rule.shown | rejectattr('name', 'in', others) | list) }}
{% endmacro %}


{% macro _of_winner(rule, expression) %}
    {{ return('first_value(' ~ expression ~ ') over (' ~ rule.window ~ ')') }}
{% endmacro %}


{# The names of those `columns` in which a row differs from its key's winner, as text, or NULL. #}
{% macro _differences(rule, columns) -%}
    {%- if not columns -%}
        {{ return(dbt_dedup._as_text('null')) }}
    {%- endif -%}
    {%- set names -%}
nullif(substr(
        {%- for column in columns %}
            {#- A type that may have no equality goes by its hash. #}
            {%- set has_equality = column.collation or dbt_dedup._hashable(rule, [column]) %}
            {%- set value = column.quoted if has_equality else dbt_dedup._row_hash([column]) %}
            {%- set agrees = dbt_dedup._same(value, dbt_dedup._of_winner(rule, value)) %}
            {{ '|| ' if not loop.first }}case when {{ agrees }} then '' else {{ dbt_dedup._text(', ' ~ column.name) }} end
        {%- endfor %},
            3), '')
    {%- endset -%}
    {{ return(dbt_dedup._as_text(names)) }}
{%- endmacro %}


{# The CTE `_dedup_compared`: each loser that meets `scope`, with `outputs`, and `_dedup_differs_in` for `columns`. #}
{% macro _compared_cte(rule, scope, columns, outputs=[]) -%}
    {%- set repeating = adapter.dispatch('repeating_rows', 'dbt_dedup')(rule, '_dedup_raw', scope) -%}
_dedup_repeated as (
    {{ repeating.finder }}
),
_dedup_compared as (
    select * from (
        select
            {{ dbt_dedup._names(rule.columns) }},
            {%- for output in outputs %}
            {{ output }},
            {%- endfor %}
            {{ rule.rank }} as _dedup_rank,
            {{ dbt_dedup._differences(rule, columns) }} as _dedup_differs_in
        from {{ repeating.rows }}
        where {{ scope }}
    ) as _dedup_ranked
    where _dedup_rank > 1
)
{%- endmacro %}
