{#
    A statement checks the fence when it starts, and commits when it ends, perhaps long after another run has taken
    over. Iceberg then refuses a merge into a table that has changed meanwhile, and a `create` of one that exists.
    It would let `create or replace` through, so that is never sent for rows that a later run could take for its own.
#}

{#
    One merge deletes every old row and inserts every new one. Its source has one extra row, whose `_dedup_is_null` is
    false. That matches all the old rows, since each has a path, in a join that can be hashed. The new rows match none.
#}
{% macro trino__replace_content(relation, query, width) -%}
    {%- set names = [] -%}
    {%- for number in range(width) -%}
        {%- do names.append('_dedup_match_' ~ loop.index) -%}
    {%- endfor -%}
merge into {{ relation }} as _dedup_old
using (
    select _dedup_new.*, cast(null as boolean) from (
{{ query }}
    ) as _dedup_new
    union all
    select {{ 'null, ' * width }}false
) as _dedup_changes ({{ names | join(', ') }}, _dedup_is_null)
on (_dedup_old."$path" is null) = _dedup_is_null
when matched then delete
when not matched and _dedup_is_null is null then insert values ({{ names | join(', ') }})
{%- endmacro %}


{% macro trino__fill_stage(m, query) %}
    {% set drop = dbt_dedup._fenced_ddl_sql(m, [dbt_dedup._drop_sql(m.helpers.stage)]) %}
    {{ return(drop + [adapter.dispatch('new_table', 'dbt_dedup')(m.helpers.stage, query)]) }}
{% endmacro %}


{% macro trino__create_view(relation, query, shape) -%}
    {%- set node = dbt_dedup._model_at(relation) -%}
    {%- set security = (node.config.get('view_security') if node else none) or 'definer' -%}
    {%- set context = relation.identifier ~ ": the config 'view_security'" -%}
    {%- do dbt_dedup._require_choice(security, ['definer', 'invoker'], context) -%}
create or replace view {{ relation }} security {{ security }} as
{{ query }}
{%- endmacro %}


{# Under a contract dbt creates an empty table and then fills it, which readers must not see. #}
{% macro trino__create_table(start, query) %}
    {% set m = start.m %}
    {% set has_contract = (m.config.get('contract') or {}).enforced %}
    {% if start.swapping or not has_contract %}
        {{ return(dbt_dedup.default__create_table(start, query)) }}
    {% endif %}
    {% set out_of_sight = dict(start, m=dict(m, helpers=m.next)) %}
    {{ return(dbt_dedup.default__create_table(out_of_sight, query) + [dbt_dedup._trino_rename_sql(m)]) }}
{% endmacro %}


{% macro trino__swap_table(start) %}
    {% set rename = dbt_dedup._trino_rename_sql(start.m) %}
    {{ return(dbt_dedup._drop_model(start) + dbt_dedup._fenced_ddl_sql(start.m, [rename])) }}
{% endmacro %}


{# A bare name would move the table into the connection's schema. #}
{% macro _trino_rename_sql(m) %}
    {{ return('alter table ' ~ m.next.model ~ ' rename to ' ~ m.relation) }}
{% endmacro %}
