{#
    The query behind `versions`, for the shown `keys` if given. `dimension` has the `rule`, the column `at`, the
    `tracked` columns, and the `context` of an error.

    A key's rows follow each other from the worst to the best, and those of a complete generation after all of an
    earlier one. A row's time is the greatest `at` so far, so that no version runs backwards.
#}
{% macro _versions_sql(built, dimension, keys=none) -%}
    {%- set rule = dimension.rule -%}
    {%- set watermark = dbt_dedup._watermark_of(built) -%}
    {%- set key = rule.key | map(attribute='quoted') | list -%}
    {%- set afresh = (['_dedup_era'] if rule.truncated_when else []) + (['_dedup_copy'] if rule.generation else []) -%}
    {%- set tracked = [] -%}
    {%- for column in dimension.tracked -%}
        {%- do tracked.append(dbt_dedup._comparable(rule, column)) -%}
    {%- endfor -%}
    {%- set message = 'dbt_dedup: ' ~ dimension.context ~ ': a version ends, but neither its rows nor what ends it have a '
        ~ dimension.at.name ~ ". Give every row a value there, in the model's SQL." -%}
    {%- set has_no_end = '_dedup_is_closed = 1 and _dedup_valid_to is null' -%}
{{ rule.with_raw }},
_dedup_events as (
    select _dedup_raw.*
    from {{ dbt_dedup._rows_among(rule, rule.shown_key, keys) }}
    where {{ dbt_dedup._is_covered(built) }} and not ({{ rule.is_only_marker }})
),
_dedup_ended as (
{{ dbt_dedup._ended_rows_sql(rule, '_dedup_events', '_dedup_raw', built.helpers.ledger, watermark, dimension.at) }}
),
{{ dbt_dedup._sequence_cte(rule, dimension.at) }},
{{ dbt_dedup._timed_cte(rule) }},
_dedup_states as (
    select
        {{ dbt_dedup._select_list(dbt_dedup._filled_columns(rule.columns, rule.fill)) }},
        _dedup_place, _dedup_is_cut_off, _dedup_valid_from, _dedup_valid_to
    {%- if rule.fill %}
    from (
{{ dbt_dedup._filling_sql('select * from _dedup_timed', rule.fill, key + afresh, rule.is_present, rule.stands_alone) }}
    ) as _dedup_filled
    {%- else %}
    from _dedup_timed
    {%- endif %}
    where {{ rule.is_present }} and {{ dbt_dedup._zero_or_error(has_no_end, dbt_dedup._text(message)) }} = 0
),
{{ dbt_dedup._spans_cte(rule, tracked) }}
select * from _dedup_spans
{%- endmacro %}


{#
    The CTE `_dedup_sequence`: each row of `_dedup_ended` in its `_dedup_place`, with its `_dedup_time`, and what follows.
    `_dedup_copy` is its `_dedup_stage`, or for a row without a generation that of the last row which it beats.
#}
{% macro _sequence_cte(rule, at) -%}
    {%- set key = rule.key | map(attribute='quoted') | list -%}
    {%- set order = dbt_dedup._reversed(rule.full_order) -%}
    {%- set by_copy = [dbt_dedup._order_term('_dedup_copy')] if rule.generation else [] -%}
    {%- set window = dbt_dedup._winner_window(key, by_copy + order) -%}
    {%- set competes = 'not (' ~ rule.stands_alone ~ ')' -%}
_dedup_sequence as (
    select
        *,
        row_number() over ({{ window }}) as _dedup_place,
        case when {{ competes }} then max({{ at.quoted }}) over ({{ window }} rows unbounded preceding) else {{ at.quoted }} end as _dedup_time,
        case when {{ competes }} and lead(1) over ({{ window }}) = 1 then 1 else 0 end as _dedup_is_followed,
    {%- if rule.truncated_when %}
        lead(_dedup_era) over ({{ window }}) as _dedup_next_era,
    {%- endif %}
    {%- if rule.generation %}
        lead(_dedup_copy) over ({{ window }}) as _dedup_next_copy,
        lead({{ rule.generation.quoted }}) over ({{ window }}) as _dedup_next_generation,
        max(case when {{ competes }} then _dedup_is_complete end) over (
            partition by {{ key | join(', ') }} order by _dedup_copy range between 1 following and 1 following
        ) as _dedup_is_copied,
    {%- endif %}
        case when {{ competes }} then lead({{ at.quoted }}) over ({{ window }}) end as _dedup_next_at
    {%- if rule.generation %}
    from (
        select
            *,
            coalesce(_dedup_stage, max(_dedup_stage) over ({{ dbt_dedup._winner_window(key, order) }} rows unbounded preceding), 0) as _dedup_copy
        from _dedup_ended
    ) as _dedup_staged
    {%- else %}
    from _dedup_ended
    {%- endif %}
)
{%- endmacro %}


{#
    The CTE `_dedup_timed`: the same with the fields of a state that `_spans_cte` takes. A state ends with the next row
    of its key, or before that with a truncate, or with a complete generation that lacks the key.
#}
{% macro _timed_cte(rule) -%}
    {%- set is_truncated -%}
        _dedup_era is not null and (_dedup_is_followed = 0 or coalesce(_dedup_next_era, 0) <> _dedup_era)
    {%- endset -%}
    {%- set is_absent -%}
        _dedup_outdated_at is not null and coalesce(_dedup_is_copied, 0) = 0 and (
            _dedup_is_followed = 0
            or _dedup_next_copy > _dedup_copy
            or _dedup_next_generation is null and _dedup_copied_at < _dedup_next_at
        )
    {%- endset -%}
    {%- set cuts = {} -%}
    {%- do cuts.update(_dedup_marked_at=is_truncated) if rule.truncated_when -%}
    {%- do cuts.update(_dedup_copied_at=is_absent) if rule.generation -%}
    {%- set ends = ['_dedup_next_at'] -%}
    {%- for time, condition in cuts.items() -%}
        {%- do ends.append('case when ' ~ condition ~ ' then ' ~ time ~ ' end') -%}
    {%- endfor -%}
    {%- set is_cut = cuts.values() | join('\n        or ') or '1 = 0' -%}
_dedup_timed as (
    select
        *,
        _dedup_time as _dedup_valid_from,
        case
            when _dedup_is_closed = 0 then null
            when _dedup_time is null or _dedup_end > _dedup_time then _dedup_end
            else _dedup_time
        end as _dedup_valid_to
    from (
        select
            *,
            case when {{ is_cut }} or {{ rule.stands_alone }} then 1 else 0 end as _dedup_is_cut_off,
            case when {{ is_cut }} or _dedup_is_followed = 1 then 1 else 0 end as _dedup_is_closed,
            {{ dbt_dedup._earliest(ends) }} as _dedup_end
        from _dedup_sequence
    ) as _dedup_ending
)
{%- endmacro %}
