{# The queries that find the losers of RAW, and that leave them out. #}

{#
    When a row lost: the earliest stamp among the rows that beat it, or among those of them that meet `among`.
    Unlike "it is a loser", that fact stays true as RAW grows, so storing it early, or twice, is harmless.
#}
{% macro _lost_at(rule, among=none) -%}
    {%- set stamp = rule.ingested_at.quoted -%}
    min({{ 'case when ' ~ among ~ ' then ' ~ stamp ~ ' end' if among else stamp }}) over (
            {{ rule.window }}
            rows between unbounded preceding and 1 preceding
        )
{%- endmacro %}


{#
    The CTE `_dedup_ranked`: the `carried` columns, `_dedup_rank`, `_lost_at` and `outputs`, for the rows that meet
    all `conditions` and share their key with another. Sorting whole rows is the dear part, so the few keys that
    repeat are found first. `keys`, a list of `_keys_sql`, narrows it to some keys, whose rows are then read once.
#}
{% macro _ranking_sql(rule, conditions, keys=none, outputs=[]) -%}
    {%- set scope = dbt_dedup._all_of(conditions) -%}
    {%- set find_repeats = adapter.dispatch('repeating_rows', 'dbt_dedup') -%}
    {%- set repeating = find_repeats(rule, '_dedup_wanted_rows', '1 = 1')
        if keys
        else find_repeats(rule, '_dedup_raw', scope) -%}
{{ rule.with_raw }},
    {%- if keys %}
_dedup_wanted as (
    {{ keys | join('\n    union all\n    ') }}
),
_dedup_wanted_rows as (
    select {{ dbt_dedup._names(rule.ranked) }}
    from {{ dbt_dedup._rows_among(rule, rule.key, '_dedup_wanted') }}
    where {{ scope }}
),
    {%- endif %}
_dedup_repeated as (
    {{ repeating.finder }}
),
_dedup_ranked as (
    select
        {{ dbt_dedup._names(rule.carried) }},
        {%- for output in outputs %}
        {{ output }},
        {%- endfor %}
        {{ rule.rank }} as _dedup_rank,
        {{ dbt_dedup._lost_at(rule) }} as _lost_at
    from {{ repeating.rows }}
    {%- if not keys %}
    where {{ scope }}
    {%- endif %}
)
{%- endmacro %}


{# The losers of that ranking, as the `carried` columns and `_lost_at`. #}
{% macro _losers_sql(rule, conditions, keys=none) -%}
{{ dbt_dedup._ranking_sql(rule, conditions, keys) }}
select {{ dbt_dedup._names(rule.carried) }}, _lost_at
from _dedup_ranked
where _dedup_rank > 1
{%- endmacro %}


{# The columns of such a query. #}
{% macro _loser_columns(rule) %}
    {{ return(rule.carried + [dict(rule.ingested_at, name='_lost_at', quoted='_lost_at')]) }}
{% endmacro %}


{#
    The rows of RAW that meet `filter`, are no tombstone, and agree in `columns` with no loser. The losers are those
    rows of the tables `sets` that meet `is_wanted`, and that had lost by the stamp `bound`.

    The losers' columns are renamed, so that a name in the user's `deleted_when` can only mean RAW's.
    There is no CTE: Postgres would plan it apart from a reader's joins and limits.
#}
{% macro _without_losers_sql(rule, columns, sets, filter, bound=none, is_wanted=none) -%}
    {%- set outputs = [] -%}
    {%- set matches = [] -%}
    {%- for column in dbt_dedup._each_once(columns) -%}
        {%- set in_raw = '_dedup_raw.' ~ column.quoted -%}
        {%- set in_set = '_dedup_losers._dedup_match_' ~ loop.index -%}
        {%- do outputs.append(column.quoted ~ ' as _dedup_match_' ~ loop.index) -%}
        {%- do matches.append(in_raw ~ ' = ' ~ in_set if column in rule.id else dbt_dedup._same(in_raw, in_set)) -%}
    {%- endfor -%}
    {%- set queries = [] -%}
    {%- for table in sets -%}
        {%- set query = 'select ' ~ outputs | join(', ') ~ ', _lost_at as _dedup_stamp from ' ~ table -%}
        {%- do queries.append(query ~ ' where ' ~ is_wanted if is_wanted else query) -%}
    {%- endfor -%}
    {%- set has_lost = '_dedup_stamp <= ' ~ bound if bound else '1 = 1' -%}
    {%- set is_shown = filter ~ '\n    and ' ~ rule.is_present if rule.deleted_when else filter -%}
select
    {{ dbt_dedup._output_columns(rule) }}
from (
{{ rule.sql }}
) as _dedup_raw
{{ adapter.dispatch('without_losers', 'dbt_dedup')(queries, has_lost, matches | join(' and '), is_shown) }}
{%- endmacro %}
