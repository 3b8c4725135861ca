{# How the helpers and the view are made. #}

{% macro snowflake__new_table(relation, query) -%}
create {{ dbt_dedup._snowflake_table_kind(relation) }} {{ relation }} as
{{ query }}
{%- endmacro %}


{% macro snowflake__replace_table(relation, query) -%}
create or replace {{ dbt_dedup._snowflake_table_kind(relation) }} {{ relation }} as
{{ query }}
{%- endmacro %}


{#
    A permanent table pays for seven days of fail-safe storage on every change. So the helpers that a run can build
    again are transient. Any table that is not listed here may hold the only copy of a row.
    https://docs.snowflake.com/en/user-guide/tables-temp-transient
#}
{% macro _snowflake_table_kind(relation) %}
    {% set rebuilt = '(_dedup_ledger|_dedup_covered_to|_dup_hist|_dup_live|_dedup_stage|_dedup_to_keep)(__next)?$' %}
    {{ return('transient table' if modules.re.search(rebuilt, relation.identifier) else 'table') }}
{% endmacro %}


{#
    Unlike a replaced table, this one keeps its grants and its clustering.
    https://docs.snowflake.com/en/sql-reference/sql/insert
#}
{% macro snowflake__overwrite(relation, query) -%}
insert overwrite into {{ relation }}
{{ query }}
{%- endmacro %}


{% macro snowflake__organize(m, role, is_new) %}
    {% if is_new and role in ['hist', 'live'] %}
        {{ return(['alter table ' ~ m.helpers[role] ~ ' ' ~ dbt_dedup._snowflake_clustering_sql(m)]) }}
    {% endif %}
    {{ return([]) }}
{% endmacro %}


{#
    By the seam's day, since a timestamp has too many values to cluster well.
    https://docs.snowflake.com/en/user-guide/tables-clustering-keys
#}
{% macro _snowflake_clustering_sql(m) %}
    {% set time = dbt_dedup._wall_time(m.seam.quoted, 'UTC') if m.seam.kind == 'zoned' else m.seam.quoted %}
    {% set day = time if m.seam.kind == 'date' else 'to_date(' ~ time ~ ')' %}
    {{ return('cluster by (' ~ day ~ ')') }}
{% endmacro %}


{#
    dbt's own statement, which knows `secure`, `copy_grants` and column comments, without its empty lines.
    It may run its query to learn the columns, so it is given the `shape`, which needs no helper.
    https://docs.snowflake.com/en/sql-reference/sql/create-view
#}
{% macro snowflake__create_view(relation, query, shape) %}
    {% set around = dbt_dedup._bare_statement(get_create_view_as_sql(relation, shape)).split(shape) %}
    {% set head = modules.re.sub('\\n +(?=\\n)', '', around[0]) | trim %}
    {{ return(head ~ '\n' ~ query ~ '\n' ~ around[1] | trim) }}
{% endmacro %}
