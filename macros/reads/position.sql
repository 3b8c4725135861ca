{#
    Where a reader of `changes` stands. `_dedup_position` is a text of three parts:

    the time of the read   so that the greatest position is the latest
    an epoch               a digest of the ledger's `revision` and of what was asked. Within one, the model changes
                           only by new rows.
    a watermark            the reader has all the changes up to here. Those of joined models follow, each after a `|`.
#}

{#
    The table `since`, as its `relation` and its own columns for `by`, or else the `fault` that rules it out.
    `unique_key` lists the columns by which dbt will match its rows. It is none if the table holds nothing to go on
    from. A read that `repeats_keys` gives several rows for one value of `by`, whatever the mart does with them.
#}
{% macro _earlier_calls(read, since, by, repeats_keys=false) %}
    {% if not dbt_dedup._is_relation(since) or since.is_cte %}
        {% do dbt_dedup._fail(
            read.context ~ ": the argument 'since' must be the table that holds the earlier changes, as in since=this,"
            ~ " but is '" ~ since ~ "'."
        ) %}
    {% endif %}
    {% set is_this = this and since.render() == this.render() %}
    {% do dbt_dedup._note_second_read() if is_this %}
    {% set fault = dbt_dedup._mart_fault(read.built.rule.engine, repeats_keys) if is_this else none %}
    {% if fault %}
        {{ return({'fault': fault}) }}
    {% endif %}
    {% set table = adapter.get_relation(since.database, since.schema, since.identifier) %}
    {% if not table %}
        {{ return(none) }}
    {% endif %}
    {% set is_built_afresh = is_this
        and (should_full_refresh() or not table.is_table or model.config.materialized in ['table', 'view']) %}
    {% if is_built_afresh %}
        {{ return(none) }}
    {% endif %}

    {% set since = dbt_dedup._unfiltered(since) %}
    {% set names = [] %}
    {% for name in get_columns_in_query('select * from ' ~ since) %}
        {% do names.append([name, none]) %}
    {% endfor %}
    {% set held = dbt_dedup._columns_of({'columns': names}) %}

    {% set columns = [] %}
    {% for name in by | map(attribute='name') | list + [dbt_dedup._stored_name('_dedup_position')] %}
        {% do columns.append(dbt_dedup._column_named(held, name)) %}
        {% if not columns[-1] %}
            {% set how = ', under a group by as max(_dedup_position) as _dedup_position'
                if loop.last
                else ' under that name' %}
            {{ return({'fault': (
                "needs the column '" ~ name ~ "' in " ~ since.identifier
                ~ ", its argument 'since'. Select it in the model"
                ~ how ~ ', and run the model once with --full-refresh.'
            )}) }}
        {% endif %}
    {% endfor %}

    {% set unique_key = [] %}
    {% for name in (dbt_dedup._split_terms(model.config.get('unique_key') or [], 'unique_key') if is_this else []) %}
        {% do unique_key.append(name) if dbt_dedup._find_column(held, name) %}
    {% endfor %}
    {{ return({'relation': since, 'by': columns[:-1], 'unique_key': unique_key, 'fault': none}) }}
{% endmacro %}


{# Why the model that is being built cannot go on from its own table, or none. #}
{% macro _mart_fault(engine, repeats_keys) %}
    {% set strategy = model.config.get('incremental_strategy') %}
    {% set ignores_unique_key = engine.appends_by_default and strategy in [none, 'default'] %}
    {% set by_hook = "incremental_strategy='append', with drop_deleted(replacing='<the key>') as the post-hook" %}
    {% if model.config.materialized == 'ephemeral' %}
        {{ return(
            'cannot go on from `this` in an ephemeral model, which stores nothing.'
            ~ ' Call it in the incremental model itself.'
        ) }}
    {% elif strategy == 'merge' and repeats_keys and not engine.deletes_and_inserts %}
        {{ return('gives several rows for one key, which a merge cannot replace. Use ' ~ by_hook ~ '.') }}
    {% elif ignores_unique_key and model.config.get('unique_key') %}
        {% set remedy = "Add incremental_strategy='delete+insert' to the config."
            if engine.deletes_and_inserts
            else "Add incremental_strategy='merge' to the config. For several rows of one key, use " ~ by_hook ~ '.' %}
        {{ return('needs dbt to replace rows, but on this engine it ignores unique_key by default. ' ~ remedy) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{#
    Where a reader of `reads` stands, which has `asked` for something that a text describes: the present position as
    `text`, the `watermarks` in it, and the `last` ones that `earlier` has. Those are none if more than new rows may
    have changed since then.
#}
{% macro _positions(reads, asked, earlier) %}
    {% do dbt_dedup._note_bare_hook() %}
    {% set standings = [] %}
    {% for read in reads %}
        {% do standings.append(dbt_dedup._standing(read, earlier if loop.first else none)) %}
    {% endfor %}
    {% set found = standings[0] %}
    {% if found.null_keys %}
        {% do exceptions.warn(
            'dbt_dedup: ' ~ reads[0].context ~ ': ' ~ found.null_keys
            ~ ' rows have a NULL in their unique_key, which dbt never'
            ~ ' matches, so they are doubled or left behind when they change. Select dbt_dedup.row_digest('
            ~ tojson(earlier.unique_key)
            ~ ') as a column, make that the unique_key, and run the model once with --full-refresh.'
        ) %}
    {% endif %}

    {% set revisions = standings | map(attribute='revision') | list %}
    {% set watermarks = standings | map(attribute='watermark') | list %}
    {% set is_steady = none not in revisions %}
    {% set epoch = local_md5(revisions | join(' ') ~ asked)[:12] if is_steady else 'none' %}
    {% set position = {
        'text': [dbt_dedup._sortable_time(found.read_at), epoch, watermarks | join('|')] | join(' '),
        'watermarks': watermarks,
        'last': none,
    } %}

    {% set in_epoch = modules.re.search('^[0-9a-f]{11} ' ~ epoch ~ ' ([-\\d :.|]+)$', found.latest | string) %}
    {% if not is_steady or not in_epoch or should_full_refresh() %}
        {{ return(position) }}
    {% endif %}
    {% set last = in_epoch.group(1).split('|') %}
    {% for then, now in zip(last, watermarks) if then > now %}
        {{ return(position) }}
    {% endfor %}
    {{ return(dict(position, last=last)) }}
{% endmacro %}


{# The row of `_positions_sql`, with the model's `watermark`, and its `revision` unless that vouches for nothing now. #}
{% macro _standing(read, earlier) %}
    {% set ledger = read.built.ledger %}
    {% set store = read.built.store %}
    {% set found = dbt_dedup._query(dbt_dedup._positions_sql(read.built, earlier))[0] %}
    {# A purge or other damage counts at once: it shows in a view before any run, and may be undone unseen. #}
    {% set has_its_rows = store.outlives_raw or found.settled_rows == ledger.covered_rows %}
    {% set is_steady = ledger.revision and ledger.state != 'writing' and has_its_rows and not read.is_filtered %}
    {# The ledger records a watermark when a table has reached it, but before a view does. #}
    {% set watermark = ledger.covered_to if store.copies_rows else found.published %}
    {{ return(dict(found, watermark=watermark, revision=ledger.revision if is_steady else none)) }}
{% endmacro %}


{# Unlike `max`, an order with a limit lets a columnar engine skip the older positions. #}
{% macro _positions_sql(built, earlier) -%}
    {%- set rule = built.rule -%}
    {%- set counted_to = none if built.store.outlives_raw else built.ledger.covered_to -%}
{{ rule.with_raw }}
select
    settled_rows,
    {{ dbt_dedup._bound_text(rule.engine.utc_now) }} as read_at,
    {{ dbt_dedup._stamp_text(rule, 'covered_to') }} as published,
    {%- if earlier %}
    (select _dedup_position from {{ earlier.relation }} order by _dedup_position desc nulls last limit 1) as latest,
    {%- else %}
    null as latest,
    {%- endif %}
    {%- if earlier and earlier.unique_key %}
    (select count(*) from {{ earlier.relation }} where {{ dbt_dedup._has_null(earlier.unique_key) }}) as null_keys
    {%- else %}
    0 as null_keys
    {%- endif %}
from (select {{ dbt_dedup._watermark_of(built) }} as covered_to) as watermark
cross join (
{{ dbt_dedup._settled_rows_sql(rule, dbt_dedup._frontier(rule, counted_to, none)) }}
) as total
{%- endmacro %}


{#
    A text of fixed width that rises with `time`.
    Its first eight characters, which are all that DuckDB's statistics hold, tell seconds apart.
#}
{% macro _sortable_time(time) %}
    {% set year, month, day, hour, minute, second = modules.re.findall('\\d+', time[:19]) | map('int') | list %}
    {% set seconds = (((((year - 2000) * 12 + month) * 31 + day) * 24 + hour) * 60 + minute) * 60 + second %}
    {{ return(dbt_dedup._hexadecimal(seconds, 8) ~ (time[20:] ~ '000')[:3]) }}
{% endmacro %}
