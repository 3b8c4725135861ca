{% macro deduplicate(
    relation=none, key=none, order_by=none, null_keys='equal', partition_by=none, at=none, gap=none, fill=none, columns=none
) %}
    {% if key is not none and partition_by is not none %}
        {% do dbt_dedup._fail('deduplicate: `partition_by` is another name for `key`. Give only one of them.') %}
    {% endif %}
    {% set key_context = 'deduplicate: `key`' if partition_by is none else 'deduplicate: `partition_by`' %}
    {% set key = key if partition_by is none else partition_by %}
    {% do dbt_dedup._check_call(
        'deduplicate',
        dict(
            relation=relation, key=key, order_by=order_by, null_keys=null_keys, partition_by=partition_by,
            at=at, gap=gap, fill=fill, columns=columns
        ),
        ['relation', 'key'] + (['order_by'] if at is none and gap is none else []), varargs, kwargs
    ) %}
    {% do dbt_dedup._require_choice(null_keys, ['equal', 'keep'], 'deduplicate: `null_keys`') %}
    {% set input = dbt_dedup._input_relation(relation, 'deduplicate: `relation`') %}
    {% set key = dbt_dedup._grouping_list(key, key_context, input) %}
    {% set terms = []
        if order_by in [none, []]
        else dbt_dedup._order_list(order_by, 'deduplicate: `order_by`', input) %}
    {% set time_gap = dbt_dedup._time_gap('deduplicate', at, gap, input, key) %}
    {% set fill = [] if fill is none else dbt_dedup._fill_argument(fill, 'deduplicate: `fill`') %}
    {% if fill and time_gap %}
        {% do dbt_dedup._fail('deduplicate: `fill` gives one row for each key, so it cannot go with `gap`.') %}
    {% elif columns is not none and not fill %}
        {% do dbt_dedup._fail('deduplicate: `columns` goes with `fill` only. To drop columns, select from the result.') %}
    {% elif fill %}
        {% set sql = dbt_dedup._deduplicate_and_fill(input, key, terms, null_keys, fill, columns) %}
    {% elif time_gap %}
        {% set exempt = 'when ' ~ dbt_dedup._has_null(key) ~ ' then 1 ' if null_keys == 'keep' else '' %}
        {% set rank = 'case ' ~ exempt ~ 'when ' ~ dbt_dedup._follows_within_gap(key, terms, time_gap)
            ~ ' then 2 else 1 end' %}
        {% set sql = adapter.dispatch('first_rows', 'dbt_dedup')(input, rank) %}
    {% else %}
        {% set sql = adapter.dispatch('winning_rows', 'dbt_dedup')(input, key, terms, null_keys) %}
    {% endif %}
    {{ return(dbt_dedup._single_select(sql, [input])) }}
{% endmacro %}


{% macro default__winning_rows(input, key, terms, null_keys) %}
    {{ return(adapter.dispatch('first_rows', 'dbt_dedup')(input, dbt_dedup._winner_rank(key, terms, null_keys))) }}
{% endmacro %}
