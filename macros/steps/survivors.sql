{#
    Turns the rows of each key into the row that decides what readers get, by a plain ranking that trusts no id.
    A dedup_table, `reconciles`, the reads and previews all come through here.

    `source` is what follows `from`, under the name `_dedup_raw`, and only its rows that meet `condition` count.
    The result has RAW's columns, and includes winning tombstones. `with_ties` gives all that tie for first place.
#}
{% macro _best_rows_sql(rule, source, condition='1 = 1', with_ties=false) -%}
    {%- set shared_rank = 'case when ' ~ rule.stands_alone ~ ' then 1 else rank() over (' ~ rule.window ~ ') end' -%}
    {%- set rank = shared_rank if with_ties else rule.rank -%}
    {%- if rule.columns is none -%}
        {#- A preview cannot ask for RAW's columns, so the engine must find its own way to leave the rank out. -#}
        {%- set rows = '(select * from ' ~ source ~ ' where ' ~ condition ~ ') as _dedup_rows' -%}
        {%- set input = {'sql': rows, 'label': 'a query', 'columns': none, 'is_text': true} -%}
        {{ return(adapter.dispatch('first_rows', 'dbt_dedup')(input, rank)) }}
    {%- endif -%}
select {{ dbt_dedup._names(rule.columns) }}
from (
    select _dedup_raw.*, {{ rank }} as _dedup_rank
    from {{ source }}
    where {{ condition }}
) as _dedup_ranked
where _dedup_rank = 1
{%- endmacro %}


{# What readers should get from the rows of RAW that meet `condition`. The list `keys` narrows it to some shown keys. #}
{% macro _survivors_sql(rule, condition, keys=none) -%}
{{ rule.with_raw }},
_dedup_best as (
{{ dbt_dedup._best_rows_sql(rule, dbt_dedup._rows_among(rule, rule.shown_key, keys), condition) }}
)
select
    {{ dbt_dedup._output_columns(rule) }}
from _dedup_best
    {%- if rule.deleted_when %}
where {{ rule.is_present }}
    {%- endif %}
{%- endmacro %}


{# A store's `as_of_sql` where it has nothing faster than a ranking. #}
{% macro _ranked_as_of_sql(rule, helpers, bound) %}
    {{ return(dbt_dedup._survivors_sql(rule, rule.ingested_at.quoted ~ ' <= ' ~ bound)) }}
{% endmacro %}


{# A store's `all_rows` and `change_log` where RAW is all there is. #}
{% macro _raw_alone(rule, helpers) %}
    {{ return(rule) }}
{% endmacro %}
