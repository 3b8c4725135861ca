{#
    The rule: all that is known of a model without looking at what it has stored. Nothing changes it. It holds
    the settings, with columns resolved to `name`, `quoted`, `type` and `collation`, and also:

    name, materialized     the dbt model
    engine                 the engine's traits
    raw                    what the ledger keeps of RAW, since tests and operations have no compiled SQL: its `sql`,
                           `columns`, `collations` and `expressions`, the `settings` as written, the project's
                           `defaults`, and `trial` for --empty and --sample
    sql, columns           RAW
    with_raw               the opening of a statement in which each use of `_dedup_raw` is its own scan of RAW
    shown                  the columns of RAW that readers get
    shown_key, hides_key   see `_shown_key`
    seam_in_key            whether all the rows of a key lie in one partition
    partition_of           the expression for the start of a row's partition
    carried                the columns that are stored of a loser
    ranked                 the columns that a ranking may read
    required               the columns that may not be NULL
    checked                the columns that checksums cover
    has_cuts               a truncate or a generation can end the rows of any key
    takes_whole_rows       a key's own best row is all that decides what readers get: no `fill`, and no cuts
    parts, fingerprint     what the stored rows depend on, and its digest

    It also has the fields of `_competition`, which say who wins.
#}
{% macro _bind_rule(name, store, settings, raw) %}
    {% set unbound = dict(
        dbt_dedup._reading(settings, raw.sql),
        name=name,
        materialized=store.materialized,
        engine=dbt_dedup._traits(),
        raw=raw,
        columns=dbt_dedup._columns_of(raw)
    ) %}
    {% set rule = dict(unbound, **dbt_dedup._bound_settings(unbound, store)) %}

    {% set carried = dbt_dedup._each_once(rule.id + rule.key + [rule.seam] + rule.prune_by) %}
    {% set sorts_by_columns = rule.order_columns | length == rule.order_by | length %}
    {% set rule = dict(
        rule,
        seam_in_key=rule.seam.name in rule.key | map(attribute='name') | list,
        partition_of=dbt_dedup._partition_of(rule, rule.seam),
        carried=carried,
        ranked=dbt_dedup._each_once(carried + [rule.ingested_at] + rule.order_columns)
            if sorts_by_columns
            else rule.columns,
        required=[rule.ingested_at] if store.copies_rows else rule.id + [rule.ingested_at],
        checked=rule.columns if store.copies_rows else carried + [rule.ingested_at],
        has_cuts=true if rule.truncated_when or rule.generation else false,
        takes_whole_rows=not (rule.fill or rule.truncated_when or rule.generation)
    ) %}

    {% set parts = dbt_dedup._rule_parts(rule, store) %}
    {% do rule.update(dbt_dedup._shown_key(rule)) %}
    {% do rule.update(dbt_dedup._competition(rule, store)) %}
    {{ return(dict(rule, parts=parts, fingerprint=local_md5(dbt_dedup._json(parts)))) }}
{% endmacro %}


{#
    Who wins, for runs, tests, reads and previews alike. All but the first three fields are SQL.

    preference       the order that the user's settings give
    order            the same with its ties broken by the id
    full_order       the same, and under `fill` without an id also by a hash, so that every query fills alike
    window           the rows of a key in that order
    rank             1 on a winner, and more on a loser
    stands_alone     the row's key competes with no other
    is_present       the row is no tombstone
    is_marker        it marks a truncate
    is_only_marker   it does, and has no key, so it is no row of the model
#}
{% macro _competition(rule, store) %}
    {% set preference = rule.order_by %}
    {% if rule.straddle == 'history_yields_to_live' and not rule.seam_in_key %}
        {% set preference = [dbt_dedup._order_term(rule.partition_of, 'desc', 'first')] + preference %}
    {% endif %}

    {# Kept rows meet rows that RAW has loaded again under the same id, so there the stamp breaks the last ties. #}
    {% set order = preference + [] %}
    {% for column in rule.id + ([rule.ingested_at] if store.outlives_raw else []) %}
        {% if column.quoted not in preference | map(attribute='expression') | list %}
            {% do order.append(dbt_dedup._order_term(column.quoted)) %}
        {% endif %}
    {% endfor %}

    {% set needs_hash = rule.fill and rule.columns and not rule.id %}
    {% set full_order = order + ([dbt_dedup._order_term(dbt_dedup._row_hash(rule.columns))] if needs_hash else []) %}

    {% set key = rule.key | map(attribute='quoted') | list %}
    {% set is_marker = 'coalesce(' ~ rule.truncated_when ~ ', false)' if rule.truncated_when else '1 = 0' %}
    {{ return({
        'preference': preference,
        'order': order,
        'full_order': full_order,
        'window': dbt_dedup._winner_window(key, full_order),
        'rank': dbt_dedup._winner_rank(key, full_order, rule.null_keys),
        'stands_alone': dbt_dedup._stands_alone(rule, rule.key),
        'is_present': 'not coalesce(' ~ rule.deleted_when ~ ', false)' if rule.deleted_when else '1 = 1',
        'is_marker': is_marker,
        'is_only_marker': is_marker ~ ' and ' ~ dbt_dedup._has_null(key) if rule.truncated_when else '1 = 0',
    }) }}
{% endmacro %}


{# The condition that a row competes with no other, where its key is in the columns `key`. #}
{% macro _stands_alone(rule, key) %}
    {{ return(dbt_dedup._has_null(key | map(attribute='quoted') | list) if rule.null_keys == 'keep' else '1 = 0') }}
{% endmacro %}


{# The same rule over other rows: the query `sql` takes the place of RAW. #}
{% macro _reading(rule, sql) %}
    {{ return(
        dict(rule, sql=sql, with_raw='with _dedup_raw as ' ~ dbt_dedup._traits().inlined_cte ~ '(\n' ~ sql ~ '\n)')
    ) }}
{% endmacro %}


{#
    Part of the stored format: a change to what this returns makes every model rebuild.
    It holds no generated SQL, so that a release may write other SQL for the same rule.
#}
{% macro _rule_parts(rule, store) %}
    {% set parts = {'sql': local_md5(rule.sql), 'trial': rule.raw.trial, 'materialized': rule.materialized} %}
    {% set column_lists = {'order_columns': rule.order_columns} %}
    {% if store.copies_rows %}
        {% do column_lists.update(columns=rule.columns) %}
    {% elif not rule.engine.one_snapshot %}
        {% do parts.update(one_snapshot=false) %}
    {% endif %}

    {# A run with --empty or --sample keeps nothing, whatever the setting says. #}
    {% set values = dict(rule, on_purge='mirror') if rule.raw.trial else rule %}
    {% set causes = ['rebuild', 'reshape'] if store.copies_rows else ['rebuild'] %}
    {% for setting, entry in dbt_dedup._declared_settings().items() if entry.change in causes %}
        {% set value = values[setting] %}
        {% if entry.get('is_late') and (not value or value == entry.default) %}
            {# Left out, so that the models of earlier releases keep their fingerprints. #}
        {% elif entry.kind == 'columns' %}
            {% do column_lists.update({setting: value}) %}
        {% elif entry.kind in ['column', 'time column'] %}
            {% do column_lists.update({setting: [value]}) %}
        {% elif entry.kind == 'fill' %}
            {% set conditions = value | map(attribute='unchanged') | list %}
            {% do parts.update(fill={'columns': value | map(attribute='name') | list, 'unchanged': conditions}) %}
        {% else %}
            {% do parts.update({setting: value}) %}
        {% endif %}
    {% endfor %}

    {% for part, columns in column_lists.items() %}
        {% set pairs = [] %}
        {% for column in columns %}
            {% do pairs.append([column.name, column.type]) %}
        {% endfor %}
        {% do parts.update({part: pairs}) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}


{% macro _require_supported_engine(what) %}
    {% if not dbt_dedup._traits().time_types %}
        {% do dbt_dedup._fail(
            what ~ ' has not been tested on ' ~ adapter.type()
            ~ '. Use dbt_dedup.deduplicate in a table or a view instead,'
            ~ " or add the engine to your project, as the package's docs/contributing/engines.md shows."
        ) %}
    {% endif %}
{% endmacro %}
