{# Spells the writes that create, alter or drop a relation. #}

{% macro _spell_definition(run, write, fence) %}
    {% set statements = dbt_dedup._spell_unguarded(run, write, fence) %}
    {% if statements is not none %}
        {{ return(statements) }}
    {% endif %}
    {% set statements = dbt_dedup._spell_ddl(run, write) %}
    {{ return(
        dbt_dedup._fenced_ddl_sql({'fence': fence, 'engine': run.rule.engine}, statements) if fence else statements
    ) }}
{% endmacro %}


{# The statements of a write that can do no harm, or that has the fence inside it. None for any other. #}
{% macro _spell_unguarded(run, write, fence) %}
    {% if write.kind == 'verbatim' %}
        {{ return(write.sql) }}

    {% elif write.kind == 'comment' %}
        {{ return(dbt_dedup._spell_comment(run, write)) }}

    {% elif write.kind == 'organize' %}
        {% set m = dbt_dedup._model_for_engine(run, {write.role: write.target}) %}
        {{ return(adapter.dispatch('organize', 'dbt_dedup')(m, write.role, write.is_new)) }}

    {% elif write.kind == 'stage' %}
        {% set m = dbt_dedup._model_for_engine(run, {'stage': write.target} if 'target' in write else {}) %}
        {% set content = dbt_dedup._fenced_rows_sql(fence, write.rows, write.width) %}
        {% set filling = adapter.dispatch('fill_stage', 'dbt_dedup')(m, content) %}
        {{ return(filling + adapter.dispatch('organize', 'dbt_dedup')(m, 'stage', true)) }}

    {% elif write.kind == 'replace' and 'width' in write %}
        {{ return(
            [dbt_dedup._replace_table_sql(write.target, dbt_dedup._fenced_rows_sql(fence, write.rows, write.width))]
        ) }}

    {% elif write.kind == 'swap' %}
        {{ return(adapter.dispatch('swap_table', 'dbt_dedup')(dbt_dedup._start_for_engine(run))) }}

    {% elif write.kind == 'drop_model' %}
        {{ return(dbt_dedup._drop_model(dbt_dedup._start_for_engine(run))) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{# The statements of a write that needs the fence ahead of each. #}
{% macro _spell_ddl(run, write) %}
    {% if write.kind == 'define' %}
        {{ return(write.sql) }}

    {% elif write.kind == 'create' %}
        {{ return([adapter.dispatch('new_table', 'dbt_dedup')(write.target, write.rows)]) }}

    {% elif write.kind == 'replace' %}
        {{ return([dbt_dedup._replace_table_sql(write.target, write.rows)]) }}

    {% elif write.kind == 'drop' %}
        {{ return([dbt_dedup._drop_sql(write.target, write.get('type', 'table'), write.get('cascade', true))]) }}

    {% elif write.kind == 'add_column' %}
        {{ return(['alter table ' ~ write.target ~ ' add column ' ~ write.name ~ ' ' ~ write.type]) }}

    {% elif write.kind == 'retire' %}
        {% set there = dict(run, relations=write.relations, work=write.relations.own) %}
        {{ return(adapter.dispatch('retire_helpers', 'dbt_dedup')(dbt_dedup._model_for_engine(there))) }}

    {% elif write.kind == 'create_model' and 'loser_share' in write %}
        {% set copy = adapter.dispatch('copy_survivors', 'dbt_dedup') %}
        {{ return(copy(dbt_dedup._start_for_engine(run), write.rows, write.filter, write.loser_share)) }}

    {% elif write.kind == 'create_model' %}
        {{ return(adapter.dispatch('create_table', 'dbt_dedup')(dbt_dedup._start_for_engine(run), write.rows)) }}
    {% endif %}
    {% do dbt_dedup._fail('there is no write of the kind ' ~ write.kind ~ '.') %}
{% endmacro %}


{% macro _replace_table_sql(relation, query) %}
    {{ return(adapter.dispatch('replace_table', 'dbt_dedup')(relation, query)) }}
{% endmacro %}


{# Without `cascade`, an engine that tracks dependants refuses to take a view of the relation along. #}
{% macro _drop_sql(relation, kind='table', cascade=true) -%}
    drop {{ kind }} if exists {{ relation }}{{ ' cascade' if cascade and kind in dbt_dedup._traits().cascades }}
{%- endmacro %}


{# Fenced statements that drop the model's present relation, which dbt's cache then forgets with its dependants. #}
{% macro _drop_model(start) %}
    {% set relation = start.m.relation %}
    {% if relation.identifier not in start.kinds %}
        {{ return([]) }}
    {% endif %}
    {% do adapter.cache_dropped(relation) %}
    {{ return(dbt_dedup._fenced_ddl_sql(start.m, [dbt_dedup._drop_sql(relation, start.kinds[relation.identifier])])) }}
{% endmacro %}


{# Tells whoever browses the schema what a helper is, and whose. #}
{% macro _spell_comment(run, write) %}
    {% set purposes = {
        'ledger': 'the record of what runs have counted and published',
        'watermark': 'the load time up to which readers get rows',
        'hist': 'the hidden duplicates of older history',
        'live': 'the hidden duplicates among recent rows',
        'kept': 'the ONLY copy of the rows that the source has purged',
    } %}
    {% set text = dbt_dedup._comment_text(run.relations.model, purposes[write.role]) %}
    {{ return(adapter.dispatch('comment_on', 'dbt_dedup')(write.target, text)) }}
{% endmacro %}


{% macro _comment_text(relation, purpose) %}
    {% set name = relation.schema ~ '.' ~ relation.identifier %}
    {{ return('dbt_dedup: ' ~ purpose ~ ', for the model ' ~ name ~ '. Do not change or drop it.') }}
{% endmacro %}
