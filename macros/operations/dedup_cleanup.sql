{#
    Lists what deleted or renamed models have left in the project's schemas and in `schemas`, and with `drop` removes
    it.
    `models` narrows that to some of them, by the names that it lists.
#}
{% macro dedup_cleanup(drop=false, models=none, schemas=none) %}
    {% do dbt_dedup._check_call(
        'dedup_cleanup', {'drop': drop, 'models': models, 'schemas': schemas}, [], varargs, kwargs
    ) %}
    {% do dbt_dedup._require_switch(drop, "dedup_cleanup: the argument 'drop'") %}
    {% do dbt_dedup._require_supported_engine('dedup_cleanup') %}
    {% set named = [] if models is none else dbt_dedup._split_terms(models, "dedup_cleanup: the argument 'models'") %}
    {% set wanted = named | map('lower') | list %}
    {% set others = []
        if schemas is none
        else dbt_dedup._split_terms(schemas, "dedup_cleanup: the argument 'schemas'") %}

    {% set places = dbt_dedup._searched_schemas(others) %}
    {% set orphans = [] %}
    {% for place in places %}
        {% do orphans.extend(dbt_dedup._orphans(place, places | map(attribute='schema') | map('lower') | list)) %}
    {% endfor %}
    {% set labels = orphans | map(attribute='label') | list %}
    {% for label in wanted if label not in labels %}
        {% set hint = dbt_dedup._did_you_mean(label, labels) if labels else 'There is none.' %}
        {% do dbt_dedup._fail("dedup_cleanup: '" ~ label ~ "' is no model that has left anything behind. " ~ hint) %}
    {% endfor %}

    {% for orphan in orphans if models is none or orphan.label in wanted %}
        {% do dbt_dedup._clean_up_after(orphan, drop) %}
    {% endfor %}
    {% if not orphans %}
        {% do log('dbt_dedup: no model has left anything behind.', info=true) %}
    {% elif not drop %}
        {% do log(
            "dbt_dedup: to drop them, add --args '{drop: true}'."
            ~ ' A disabled model, and one of another project in the same schema, is listed too.', info=true
        ) %}
    {% endif %}
{% endmacro %}


{% macro _clean_up_after(orphan, drop) %}
    {% set lines = [orphan.label ~ ' is no dedup_view or dedup_table of this project any more, and has left:'] %}
    {% set writes = [] %}
    {% for item in orphan.objects %}
        {% if item.kept %}
            {% do lines.append('  kept ' ~ item.kind ~ ' ' ~ item.relation ~ ', ' ~ item.kept) %}
        {% else %}
            {% do lines.append(('  dropped ' if drop else '  would drop ') ~ item.kind ~ ' ' ~ item.relation) %}
            {% do writes.append({'kind': 'drop', 'target': item.relation, 'type': item.kind, 'cascade': false}) %}
        {% endif %}
    {% endfor %}
    {% do dbt_dedup._write(none, writes) if drop %}
    {% do log(lines | join('\n'), info=true) %}
{% endmacro %}


{# One relation in each schema: the target's, those of the project's models and their helpers, and `others`. #}
{% macro _searched_schemas(others) %}
    {% set relations = [] %}
    {% for schema in [target.schema] + others %}
        {% do relations.append(api.Relation.create(database=target.get('database'), schema=schema, identifier='x')) %}
    {% endfor %}
    {% for node in graph.nodes.values() if node.resource_type == 'model' and node.config.materialized != 'ephemeral' %}
        {% do relations.extend([dbt_dedup._configured_home(node), dbt_dedup._own_relation(node)]) %}
    {% endfor %}
    {% set places = {} %}
    {% for relation in relations %}
        {% do places.update({(relation.database ~ '.' ~ relation.schema) | lower: relation}) %}
    {% endfor %}
    {{ return(places.values() | list) }}
{% endmacro %}


{#
    The models that have a ledger in the schema of `place` and no dedup node, each as a `label` and its `objects`.
    A model outside the `searched` schemas is another target's.
#}
{% macro _orphans(place, searched) %}
    {% set listing = dbt_dedup._list_schema(place) %}
    {% set orphans = {} %}
    {% for name, kind in listing.items() if kind == 'table' and modules.re.search('(?i)_dedup_ledger(__next)?$', name) %}
        {% set owner = dbt_dedup._owner_of(place, name, listing) %}
        {% set objects = dbt_dedup._left_by(owner, listing)
            if owner and owner.model.schema | lower in searched
            else none %}
        {% if objects is not none %}
            {% set label = (owner.model.schema ~ '.' ~ owner.model.identifier) | lower %}
            {% do orphans.update({label: {'label': label, 'objects': objects}}) %}
        {% endif %}
    {% endfor %}
    {{ return(orphans.values() | list) }}
{% endmacro %}


{#
    What `owner` has left, each as its `relation`, its `kind`, and why it is `kept` or none. Its view goes with the
    helpers, without which it cannot answer. A table of rows is always kept.

    It gives none for a model that is still in the project, if that is a dedup model, if its view still reads
    the helpers, or if the hooks will clean up after it.
#}
{% macro _left_by(owner, listing) %}
    {% set nodes = dbt_dedup._nodes_at(owner.model) %}
    {% if nodes | selectattr('config.materialized', 'in', ['dedup_view', 'dedup_table']) | list %}
        {{ return(none) }}
    {% endif %}
    {% set found = dbt_dedup._look_up([owner.model]) %}
    {% set reads_helpers = '_dedup_losers' in found.texts.get(owner.model.identifier, '') | lower %}
    {% if nodes %}
        {% set configured = dbt_dedup._configured_home(nodes[0])
            if nodes[0].resource_type == 'model'
            else owner.model %}
        {% set hooks_look_there = owner.home.schema | lower in [
            owner.model.schema | lower, configured.schema | lower
        ] %}
        {% if reads_helpers or hooks_look_there and dbt_dedup._hooks_are_on() %}
            {{ return(none) }}
        {% endif %}
    {% endif %}

    {% set only_copy = 'which may hold the only copy of its rows' %}
    {% set kind = found.kinds.get(owner.model.identifier) %}
    {% set objects = [] %}
    {% if reads_helpers or kind == 'table' and not nodes %}
        {% do objects.append({'relation': owner.model, 'kind': kind, 'kept': none if reads_helpers else only_copy}) %}
    {% endif %}
    {% set copies = [] %}
    {% for leftover in dbt_dedup._leftovers(owner.home, listing) %}
        {% set name = leftover.relation.identifier %}
        {% if leftover.holds_kept_rows or name.endswith('__dedup_next') %}
            {% do copies.append(name) %}
            {% do objects.append(dict(leftover, kept=only_copy)) %}
        {% elif copies and name.endswith('_dedup_ledger') %}
            {% do objects.append(dict(leftover, kept='so that the copy stays on this list')) %}
        {% else %}
            {% do objects.append(dict(leftover, kept=none)) %}
        {% endif %}
    {% endfor %}
    {{ return(objects) }}
{% endmacro %}


{# The `model` and the `home` of the ledger that is listed as `name`. None if that is no ledger. #}
{% macro _owner_of(place, name, listing) %}
    {% set table = place.incorporate(path={'identifier': name}, type='table') %}
    {% if not dbt_dedup._is_ledger(table) %}
        {{ return(none) }}
    {% endif %}
    {% set ledger = dbt_dedup._read_ledger(table) or dbt_dedup._blank_ledger() %}
    {% set suffix = modules.re.search('(?i)_dedup_ledger(__next)?$', name).group(0) | lower %}
    {% set stem = name[:name | length - suffix | length] %}

    {# A name that was cut to fit ends in a digest. If the ledger does not have the whole name, the schema may. #}
    {% set longer = listing.keys() | list if modules.re.search('(?i)_[0-9a-f]{8}$', stem) else [] %}
    {% for identifier in ([ledger.identifier] + longer + [stem]) | select %}
        {% set home = place.incorporate(path={'identifier': identifier}) %}
        {% if dbt_dedup._beside(home, suffix).identifier | lower == name | lower %}
            {{ return({'home': home, 'model': home.incorporate(path={'schema': ledger.schema or place.schema})}) }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
