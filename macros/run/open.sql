{#
    Takes the engine's lease, and returns the first half of a run: who it is. It has `rule`, `store` and `relations`,
    what is `given`, and more. A caller gives dbt's `config`, the `reads` of `_describe`, and perhaps:

    node_id        the model's unique_id
    is_operation   it is no `dbt run`, so it must not change which columns readers get
    on_stop        a macro for `_stop` to call
    warnings       what the user must hear at the end

    holder         the name under which the run holds the ledger
    fence          the query that fails once it no longer does
    signature      what each of its writes puts in the ledger
    hash           the hash that checksums add up
    loaded_to      what `_describe_loaded_to` gives
    work           the relations that it writes to, by role
    audits         it takes every step. Only `_choose_and_pick` makes a run light.
#}
{% macro _open_run(rule, store, relations, given) %}
    {% set holder = local_md5(invocation_id ~ relations.model) %}
    {% set run = {
        'rule': rule,
        'store': store,
        'relations': relations,
        'node_id': none,
        'is_operation': false,
        'on_stop': none,
        'warnings': [],
        'holder': holder,
        'fence': dbt_dedup._fence_sql(rule.name, relations.own.ledger, holder),
        'signature': {'holder': "'" ~ holder ~ "'", 'written_at': dbt_dedup._bound_text(rule.engine.utc_now)},
        'hash': dbt_dedup._checksum_hashes(rule)[-1],
        'loaded_to': dbt_dedup._describe_loaded_to(relations.model, rule),
        'work': relations.own,
        'audits': true,
    } %}
    {% do run.update(given) %}
    {% do adapter.dispatch('take_lease', 'dbt_dedup')(rule.name, relations.home) %}
    {% do adapter.dispatch('check_model', 'dbt_dedup')(dbt_dedup._model_for_engine(run)) %}
    {{ return(run) }}
{% endmacro %}


{#
    The run, with what it finds. It changes no row.

    kinds, texts   `_look_up` of its relations
    present        `_inspect` of its own helpers
    former         the homes that it must move out of
    keepers        its kept rows, here and in those homes, as `_keeper_at` gives them
    obstacle       why it cannot go on from the present helpers, as part of a sentence, or none
#}
{% macro _look_around(run, full_refresh=false) %}
    {% set found = dbt_dedup._look_up(run.relations.all) %}
    {% set present = dbt_dedup._inspect(run, run.relations.own, found.kinds) %}
    {% set run = dict(run, kinds=found.kinds, texts=found.texts, present=present) %}
    {% set keepers = dbt_dedup._own_keepers(run) %}
    {% do dbt_dedup._refuse_others_helpers(run, keepers) %}
    {% do dbt_dedup._write(none, [{'kind': 'verbatim', 'sql': found.unlocking}]) if found.unlocking %}

    {# Searching every schema is slow, so a daily run trusts a sound ledger that says nothing was left elsewhere. #}
    {% set is_at_home = present.condition == 'sound' and not present.ledger.moved and not full_refresh %}
    {% set former = [] if is_at_home else dbt_dedup._former_homes(run) %}
    {% set former_keepers = former | map(attribute='keeper') | select | list %}

    {% set obstacle = present.flaw %}
    {% set is_moving = former and (former_keepers or present.condition != 'sound') %}
    {% if is_moving %}
        {% set obstacle = 'its helpers move from ' ~ former[0].relations.home.schema ~ ' to '
            ~ run.relations.home.schema %}
    {% elif keepers and not run.store.outlives_raw and not obstacle %}
        {% set obstacle = 'it has kept rows that it does not show' %}
    {% endif %}
    {{ return(dict(run, former=former, keepers=keepers + former_keepers, obstacle=obstacle)) }}
{% endmacro %}


{# The keeper at the run's own home, in a list that is empty if there is none. #}
{% macro _own_keepers(run) %}
    {% if run.kinds.get(run.relations.own.kept.identifier) != 'table' %}
        {{ return([]) }}
    {% endif %}
    {% set whose = dbt_dedup._whose_ledger(run.relations.model, run.relations.home, run.present.ledger) %}
    {{ return([dbt_dedup._keeper_at(run, run.relations.home, whose)]) }}
{% endmacro %}


{# Models of one name in two schemas would share their helpers in one `helper_schema`. #}
{% macro _refuse_others_helpers(run, keepers) %}
    {% set model = run.relations.model %}
    {% set ledger = run.present.ledger %}
    {% set owner = model.incorporate(path={'schema': ledger.schema or run.relations.home.schema})
        if ledger
        else model %}
    {% set names_another = owner.schema | lower != model.schema | lower %}
    {% set opening = 'the helpers of this name in ' ~ run.relations.home.schema ~ ' belong to ' %}
    {% set remedy = ' Give one of the two another helper_schema or alias. If this model has moved here from there, ' %}

    {% for keeper in keepers if keeper.whose == 'another' %}
        {% set marks = keeper.marks | map(attribute='name') | join(' and ') %}
        {% do dbt_dedup._stop(run,
            opening ~ (owner if names_another else 'a model in another schema') ~ ', and hold its kept rows.' ~ remedy
            ~ 'drop the ledger' ~ (', and the column ' ~ marks ~ ' of ' ~ keeper.table if marks else '') ~ '.'
        ) %}
    {% endfor %}
    {% if names_another and dbt_dedup._look_up([owner]).kinds %}
        {% do dbt_dedup._stop(run, opening ~ owner ~ '.' ~ remedy ~ 'drop that relation.') %}
    {% endif %}
{% endmacro %}
