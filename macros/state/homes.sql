{#
    Finds a model's helpers in whichever schema they are.
    `helper_schema` may have changed since they were made, or may resolve otherwise in this target.
#}

{#
    Whose the `ledger` is that was read at `home`, seen from the model at `relation`: `ours`, `another` model's,
    a `copy` from another schema, or `nobody's` if it has lost the model's row.
#}
{% macro _whose_ledger(relation, home, ledger) %}
    {% if not ledger %}
        {{ return("nobody's") }}
    {% elif (ledger.home or home.schema) | lower != home.schema | lower %}
        {{ return('copy') }}
    {% endif %}
    {{ return('ours' if (ledger.schema or home.schema) | lower == relation.schema | lower else 'another') }}
{% endmacro %}


{# The table with a ledger's name at `home`, which exists: its `ledger`, and `whose` that is. It may be `no ledger`. #}
{% macro _ledger_at(relation, home) %}
    {% set table = dbt_dedup._beside(home, '_dedup_ledger') %}
    {% if not dbt_dedup._is_ledger(table) %}
        {{ return({'whose': 'no ledger', 'ledger': none}) }}
    {% endif %}
    {% set ledger = dbt_dedup._read_ledger(table) %}
    {{ return({'whose': dbt_dedup._whose_ledger(relation, home, ledger), 'ledger': ledger}) }}
{% endmacro %}


{# Each home but `known` that has a helper with that `suffix` and the name of the model at `relation`. #}
{% macro _homes_with(relation, suffix, known) %}
    {% set homes = [] %}
    {% for schema in adapter.dispatch('schemas_with', 'dbt_dedup')(dbt_dedup._beside(relation, suffix)) %}
        {% set is_beside = schema | lower == relation.schema | lower %}
        {% if schema | lower != known.schema | lower %}
            {% do homes.append(relation if is_beside else relation.incorporate(path={'schema': schema})) %}
        {% endif %}
    {% endfor %}
    {{ return(homes) }}
{% endmacro %}


{#
    The other homes in which the model has a ledger or kept rows, which a run must move out of. Those with a ledger
    come first. Each has its `relations`, their `kinds` and `unlocking`, and:

    present     `_inspect` of its helpers, or none if no ledger of this model is there
    keeper      what `_keeper_at` gives, if this model has kept rows there
    is_shared   the other helpers of that name there are not this model's
#}
{% macro _former_homes(run) %}
    {% set model = run.relations.model %}
    {% set with_ledger = dbt_dedup._homes_with(model, '_dedup_ledger', run.relations.home) %}
    {% set with_kept = dbt_dedup._homes_with(model, '_dedup_kept', run.relations.home) %}
    {% set homes = [] %}
    {% for home in (with_ledger + with_kept) | unique(case_sensitive=true, attribute='schema') %}
        {% set has_ledger = home.schema in with_ledger | map(attribute='schema') | list %}
        {% set has_kept = home.schema in with_kept | map(attribute='schema') | list %}
        {% set whose = dbt_dedup._ledger_at(model, home).whose if has_ledger else "nobody's" %}
        {% set keeper = dbt_dedup._keeper_at(run, home, whose) if has_kept else none %}
        {% set keeps_ours = keeper and keeper.whose == 'ours' %}
        {% do dbt_dedup._refuse_unknown_keeper(run, keeper) if keeper and keeper.whose == 'unknown' %}

        {% if whose == 'ours' or keeps_ours %}
            {% set relations = dbt_dedup._relations(model, home) %}
            {% set found = dbt_dedup._look_up(relations.all) %}
            {% do homes.append(dict(
                found,
                relations=relations,
                present=dbt_dedup._inspect(run, relations.own, found.kinds) if whose == 'ours' else none,
                keeper=keeper if keeps_ours else none,
                is_shared=whose not in ['ours', "nobody's"]
            )) %}
        {% endif %}
    {% endfor %}
    {{ return(homes | selectattr('present') | list + homes | rejectattr('present') | list) }}
{% endmacro %}


{# Writes that end the ledger's say at a `former` home, and stop any run that still works there. #}
{% macro _leave_home(former) %}
    {% if not former.present %}
        {{ return([]) }}
    {% endif %}
    {% set values = {'fingerprint': "'withdrawn'"} %}
    {% if former.present.ledger.format_version > 1 %}
        {% do values.update(holder="'moved'", written_at='null') %}
    {% endif %}
    {{ return([
        {'kind': 'verbatim', 'sql': former.unlocking},
        {'kind': 'update', 'target': former.relations.own.ledger, 'set': values, 'where': "entry = 'model'"},
    ]) }}
{% endmacro %}


{# Writes that drop all that the model had at a `former` home, once a run has carried the kept rows over. #}
{% macro _clear_home(former) %}
    {% set home = former.relations.home %}
    {% set writes = [] if former.is_shared else [{'kind': 'retire', 'relations': former.relations}] %}
    {% for leftover in dbt_dedup._leftovers(home, dbt_dedup._list_schema(home)) %}
        {% set is_ours = former.keeper if leftover.holds_kept_rows else not former.is_shared %}
        {% do writes.append({'kind': 'drop', 'target': leftover.relation, 'type': leftover.kind}) if is_ours %}
    {% endfor %}
    {{ return(writes) }}
{% endmacro %}


{#
    The helpers and engine objects at `home` that are in `listing`, less any that is a node of the project. Each has its
    `relation`, its `kind` and `holds_kept_rows`. They come in the order in which to drop them.
#}
{% macro _leftovers(home, listing) %}
    {% set relations = dbt_dedup._relations(home) %}
    {% set objects = dbt_dedup._engine_objects(home).values() | map(attribute='relation') | list %}
    {% set ignores_case = dbt_dedup._traits().name_case == 'any' %}
    {% set found = [] %}
    {% for helper in objects + relations.all[1:] %}
        {% set kind = listing.get(helper.identifier | lower if ignores_case else dbt_dedup._listed_name(helper)) %}
        {% if kind and not dbt_dedup._nodes_at(helper) %}
            {% set holds_kept_rows = helper.identifier == relations.own.kept.identifier %}
            {% do found.append({'relation': helper, 'kind': kind, 'holds_kept_rows': holds_kept_rows}) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
