{% macro exclude_losers(relation=none, losers=none, id='_id') %}
    {% do dbt_dedup._check_call(
        'exclude_losers', dict(relation=relation, losers=losers, id=id), ['relation', 'losers', 'id'], varargs, kwargs
    ) %}
    {% set input = dbt_dedup._input_relation(relation, 'exclude_losers: `relation`') %}
    {% set lost = dbt_dedup._input_relation(losers, 'exclude_losers: `losers`') %}
    {% set id = dbt_dedup._name_list(id, 'exclude_losers: `id`', [input, lost]) %}
    {# A query of losers takes its ids from the same relation, and is too costly to write twice. #}
    {{ return(
        dbt_dedup._rows_by_match('exclude_losers', input, lost, id, id, matched=false, trusted=lost.sql.startswith('('))
    ) }}
{% endmacro %}
