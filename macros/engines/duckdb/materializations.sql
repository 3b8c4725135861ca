{#
    rounds           a cast from nanoseconds goes to the nearest microsecond
    hashable_types   no nested type is among them, since it may hold a collation that nothing shows
    coarse_types     `hash` takes an empty list for NULL, a 128-bit -1 for 0, and a month for a day
    exact_form       a sort key tells those apart, and unlike text it depends on no setting
    transactions     dbt v2 opens a connection for each statement, so it can hold none
#}
{% macro duckdb__traits() %}
    {% set zoneless = {'kind': 'zoneless', 'wall_type': 'timestamp'} %}
    {{ return(dict(
        dbt_dedup.default__traits(),
        time_types={
            'date': {'kind': 'date', 'wall_type': 'timestamp'},
            'timestamp': zoneless,
            'timestamp_s': zoneless,
            'timestamp_ms': zoneless,
            'timestamp_ns': {'kind': 'zoneless', 'wall_type': 'timestamp_ns', 'rounds': true},
            'timestamp with time zone': {'kind': 'zoned', 'wall_type': 'timestamp'},
            'timestamptz_ns': {'kind': 'zoned', 'wall_type': 'timestamp_ns', 'rounds': true},
        },
        utc_now="timezone('UTC', now())",
        name_case='any',
        inlined_cte='not materialized ',
        hashable_types='^(u?(tiny|small|big|huge)int|u?integer|decimal\\([\\d, ]+\\)'
            ~ '|float|double|boolean|uuid|varchar|blob|date|time[a-z_ ]*)$',
        coarse_types='\\[|^(struct|map|union|u?hugeint|interval|decimal\\((19|[23]\\d))',
        exact_form="create_sort_key(?, 'asc nulls last')",
        transactions=dbt_version.startswith('1.') and not target.get('disable_transactions'),
        batches=true,
        one_snapshot=true
    )) }}
{% endmacro %}


{# UTC needs no calendar, which makes it eight times as fast. Infinities have no epoch and take the slow way. #}
{% macro duckdb__bulk_wall_time(instant, column, zone) %}
    {% set general = dbt_dedup._wall_time(instant, zone) %}
    {% if zone != 'UTC' or column.get('rounds') %}
        {{ return(general) }}
    {% endif %}
    {{ return('coalesce(make_timestamp(epoch_us(' ~ instant ~ ')), ' ~ general ~ ')') }}
{% endmacro %}


{#
    The adapter's own look-up would split a struct into its fields. No type shows its collation, so each column
    is tried, on no row, with values that a collation orders differently: by case, by accent or by composition.
#}
{% macro duckdb__describe(relation, query) %}
    {% set trial = 'coalesce(columns(* exclude (_dedup_is_row)), ' %}
    {% set description -%}
select column_name, column_type, trials
from (describe select * from (
{{ query }}
))
positional join (
    select unnest([*columns(*)]) as trials
    from (
        select concat({{ trial }}'B') > 'a', ' ', {{ trial }}chr(233)) < 'f', ' ', {{ trial }}'e' || chr(769)) > 'f')
        from (select cast(columns(*) as varchar) from (
{{ query }}
        ) limit 0)
        right join (select true as _dedup_is_row) on true
    )
)
    {%- endset %}
    {% set columns = [] %}
    {% set collations = {} %}
    {% for row in dbt_dedup._query(description) %}
        {% do columns.append([row.column_name, row.column_type]) %}
        {% if row.column_type == 'VARCHAR' and 'true' in row.trials %}
            {% do collations.update({row.column_name: row.trials}) %}
        {% endif %}
    {% endfor %}
    {{ return({'columns': columns, 'collations': collations}) }}
{% endmacro %}


{% macro duckdb__catalog(relation, names) %}
    {% set place -%}
        lower(database_name) = lower({{ dbt_dedup._text(relation.database) }})
        and lower(schema_name) = lower({{ dbt_dedup._text(relation.schema) }})
    {%- endset %}
    {% set query -%}
select * from (
    select table_name as name, 'table' as kind, '' as definition from duckdb_tables() where {{ place }}
    union all
    select view_name, 'view', sql from duckdb_views() where {{ place }}
) as listed
where 1 = 1{{ dbt_dedup._among_names('lower(name)', names) }}
    {%- endset %}
    {{ return(dbt_dedup._query(query)) }}
{% endmacro %}


{% macro duckdb__schemas_with(relation) %}
    {% set query -%}
select schema_name
from duckdb_tables()
where lower(database_name) = lower({{ dbt_dedup._text(relation.database) }})
    and lower(table_name) = lower({{ dbt_dedup._text(relation.identifier) }})
    {%- endset %}
    {{ return(dbt_dedup._query(query) | map(attribute='schema_name') | list) }}
{% endmacro %}


{#
    MERGE is kept for when dbt holds no transaction. DuckDB has had it only since 1.4, and a unique
    index refuses one that deletes a key and inserts it again. Then one request is its own transaction.
#}
{% macro duckdb__replace_rows(m, keys, scope, winners) %}
    {% set statements = dbt_dedup._delete_and_insert_sql(m, keys, scope, winners) %}
    {% if m.engine.transactions %}
        {{ return(statements) }}
    {% endif %}
    {% set is_table = 'lower(table_name) = lower(' ~ dbt_dedup._text(m.helpers.model.identifier) ~ ')' %}
    {% set obstacles -%}
select 1 as found from duckdb_tables() where {{ is_table }} and index_count > 0
union all
select 1 where regexp_matches(version(), '^v1\.[0-3]\.')
    {%- endset %}
    {% if dbt_dedup._query(obstacles) %}
        {{ return([dbt_dedup._duckdb_transaction_sql(statements)]) }}
    {% endif %}
    {{ return([dbt_dedup._merge_sql(m, keys, scope, winners)]) }}
{% endmacro %}


{#
    DuckLake keeps a renamed table's files under its first name, so dbt-duckdb marks such a catalog as unable to rename.
    There the rebuilt table is copied into place, in one transaction with the drop of the old one.
#}
{% macro duckdb__swap_table(start) %}
    {% set m = start.m %}
    {% if dbt_dedup._duckdb_can_rename(m.relation) %}
        {{ return(dbt_dedup.default__swap_table(start)) }}
    {% endif %}
    {% set copy = dbt_dedup._fenced_ddl_sql(m, dbt_dedup._copy_into_place(start)) %}
    {% set statements = dbt_dedup._drop_model(start) + copy %}
    {{ return(statements if m.engine.transactions else [dbt_dedup._duckdb_transaction_sql(statements)]) }}
{% endmacro %}


{# Earlier adapters, and dbt v2, cannot be asked. #}
{% macro _duckdb_can_rename(relation) %}
    {% set can_ask = dbt_version.startswith('1.') and adapter.catalog_supports_rename is defined %}
    {{ return(not can_ask or adapter.catalog_supports_rename(relation)) }}
{% endmacro %}


{# One request that is its own transaction, for when dbt holds none. #}
{% macro _duckdb_transaction_sql(statements) %}
    {{ return((['begin'] + statements + ['commit']) | join(';\n')) }}
{% endmacro %}
