{#
    Joins the states that a key goes through into spans, for `history` and `versions`. The CTE `_dedup_states` has
    RAW's columns, one row for each state in which the key has a row to show, and:

    _dedup_place                         its number among all the key's states, so a gap means that there was no row
    _dedup_is_cut_off                    1 if it ends before the next state begins
    _dedup_valid_from, _dedup_valid_to   when it begins and ends

    The CTE `_dedup_spans` has one row for each unbroken run of states that agree in the expressions `tracked`:
    its last state, with the start of its first.
#}
{% macro _spans_cte(rule, tracked) -%}
    {%- set window = 'over (partition by ' ~ dbt_dedup._names(rule.key) ~ ' order by _dedup_place)' -%}
    {%- set goes_on = ['_dedup_is_cut_off = 0', 'lead(_dedup_place) ' ~ window ~ ' = _dedup_place + 1'] -%}
    {%- for value in tracked -%}
        {%- do goes_on.append('(' ~ dbt_dedup._same(value, 'lead(' ~ value ~ ') ' ~ window) ~ ')') -%}
    {%- endfor -%}
_dedup_linked as (
    select
        _dedup_states.*,
        case when {{ dbt_dedup._all_of(goes_on) }} then 0 else 1 end as _dedup_is_last,
        first_value(_dedup_valid_from) {{ window }} as _dedup_first_from,
        lead(_dedup_valid_from) {{ window }} as _dedup_next_from
    from _dedup_states
),
_dedup_spans as (
    select
        {{ dbt_dedup._output_columns(rule) }},
        case
            when {{ rule.stands_alone }} then _dedup_valid_from
            when lag(1) {{ window }} is null then _dedup_first_from
            else lag(_dedup_next_from) {{ window }}
        end as _dedup_valid_from,
        _dedup_valid_to
    from _dedup_linked
    where _dedup_is_last = 1
)
{%- endmacro %}
