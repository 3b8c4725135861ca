{# One row per loser that differs from its winner in `columns`, by default the payload, less those in `ignore`. #}
{% macro _duplicates_agree(built, columns, ignore) -%}
    {%- set rule = dbt_dedup._counting_rule(built) -%}
    {%- set compared = [] if columns else dbt_dedup._payload(rule) -%}
    {%- set ignored = [] -%}
    {%- for name in (columns + ignore) | unique(case_sensitive=true) -%}
        {%- set column = dbt_dedup._find_column(rule.columns, name) -%}
        {%- if not column -%}
            {%- set hint = dbt_dedup._did_you_mean(name, rule.shown | map(attribute='name') | list) -%}
            {{ return(
                dbt_dedup._finding(built, "the test names the column '" ~ name ~ "', which RAW does not have. " ~ hint)
            ) }}
        {%- endif -%}
        {%- do (ignored if name in ignore else compared).append(column) -%}
    {%- endfor -%}
    {%- set compared = compared | reject('in', ignored) | list -%}
{{ rule.with_raw }},
{{ dbt_dedup._compared_cte(rule, dbt_dedup._is_covered(built), compared, dbt_dedup._finished_at_outputs(rule)) }}
select
    {{ dbt_dedup._text(built.name) }} as model,
    'a loser differs from its winner' as problem,
    {{ dbt_dedup._describe_values(rule.key) }} as key_values,
    {{ dbt_dedup._describe_values(rule.id) }} as id_values,
    _dedup_differs_in as differs_in
from {{ dbt_dedup._in_test_scope('_dedup_compared') }}
where _dedup_differs_in is not null
{%- endmacro %}
