{#
    The driver reports neither lengths nor collations, so the catalog is asked about a temporary view.
    A view is bound to the tables that had its names when it was created, so `reads` lists those.
#}
{% macro postgres__describe(relation, query) %}
    {% do dbt_dedup._execute('create temporary view _dedup_described as\n' ~ query) %}
    {% set description -%}
select
    attname,
    format_type(atttypid, atttypmod) || case when attcollation <> typcollation then ' collate ' || collname else '' end as type,
    (
        select string_agg(distinct cast(refobjid as text), ' ')
        from pg_catalog.pg_rewrite
        inner join pg_catalog.pg_depend on classid = cast('pg_catalog.pg_rewrite' as regclass) and objid = pg_rewrite.oid
        where ev_class = cast('pg_temp._dedup_described' as regclass) and refobjid <> ev_class
    ) as reads
from pg_catalog.pg_attribute
inner join pg_catalog.pg_type on atttypid = pg_type.oid
left join pg_catalog.pg_collation on attcollation = pg_collation.oid
where attrelid = cast('pg_temp._dedup_described' as regclass) and attnum > 0
order by attnum
    {%- endset %}
    {% set rows = dbt_dedup._query(description) %}
    {% set columns = [] %}
    {% for row in rows %}
        {% do columns.append([row.attname, row.type]) %}
    {% endfor %}
    {% do dbt_dedup._execute('drop view pg_temp._dedup_described') %}
    {{ return({'columns': columns, 'reads': rows | map(attribute='reads') | first | default('', true)}) }}
{% endmacro %}


{# A table that an earlier release made has no replica identity, which it needs once there is a publication. #}
{% macro postgres__catalog(relation, names) %}
    {% set query -%}
select
    relname as name,
    case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind,
    case when relkind = 'v' then pg_get_viewdef(pg_class.oid) end as definition,
    case
        when relkind = 'r' and relreplident = 'd'
            and exists (select 1 from pg_catalog.pg_publication)
            and not exists (select 1 from pg_catalog.pg_index where indrelid = pg_class.oid and indisprimary)
        then '{{ dbt_dedup._replica_identity_sql("' || format('%I.%I', nspname, relname) || '") }}'
    end as unlocking
from pg_catalog.pg_class
inner join pg_catalog.pg_namespace on relnamespace = pg_namespace.oid
where nspname = {{ dbt_dedup._text(dbt_dedup._listed_name(relation, 'schema')) }}
    and relkind in ('r', 'p', 'f', 'v', 'm'){{ dbt_dedup._among_names('relname', names) }}
    {%- endset %}
    {{ return(dbt_dedup._query(query)) }}
{% endmacro %}


{# Another role's tables may be listed, and yet be closed to this one. #}
{% macro postgres__schemas_with(relation) %}
    {% set query -%}
select nspname
from pg_catalog.pg_class
inner join pg_catalog.pg_namespace on relnamespace = pg_namespace.oid
where relname = {{ dbt_dedup._text(dbt_dedup._listed_name(relation)) }}
    and has_schema_privilege(pg_namespace.oid, 'usage') and has_table_privilege(pg_class.oid, 'select')
    {%- endset %}
    {{ return(dbt_dedup._query(query) | map(attribute='nspname') | list) }}
{% endmacro %}


{# A view keeps its dependants only if it is replaced, and that may do no more than append columns. #}
{% macro postgres__can_replace_view(view, query) %}
    {% set present = dbt_dedup._describe(view, 'select * from ' ~ view).columns %}
    {{ return(dbt_dedup._describe(view, query).columns[:present | length] == present) }}
{% endmacro %}


{# A view that calls `as_of` or `covered_to` reads helpers. Unless dbt's cache forgets it, dbt cannot build it again. #}
{% macro postgres__retire_helpers(m) %}
    {% set query -%}
select distinct nspname, relname
from pg_catalog.pg_depend
inner join pg_catalog.pg_rewrite on objid = pg_rewrite.oid
inner join pg_catalog.pg_class on ev_class = pg_class.oid
inner join pg_catalog.pg_namespace on relnamespace = pg_namespace.oid
where refobjid in (
        {%- for role in ['hist', 'live', 'watermark', 'ledger'] %}
        to_regclass({{ dbt_dedup._text(m.own[role].render()) }}){{ ',' if not loop.last }}
        {%- endfor %}
    )
    and pg_class.oid is distinct from to_regclass({{ dbt_dedup._text(m.relation.render()) }})
    {%- endset %}
    {% for row in dbt_dedup._query(query) %}
        {% do adapter.cache_dropped(
            api.Relation.create(database=m.relation.database, schema=row.nspname, identifier=row.relname)
        ) %}
        {% do dbt_dedup._progress(m.name,
            'the rebuild drops the view ' ~ row.nspname ~ '.' ~ row.relname
            ~ ', which reads the old helpers. Build it again.'
        ) %}
    {% endfor %}
    {{ return([]) }}
{% endmacro %}
