{#
    One row per key that readers get more than once.
    Where they do not get the whole key, its shown part may have as many rows as it has winners.
#}
{% macro _one_survivor_per_key(built) -%}
    {%- set rule = built.store.all_rows(built.rule, built.helpers) if built.rule.hides_key else built.rule -%}
    {%- set key = dbt_dedup._on_model(rule, rule.shown_key) -%}
    {%- set listed = dbt_dedup._as_listed(rule.shown_key) -%}
    {%- set competes = '1 = 1' if rule.hides_key else 'not (' ~ dbt_dedup._stands_alone(rule, key) ~ ')' -%}
with _dedup_sides as (
    select _dedup_shown.*, 1 as _dedup_is_shown
    from ({{ dbt_dedup._keys_sql(key, dbt_dedup._in_test_scope(built.read_from), competes) }}) as _dedup_shown
    {%- if rule.hides_key %}
        {%- set survivors = dbt_dedup._survivors_sql(rule, built.helpers.ledger, dbt_dedup._watermark_of(built)) %}
    union all
    select _dedup_due.*, 0
    from ({{ dbt_dedup._keys_sql(key, '(\n' ~ survivors ~ '\n) as _dedup_winners') }}) as _dedup_due
    {%- endif %}
)
select
    {{ dbt_dedup._text(built.name) }} as model,
    'the key is shown more than once' as problem,
    {{ dbt_dedup._describe_values(listed | selectattr('name') | list) }} as key_values,
    count(case when _dedup_is_shown = 1 then 1 end) as shown_rows
from _dedup_sides
group by {{ dbt_dedup._names(listed) }}
having sum(_dedup_is_shown) > greatest(sum(1 - _dedup_is_shown), 1)
{%- endmacro %}
