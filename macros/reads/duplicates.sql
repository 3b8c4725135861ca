{#
    A SELECT of every covered loser, with the id of its key's winner and the names of the columns in which the two
    differ.
#}
{% macro duplicates(relation=none) %}
    {% do dbt_dedup._check_call('duplicates', {'relation': relation}, ['relation'], varargs, kwargs) %}
    {% set nothing = dbt_dedup._as_text('null') %}
    {% set added = [nothing ~ ' as _dedup_winner_id', nothing ~ ' as _dedup_differs_in'] %}
    {% set read = dbt_dedup._begin_read('duplicates', relation, added) %}
    {% if read.stand_in %}
        {{ return(read.stand_in) }}
    {% endif %}
    {% set is_covered = dbt_dedup._is_covered(read.built) %}
    {% set rule = dbt_dedup._with_winners_filled(dbt_dedup._counting_rule(read.built), is_covered) %}
    {{ return(dbt_dedup._filtered_sql(read, dbt_dedup._duplicates_sql(rule, is_covered))) }}
{% endmacro %}


{% macro _duplicates_sql(rule, is_covered) -%}
    {%- set names = [] -%}
    {%- set outputs = [] -%}
    {%- for column in rule.id or [none] -%}
        {%- set value = dbt_dedup._of_winner(rule, column.quoted) if column else dbt_dedup._as_text('null') -%}
        {%- do names.append('_dedup_winner_id' ~ ('' if loop.first else '_' ~ loop.index)) -%}
        {%- do outputs.append(value ~ ' as ' ~ names[-1]) -%}
    {%- endfor -%}
{{ rule.with_raw }},
{{ dbt_dedup._compared_cte(rule, is_covered, dbt_dedup._payload(rule), outputs) }}
select
    {{ dbt_dedup._output_columns(rule) }},
    {{ names | join(', ') }},
    _dedup_differs_in
from _dedup_compared
{%- endmacro %}
