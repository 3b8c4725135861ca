{# One row per key whose best rows tie in `order_by` and differ. #}
{% macro _no_arbitrary_winner(built) -%}
    {%- set rule = dbt_dedup._counting_rule(built) -%}
{{ rule.with_raw }},
{{ dbt_dedup._ties_cte(rule, dbt_dedup._is_covered(built), dbt_dedup._finished_at_outputs(rule)) }}
select
    {{ dbt_dedup._text(built.name) }} as model,
    'the best rows tie in order_by and differ' as problem,
    {{ dbt_dedup._describe_values(rule.key) }} as key_values,
    min(_dedup_differs_in) as differs_in
from {{ dbt_dedup._in_test_scope('_dedup_compared') }}
where _dedup_ties = 1 and _dedup_differs_in is not null
group by {{ dbt_dedup._names(rule.key) }}
{%- endmacro %}
