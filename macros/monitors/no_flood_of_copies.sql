{#
    One row if copies exceed `max_share` of the rows that were loaded `within` that time before the watermark.
    A handful of copies is no flood, whatever their share.
#}
{% macro _no_flood_of_copies(built, max_share, within) -%}
    {%- set rule = built.store.all_rows(built.rule, built.helpers) -%}
    {%- set share = 0.5 if max_share is none else max_share -%}
    {%- set stamp = rule.ingested_at -%}
    {%- set watermark = dbt_dedup._bound(dbt_dedup._published_stamp(built)) -%}
    {%- set start = dbt_dedup._minus(watermark, within) -%}
    {%- set is_recent = stamp.quoted ~ ' > ' ~ (dbt_dedup._instant(start, 'UTC') if stamp.kind == 'zoned' else start) -%}
    {%- set kinds = dbt_dedup._kinds_sql(rule, dbt_dedup._is_covered(built), '0', is_recent) -%}
select
    {{ dbt_dedup._text(built.name) }} as model,
    {{ dbt_dedup._as_text('copies') }} || ' of the last ' || {{ dbt_dedup._as_text('loaded_rows') }}
        || ' rows that were loaded are copies' as problem,
    copies,
    loaded_rows
from (
{{ dbt_dedup._load_stats_sql(kinds) }}
) as recent
where copies >= 100 and copies > loaded_rows * {{ '%.6f' | format(share * 1.0) }}
{%- endmacro %}
