{#
    The model's own ledger names the one run that may write: its `holder`. Every statement that changes anything
    checks that, so a run that another has overtaken stops at its next write, however long it slept.
    An engine may also have a lease, which makes runs wait their turn instead.

    A fence is a query that gives one row with `is_lost` = 0, or raises an error.
#}

{#
    The fence of the run `holder`. The write that takes the ledger cannot find that name there yet. It goes by
    `seen` instead, the row that the run has read there: nobody may have written since.
#}
{% macro _fence_sql(name, ledger, holder, seen=none) -%}
    {%- set message = 'dbt_dedup: ' ~ name ~ ': another run has taken over, so this one has stopped.'
        ~ ' Readers are not harmed.' -%}
    {%- set is_untouched = '' -%}
    {%- if seen -%}
        {%- set is_untouched = ' or written_at '
            ~ ('= ' ~ dbt_dedup._text(seen.written_at) if seen.written_at else 'is null') -%}
    {%- endif -%}
select {{ dbt_dedup._zero_or_error('count(*) <> 1', dbt_dedup._text(message)) }} as is_lost
from {{ ledger }} where entry = 'model' and (holder = '{{ holder }}'{{ is_untouched }})
{%- endmacro %}


{#
    `query`, of `width` columns, as the whole content of a table. The fence is a branch of its own,
    because a condition might go unchecked if the query had no rows.
#}
{% macro _fenced_rows_sql(fence, query, width) -%}
select * from (
{{ query }}
) as _dedup_content
union all
select {{ (['null'] * width) | join(', ') }} from ({{ fence }}) as _dedup_fence where is_lost <> 0
{%- endmacro %}


{# DDL has no place for a condition. The fence goes just ahead of each statement, in the same request if it can. #}
{% macro _fenced_ddl_sql(m, statements) %}
    {% set fenced = [] %}
    {% for statement in statements %}
        {% do fenced.extend([m.fence ~ ';\n' ~ statement] if m.engine.batches else [m.fence, statement]) %}
    {% endfor %}
    {{ return(fenced) }}
{% endmacro %}


{% macro _release_lease(home) %}
    {% do adapter.dispatch('release_lease', 'dbt_dedup')(home) %}
{% endmacro %}


{#
    Ends a run that holds the lease, with an error. No macro can catch that,
    so a caller that must clear up first gives the run a macro `on_stop`.
#}
{% macro _stop(run, message) %}
    {% do dbt_dedup._release_lease(run.relations.home) %}
    {% do run.on_stop(run, message) if run.on_stop %}
    {% do dbt_dedup._fail(run.rule.name ~ ': ' ~ message) %}
{% endmacro %}
