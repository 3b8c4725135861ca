{#
    One row if losers exceed `max_share` of covered RAW. The default share marks where a view
    should become a table, so it says nothing about a table: that is held only to a share of its own, and is not read without one.
#}
{% macro _duplicate_density(built, max_share) -%}
    {%- set m = built.m -%}
    {%- set is_view = m.materialized == 'dedup_view' -%}
    {%- set share = max_share if max_share is not none else dbt_dedup._default_max_share() if is_view else 1 -%}
    {%- set remedy = 'dedup_table would serve better.' if is_view else 'The model is a dedup_table already: look at the loader, or raise max_share.' -%}
{{ m.with_raw }},
{{ dbt_dedup._density_cte(m) }}
select
    {{ dbt_dedup._text(built.name) }} as model,
    {{ dbt_dedup._text('losers exceed ' ~ ('%.6f' | format(share * 100.0)).rstrip('0').rstrip('.') ~ '% of RAW. ' ~ remedy) }} as problem,
    losers,
    covered_rows,
    cast(losers as double precision) / nullif(covered_rows, 0) as loser_share
from density
where {{ '1 = 0 and ' if share >= 1 }}losers > covered_rows * cast('{{ '%.12f' | format(share * 1.0) }}' as decimal(13, 12))
{%- endmacro %}


{#
    The CTE `density`: one row of `covered_rows`, as the last run counted them, and `losers`. A table
    stores no losers, but they are the covered rows that it lacks, unless it also leaves out tombstones, or keeps what RAW has lost.
#}
{% macro _density_cte(m) -%}
    {%- set watermark = dbt_dedup._watermark_of(m) -%}
    {%- set key = m.key | map(attribute='quoted') | list -%}
density as (
    {% if m.materialized == 'dedup_view' -%}
    select ledger.covered_rows, lost.losers
    from (select covered_rows from {{ m.helpers.ledger }} where entry = 'model') as ledger
    cross join (
        {{ dbt_dedup._count_losers_sql(m, watermark) | indent(8) }}
    ) as lost
    {%- elif not m.deleted_when and not m.keeps -%}
    select covered_rows, covered_rows - (select count(*) from {{ m.relation }}) as losers
    from {{ m.helpers.ledger }}
    where entry = 'model'
    {%- else -%}
    select coalesce(sum(_dedup_rows), 0) as covered_rows, coalesce(sum({{ dbt_dedup._losers_of_key(m, '_dedup_rows') }}), 0) as losers
    from (
        select {{ key | join(', ') }}, count(*) as _dedup_rows
        from _dedup_raw
        where {{ m.ingested_at.quoted }} <= {{ watermark }}
        group by {{ key | join(', ') }}
    ) as per_key
    {%- endif %}
)
{%- endmacro %}


{% macro _losers_of_key(m, row_count) %}
    {{ return('case when ' ~ dbt_dedup._stands_alone(m) ~ ' then 0 else ' ~ row_count ~ ' - 1 end') }}
{% endmacro %}
