{#
    One row if losers exceed `max_share` of covered RAW. The default share marks where a view should become a table,
    so it says nothing about a table. That is held only to a share of its own, and is not read without one.
#}
{% macro _duplicate_density(built, max_share) -%}
    {%- if built.store.copies_rows -%}
        {%- set default_share = 1 -%}
        {%- set remedy = 'The model is a dedup_table already: look at the loader, or raise max_share.' -%}
    {%- else -%}
        {%- set default_share = dbt_dedup._default_max_share() -%}
        {%- set remedy = 'dedup_table would serve better.' -%}
    {%- endif -%}
    {%- set share = default_share if max_share is none else max_share -%}
    {%- set percent = ('%.6f' | format(share * 100.0)).rstrip('0').rstrip('.') -%}
    {%- set engine = built.rule.engine -%}
{{ built.rule.with_raw }},
{{ dbt_dedup._density_cte(built) }}
select
    {{ dbt_dedup._text(built.name) }} as model,
    {{ dbt_dedup._text('losers exceed ' ~ percent ~ '% of RAW. ' ~ remedy) }} as problem,
    losers,
    covered_rows,
    cast(losers as {{ engine.float_type }}) / nullif(covered_rows, 0) as loser_share
from density
    {#- Whole numbers keep the comparison exact. #}
where {{ '1 = 0 and ' if share >= 1 }}cast(losers as {{ engine.checksum_type }}) * 1000000000000
    > cast(covered_rows as {{ engine.checksum_type }}) * {{ '%.0f' | format(share * 1000000000000.0) }}
{%- endmacro %}


{# The CTE `density`: one row of `covered_rows`, as the last run counted them, and `losers`. #}
{% macro _density_cte(built) -%}
density as (
    {{ built.store.density_sql(built.rule, built.helpers, dbt_dedup._watermark_of(built)) }}
)
{%- endmacro %}
