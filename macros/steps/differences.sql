{# Compares losers with their winners, which is how a wrong key or an incomplete order shows. #}

{# The columns in which two copies of one record should agree. #}
{% macro _payload(rule) %}
    {% set others = (rule.id + rule.key + [rule.ingested_at]) | map(attribute='name') | list %}
    {{ return(rule.shown | rejectattr('name', 'in', others) | list) }}
{% endmacro %}


{# The payload, and whether a row is a tombstone. That counts even if readers do not get the column that says so. #}
{% macro _content(rule) %}
    {% set flag = 'case when ' ~ rule.is_present ~ ' then 0 else 1 end' %}
    {% set column = {'name': 'deleted_when', 'quoted': flag, 'type': rule.engine.count_type, 'collation': none} %}
    {{ return(dbt_dedup._payload(rule) + ([column] if rule.deleted_when else [])) }}
{% endmacro %}


{% macro _of_winner(rule, expression) %}
    {{ return('first_value(' ~ expression ~ ') over (' ~ rule.window ~ ')') }}
{% endmacro %}


{# `column` in a form that can be compared. A type that may have no equality goes by its hash. #}
{% macro _comparable(rule, column) %}
    {% set has_equality = column.collation or dbt_dedup._hashable(rule, [column]) %}
    {{ return(column.quoted if has_equality else dbt_dedup._row_hash([column])) }}
{% endmacro %}


{#
    Under `fill`, the same rule over the rows that meet `condition`, with each winner as readers get it.
    A further column `_dedup_gives` names the columns whose values a row has given.
#}
{% macro _with_winners_filled(rule, condition) %}
    {% if not rule.fill %}
        {{ return(rule) }}
    {% endif %}
    {% set key = rule.key | map(attribute='quoted') | list %}
    {% set order = [dbt_dedup._order_term('_dedup_place', 'desc')] %}
    {% set window = dbt_dedup._winner_window(key, order) %}
    {% set query -%}
select
        {%- for column in dbt_dedup._filled_columns(rule.columns, rule.fill) %}
            {%- if column.value == column.quoted %}
    {{ column.quoted }},
            {%- else %}
    case when _dedup_is_best = 1 and {{ rule.is_present }} then {{ column.value }} else {{ column.quoted }} end as {{ column.quoted }},
            {%- endif %}
        {%- endfor %}
    _dedup_place,
    {{ dbt_dedup._as_text("''") }}
        {%- for column in rule.fill %}
            {%- set is_giver = '_dedup_place = first_value(_dedup_from_' ~ loop.index ~ ') over (' ~ window ~ ')' %}
        || case when {{ is_giver }} and {{ rule.is_present }} and {{ column.gives }} then {{ dbt_dedup._text(', ' ~ column.name) }} else '' end
        {%- endfor %} as _dedup_gives
from (
{{ dbt_dedup._filled_rows_sql(rule, '(select * from (\n' ~ rule.sql ~ '\n) as _dedup_raw where ' ~ condition ~ ') as _dedup_raw') }}
) as _dedup_filled
    {%- endset %}
    {{ return(dict(dbt_dedup._reading(rule, query), window=window, rank=dbt_dedup._winner_rank(key, order, rule.null_keys))) }}
{% endmacro %}


{# The names of those `columns` in which a row differs from its key's winner, as text, or NULL. #}
{% macro _differences(rule, columns) -%}
    {%- if not columns -%}
        {{ return(dbt_dedup._as_text('null')) }}
    {%- endif -%}
    {%- set names -%}
nullif(substr(
        {%- for column in columns %}
            {%- set value = dbt_dedup._comparable(rule, column) %}
            {%- set agrees = dbt_dedup._same(value, dbt_dedup._of_winner(rule, value)) %}
            {{ '|| ' if not loop.first }}case when {{ agrees }} then '' else {{ dbt_dedup._text(', ' ~ column.name) }} end
        {%- endfor %},
            3), '')
    {%- endset -%}
    {{ return(dbt_dedup._as_text(names)) }}
{%- endmacro %}


{# The CTE `_dedup_compared`: each loser that meets `scope`, with `outputs`, and `_dedup_differs_in` for `columns`. #}
{% macro _compared_cte(rule, scope, columns, outputs=[]) -%}
    {%- set repeating = adapter.dispatch('repeating_rows', 'dbt_dedup')(rule, '_dedup_raw', scope) -%}
_dedup_repeated as (
    {{ repeating.finder }}
),
_dedup_compared as (
    select * from (
        select
            {{ dbt_dedup._names(rule.columns) }},
            {%- for output in outputs %}
            {{ output }},
            {%- endfor %}
            {{ rule.rank }} as _dedup_rank,
            {{ dbt_dedup._differences(rule, columns) }} as _dedup_differs_in
        from {{ repeating.rows }}
        where {{ scope }}
    ) as _dedup_ranked
    where _dedup_rank > 1
)
{%- endmacro %}
