{#
    The one way in which the package changes a relation. A step says what it wants as a list of writes. Each is a
    mapping with a `kind`, mostly a `target`, and what that kind takes. `rows` is always a query.

    These change the rows of a table, in one statement that holds the fence:

    update         `set` maps columns to SQL, for the rows that meet `where`
    insert         adds `rows`, which has `columns`, in the order of the column `sorted_by` if given
    delete         removes the rows that meet `where`. With `among`, only those whose `among.terms` are in `among.rows`.
    overwrite      gives the helper `role` just `rows`, of `width` columns
    replace_keys   puts `rows`, which has `columns`, in the place of the rows whose `key` is in the list `listed`.
                   All those meet `scope`. `sorted_by` is as for an insert.

    These define a relation:

    create         a table of `rows`. It fails if one exists.
    replace        the same, in the place of any that exists. With `width`, the fence is part of `rows`.
    stage          puts `rows`, of `width` columns, in the run's stage, or in another scratch table as `target`
    create_model   a dedup_table of `rows`, with dbt's configs. With `loser_share` and `filter` it is a first copy.
    swap           puts a rebuilt dedup_table in the model's place
    drop           drops the target, which is a `type` of relation, by default a table
    drop_model     drops whatever has the model's name
    add_column     adds the column `name` of `type`
    organize       indexes or clusters the target, which is the helper `role`. `is_new` says that it was just created.
    comment        says on the target that it is the helper `role`, and whose
    retire         prepares the helpers of `relations` for being replaced
    define         the statements `sql`, which an engine has spelled
    verbatim       the same for statements that need no fence

    A write's own `fence` takes the place of the run's, and none leaves it out. Outside a run there is no fence.
#}
{% macro _write(run, writes) %}
    {% do dbt_dedup._send(run, dbt_dedup._spell(run, writes)) %}
{% endmacro %}


{# The statements for `writes`, each as `sql` and whether it only `changes_rows`. An engine may be asked first. #}
{% macro _spell(run, writes) %}
    {% set run_fence = run.fence if run else none %}
    {% set statements = [] %}
    {% for write in writes %}
        {% set changes_rows = write.kind in ['update', 'insert', 'delete', 'overwrite', 'replace_keys'] %}
        {# Under dbt v2, `get` gives its default for a value that is none. #}
        {% set fence = write.fence if 'fence' in write else run_fence %}
        {% for sql in (dbt_dedup._spell_change if changes_rows else dbt_dedup._spell_definition)(run, write, fence) %}
            {% do statements.append({'sql': sql, 'changes_rows': changes_rows}) %}
        {% endfor %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}


{#
    Sends what `_spell` gave, in order. An engine may make one transaction of it all, and then what a `call` block
    holds joins that. But not every engine does, so each statement must leave readers right by itself.
#}
{% macro _send(run, statements) %}
    {% set needs_opening = caller and not statements and dbt_dedup._traits().transactions %}
    {% set statements = [{'sql': 'select 1', 'changes_rows': false}] if needs_opening else statements %}
    {% if statements %}
        {% set m = dbt_dedup._model_for_engine(run) if run else none %}
        {% set requests = adapter.dispatch('as_requests', 'dbt_dedup')(m, statements) %}
        {% do adapter.dispatch('send', 'dbt_dedup')(m, requests) %}
    {% endif %}
    {% if caller %}
        {% do caller() %}
    {% endif %}
    {% if statements %}
        {% do adapter.dispatch('commit', 'dbt_dedup')() %}
    {% endif %}
{% endmacro %}


{# Writes that drop those of `relations` that exist. `kinds` is from `_look_up`. #}
{% macro _drops(relations, kinds) %}
    {% set writes = [] %}
    {% for relation in relations if relation.identifier in kinds %}
        {% do writes.append({'kind': 'drop', 'target': relation, 'type': kinds[relation.identifier]}) %}
    {% endfor %}
    {{ return(writes) }}
{% endmacro %}


{#
    What an engine's macros get as `m`: the rule, with the model's `relation`, its `home`, its `own` and `next`
    relations, those that are being written as `helpers`, dbt's `config`, the `fence`, and the whole `run`.
#}
{% macro _model_for_engine(run, helpers={}) %}
    {{ return(dict(
        run.rule,
        relation=run.relations.model,
        home=run.relations.home,
        own=run.relations.own,
        next=run.relations.next,
        helpers=dict(run.work, **helpers),
        config=run.config,
        fence=run.fence,
        run=run
    )) }}
{% endmacro %}


{# What they get as `start`: `m`, whether the run is `swapping` in a rebuild, and the `kinds` of what it found. #}
{% macro _start_for_engine(run) %}
    {{ return({'m': dbt_dedup._model_for_engine(run), 'swapping': run.mode.swaps, 'kinds': run.kinds, 'run': run}) }}
{% endmacro %}
