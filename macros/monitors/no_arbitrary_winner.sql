{# One row per key whose best rows tie in `order_by` and differ. Being a tombstone counts, even if readers do not get the column that says so. #}
{% macro _no_arbitrary_winner(built) -%}
    {%- set m = dbt_dedup._remembering(built.m) -%}
    {%- set key = m.key | map(attribute='quoted') | list -%}
    {%- set tombstone = {'name': 'deleted_when', 'quoted': 'case when ' ~ dbt_dedup._not_tombstone(m) ~ ' then 0 else 1 end', 'type': 'integer', 'collation': none} -%}
    {%- set place = 'rank() over (' ~ dbt_dedup._winner_window(key, m.preference) ~ ') as _dedup_ties' -%}
{{ m.with_raw }},
{{ dbt_dedup._compared_cte(m, dbt_dedup._is_covered(m), dbt_dedup._payload(m) + ([tombstone] if m.deleted_when else []), [place] + dbt_dedup._finished_at_outputs(m)) }}
select
    {{ dbt_dedup._text(built.name) }} as model,
    'the best rows tie in order_by and differ' as problem,
    {{ dbt_dedup._describe_values(m.key) }} as key_values,
    min(_dedup_differs_in) as differs_in
from {{ dbt_dedup._in_test_scope('_dedup_compared') }}
where _dedup_ties = 1 and _dedup_differs_in is not null
group by {{ key | join(', ') }}
{%- endmacro %}
