{# Spells the writes that change the rows of a table. #}

{% macro _spell_change(run, write, fence) %}
    {% if write.kind == 'overwrite' %}
        {% set content = dbt_dedup._fenced_rows_sql(fence, write.rows, write.width) %}
        {% set statement = adapter.dispatch('replace_content', 'dbt_dedup')(write.target, content, write.width) %}
        {% set keeps_comment = run.rule.engine.overwrites_in_place %}
        {{ return([statement] + ([] if keeps_comment else dbt_dedup._spell_comment(run, write))) }}

    {% elif write.kind == 'replace_keys' %}
        {% set m = dbt_dedup._model_for_engine(run, {'model': write.target}) %}
        {% set m = dict(m, key=write.key, shown=write.columns, finished_at=none, sorted_by=write.sorted_by) %}
        {{ return(adapter.dispatch('replace_rows', 'dbt_dedup')(m, write.listed, write.scope, write.rows)) }}

    {% elif fence and run.rule.engine.fences_by_merge %}
        {{ return([dbt_dedup._change_by_merge_sql(write, fence)]) }}
    {% endif %}
    {{ return([dbt_dedup._change_sql(write, fence)]) }}
{% endmacro %}


{# An update, an insert or a delete, with the fence as one of its conditions. #}
{% macro _change_sql(write, fence) -%}
    {%- set is_held = '(' ~ fence ~ ') = 0' if fence else '1 = 1' -%}
    {%- if write.kind == 'update' -%}
update {{ write.target }} set
    {{ dbt_dedup._assignments(write.set) }}
where {{ write.where }}
    and {{ is_held }}

    {%- elif write.kind == 'insert' -%}
insert into {{ write.target }} ({{ dbt_dedup._names(write.columns) }})
select * from (
{{ write.rows }}
) as _dedup_added
where {{ is_held }}
        {%- if write.get('sorted_by') %}
order by {{ write.sorted_by.quoted }}
        {%- endif %}

    {%- else -%}
delete from {{ write.target }}
where {{ write.where }}
        {#- Not every engine compares whole rows with `in`, so each term is looked for by itself. #}
        {%- for term in (write.among.terms if 'among' in write else []) %}
    and {{ term }} in (
select {{ term }} from ({{ write.among.rows }}) as _dedup_doomed
    )
        {%- endfor %}
    and {{ is_held }}
    {%- endif -%}
{%- endmacro %}


{#
    The same as a merge whose source holds the fence. That is for an engine which takes no subquery in the condition
    of an update or a delete, or which would let a slow insert commit after another run has written to the table.
    The fence is joined, since such an engine may fail to plan a source that reads the merge's own table in a subquery.
#}
{% macro _change_by_merge_sql(write, fence) -%}
    {%- set held = '(select is_lost as _dedup_is_lost from (' ~ fence ~ ') as _dedup_fence) as _dedup_held' -%}
merge into {{ write.target }}
using (
    {%- if write.kind == 'insert' %}
    {{ dbt_dedup._keys_sql(write.columns, '(\n' ~ write.rows ~ '\n) as _dedup_added cross join ' ~ held, '_dedup_is_lost = 0') }}
) as _dedup_source
on 1 = 0
when not matched then insert ({{ dbt_dedup._names(write.columns) }})
    values ({{ dbt_dedup._names(dbt_dedup._as_listed(write.columns)) }})

    {%- elif 'among' in write %}
    select distinct
        {%- for term in write.among.terms %}
        {{ term }} as _dedup_key_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
    from ({{ write.among.rows }}) as _dedup_doomed
    cross join {{ held }}
    where _dedup_is_lost = 0
) as _dedup_source
on {{ write.where }}
        {%- for term in write.among.terms %}
    and {{ term }} = _dedup_key_{{ loop.index }}
        {%- endfor %}
when matched then delete

    {%- else %}
    select * from {{ held }}
) as _dedup_source
on _dedup_is_lost = 0 and {{ write.where }}
when matched then {{ 'update set\n    ' ~ dbt_dedup._assignments(write.set) if write.kind == 'update' else 'delete' }}
    {%- endif -%}
{%- endmacro %}


{% macro _assignments(values) %}
    {% set assignments = [] %}
    {% for column, value in values.items() %}
        {% do assignments.append(column ~ ' = ' ~ value) %}
    {% endfor %}
    {{ return(assignments | join(',\n    ')) }}
{% endmacro %}
