{# Spellings that give the same rows as the defaults, and a faster plan on DuckDB. #}

{# A correlated NOT EXISTS would keep a reader's filters from reaching the scan of RAW. #}
{% macro duckdb__without_losers(sets, is_lost, matches, filter) -%}
anti join {{ dbt_dedup._all_losers_sql(sets, is_lost) }} on {{ matches }}
where {{ filter }}
{%- endmacro %}


{#
    A join alone skips no row groups, but a lower bound on its first column does, if that grows with time.
    `unnest` hides the list's statistics, with which the planner would narrow the column's type and lose the bound.
    Parquet's statistics leave NaN out, so a float is compared as an expression, which skips nothing.
#}
{% macro duckdb__rows_among(m, columns, keys, source) -%}
    {%- set compared = [] -%}
    {%- for column in columns -%}
        {%- set is_float = column.type in ['FLOAT', 'DOUBLE'] -%}
        {%- do compared.append(dict(column, quoted=column.quoted ~ ' * 1') if is_float else column) -%}
    {%- endfor -%}
    {%- set first = columns[0].quoted -%}
    {%- set matches = dbt_dedup._has_key(compared) -%}
    {%- set can_bound_first = columns[0].type not in ['FLOAT', 'DOUBLE'] and dbt_dedup._hashable(m, columns[:1]) -%}
    {%- if not can_bound_first -%}
{{ source }} semi join {{ keys }} on {{ matches }}
    {%- else -%}
(
        select {{ source }}.*
        from {{ source }}
        semi join (select * replace (unnest([_dedup_key_1]) as _dedup_key_1) from {{ keys }}) as _dedup_keys
            on {{ matches }}
        where {{ first }} >= (select min(_dedup_key_1) from {{ keys }})
        {%- if not columns[0].get('skips_nulls') %}
        union all
        select {{ source }}.* from {{ source }} semi join {{ keys }} on {{ matches }} where {{ first }} is null
        {%- endif %}
    ) as {{ source }}
    {%- endif -%}
{%- endmacro %}


{#
    The planner expects few rows from a view's anti-join, so it would hash those rather than the list.
    It expects one row from an aggregate, so the list is passed through one.
#}
{% macro duckdb__short_list(keys) %}
    {{ return('select unnest(list(_dedup_row), max_depth := 2) from ' ~ keys ~ ' as _dedup_row') }}
{% endmacro %}


{#
    Where nearly every key is distinct, sorting their hashes takes a third of the time of a hash table of the keys.
    The hash only nominates: a collision adds rows to rank, and never changes a result. Half a hash saves
    a further quarter, and among 100M rows adds only one in forty.
#}
{% macro duckdb__repeating_rows(m, source, scope) %}
    {% if dbt_dedup._hashable(m, m.key) != m.key %}
        {{ return(dbt_dedup.default__repeating_rows(m, source, scope)) }}
    {% endif %}
    {% set hash = 'hash(' ~ dbt_dedup._names(m.key) ~ ')' %}
    {% set hash = 'cast(' ~ hash ~ ' >> 32 as uinteger)' if m.batch_rows <= 100000000 else hash %}
    {% set finder -%}
    select _dedup_hash
    from (select {{ hash }} as _dedup_hash from {{ source }} where {{ scope }}) as _dedup_hashes
    qualify _dedup_hash = lag(_dedup_hash) over (order by _dedup_hash)
    {%- endset %}
    {{ return({'finder': finder, 'rows': source ~ ' semi join _dedup_repeated on ' ~ hash ~ ' = _dedup_hash'}) }}
{% endmacro %}


{#
    After a join, each thread writes its own row groups. Each group would then span as many of RAW's as there are
    threads, and prune that much worse. A plain scan is stored in order by all threads. So a few losers are copied too,
    and then deleted, under another name that readers do not see.

    That will not do if they are many, if a constraint may forbid them, if the copy has no id, or if it cannot be
    renamed. Then a streaming window keeps the copy on one thread.
#}
{% macro duckdb__copy_survivors(start, query, filter, loser_share) %}
    {% set m = start.m %}
    {% set has_constraints = (m.config.get('contract') or {}).enforced %}
    {% set hides_id = m.id | reject('in', m.shown) | list %}
    {% set lacks_rename = not start.swapping and not dbt_dedup._duckdb_can_rename(m.relation) %}
    {% if loser_share > 0.25 or has_constraints or hides_id or lacks_rename %}
        {{ return(dbt_dedup.default__create_table(start, query ~ '\nqualify row_number() over () > 0')) }}
    {% endif %}

    {% set all_rows -%}
{{ m.with_raw }}
select
    {{ dbt_dedup._output_columns(m) }}
from _dedup_raw
where {{ filter }} and {{ m.is_present }}
    {%- endset %}
    {# A commit would write the table a second time if the same transaction had deleted from it. #}
    {% set copying = dbt_dedup.default__create_table(dict(start, m=dict(m, helpers=m.next)), all_rows) %}
    {% do dbt_dedup._write(m.run, [{'kind': 'define', 'sql': copying}]) %}

    {% set losers = dbt_dedup._keys_sql(m.id, m.helpers.stage) %}
    {% set delete -%}
delete from {{ m.next.model }} using ({{ losers }}) as _dedup_losers where {{ dbt_dedup._has_key(m.id) }}
    {%- endset %}
    {% set rename = 'alter table ' ~ m.next.model ~ ' rename to ' ~ m.relation.include(database=false, schema=false) %}
    {{ return([delete] if start.swapping else [delete, rename]) }}
{% endmacro %}
