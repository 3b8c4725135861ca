{#
    Makes `dbt show` and unit tests, which run a model's SQL without its materialization, give the survivors. Everywhere
    else it changes nothing. It stands on the model's last line, or around its SQL as a `call` block.
    Under `fill`, `columns` lists the model's columns where they cannot be looked up.
#}
{% macro survivors(columns=none) %}
    {% do dbt_dedup._check_call('survivors', {'columns': columns}, [], varargs, kwargs) if varargs or kwargs %}
    {% set body = caller() if caller else '' %}
    {% set is_shown = execute
        and flags.WHICH == 'show'
        and model.config.materialized in ['dedup_view', 'dedup_table'] %}
    {% if not is_shown and not (execute and dbt_dedup._in_unit_test()) %}
        {{ return(body) }}
    {% endif %}

    {% set written = dbt_dedup._model_as_written() %}
    {% set defaults = var('dedup_defaults', {}) %}
    {% if dbt_dedup._settings_in(written.meta) == {} and 'key' not in defaults %}
        {% do dbt_dedup._fail(
            dbt_dedup._caller('survivors') ~ ' finds no settings. dbt shows a unit test none from YAML files,'
            ~ " so put meta.dedup in the model's own config()."
        ) %}
    {% endif %}
    {% set settings = dbt_dedup._settings(model.name, written.meta, defaults) %}
    {% set known = dbt_dedup._preview_columns(written.sql, columns) if settings.fill else none %}
    {% set winners = dbt_dedup._preview_sql(written.sql, settings, written.materialized, known) %}
    {# On the last line, it must first take away the rows that the text before it gives. #}
    {{ return(
        winners if caller else '\nexcept\nselect * from (\n' ~ written.sql ~ '\n) as _dedup_all\nunion all\n' ~ winners
    ) }}
{% endmacro %}


{#
    The model's `sql` without `survivors`, its `meta` and its `materialized`. A macro is not given the text before it,
    so the model is rendered once more. In a unit test of dbt 1.x, that is the only way to its config too.
#}
{% macro _model_as_written() %}
    {% set node = (graph.nodes or {}).get(model.tested_node_unique_id) if dbt_dedup._in_unit_test() else model %}
    {% set code = modules.re.sub(
        'dbt_dedup\\s*\\.\\s*survivors\\b', 'dbt_dedup._plain_sql', (node or model).raw_code
    ) %}
    {% set echoing = '' if node else '{' ~ '% set config = dbt_dedup._echo_config %' ~ '}' %}
    {% set parts = render(echoing ~ code).split('<dbt_dedup>') %}
    {% set written = {
        'sql': parts[::2] | join | trim,
        'meta': node.config.meta if node else none,
        'materialized': node.config.materialized if node else none,
    } %}
    {% for echoed in parts[1::2] %}
        {% do written.update(fromjson(echoed)) %}
    {% endfor %}
    {{ return(written) }}
{% endmacro %}


{% macro _plain_sql(columns=none) %}
    {{ return(caller() if caller else '') }}
{% endmacro %}


{% macro _echo_config(settings={}) %}
    {% set written = {} %}
    {% for name, value in dict(settings, **kwargs).items() if name in ['meta', 'materialized'] %}
        {% do written.update({name: value}) %}
    {% endfor %}
    {{ return('<dbt_dedup>' ~ tojson(written) ~ '<dbt_dedup>') }}
{% endmacro %}
