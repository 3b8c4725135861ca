{%- set no_text = dbt_dedup._as_text('null') -%}
select
    0 as candidate_number,
    {{ no_text }} as candidate,
    {{ no_text }} as key_columns,
    cast(null as {{ dbt_dedup._traits().float_type }}) as max_share,
    {{ no_text }} as measures_sql
where 1 = 0
{%- for candidate in dbt_dedup._advice_candidates(var('dedup_candidates', [])) %}
union all
{{ dbt_dedup._advice_input(loop.index, candidate) }}
{%- endfor %}
