{% test no_flood_of_copies(model, max_share=none, within='1 day') %}
{{ dbt_dedup._monitor_test('no_flood_of_copies', model, {'max_share': max_share, 'within': within}, kwargs) }}
{% endtest %}
