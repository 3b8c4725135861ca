{#
    One row if RAW holds rows that have waited beyond the watermark for longer than `max_lag`.
    A row with no stamp would wait for ever. The literal bound prunes; the subquery keeps the
    answer right if a run publishes meanwhile.
#}
{% macro _watermark_fresh(built, max_lag) -%}
    {%- set rule = built.rule -%}
    {%- set stamp = rule.ingested_at.quoted -%}
    {%- set watermark = dbt_dedup._watermark_of(built) -%}
    {%- set lag = max_lag.amount ~ ' ' ~ max_lag.unit ~ ('s' if max_lag.amount != 1 else '') -%}
{{ rule.with_raw }},
_dedup_overdue as (
    select
    {{ dbt_dedup._output_columns(rule) }},
    {{ stamp }} as _dedup_stamp
    from _dedup_raw
    where {{ stamp }} is null or (
        {{ stamp }} > {{ dbt_dedup._stamp(rule, dbt_dedup._published_stamp(built)) }}
        and {{ stamp }} < {{ dbt_dedup._clock(rule, max_lag) }}
    )
),
_dedup_published as (
    select {{ watermark }} as covered_to
),
_dedup_waiting as (
    select _dedup_stamp from {{ dbt_dedup._in_test_scope('_dedup_overdue') }}
)
select
    {{ dbt_dedup._text(built.name) }} as model,
    case
        when count(*) > count(_dedup_stamp) then {{ dbt_dedup._text('rows with a NULL ' ~ rule.ingested_at.name ~ ' can never be covered') }}
        else {{ dbt_dedup._text('rows have been withheld for longer than ' ~ lag) }}
    end as problem,
    max(covered_to) as covered_to,
    min(_dedup_stamp) as oldest_withheld,
    count(*) as overdue_rows
from _dedup_waiting
cross join _dedup_published
where _dedup_stamp is null or _dedup_stamp > covered_to
having count(*) > 0
{%- endmacro %}
