{# What dbt expects of any materialization, around the steps of a run. #}
{% macro _materialize(materialized) %}
    {% do dbt_dedup._require_supported_engine(model.name ~ ': ' ~ materialized) %}
    {% set meta = config.get('meta') or {} %}
    {% set settings = dbt_dedup._settings(model.name, meta, var('dedup_defaults', {}), [meta, model.config]) %}
    {% set session = adapter.dispatch('open_session', 'dbt_dedup')() %}
    {% do dbt_dedup._run_pre_hooks() %}

    {% set run = dbt_dedup._start(dbt_dedup._open_model_run(materialized, settings), should_full_refresh()) %}
    {% set conclusion = dbt_dedup._run(run, dbt_dedup._publish_with_hooks) %}

    {% do dbt_dedup._run_hooks_outside_transaction(post_hooks) if post_hooks %}
    {% do adapter.dispatch('close_session', 'dbt_dedup')(session) %}
    {% do dbt_dedup._report(run, conclusion) %}
    {{ return({'relations': [this.incorporate(type=run.store.relation_type)]}) }}
{% endmacro %}


{# A run commits as it goes, so that a killed build resumes. So the pre-hooks commit here, by themselves. #}
{% macro _run_pre_hooks() %}
    {% if pre_hooks or config.get('sql_header') %}
        {% do dbt_dedup._run_hooks_outside_transaction(pre_hooks) %}
        {% call dbt_dedup._send(none, []) %}
            {% do run_hooks(pre_hooks, inside_transaction=true) %}
            {% do dbt_dedup._execute(config.get('sql_header')) if config.get('sql_header') %}
        {% endcall %}
    {% endif %}
{% endmacro %}


{# dbt sends `commit` before such hooks, which an engine without transactions may refuse. #}
{% macro _run_hooks_outside_transaction(hooks) %}
    {% if dbt_dedup._traits().transactions %}
        {% do run_hooks(hooks, inside_transaction=false) %}
    {% else %}
        {% for hook in hooks | rejectattr('transaction') %}
            {% do run_hooks([{'sql': hook.get('sql'), 'transaction': true}]) %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{#
    Sends the publication, with what dbt adds to it, so that readers never see the relation without its grants.
    A post-hook that fails takes back a table's changes or a rebuild, as it would for dbt's own models.
    It does not take back the watermark of a view that stays, which has stored its losers by then.
#}
{% macro _publish_with_hooks(run, writes) %}
    {% set target = this.incorporate(type=run.store.relation_type) %}
    {% set statements = dbt_dedup._spell(run, writes) %}
    {% set creates_table = run.store.copies_rows and run.mode.starts_blank %}
    {% set has_extras = config.get('grants') or config.get('persist_docs') or post_hooks %}
    {% set hooks_can_undo = run.store.copies_rows or not run.mode.has_readers %}

    {% if creates_table or has_extras %}
        {% call dbt_dedup._send(run, statements) %}
            {% do create_indexes(target) if creates_table %}
            {% do apply_grants(target, config.get('grants'), should_revoke=this.identifier in run.kinds) %}
            {% do adapter.dispatch('store_docs', 'dbt_dedup')(target) %}
            {% do run_hooks(post_hooks, inside_transaction=true) if post_hooks and hooks_can_undo %}
        {% endcall %}
    {% else %}
        {% do dbt_dedup._send(run, statements) %}
    {% endif %}
    {% if post_hooks and not hooks_can_undo %}
        {% call dbt_dedup._send(run, []) %}
            {% do run_hooks(post_hooks, inside_transaction=true) %}
        {% endcall %}
    {% endif %}
    {% call noop_statement('main', 'OK') %}{{ statements | map(attribute='sql') | join(';\n\n') }}{% endcall %}
{% endmacro %}
