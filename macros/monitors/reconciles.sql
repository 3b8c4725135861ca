{#
    One row per difference between what readers get and a plain ranking of covered RAW.

    It is one statement, and both sides read the watermark inside it, so neither a loader nor a
    run can come between them. Rows are compared by key, id and a hash of every column, since some
    types have no equality. Rows that tie for first place are interchangeable: a key needs exactly
    one of them, or none if one of them is a tombstone or outside the test's `where`. Where readers do not get
    the whole key, rows that tie are allowed and not asked for.
#}
{% macro _reconciles(built) -%}
    {%- set rule = dbt_dedup._counting_rule(built) -%}
    {%- set shown_identity = dbt_dedup._on_model(rule, rule.shown_key + rule.id) -%}
    {%- set listed = dbt_dedup._as_listed(shown_identity) -%}
    {%- set listed_key = listed[:rule.shown_key | length] -%}
    {%- set key = dbt_dedup._names(listed_key) -%}
    {%- set identity = dbt_dedup._names(listed) -%}
    {%- set in_raw = rule.shown + ([rule.ingested_at] if rule.finished_at else []) -%}
    {%- set in_model = [] -%}
    {%- for column, name in zip(in_raw, dbt_dedup._output_names(rule)) -%}
        {%- do in_model.append(dict(column, quoted=name)) -%}
    {%- endfor -%}
{{ rule.with_raw }},
_dedup_first as (
{{ dbt_dedup._best_rows_sql(rule, '_dedup_raw', dbt_dedup._is_covered(built), with_ties=true) }}
),
_dedup_best as (
    select
    {{ dbt_dedup._output_columns(rule) }},
    {{ dbt_dedup._row_hash(in_raw) }} as _dedup_hash,
    case when {{ rule.stands_alone }} then 1 else count(*) over (partition by {{ dbt_dedup._names(rule.key) }}) end as _dedup_ties,
    _dedup_is_present as _dedup_is_due
    from _dedup_first
),
_dedup_sides as (
    select
        {%- for column in shown_identity %}
        {{ column.quoted }} as {{ listed[loop.index0].quoted }},
        {%- endfor %}
        _dedup_hash, _dedup_ties, _dedup_is_due, 0 as _dedup_is_shown
    from {{ dbt_dedup._in_test_scope('_dedup_best') }}
    union all
    select {{ dbt_dedup._names(shown_identity) }}, {{ dbt_dedup._row_hash(in_model) }}, 0, 0, 1
    from {{ dbt_dedup._in_test_scope(built.read_from) }}
),
_dedup_tallied as (
    select {{ identity }}, max(_dedup_ties) as _dedup_ties, sum(_dedup_is_due) as _dedup_due, sum(_dedup_is_shown) as _dedup_shown
    from _dedup_sides
    group by {{ identity }}, _dedup_hash
),
_dedup_keyed as (
    select
        _dedup_tallied.*,
        sum(_dedup_due) over (partition by {{ key }}) as _dedup_key_due,
        sum(case when _dedup_due > 0 then _dedup_shown else 0 end) over (partition by {{ key }}) as _dedup_key_shown
    from _dedup_tallied
),
_dedup_judged as (
    select
        _dedup_keyed.*,
        case
            when _dedup_due = 0 then case when _dedup_shown > 0 then 'a row is shown that is no winner in RAW' end
            when {{ '1 = 1' if rule.hides_key else dbt_dedup._stands_alone(rule, listed_key) }} then case
                when _dedup_shown > _dedup_due then 'a winner is shown too often'
                when _dedup_shown < _dedup_due and _dedup_ties = 1 then 'a winner is not shown'
            end
            when _dedup_shown > 0 and _dedup_key_shown > 1 then 'a winner is shown too often'
            when _dedup_key_shown = 0 and _dedup_key_due = _dedup_ties then 'a winner is not shown'
        end as _dedup_problem
    from _dedup_keyed
)
select
    {{ dbt_dedup._text(built.name) }} as model,
    _dedup_problem as problem,
    {{ dbt_dedup._describe_values(listed_key | selectattr('name') | list) }} as key_values,
    {{ dbt_dedup._describe_values(listed[listed_key | length:]) }} as id_values,
    cast(_dedup_shown as {{ rule.engine.count_type }}) as shown_rows
from _dedup_judged
where _dedup_problem is not null
{%- endmacro %}
