{# One row per loser that differs from its winner in `columns`, by default the payload, less those in `ignore`. #}
{% macro _duplicates_agree(built, columns, ignore) -%}
    {%- set m, named = dbt_dedup._remembering(built.m), {} -%}
    {%- for name in columns + ignore -%}
        {%- do named.update({name: dbt_dedup._find_column(m, name)}) -%}
        {%- if not named[name] -%}
            {{ return(dbt_dedup._finding(built, "the test names the column '" ~ name ~ "', which RAW does not have. " ~ dbt_dedup._did_you_mean(name, m.shown | map(attribute='name') | list))) }}
        {%- endif -%}
    {%- endfor -%}
    {%- set compared, ignored = [] if columns else dbt_dedup._payload(m), [] -%}
    {%- for name, column in named.items() -%}
        {%- do (ignored if name in ignore else compared).append(column) -%}
    {%- endfor -%}
{{ m.with_raw }},
{{ dbt_dedup._compared_cte(m, dbt_dedup._is_covered(m), compared | reject('in', ignored) | list, dbt_dedup._finished_at_outputs(m)) }}
select
    {{ dbt_dedup._text(built.name) }} as model,
    'a loser differs from its winner' as problem,
    {{ dbt_dedup._describe_values(m.key) }} as key_values,
    {{ dbt_dedup._describe_values(m.id) }} as id_values,
    _dedup_differs_in as differs_in
from {{ dbt_dedup._in_test_scope('_dedup_compared') }}
where _dedup_differs_in is not null
{%- endmacro %}
