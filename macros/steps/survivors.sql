{#
    Turns the rows of each key into the row that decides what readers get, by a plain ranking that trusts no id.
    A dedup_table, `reconciles` and the reads all come through here, with a rule that `_counting` has narrowed.

    `source` is what follows `from`, under the name `_dedup_raw`, and only its rows that meet `condition` count.
    The result has RAW's columns, and includes winning tombstones, whose `_dedup_is_present` is 0.
    `with_ties` gives all that tie for first place. Under `fill` none do.
#}
{% macro _best_rows_sql(rule, source, condition='1 = 1', with_ties=false) -%}
    {%- set shared_rank = 'case when ' ~ rule.stands_alone ~ ' then 1 else rank() over (' ~ rule.window ~ ') end' -%}
select
    {{ dbt_dedup._select_list(dbt_dedup._filled_columns(rule.columns, rule.fill)) }},
    case when {{ rule.is_present }} then 1 else 0 end as _dedup_is_present
from (
    {%- if rule.fill %}
{{ dbt_dedup._filled_rows_sql(rule, '(select _dedup_raw.* from ' ~ source ~ ' where ' ~ condition ~ ') as _dedup_raw') }}
) as _dedup_filled
where _dedup_is_best = 1
    {%- else %}
    select _dedup_raw.*, {{ shared_rank if with_ties else rule.rank }} as _dedup_rank
    from {{ source }}
    where {{ condition }}
) as _dedup_ranked
where _dedup_rank = 1
    {%- endif %}
{%- endmacro %}


{#
    What readers should get at the stamp `bound`. `ledger` is the model's.
    The list `keys` narrows it to some shown keys, all of whose rows meet `scope`.
#}
{% macro _survivors_sql(rule, ledger, bound, keys=none, scope=none) -%}
    {%- set rule = dbt_dedup._counting(rule, ledger, bound) -%}
    {%- set condition = dbt_dedup._all_of([rule.ingested_at.quoted ~ ' <= ' ~ bound, scope]) -%}
{{ rule.with_raw }},
_dedup_best as (
{{ dbt_dedup._best_rows_sql(rule, dbt_dedup._rows_among(rule, rule.shown_key, keys), condition) }}
)
select
    {{ dbt_dedup._output_columns(rule) }}
from _dedup_best
    {%- if rule.deleted_when %}
where _dedup_is_present = 1
    {%- endif %}
{%- endmacro %}


{# A store's `as_of_sql` where it has nothing faster than a ranking. #}
{% macro _ranked_as_of_sql(rule, helpers, bound) %}
    {{ return(dbt_dedup._survivors_sql(rule, helpers.ledger, bound)) }}
{% endmacro %}


{# A store's `all_rows` and `change_log` where RAW is all there is. #}
{% macro _raw_alone(rule, helpers) %}
    {{ return(rule) }}
{% endmacro %}
