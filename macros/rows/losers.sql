{% macro losers(relation=none, key=none, order_by=none, id='_id', carry=[], null_keys='equal') %}
    {% do dbt_dedup._check_call(
        'losers',
        dict(relation=relation, key=key, order_by=order_by, id=id, carry=carry, null_keys=null_keys),
        ['relation', 'key', 'order_by', 'id'], varargs, kwargs
    ) %}
    {% do dbt_dedup._require_choice(null_keys, ['equal', 'keep'], 'losers: `null_keys`') %}
    {% set input = dbt_dedup._input_relation(relation, 'losers: `relation`') %}
    {% set key = dbt_dedup._grouping_list(key, 'losers: `key`', input) %}
    {% set terms = dbt_dedup._order_list(order_by, 'losers: `order_by`', input) %}
    {% set id = dbt_dedup._name_list(id, 'losers: `id`', [input]) %}
    {% set carry = [] if carry in [none, []] else dbt_dedup._name_list(carry, 'losers: `carry`', [input]) %}
    {% set columns = dbt_dedup._name_list(id + carry, 'losers: `carry`') | join(', ') %}
    {% for column in id %}
        {% do terms.append(dbt_dedup._order_term(column)) %}
    {% endfor %}

    {% set repeated = dbt_dedup._fresh_cte_name('repeated', [input]) %}
    {% set shortcut = adapter.dispatch('losers_shortcut', 'dbt_dedup')(
        input, key, terms, id, columns, null_keys, repeated
    ) %}
    {% set ranked = dbt_dedup._fresh_cte_name('ranked', [input]) %}
    {% set lost = dbt_dedup._fresh_cte_name('lost', [input]) %}
    {% set keys = dbt_dedup._fresh_cte_name('keys', [input]) %}
    {% set hidden = dbt_dedup._fresh_cte_name('hidden', [input]) %}
    {% set complaint -%}
        'dbt_dedup: losers: `id` is shared by losers and ' || cast(winners as {{ dbt.type_string() }})
        || ' winning row(s), which excluding would drop too. Add columns to `id`, or use deduplicate.'
    {%- endset %}

    {# Every loser matches its own identity, so any further match is a winner that shares one. #}
    {% set sql -%}
with {% if shortcut %}{{ shortcut.ctes }},

{% endif %}{{ ranked }} as (
    select
        {{ columns }},
        {{ dbt_dedup._winner_rank(key, terms, null_keys) }} as _dbt_dedup_rank
    from {{ input.sql }}
    {%- if shortcut %}
    {{ dbt_dedup._match_clause(repeated, key, matched=true, margin='    ') }}
    {%- endif %}
),

{{ lost }} as (
    select {{ columns }}
    from {{ ranked }}
    where _dbt_dedup_rank > 1
),

{{ dbt_dedup._keys_cte(keys, lost, id) }},

{{ hidden }} as (
    select count(*) - (select count(*) from {{ lost }}) as winners
    from {{ input.sql }}
    {{ dbt_dedup._match_clause(keys, id, matched=true, margin='    ') }}
)

select *
from {{ lost }}
where 0 = (
    select {{ adapter.dispatch('zero_or_error', 'dbt_dedup')('winners > 0', complaint) }}
    from {{ hidden }}
)
{%- if shortcut %}
union all
{{ shortcut.losers }}
{%- endif %}
    {%- endset %}
    {{ return(dbt_dedup._single_select(sql, [input])) }}
{% endmacro %}


{#
    How an engine avoids ranking every row, or none. `terms` ends with those of `id`.

    ctes     they include `repeated`: the keys that are still to be ranked, in the shape of `_keys_cte`
    losers   a query for the `columns` of the losers of all other keys, whose ids it has checked
#}
{% macro default__losers_shortcut(input, key, terms, id, columns, null_keys, repeated) %}
    {{ return(none) }}
{% endmacro %}


{# An expression that is 0 unless `condition` holds, and then fails the query with `message`, which is no number. #}
{% macro default__zero_or_error(condition, message) -%}
    cast(case when {{ condition }} then {{ message }} else '0' end as {{ dbt.type_int() | trim | lower }})
{%- endmacro %}
