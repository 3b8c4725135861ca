{# Where a row stands against partitions and the seam. Bounds are texts, in the model's `timezone`. #}

{# `expression`, which has the type of the time column `column`, as a wall-clock time in `zone`. #}
{% macro _local_time(zone, column, expression) %}
    {% if column.kind == 'zoned' %}
        {% set expression = adapter.dispatch('bulk_wall_time', 'dbt_dedup')(expression, column, zone) %}
    {% endif %}
    {{ return(dbt_dedup._as_bound(expression)) }}
{% endmacro %}


{% macro _partition_start(unit, wall_time) %}
    {{ return(adapter.dispatch('partition_start', 'dbt_dedup')(unit, wall_time)) }}
{% endmacro %}


{# The start of a row's partition, where its seam is in `column`. #}
{% macro _partition_of(rule, column) %}
    {{ return(
        dbt_dedup._partition_start(rule.partition, dbt_dedup._local_time(rule.timezone, column, column.quoted))
    ) }}
{% endmacro %}


{#
    Compares the seam `column` with a bound; `operator` is '<' or '>='. It must agree with the row's partition on every
    value, and should be a bare comparison, which lets the engine skip data.

    The two can differ: a wall-clock hour may happen twice, and a cast may round nanoseconds. Then the wall clock
    decides, and a bare comparison that is a day too wide does the skipping.
#}
{% macro _seam_is(rule, column, operator, text) %}
    {% set bound = dbt_dedup._bound(text) %}
    {% set can_differ = column.get('rounds') or column.kind == 'zoned' and rule.timezone != 'UTC' %}
    {% set margin = 1 if operator == '<' else -1 %}
    {% set bare = adapter.dispatch('time_plus', 'dbt_dedup')(bound, margin, 'day') if can_differ else bound %}
    {% if column.kind == 'zoned' %}
        {% set bare = dbt_dedup._instant(bare, 'UTC') %}
    {% elif column.kind == 'date' and rule.partition != 'hour' %}
        {% set bare = 'cast(' ~ bare ~ ' as ' ~ column.type | lower ~ ')' %}
    {% endif %}

    {% set conditions = [column.quoted ~ ' ' ~ operator ~ ' ' ~ bare] %}
    {% if can_differ %}
        {% do conditions.append(
            dbt_dedup._local_time(rule.timezone, column, column.quoted) ~ ' ' ~ operator ~ ' ' ~ bound
        ) %}
    {% endif %}
    {{ return(conditions | join(' and ')) }}
{% endmacro %}


{# Until a first seam is recorded, `seam` is none and every row is live. #}
{% macro _in_live_tail(rule, column, seam) %}
    {% if seam is none %}
        {{ return('1 = 1') }}
    {% endif %}
    {{ return('(' ~ dbt_dedup._seam_is(rule, column, '>=', seam) ~ ' or ' ~ column.quoted ~ ' is null)') }}
{% endmacro %}


{# The condition that the seam `column` lies in one of `ranges`. Each has a `high` bound, and a `low` one or none. #}
{% macro _in_ranges(rule, column, ranges) %}
    {% set spans = [] %}
    {% for span in ranges %}
        {% set below_high = dbt_dedup._seam_is(rule, column, '<', span.high) %}
        {% do spans.append(
            dbt_dedup._seam_is(rule, column, '>=', span.low) ~ ' and ' ~ below_high if span.low else below_high
        ) %}
    {% endfor %}
    {{ return('(' ~ spans | join('\n        or ') ~ ')' if spans else '1 = 0') }}
{% endmacro %}


{#
    A frontier is a watermark and a seam, with the SQL that sets a row of RAW against them. A run has two: the one that
    it found, and the one that it picks. Either text may be none: then no row is covered, or no row is history.

    watermark, seam       the two as texts
    stamp, bound          the two as SQL
    covers, is_beyond     the row is stamped up to the watermark, or after it
    in_history, in_tail   the row lies before the seam, or not
#}
{% macro _frontier(rule, watermark, seam) %}
    {% set stamp = dbt_dedup._stamp(rule, watermark) %}
    {{ return({
        'watermark': watermark,
        'seam': seam,
        'stamp': stamp,
        'bound': dbt_dedup._bound(seam),
        'covers': '1 = 0' if watermark is none else rule.ingested_at.quoted ~ ' <= ' ~ stamp,
        'is_beyond': '1 = 1' if watermark is none else rule.ingested_at.quoted ~ ' > ' ~ stamp,
        'in_history': '1 = 0' if seam is none else dbt_dedup._seam_is(rule, rule.seam, '<', seam),
        'in_tail': dbt_dedup._in_live_tail(rule, rule.seam, seam),
    }) }}
{% endmacro %}
