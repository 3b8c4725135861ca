{#
    Where a reader of `changes` stands. `_dedup_position` is a text of three parts:

    the time of the read              so that the greatest position is the latest
    an epoch                          a digest of the ledger's `revision` and of `by`. Within one, the model changes only by new rows.
    a watermark                       the reader has all the changes up to here
#}

{#
    The table `since`, as its `relation` and its own columns for `by`, or with the `fault` that rules it out. None if it holds
    nothing to go on from. `unique_key` lists the columns by which dbt will match its rows.
#}
{% macro _earlier_calls(m, since, by) %}
    {% set table = adapter.get_relation(since.database, since.schema, since.identifier) %}
    {% set is_this = this and since.render() == this.render() %}
    {% if is_this and model.config.materialized == 'ephemeral' %}
        {{ return({'fault': 'cannot go on from `this` in an ephemeral model, which stores nothing. Call it in the incremental model itself.'}) }}
    {% elif is_this and m.engine.appends_by_default and model.config.get('unique_key') and model.config.get('incremental_strategy') in [none, 'default'] %}
        {{ return({'fault': "needs dbt to replace rows, but on this engine it ignores unique_key by default. Add incremental_strategy='delete+insert' to the config."}) }}
    {% elif not table or is_this and (should_full_refresh() or not table.is_table or model.config.materialized in ['table', 'view']) %}
        {{ return(none) }}
    {% endif %}

    {% set since, names = dbt_dedup._unfiltered(since), [] %}
    {% for name in get_columns_in_query('select * from ' ~ since) %}
        {% do names.append([name, none]) %}
    {% endfor %}
    {% set held, columns, unique_key = dict(m, columns=dbt_dedup._columns_of({'columns': names})), [], [] %}
    {% for column in by + [{'name': dbt_dedup._stored_name('_dedup_position')}] %}
        {% do columns.append(dbt_dedup._same_column(m, held.columns, column)) %}
        {% if not columns[-1] %}
            {{ return({'fault': (
                "needs the column '" ~ column.name ~ "' in " ~ since.identifier ~ ", its argument 'since'. Select it in the model"
                ~ (', under a group by as max(_dedup_position) as _dedup_position' if loop.last else ' under that name')
                ~ ', and run the model once with --full-refresh.'
            )}) }}
        {% endif %}
    {% endfor %}
    {% for name in dbt_dedup._split_terms(model.config.get('unique_key') or [] if is_this else [], 'unique_key') if dbt_dedup._find_column(held, name) %}
        {% do unique_key.append(name) %}
    {% endfor %}
    {{ return({'relation': since, 'by': columns[:-1], 'unique_key': unique_key, 'fault': none}) }}
{% endmacro %}


{#
    The present position as `text`, its `watermark`, and the `last` watermark that `earlier` has. That is none if more than new rows
    may have changed since then. A purge or other damage counts at once: it shows in a view before any run, and may be undone unseen.
#}
{% macro _positions(read, by, earlier) %}
    {% set m, state = read.built.m, read.built.state %}
    {% set found = dbt_dedup._query(dbt_dedup._positions_sql(m, state, earlier))[0] %}
    {% if found.null_keys %}
        {% do exceptions.warn(
            'dbt_dedup: ' ~ read.context ~ ': ' ~ found.null_keys ~ ' rows have a NULL in their unique_key, which dbt never matches, so they are'
            ~ ' doubled or left behind when they change. Select dbt_dedup.row_digest(' ~ tojson(earlier.unique_key) ~ ') as a column,'
            ~ ' make that the unique_key, and run the model once with --full-refresh.'
        ) %}
    {% endif %}

    {% set is_steady = state.revision and not (state.writing or read.is_filtered) and (m.keeps or found.settled_rows == state.covered_rows) %}
    {% set epoch = local_md5(state.revision ~ dbt_dedup._names(by))[:12] if is_steady else 'none' %}
    {# The ledger records a watermark when a table has reached it, but before a view does. #}
    {% set watermark = state.covered_to if m.store == 'model' else found.published %}
    {% set latest = modules.re.search('^[0-9a-f]{11} ' ~ epoch ~ ' ([-\\d :.]+)$', found.latest | string) if is_steady and not should_full_refresh() else none %}
    {{ return({
        'text': [dbt_dedup._sortable_time(found.read_at), epoch, watermark] | join(' '),
        'watermark': watermark,
        'last': latest.group(1) if latest and latest.group(1) <= watermark else none,
    }) }}
{% endmacro %}


{# Unlike `max`, an order with a limit lets a columnar engine skip the older positions. #}
{% macro _positions_sql(m, state, earlier) -%}
{{ m.with_raw }}
select
    settled_rows,
    {{ dbt_dedup._bound_text(m.engine.utc_now) }} as read_at,
    {{ dbt_dedup._stamp_text(m, 'covered_to') }} as published,
    {{ '(select _dedup_position from ' ~ earlier.relation ~ ' order by _dedup_position desc nulls last limit 1)' if earlier else 'null' }} as latest,
    {{ '(select count(*) from ' ~ earlier.relation ~ ' where ' ~ dbt_dedup._has_null(earlier.unique_key) ~ ')' if earlier and earlier.unique_key else 0 }} as null_keys
from (select {{ dbt_dedup._watermark_of(m) }} as covered_to) as watermark
cross join (
{{ dbt_dedup._settled_rows_sql(m, none if m.keeps else state.covered_to) }}
) as total
{%- endmacro %}


{# A text of fixed width that rises with `time`. Its first eight characters, which are all that DuckDB's statistics hold, tell seconds apart. #}
{% macro _sortable_time(time) %}
    {% set year, month, day, hour, minute, second = modules.re.findall('\\d+', time[:19]) | map('int') | list %}
    {% set seconds = (((((year - 2000) * 12 + month) * 31 + day) * 24 + hour) * 60 + minute) * 60 + second %}
    {{ return(dbt_dedup._hexadecimal(seconds, 8) ~ (time[20:] ~ '000')[:3]) }}
{% endmacro %}
