{# Compares losers with their winners, which is how a wrong key or an incomplete order shows. #}

{# The columns in which two copies of one record should agree. #}
{% macro _payload(m) %}
    {{ return(m.shown | rejectattr('name', 'in', (m.id + m.key + [m.ingested_at]) | map(attribute='name') | list) | list) }}
{% endmacro %}


{% macro _of_winner(m, expression) %}
    {{ return('first_value(' ~ expression ~ ') over (' ~ dbt_dedup._winner_window(m.key | map(attribute='quoted') | list, m.order) ~ ')') }}
{% endmacro %}


{# The names of those `columns` in which a row differs from its key's winner, as text, or NULL. A type that may have no equality goes by its hash. #}
{% macro _differences(m, columns) %}
    {% set parts = [] %}
    {% for column in columns %}
        {% set value = column.quoted if column.collation or dbt_dedup._hashable(m, [column]) else dbt_dedup._row_hash(m, [column.quoted]) %}
        {% do parts.append('case when ' ~ dbt_dedup._same(value, dbt_dedup._of_winner(m, value)) ~ " then '' else " ~ dbt_dedup._text(', ' ~ column.name) ~ ' end') %}
    {% endfor %}
    {{ return(dbt_dedup._as_text('nullif(substr(\n            ' ~ parts | join('\n            || ') ~ ",\n            3), '')" if parts else 'null')) }}
{% endmacro %}


{# The CTE `_dedup_compared`: each loser among the rows that meet `scope`, with `_dedup_differs_in` for `columns`, and `outputs`. #}
{% macro _compared_cte(m, scope, columns, outputs=[]) -%}
    {%- set repeating = adapter.dispatch('repeating_rows', 'dbt_dedup')(m, '_dedup_raw', scope) -%}
_dedup_repeated as (
    {{ repeating.finder }}
),
_dedup_compared as (
    select * from (
        select
            {{ dbt_dedup._names(m.columns) }},
            {%- for output in outputs %}
            {{ output }},
            {%- endfor %}
            {{ dbt_dedup._rank(m) }} as _dedup_rank,
            {{ dbt_dedup._differences(m, columns) }} as _dedup_differs_in
        from {{ repeating.rows }}
        where {{ scope }}
    ) as _dedup_ranked
    where _dedup_rank > 1
)
{%- endmacro %}
