{#
    Goes through the rows of each key in the order of their loading, for `load_stats` and `removed`.
    The CTE `_dedup_turns` has the rows of `source` that meet `scope`, with their columns and:

    _dedup_apart       with the key, it names the row's rivals. A row that stands alone has none, and the markers
                       without a key have only each other.
    _dedup_place       its rank by `order`, 1 being the best
    _dedup_turn        its number by stamp, then id
    _dedup_original    the turn of the first row that equals it, as `duplicates_agree` compares them
    _dedup_beaten_in   the earliest turn among the rows that beat it, or NULL
    _dedup_kind        copy, delete, new key, update or stale
#}
{% macro _turns_cte(rule, source, scope, order) -%}
    {%- set key = rule.key | map(attribute='quoted') | list -%}
    {%- set rivals = (key + ['_dedup_apart']) | join(', ') -%}
    {%- set loading = [] -%}
    {%- for column in dbt_dedup._each_once([rule.ingested_at] + rule.id) -%}
        {%- do loading.append(dbt_dedup._order_term(column.quoted)) -%}
    {%- endfor -%}
    {%- set compared = [] -%}
    {%- for column in dbt_dedup._content(rule) -%}
        {%- do compared.append(dbt_dedup._comparable(rule, column)) -%}
    {%- endfor -%}
_dedup_placed as (
    select *, row_number() over ({{ dbt_dedup._winner_window(key, order) }}) as _dedup_place
    from {{ source }}
    where {{ scope }}
),
_dedup_grouped as (
    select
        *,
        case when {{ rule.is_only_marker }} then -1 when {{ rule.stands_alone }} then _dedup_place else 0 end as _dedup_apart
    from _dedup_placed
),
_dedup_numbered as (
    select
        *,
        row_number() over (
            partition by {{ rivals }} order by {{ dbt_dedup._order_sql(loading) }}, _dedup_place desc
        ) as _dedup_turn
    from _dedup_grouped
),
_dedup_related as (
    select
        *,
        min(_dedup_turn) over (partition by {{ ([rivals] + compared) | join(', ') }}) as _dedup_original,
        min(_dedup_turn) over ({{ dbt_dedup._better_rivals(rule) }}) as _dedup_beaten_in
    from _dedup_numbered
),
_dedup_turns as (
    select
        *,
        case
            when _dedup_original < _dedup_turn then 'copy'
            when not ({{ rule.is_present }}) or {{ rule.is_marker }} then 'delete'
            when _dedup_turn = 1 then 'new key'
            when _dedup_beaten_in < _dedup_turn then 'stale'
            else 'update'
        end as _dedup_kind
    from _dedup_related
)
{%- endmacro %}


{# The window of the rows that beat a row, or of those among them that agree with it in the expressions `alike`. #}
{% macro _better_rivals(rule, alike=[]) -%}
    partition by {{ ([dbt_dedup._names(rule.key), '_dedup_apart'] + alike) | join(', ') }}
            order by _dedup_place rows between unbounded preceding and 1 preceding
{%- endmacro %}
