{# A SELECT of every row that a dedup_view or dedup_table has shown, with the watermarks between which it did. #}
{% macro history(relation=none) %}
    {% do dbt_dedup._check_call('history', {'relation': relation}, ['relation'], varargs, kwargs) %}
    {% set added = [
        dbt_dedup._bound(dbt_dedup._minimum_stamp()) ~ ' as _dedup_valid_from',
        dbt_dedup._bound(none) ~ ' as _dedup_valid_to',
    ] if execute else [] %}
    {% set read = dbt_dedup._begin_read('history', relation, added) %}
    {% if read.stand_in %}
        {{ return(read.stand_in) }}
    {% endif %}
    {% set rule = read.built.store.all_rows(read.built.rule, read.built.helpers) %}
    {{ return(dbt_dedup._filtered_sql(read, dbt_dedup._history_sql(rule, dbt_dedup._is_covered(read.built)))) }}
{% endmacro %}


{# A row is shown from its own stamp until the earliest stamp among the rows that beat it. #}
{% macro _history_sql(rule, is_covered) -%}
    {%- set stamp = rule.ingested_at.quoted -%}
{{ rule.with_raw }},
_dedup_versions as (
    select
        _dedup_raw.*,
        case when not ({{ rule.stands_alone }}) then {{ dbt_dedup._lost_at(rule) }} end as _dedup_stamp
    from _dedup_raw
    where {{ is_covered }}
)
select
    {{ dbt_dedup._output_columns(rule) }},
    {{ stamp }} as _dedup_valid_from,
    _dedup_stamp as _dedup_valid_to
from _dedup_versions
where (_dedup_stamp is null or _dedup_stamp > {{ stamp }}) and {{ rule.is_present }}
{%- endmacro %}
