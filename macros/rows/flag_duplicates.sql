{% macro flag_duplicates(
    relation=none, key=none, order_by=none, within=none, flag_column='duplicate_flag', null_keys='equal', local=false,
    at=none, gap=none
) %}
    {% do dbt_dedup._check_call(
        'flag_duplicates',
        dict(
            relation=relation, key=key, order_by=order_by, within=within,
            flag_column=flag_column, null_keys=null_keys, local=local, at=at, gap=gap
        ),
        ['relation', 'key', 'flag_column'], varargs, kwargs
    ) %}
    {% do dbt_dedup._require_choice(null_keys, ['equal', 'keep'], 'flag_duplicates: `null_keys`') %}
    {% do dbt_dedup._require_switch(local, 'flag_duplicates: `local`') %}
    {% if local %}
        {% do dbt_dedup._fail(
            'flag_duplicates: `local=true` cannot be done in SQL, on Spark or elsewhere: a window over physical '
            ~ 'partitions still shuffles. Use `within` for partitions that columns define, or, in a Python model, '
            ~ 'dedup_stream.flag through mapInArrow, which does not shuffle.'
        ) %}
    {% endif %}

    {% set input = dbt_dedup._input_relation(relation, 'flag_duplicates: `relation`') %}
    {% set key = dbt_dedup._grouping_list(key, 'flag_duplicates: `key`', input) %}
    {% set within = []
        if within in [none, []]
        else dbt_dedup._grouping_list(within, 'flag_duplicates: `within`', input) %}
    {% set flag = dbt_dedup._new_flag_column(flag_column, input) %}
    {% set terms = []
        if order_by in [none, []]
        else dbt_dedup._order_list(order_by, 'flag_duplicates: `order_by`', input) %}
    {% set time_gap = dbt_dedup._time_gap('flag_duplicates', at, gap, input, within + key) %}
    {% set read = {} if terms or time_gap else adapter.dispatch('rows_in_read_order', 'dbt_dedup')(input) %}
    {% if time_gap %}
        {% set repeats = dbt_dedup._follows_within_gap(within + key, terms, time_gap) %}
    {% else %}
        {% set repeats = dbt_dedup._winner_rank(within + key, terms or [dbt_dedup._order_term(read.position or key[0])])
            ~ ' > 1' %}
    {% endif %}

    {# `null_keys` is about the key alone: a NULL in `within` is a partition like any other. #}
    {% set sql -%}
{% if read.cte %}{{ read.cte }}

{% endif -%}
select
    {{ read.columns or '*' }},
    case
        {%- if null_keys == 'keep' %}
        when {{ dbt_dedup._has_null(key) }} then 0
        {%- endif %}
        when {{ repeats }} then 1
        else 0
    end as {{ flag }}
from {{ read.sql or input.sql }}
{%- if input.columns is none %}{{ adapter.dispatch('refuse_repeated_name', 'dbt_dedup')(flag) }}{% endif %}
    {%- endset %}
    {{ return(dbt_dedup._single_select(sql, [input])) }}
{% endmacro %}


{% macro _new_flag_column(value, input) %}
    {% set context = 'flag_duplicates: `flag_column`' %}
    {% set names = dbt_dedup._name_list(value, context) %}
    {% if names | length > 1 %}
        {% do dbt_dedup._fail(context ~ ' must be one name, but is ' ~ value ~ '.') %}
    {% elif dbt_dedup._name_in_term(names[0]) in dbt_dedup._columns_by_name(input) %}
        {% do dbt_dedup._fail(
            context ~ ' is ' ~ names[0] ~ ', which ' ~ input.label ~ ' already has. Choose another name.'
        ) %}
    {% endif %}
    {{ return(names[0]) }}
{% endmacro %}


{#
    How to number rows as they are read: the `position` expression, and the `cte`, `columns` and
    `sql` of the select, where they differ from the plain ones. Empty for an engine with no such order.
#}
{% macro default__rows_in_read_order(input) %}
    {{ return({}) }}
{% endmacro %}


{# Most engines refuse two columns of one name unasked. #}
{% macro default__refuse_repeated_name(name) %}
    {{ return('') }}
{% endmacro %}
