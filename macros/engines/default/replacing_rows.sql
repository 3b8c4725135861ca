{#
    The two ways in which an engine's `replace_rows` can put the query `winners` in the place of the rows of
    `m.helpers.model` whose `m.key` is in the list `keys`. All those meet `scope`, and have the columns `m.shown`.
#}

{# This one is for a transaction only, since readers must not come between the two statements. #}
{% macro _delete_and_insert_sql(m, keys, scope, winners) %}
    {% set is_listed = 'exists (select 1 from ' ~ keys ~ ' where ' ~ dbt_dedup._has_key(m.key) ~ ')' %}
    {% set delete = {'kind': 'delete', 'target': m.helpers.model, 'where': scope ~ '\n    and ' ~ is_listed} %}
    {% set insert = {
        'kind': 'insert', 'target': m.helpers.model, 'rows': winners, 'columns': m.shown, 'sorted_by': m.sorted_by
    } %}
    {{ return([dbt_dedup._change_sql(delete, m.fence), dbt_dedup._change_sql(insert, m.fence)]) }}
{% endmacro %}


{#
    A key deletes its rows, and a winner is inserted.
    The winner's NULL in `_dedup_is_null` keeps it from matching, in a join that can still be hashed.

    That takes a column of the table. On the constant `_any_key`, an engine would compare every row with every winner.
    So then the first column stands in, and the key is listed once for its NULLs and once for its values.
#}
{% macro _merge_sql(m, keys, scope, winners) -%}
    {%- set is_constant = m.key[0].name is none -%}
    {%- set probed = m.shown[0] if is_constant else m.key[0] -%}
merge into {{ m.helpers.model }}
using (
    select * from (
        select
            {%- for column in m.key %}
            {{ column.quoted }} as _dedup_key_{{ loop.index }},
            {%- endfor %}
            {%- for column in m.shown %}
            {{ column.quoted }} as _dedup_match_{{ loop.index }},
            {%- endfor %}
            cast(null as {{ m.engine.flag_type }}) as _dedup_is_null
        from (
{{ winners }}
        ) as _dedup_winners
        union all
        select {{ dbt_dedup._names(dbt_dedup._as_listed(m.key)) }}, {{ 'null, ' * m.shown | length }}
    {%- if is_constant %}_dedup_is_null
        from {{ keys }}
        cross join (select true as _dedup_is_null union all select false) as _dedup_either
    {%- else %}_dedup_key_1 is null
        from {{ keys }}
    {%- endif %}
    ) as _dedup_both
    where ({{ m.fence }}) = 0
) as _dedup_changes
on {{ dbt_dedup._has_key(m.key) }} and ({{ probed.quoted }} is null) = _dedup_is_null and {{ scope }}
when matched then delete
when not matched and _dedup_is_null is null then insert ({{ dbt_dedup._names(m.shown) }})
    values ({% for column in m.shown %}_dedup_match_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}
