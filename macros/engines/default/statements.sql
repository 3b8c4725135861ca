{#
    How an engine is taken to be asked and written to unless its own folder says otherwise. docs/contributing/engines.md describes
    each macro.
#}

{% macro default__describe(relation, query) %}
    {% do dbt_dedup._fail(
        'this needs the macro ' ~ adapter.type()
        ~ "__describe. The package's docs/contributing/engines.md says how to add an engine."
    ) %}
{% endmacro %}


{% macro default__catalog(relation, names) %}
    {% set query -%}
select table_name as name, case when table_type = 'VIEW' then 'view' else 'table' end as kind, '' as definition
from {{ relation.include(schema=false, identifier=false) }}.information_schema.tables
where table_schema = {{ dbt_dedup._text(dbt_dedup._listed_name(relation, 'schema')) }}{{ dbt_dedup._among_names('table_name', names) }}
    {%- endset %}
    {{ return(dbt_dedup._query(query)) }}
{% endmacro %}


{# This needs nothing but `catalog`, so it works on any engine. It asks once for each schema. #}
{% macro default__schemas_with(relation) %}
    {% set schemas = [] %}
    {% for schema in list_schemas(relation.database).columns[0].values() %}
        {% do schemas.append(schema) if dbt_dedup._look_up([relation.incorporate(path={'schema': schema})]).kinds %}
    {% endfor %}
    {{ return(schemas) }}
{% endmacro %}


{# The same in one query, for an engine that has the standard's `information_schema`. #}
{% macro _standard_schemas_with(relation) %}
    {% set query -%}
select table_schema as name
from {{ relation.include(schema=false, identifier=false) }}.information_schema.tables
where table_name = {{ dbt_dedup._text(dbt_dedup._listed_name(relation)) }}
    {%- endset %}
    {{ return(dbt_dedup._query(query) | map(attribute='name') | list) }}
{% endmacro %}


{% macro default__comment_on(relation, text) %}
    {{ return(['comment on table ' ~ relation ~ ' is ' ~ dbt_dedup._text(text)]) }}
{% endmacro %}


{% macro _among_names(column, names) -%}
    {%- if names %} and {{ column }} in (
        {%- for name in names %}{{ dbt_dedup._text(name) }}{{ ', ' if not loop.last }}{% endfor -%}
    ){% endif -%}
{%- endmacro %}


{% macro default__as_requests(m, statements) %}
    {{ return(statements | map(attribute='sql') | list) }}
{% endmacro %}


{% macro default__send(m, statements) %}
    {% set begins = dbt_dedup._traits().transactions %}
    {% for statement in statements %}
        {% do adapter.execute(statement, auto_begin=begins) %}
    {% endfor %}
{% endmacro %}


{% macro default__commit() %}
    {% do adapter.commit() if dbt_dedup._traits().transactions %}
{% endmacro %}


{% macro default__new_table(relation, query) -%}
create table {{ relation }} as
{{ query }}
{%- endmacro %}


{% macro default__replace_table(relation, query) -%}
create or replace table {{ relation }} as
{{ query }}
{%- endmacro %}


{% macro default__overwrite(relation, query) %}
    {{ return(dbt_dedup._replace_table_sql(relation, query)) }}
{% endmacro %}


{% macro default__replace_content(relation, query, width) %}
    {{ return(adapter.dispatch('overwrite', 'dbt_dedup')(relation, query)) }}
{% endmacro %}


{% macro default__fill_stage(m, query) %}
    {{ return([dbt_dedup._replace_table_sql(m.helpers.stage, query)]) }}
{% endmacro %}


{% macro default__organize(m, role, is_new) %}
    {{ return([]) }}
{% endmacro %}


{# The model at `relation`, or an empty mapping. It comes from the graph, since operations create relations too. #}
{% macro _model_at(relation) %}
    {% set nodes = dbt_dedup._nodes_at(relation) | selectattr('resource_type', 'equalto', 'model') | list %}
    {{ return(nodes[0] if nodes else {}) }}
{% endmacro %}


{% macro default__create_view(relation, query, shape) -%}
create or replace view {{ relation }} as
{{ query }}
{%- endmacro %}


{% macro default__replace_view(relation, query, shape) %}
    {{ return(adapter.dispatch('create_view', 'dbt_dedup')(relation, query, shape)) }}
{% endmacro %}


{% macro default__can_replace_view(view, query) %}
    {{ return(true) }}
{% endmacro %}


{% macro default__create_table(start, query) %}
    {% set table = start.m.helpers.model.incorporate(type='table') %}
    {{ return([dbt_dedup._bare_statement(get_create_table_as_sql(false, table, query))]) }}
{% endmacro %}


{# One of dbt's own statements, without its semicolon, and without the `sql_header` that the run has already sent. #}
{% macro _bare_statement(statement) %}
    {% set header = config.get('sql_header') %}
    {{ return((statement | replace(header, '', 1) if header else statement) | trim | trim(';') | trim) }}
{% endmacro %}


{% macro default__copy_survivors(start, query, filter, loser_share) %}
    {{ return(adapter.dispatch('create_table', 'dbt_dedup')(start, query)) }}
{% endmacro %}


{% macro default__replace_rows(m, keys, scope, winners) %}
    {{ return([dbt_dedup._merge_sql(m, keys, scope, winners)]) }}
{% endmacro %}


{% macro default__swap_table(start) %}
    {% set rename = 'alter table ' ~ start.m.next.model ~ ' rename to '
        ~ start.m.relation.include(database=false, schema=false) %}
    {{ return(dbt_dedup._drop_model(start) + dbt_dedup._fenced_ddl_sql(start.m, [rename])) }}
{% endmacro %}


{#
    Where a table cannot be renamed: statements that create the model, with dbt's configs, as a copy of its rebuild.
    That may not exist yet, and under a contract dbt runs the query. So dbt is given one of the same shape.
#}
{% macro _copy_into_place(start) %}
    {% set m = start.m %}
    {% set shape = dbt_dedup._shape_sql(m) %}
    {% set statements = dbt_dedup.default__create_table(dict(start, m=dict(m, helpers=m.own)), shape) %}
    {{ return([statements[0] | replace(shape, 'select * from ' ~ m.next.model)]) }}
{% endmacro %}


{% macro default__store_docs(relation) %}
    {% do persist_docs(relation, model) %}
{% endmacro %}


{% macro default__cancel_writes(m, table) %}
    {{ return([]) }}
{% endmacro %}


{% macro default__retire_helpers(m) %}
    {{ return([]) }}
{% endmacro %}


{% macro default__maintain_live(start, pick, count) %}
    {{ return(none) }}
{% endmacro %}


{% macro default__after_publishing(m, start, seam, watermark) %}
{% endmacro %}


{% macro default__compact_helpers(m) %}
{% endmacro %}


{# The helper tables that a finished run has left. The ledger is last. #}
{% macro _lasting_helpers(m) %}
    {% set helpers = m.run.relations.all[1:] | reject('in', m.run.relations.spare) | list %}
    {% set kinds = dbt_dedup._look_up(helpers).kinds %}
    {% set tables = [] %}
    {% for helper in helpers if kinds.get(helper.identifier) == 'table' %}
        {% do tables.append(helper) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{# For how long upkeep spares the files that a helper no longer uses, as a duration. None turns upkeep off. #}
{% macro _snapshot_retention(name) %}
    {% set given = var('dedup_snapshot_retention', '7 days') %}
    {% if given in [none, 'none', 'None'] %}
        {{ return(none) }}
    {% endif %}
    {% set context = name ~ ': the var dedup_snapshot_retention' %}
    {{ return(dbt_dedup._duration(given, context, ['second', 'minute', 'hour', 'day'])) }}
{% endmacro %}


{% macro default__open_session() %}
    {{ return(none) }}
{% endmacro %}


{% macro default__close_session(session) %}
{% endmacro %}


{% macro default__take_lease(name, relation) %}
{% endmacro %}


{% macro default__check_model(m) %}
{% endmacro %}


{% macro default__reason_to_audit(m) %}
    {{ return(none) }}
{% endmacro %}


{% macro default__release_lease(relation) %}
{% endmacro %}


{% macro default__clean_up_failed_run(relation) %}
{% endmacro %}


{% macro default__selftest_config() %}
    {{ return(none) }}
{% endmacro %}


{% macro default__selftest_checks(m, raw) %}
    {{ return([]) }}
{% endmacro %}


{# dbt's own statement would take along whatever the schema holds. #}
{% macro default__drop_empty_schema(relation) %}
    {{ return('drop schema ' ~ relation.without_identifier()) }}
{% endmacro %}
