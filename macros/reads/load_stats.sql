{# A SELECT of what each load brought: one row per value of `by`, which is by default the day of loading. #}
{% macro load_stats(relation=none, by=none) %}
    {% do dbt_dedup._check_call('load_stats', {'relation': relation, 'by': by}, ['relation'], varargs, kwargs) %}
    {% set read = dbt_dedup._begin_read('load_stats', relation) %}
    {% if read.stand_in %}
        {% set load = by or 'cast(null as date)' %}
        {{ return(dbt_dedup._load_stats_sql(
            'select ' ~ load ~ " as _dedup_load, 'new key' as _dedup_kind from (" ~ read.stand_in ~ ') as _dedup_given'
        )) }}
    {% endif %}

    {% set rule = read.built.store.all_rows(read.built.rule, read.built.helpers) %}
    {% set day = 'cast(' ~ dbt_dedup._local_time(rule.timezone, rule.ingested_at, rule.ingested_at.quoted) ~ ' as date)' %}
    {% set load = day if by is none else dbt_dedup._load_argument(rule, by, read.context ~ ": the argument 'by'") %}
    {% set kinds = dbt_dedup._kinds_sql(rule, dbt_dedup._is_covered(read.built), load) %}
    {{ return(dbt_dedup._load_stats_sql(dbt_dedup._filtered_sql(read, kinds))) }}
{% endmacro %}


{% macro _load_argument(rule, by, context) %}
    {% set terms = dbt_dedup._split_terms(by, context) %}
    {% if terms | length != 1 %}
        {% do dbt_dedup._fail(context ~ ' must be one column or expression, but is ' ~ tojson(by) ~ '.') %}
    {% endif %}
    {% set column = dbt_dedup._find_column(rule.columns, terms[0]) %}
    {% if not column and not dbt_dedup._is_expression(terms[0]) %}
        {% do dbt_dedup._fail(
            context ~ " names the column '" ~ terms[0] ~ "', which the SQL of " ~ rule.name ~ ' does not give. '
            ~ dbt_dedup._did_you_mean(terms[0], rule.columns | map(attribute='name') | list)
        ) %}
    {% endif %}
    {{ return(column.quoted if column else terms[0]) }}
{% endmacro %}


{#
    The rows that meet `scope`, as readers would get them, with their `_dedup_kind` and the expression `load` as
    `_dedup_load`. With `wanted` it gives only those that meet that condition too, and ranks only their keys.
#}
{% macro _kinds_sql(rule, scope, load, wanted=none) -%}
{{ rule.with_raw }},
    {%- if wanted %}
_dedup_wanted as (
    {{ dbt_dedup._keys_sql(rule.key, '_dedup_raw', dbt_dedup._all_of([scope, wanted])) }}
),
    {%- endif %}
_dedup_loaded as (
    select _dedup_raw.* from {{ dbt_dedup._rows_among(rule, rule.key, '_dedup_wanted' if wanted else none) }}
),
{{ dbt_dedup._turns_cte(rule, '_dedup_loaded', scope, rule.full_order) }}
select
    {{ dbt_dedup._output_columns(rule) }},
    {{ load }} as _dedup_load,
    _dedup_kind
from _dedup_turns
where {{ wanted or '1 = 1' }}
{%- endmacro %}


{# Counts the rows of the query `kinds`. #}
{% macro _load_stats_sql(kinds) -%}
select
    _dedup_load as load,
    count(*) as loaded_rows,
    count(case when _dedup_kind = 'new key' then 1 end) as new_keys,
    count(case when _dedup_kind = 'update' then 1 end) as updates,
    count(case when _dedup_kind = 'copy' then 1 end) as copies,
    count(case when _dedup_kind = 'stale' then 1 end) as stale_rows,
    count(case when _dedup_kind = 'delete' then 1 end) as deletes
from (
{{ kinds }}
) as _dedup_kinds
group by _dedup_load
{%- endmacro %}
