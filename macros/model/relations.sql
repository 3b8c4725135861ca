{#
    The relations of the model at `relation`.

    model   the relation that readers query
    home    its name in the schema of its helpers, which are named after it
    own     its relations by role: `model`, `ledger`, `watermark`, `hist`, `live`, `stage`, `kept` and `to_keep`
    next    the same roles for a rebuild to fill. The last three are shared with `own`, and the next `model`
            stays beside the model, since it is renamed into place.
    spare   those that no finished run leaves behind. The ledger is first, so that it never vouches for what is half dropped.
    all     the model, then every helper. Its own ledger is last, since it leads to all the others.
#}
{% macro _relations(relation, home=none) %}
    {% set home = home or relation %}
    {% set own = {'model': relation} %}
    {% set next = {'model': dbt_dedup._beside(relation, '__dedup_next')} %}
    {% set doubled = {
        'ledger': '_dedup_ledger', 'watermark': '_dedup_covered_to', 'hist': '_dup_hist', 'live': '_dup_live'
    } %}
    {% for role, suffix in doubled.items() %}
        {% do own.update({role: dbt_dedup._beside(home, suffix)}) %}
        {% do next.update({role: dbt_dedup._beside(home, suffix ~ '__next')}) %}
    {% endfor %}
    {% for role in ['stage', 'kept', 'to_keep'] %}
        {% do own.update({role: dbt_dedup._beside(home, '_dedup_' ~ role)}) %}
        {% do next.update({role: own[role]}) %}
    {% endfor %}

    {% set spare = [next.ledger, next.watermark, next.hist, next.live, next.model, own.to_keep, own.stage] %}
    {{ return({
        'model': relation,
        'home': home,
        'own': own,
        'next': next,
        'spare': spare,
        'all': [relation] + spare + [own.kept, own.live, own.hist, own.watermark, own.ledger],
    }) }}
{% endmacro %}


{# The home that the setting `helper_schema` gives the model `node` at `relation`. #}
{% macro _home_for(relation, helper_schema, node) %}
    {% if not helper_schema %}
        {{ return(relation) }}
    {% endif %}
    {{ return(relation.incorporate(path={'schema': generate_schema_name(helper_schema, node) | trim})) }}
{% endmacro %}


{# What only this engine keeps with the helpers at `home`: by role, its `relation` and `kind`. #}
{% macro _engine_objects(home) %}
    {% set objects = {} %}
    {% for role, suffix, kind in dbt_dedup._traits().objects %}
        {% do objects.update({role: {'relation': dbt_dedup._beside(home, suffix), 'kind': kind}}) %}
    {% endfor %}
    {{ return(objects) }}
{% endmacro %}


{# A table named after `relation`. A name that must be cut gets a digest, so that two models never share one. #}
{% macro _beside(relation, suffix) %}
    {% set name = relation.identifier %}
    {% set room = dbt_dedup._traits().longest_name - suffix | length %}
    {% set may_be_too_long = 4 * name | length > room %}
    {% if may_be_too_long and dbt_dedup._byte_length(name) > room %}
        {% set name = dbt_dedup._first_bytes(name, room - 9) ~ '_' ~ local_md5(name)[:8] %}
    {% endif %}
    {{ return(relation.incorporate(path={'identifier': name ~ suffix}, type='table')) }}
{% endmacro %}


{# The relation of a node in this target, never a deferred one. #}
{% macro _own_relation(node) %}
    {% set quoting = node.quoting if node.quoting is defined else adapter.config.quoting %}
    {{ return(
        api.Relation.create(database=node.database, schema=node.schema, identifier=node.alias, quote_policy=quoting)
    ) }}
{% endmacro %}
