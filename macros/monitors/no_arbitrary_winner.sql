{#
    One row per key whose best rows tie in `order_by` and differ.
    Being a tombstone counts as a difference, even if readers do not get the column that says so.
#}
{% macro _no_arbitrary_winner(built) -%}
    {%- set rule = dbt_dedup._counting_rule(built) -%}
    {%- set key = rule.key | map(attribute='quoted') | list -%}
    {%- set is_tombstone = 'case when ' ~ rule.is_present ~ ' then 0 else 1 end' -%}
    {%- set tombstone = {
        'name': 'deleted_when', 'quoted': is_tombstone, 'type': rule.engine.count_type, 'collation': none
    } -%}
    {%- set compared = dbt_dedup._payload(rule) + ([tombstone] if rule.deleted_when else []) -%}
    {%- set place = 'rank() over (' ~ dbt_dedup._winner_window(key, rule.preference) ~ ') as _dedup_ties' -%}
{{ rule.with_raw }},
{{ dbt_dedup._compared_cte(rule, dbt_dedup._is_covered(built), compared, [place] + dbt_dedup._finished_at_outputs(rule)) }}
select
    {{ dbt_dedup._text(built.name) }} as model,
    'the best rows tie in order_by and differ' as problem,
    {{ dbt_dedup._describe_values(rule.key) }} as key_values,
    min(_dedup_differs_in) as differs_in
from {{ dbt_dedup._in_test_scope('_dedup_compared') }}
where _dedup_ties = 1 and _dedup_differs_in is not null
group by {{ key | join(', ') }}
{%- endmacro %}
