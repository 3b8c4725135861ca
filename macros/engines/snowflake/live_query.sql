{#
    LIVE as a dynamic table: the losers of every key with a row in the live tail, whatever the
    watermark. It uses joins, since a subquery in a condition would force full refreshes.
    https://docs.snowflake.com/en/user-guide/dynamic-tables/supported-queries

    It runs ahead of the id check. A row that is delivered again under the same id may lose to its
    own covered twin, which the view cannot tell from it. So only the earliest copy may be a loser,
    and neither a run nor the publisher lets the watermark reach the second.
#}
{% macro _snowflake_live_sql(m, seam) -%}
    {%- set stamp = m.ingested_at.quoted -%}
    {%- set carried = dbt_dedup._names(m.carried) -%}
    {%- set in_tail = dbt_dedup._in_live_tail(m, m.seam, seam) -%}
    {%- set reaches_history = not m.seam_in_key and seam is not none -%}
{{ m.with_raw }},
{%- if reaches_history %}
live_keys as (
    select distinct
        {%- for column in m.key %}
        {{ column.quoted }} as _dedup_key_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
    from _dedup_raw
    where {{ in_tail }}
),
{%- endif %}
ranked as (
    select
        {{ carried }},
        {{ stamp }} as _dedup_stamp,
        {{ m.rank }} as _dedup_rank,
        {{ dbt_dedup._lost_at(m) }} as _lost_at
    from _dedup_raw
    {%- if reaches_history %}
    inner join live_keys
        {%- for column in m.key %}
            {%- set listed = 'live_keys._dedup_key_' ~ loop.index %}
        {{ 'on' if loop.first else 'and' }} {{ dbt_dedup._same('_dedup_raw.' ~ column.quoted, listed) }}
        {%- endfor %}
    {%- endif %}
    where {{ stamp }} is not null{{ ' and ' ~ in_tail if not reaches_history }}
),
copies as (
    select
        {{ carried }},
        _dedup_rank,
        _lost_at,
        row_number() over (partition by {{ carried }} order by _dedup_stamp, _dedup_rank) as _dedup_copy
    from ranked
)
select {{ carried }}, _lost_at
from copies
where _dedup_rank > 1 and _dedup_copy = 1
{%- endmacro %}
