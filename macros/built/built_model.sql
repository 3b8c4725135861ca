{#
    The model at `relation` as its ledger recorded it. Nothing here writes. The project's present `meta.dedup`
    is only compared with that, never parsed: one model's bad setting must not stop a report on all.

    name, node            the dbt model
    read_from             the relation that readers query
    relations, helpers    its relations where it was built, and of those its own
    kinds                 `_look_up` of them
    problem               why the stored facts do not describe the project's model, or none
    rule, store, ledger   none if the ledger cannot be used
#}
{% macro _built_model(node, relation) %}
    {% set name = dbt_dedup._node_label(node) %}
    {% do dbt_dedup._require_supported_engine(name ~ ': ' ~ node.config.materialized) %}
    {% set found = dbt_dedup._whereabouts(relation) %}
    {% set built = dict(
        found, name=name, node=node, read_from=relation, helpers=found.relations.own, rule=none, store=none, ledger=none
    ) %}

    {% set table = built.helpers.ledger %}
    {% set ledger = dbt_dedup._read_ledger(table) if table.identifier in built.kinds else none %}
    {% if not built.kinds %}
        {{ return(
            dict(built, problem='the model has not been built in ' ~ built.helpers.model.schema ~ '. Run the model.')
        ) }}
    {% elif not ledger %}
        {% set fault = " has lost or doubled the model's row" if table.identifier in built.kinds else ' is missing' %}
        {{ return(dict(built, problem='the ledger ' ~ table.identifier ~ fault ~ '. Run the model.')) }}
    {% elif ledger.state == 'later' %}
        {{ return(dict(built, problem=dbt_dedup._later_format(table, ledger))) }}
    {% elif ledger.state == 'withdrawn' %}
        {{ return(dict(built, problem='a build is under way, or was interrupted. Run the model.')) }}
    {% endif %}

    {% set settings = dbt_dedup._settings(name, {'dedup': ledger.raw.settings}, ledger.raw.defaults) %}
    {% set store = dbt_dedup._store_for(ledger.parts.materialized, settings, ledger.raw.trial) %}
    {{ return(dict(
        built,
        rule=dbt_dedup._bind_rule(name, store, settings, ledger.raw),
        store=store,
        ledger=ledger,
        problem=dbt_dedup._config_problem(dbt_dedup._changed_settings(node, ledger))
    )) }}
{% endmacro %}


{% macro _config_problem(changed) %}
    {{ return(
        'the config has changed since the model was built (' ~ changed | join(', ') ~ '). Run the model.'
            if changed
            else none
    ) }}
{% endmacro %}


{#
    Where the model at `relation` was built: there, unless `dbt clone` made it a view of the same model in another
    schema. Returns its `relations` there, and their `kinds`.
#}
{% macro _whereabouts(relation, hops=3) %}
    {% set relations = dbt_dedup._relations(relation) %}
    {% set found = dbt_dedup._look_up(relations.all) %}
    {% set original = dbt_dedup._cloned_from(relation, found.texts.get(relation.identifier, '')) if hops else none %}
    {% if original %}
        {{ return(dbt_dedup._whereabouts(original, hops - 1)) }}
    {% endif %}

    {% set is_away = relation.identifier in found.kinds and relations.own.ledger.identifier not in found.kinds %}
    {% set homes = [] %}
    {% for home in (dbt_dedup._homes_with(relation, '_dedup_ledger', relation) if is_away else []) %}
        {% set there = dbt_dedup._ledger_at(relation, home) %}
        {% do homes.append({'home': home, 'state': there.ledger.state}) if there.whose == 'ours' %}
    {% endfor %}
    {# A move that has not finished leaves a withdrawn ledger behind. #}
    {% for other in homes | rejectattr('state', 'equalto', 'withdrawn') | list or homes %}
        {% set moved = dbt_dedup._relations(relation, other.home) %}
        {{ return({'relations': moved, 'kinds': dbt_dedup._look_up(moved.all).kinds}) }}
    {% endfor %}
    {{ return({'relations': relations, 'kinds': found.kinds}) }}
{% endmacro %}


{# The relation of the same name that the view `relation` merely selects from, by its `text`. Otherwise none. #}
{% macro _cloned_from(relation, text) %}
    {% set name = dbt_dedup._traits().quoted_name ~ '|[\\w$]+' %}
    {% set qualified_name = '(?:(?:' ~ name ~ ')\\.){1,2}(?:' ~ name ~ ')' %}
    {% set is_ours = '_dedup_losers' in text | lower %}
    {% set source = none if is_ours else modules.re.search('(?i)\\bfrom\\s+(' ~ qualified_name ~ ')[\\s);]*$', text) %}
    {% if not source %}
        {{ return(none) }}
    {% endif %}
    {% set path = [relation.database] %}
    {% for part in modules.re.findall(name, source.group(1)) %}
        {% do path.append(dbt_dedup._stored_name(part)) %}
    {% endfor %}
    {% set has_same_name = path[-1] | lower == relation.identifier | lower %}
    {{ return(relation.incorporate(path={'database': path[-3], 'schema': path[-2]}) if has_same_name else none) }}
{% endmacro %}


{# `_settings_in` the node, where the ledger supplies those that dbt v2 leaves out. #}
{% macro _written_settings(node, ledger) %}
    {% set left_out = {} %}
    {% for setting, value in ledger.raw.settings.items() if value is none and not dbt_version.startswith('1.') %}
        {% do left_out.update({setting: none}) %}
    {% endfor %}
    {{ return(dbt_dedup._settings_in(node.config.meta, left_out)) }}
{% endmacro %}


{# The settings that decide what readers get or what is stored, and that the project now writes otherwise. #}
{% macro _changed_settings(node, ledger) %}
    {% set settings = dbt_dedup._written_settings(node, ledger) %}
    {# Only a node of the model's own project sees the var as the model does. #}
    {% set sees_var = model and model.resource_type in ['test', 'model'] and model.package_name == node.package_name %}
    {% set defaults = var('dedup_defaults', ledger.raw.defaults) if sees_var else ledger.raw.defaults %}
    {% if settings is not mapping or defaults is not mapping %}
        {{ return(['meta.dedup' if settings is not mapping else 'dedup_defaults']) }}
    {% endif %}
    {% set changed = dbt_dedup._differing_settings(
        {'settings': settings, 'defaults': defaults}, ledger.raw, ['rebuild', 'reshape']
    ) %}
    {{ return((['materialized'] if node.config.materialized != ledger.parts.materialized else []) + changed) }}
{% endmacro %}


{# The published watermark, as a scalar subquery that fails closed. #}
{% macro _watermark_of(built) %}
    {{ return(dbt_dedup._watermark_sql(built.helpers.watermark, built.name)) }}
{% endmacro %}


{% macro _is_covered(built) %}
    {{ return(built.rule.ingested_at.quoted ~ ' <= ' ~ dbt_dedup._watermark_of(built)) }}
{% endmacro %}


{# The watermark's text. `_watermark_fault` must have found nothing. #}
{% macro _published_stamp(built) %}
    {% set text = dbt_dedup._stamp_text(built.rule, 'covered_to') %}
    {{ return(dbt_dedup._query('select ' ~ text ~ ' as covered_to from ' ~ built.helpers.watermark)[0].covered_to) }}
{% endmacro %}


{# The rule over the rows that count at the published watermark, kept ones included. #}
{% macro _counting_rule(built) %}
    {% set rule = built.store.all_rows(built.rule, built.helpers) %}
    {{ return(dbt_dedup._counting(rule, built.helpers.ledger, dbt_dedup._watermark_of(built))) }}
{% endmacro %}
