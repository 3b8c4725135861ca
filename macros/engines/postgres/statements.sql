{#
    The adapter leaves BEGIN to the driver, which sends it once: after the first COMMIT every statement would commit by
    itself.
#}
{% macro postgres__send(m, statements) %}
    {% do dbt_dedup.default__send(m, ['begin'] + statements) %}
{% endmacro %}


{# Ends the driver's own transaction, so that each query of a run sees the newest commits and keeps no lock. #}
{% macro postgres__open_session() %}
    {% do dbt_dedup._write(none, [{'kind': 'verbatim', 'sql': ['select 1']}]) %}
{% endmacro %}


{# With `autocommit` in the profile, the adapter may skip its own COMMIT. #}
{% macro postgres__commit() %}
    {% do dbt_dedup._execute('commit') if target.get('autocommit') %}
    {% do adapter.commit() %}
{% endmacro %}


{% macro postgres__new_table(relation, query) -%}
{{ dbt_dedup.default__new_table(relation, query) }};
{{ dbt_dedup._replica_identity_sql(relation) }}
{%- endmacro %}


{# Under a publication, Postgres refuses to update or delete in a table that has neither a primary key nor this. #}
{% macro _replica_identity_sql(table) -%}
alter table {{ table }} replica identity full
{%- endmacro %}


{# The query may read the table that it replaces. #}
{% macro postgres__replace_table(relation, query) -%}
    {%- set filled = dbt_dedup._beside(relation, '__filled') -%}
{{ dbt_dedup.postgres__new_table(filled, query) }};
{{ dbt_dedup._drop_sql(relation) }};
alter table {{ filled }} rename to {{ relation.include(database=false, schema=false) }}
{%- endmacro %}


{#
    It takes no lock that a reader would wait for, and keeps the views that read the table.
    An INSERT would not run the query in parallel.
#}
{% macro postgres__overwrite(relation, query) -%}
create temporary table _dedup_incoming as
{{ query }};
with _dedup_gone as (delete from {{ relation }})
insert into {{ relation }} select * from _dedup_incoming;
drop table _dedup_incoming
{%- endmacro %}


{#
    MERGE came only with Postgres 15. Two statements would each see RAW as of another moment, and the second might
    insert a key that the first has not deleted. Counting the deleted rows makes them go before a unique index is checked.
#}
{% macro postgres__replace_rows(m, keys, scope, winners) %}
    {% set after_delete -%}
select * from (
{{ winners }}
) as _dedup_winners
where (select count(*) from _dedup_gone) >= 0
    {%- endset %}
    {% set delete, insert = dbt_dedup._delete_and_insert_sql(m, keys, scope, after_delete) %}
    {{ return(['with _dedup_gone as (\n' ~ delete ~ '\nreturning 1\n)\n' ~ insert]) }}
{% endmacro %}


{#
    With an index on the ids, a reader of a few rows probes the set, and one whose filter the planner underestimates
    stays linear. Where it expects one row, it takes the plan that starts soonest, and only a hash index starts as soon
    as a scan.
#}
{% macro postgres__organize(m, role, is_new) %}
    {% set indexes = {} %}
    {% if role in ['hist', 'live'] %}
        {% set method = 'hash' if m.id | length == 1 and dbt_dedup._hashable(m, m.id) else 'btree' %}
        {% do indexes.update({'_ids': method ~ ' (' ~ dbt_dedup._names(m.id) ~ ')'}) %}
    {% elif role == 'kept' %}
        {% do indexes.update({
            '_keys': dbt_dedup._postgres_key_index(m) ~ ' (' ~ m.key[0].quoted ~ ')',
            '_stamps': 'btree (' ~ m.ingested_at.quoted ~ ')',
            '_lost': 'btree (_dedup_lost_at) where _dedup_lost_at is not null',
        }) %}
    {% endif %}

    {% set table = m.helpers[role] %}
    {# dbt's own statement has created the model's table, so that has no replica identity yet. #}
    {% set statements = [dbt_dedup._replica_identity_sql(table)] if role == 'model' else [] %}
    {% for suffix, index in indexes.items() %}
        {% set name = dbt_dedup._beside(table, suffix).include(database=false, schema=false) %}
        {% do statements.append('create index if not exists ' ~ name ~ ' on ' ~ table ~ ' using ' ~ index) %}
    {% endfor %}
    {{ return(statements + ['analyze ' ~ table]) }}
{% endmacro %}


{#
    A B-tree refuses long values.
    A hash index takes quadratic time where many are equal, as the first column of several may be.
#}
{% macro _postgres_key_index(m) %}
    {% if not dbt_dedup._hashable(m, m.key[:1]) %}
        {{ return('btree') }}
    {% elif m.key | length == 1 or m.key[0].type in ['bytea', 'jsonb'] %}
        {{ return('hash') }}
    {% endif %}
    {{ return('spgist' if modules.re.search('^(text|character varying[(\\d)]*)$', m.key[0].type) else 'btree') }}
{% endmacro %}


{# An advisory lock lasts as long as the connection, so a killed run leaves none behind. #}
{% macro postgres__take_lease(name, relation) %}
    {% set lock = dbt_dedup._advisory_lock_key(relation) %}
    {% if not dbt_dedup._query('select cast(pg_try_advisory_lock(' ~ lock ~ ') as integer) as taken')[0].taken %}
        {% do dbt_dedup._progress(name, 'waiting for another run of this model to end') %}
        {% do dbt_dedup._execute('select pg_advisory_lock(' ~ lock ~ ')') %}
    {% endif %}
{% endmacro %}


{% macro postgres__release_lease(relation) %}
    {% do dbt_dedup._execute('select pg_advisory_unlock(' ~ dbt_dedup._advisory_lock_key(relation) ~ ')') %}
{% endmacro %}


{% macro _advisory_lock_key(relation) %}
    {{ return(local_md5('dbt_dedup ' ~ relation.schema ~ '.' ~ relation.identifier)[:15] | int(base=16)) }}
{% endmacro %}


{% macro postgres__drop_empty_schema(relation) %}
    {{ return('drop schema ' ~ relation.without_identifier().include(database=false)) }}
{% endmacro %}
