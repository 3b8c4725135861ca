{#
    A keeper is a helper `kept`, which holds the only copy of what RAW has lost. So it says itself whose it is, in the
    name of a column that is always NULL: its mark. Unlike a comment or a row, that is there on every engine, in an
    empty table too, and changes in the same statement as the rows. The name has three digests:

    owner     the model's schema and name
    place     the helper's own, so that a copy or a renamed helper is not taken for the original
    ranking   the settings that decide who wins, so that a rebuild knows whether they have changed
#}
{% macro _kept_mark(rule, model, table) %}
    {% set ranking = [
        rule.parts.key, rule.key | map(attribute='expression') | list, rule.key | map(attribute='collation') | list,
        rule.null_keys, rule.order_by, rule.parts.order_columns, rule.parts.id, rule.ingested_at.name,
    ] %}
    {% if rule.straddle == 'history_yields_to_live' %}
        {% do ranking.extend([rule.seam.name, rule.partition, rule.timezone]) %}
    {% endif %}
    {% if not rule.takes_whole_rows %}
        {% do ranking.extend([rule.parts.get('fill'), rule.deleted_when, rule.truncated_when, rule.parts.get('generation')]) %}
    {% endif %}
    {% set mark = {
        'owner': local_md5((model.schema ~ '.' ~ model.identifier) | lower)[:8],
        'place': local_md5((table.schema ~ '.' ~ table.identifier) | lower)[:8],
        'ranking': local_md5(dbt_dedup._json(ranking))[:8],
    } %}
    {{ return(dict(mark, name='_dedup_of_' ~ mark.owner ~ '_' ~ mark.place ~ '_' ~ mark.ranking)) }}
{% endmacro %}


{# The marks among `columns`. A helper that has been renamed may have several, and the last is the newest. #}
{% macro _marks_among(columns) %}
    {% set marks = [] %}
    {% for column in columns %}
        {% set found = modules.re.search('^_dedup_of_(\\w{8})_(\\w{8})_(\\w{8})$', column.name | lower) %}
        {% if found %}
            {% do marks.append({
                'name': found.group(0), 'owner': found.group(1), 'place': found.group(2), 'ranking': found.group(3),
            }) %}
        {% endif %}
    {% endfor %}
    {{ return(marks) }}
{% endmacro %}


{#
    The keeper at `home`, which exists: its `table`, `columns` and `marks`, and `whose` it is.
    `ledger` says whose the ledger beside it is, as `_whose_ledger` does.

    ours      it says so. Or it cannot say, as one that was renamed or that an earlier release made,
              and it stands where only this model would look.
    another   model's
    copy      it was made elsewhere, as a backup is, and stands where no run would have put it
    unknown   an earlier release made it, and nothing says for which model
#}
{% macro _keeper_at(run, home, ledger) %}
    {% set model = run.relations.model %}
    {% set table = dbt_dedup._beside(home, '_dedup_kept') %}
    {% set columns = dbt_dedup._describe_table(model, table) %}
    {% set marks = dbt_dedup._marks_among(columns) %}
    {% set ours = dbt_dedup._kept_mark(run.rule, model, table) %}
    {% set made_here = marks | selectattr('place', 'equalto', ours.place) | list %}

    {% if made_here %}
        {% set whose = 'ours' if made_here[-1].owner == ours.owner else 'another' %}
    {% elif ledger in ['ours', 'another'] %}
        {% set whose = ledger %}
    {% elif home.schema | lower in [model.schema | lower, run.relations.home.schema | lower] %}
        {% set whose = 'ours' %}
    {% else %}
        {% set whose = 'copy' if marks else 'unknown' %}
    {% endif %}
    {{ return({'table': table, 'columns': columns, 'marks': marks, 'whose': whose}) }}
{% endmacro %}


{#
    A model that has a table and no kept rows may be the one that an `unknown` keeper was made for.
    One without a table is more likely new, or built in another target, so it only says what it has passed over.
#}
{% macro _refuse_unknown_keeper(run, keeper) %}
    {% set has_table = run.kinds.get(run.relations.model.identifier) == 'table' %}
    {% set has_keeper = run.relations.own.kept.identifier in run.kinds %}
    {% if not run.store.outlives_raw or has_keeper or dbt_dedup._discards(run) %}
        {{ return(none) }}
    {% endif %}
    {% set doubt = keeper.table ~ ' may hold its kept rows, but has lost the ledger that said whose they are.' %}
    {% set remedy = " If they are this model's, run it once with the helper_schema that leads there." %}
    {% if has_table %}
        {% do dbt_dedup._stop(run, doubt ~ ' Nothing was changed.' ~ remedy ~ ' If not, rename that table.') %}
    {% endif %}
    {% do dbt_dedup._progress(run.rule.name, doubt ~ ' They are not shown.' ~ remedy) %}
{% endmacro %}


{#
    Whether the var `dedup_discard` gives up the kept rows of this model. A word there means the model of that name,
    or else the one with that alias. One that fits several models stops them all.
#}
{% macro _discards(run) %}
    {% set given = var('dedup_discard', none) %}
    {% for word in (dbt_dedup._split_terms(given, 'the var dedup_discard') if given else []) %}
        {% set is_a_name = dbt_dedup._nodes_filed_under('names', word)
            or dbt_dedup._nodes_filed_under('models', word) %}
        {% set nodes = dbt_dedup._nodes_filed_under('names' if is_a_name else 'aliases', word) %}
        {% set fits_this = run.node_id in nodes | map(attribute='unique_id') | list %}
        {% if fits_this and nodes | length > 1 %}
            {% set names = [] %}
            {% for node in nodes %}
                {% do names.append(dbt_dedup._unique_label(node)) %}
            {% endfor %}
            {% do dbt_dedup._stop(run,
                "the var dedup_discard names '" ~ word ~ "', which fits several models, so nothing was changed."
                ~ ' Name those that you mean: ' ~ names | join(', ') ~ '.'
            ) %}
        {% elif fits_this %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}


{# The shortest name that fits no other model. #}
{% macro _unique_label(node) %}
    {% set label = dbt_dedup._node_label(node) %}
    {{ return(
        label if dbt_dedup._nodes_filed_under('names', label) | length == 1 else node.package_name ~ '.' ~ label
    ) }}
{% endmacro %}


{% macro _how_to_discard(run) %}
    {% set name = dbt_dedup._unique_label(graph.nodes[run.node_id]) %}
    {{ return(" To give those rows up for good, run it with --full-refresh --vars '{dedup_discard: " ~ name ~ "}'.") }}
{% endmacro %}
