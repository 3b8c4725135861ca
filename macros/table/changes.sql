{#
    Finds the keys whose survivor may have changed, and replaces their rows.
    A key here is the part that the table shows.
#}

{#
    Where RAW may have lost or changed rows, or a killed run may have written. It is none if there is no such place.

    is_total   everywhere
    in_raw     the condition for those rows of RAW
    in_table   the same for the table
#}
{% macro _doubt(run, count, is_total) %}
    {% set rule = run.rule %}
    {% if is_total %}
        {{ return({'is_total': true, 'in_raw': '1 = 1', 'in_table': '1 = 1'}) }}
    {% endif %}
    {% set in_raw = dbt_dedup._lies_in_doubt(run, count, rule.seam, rule.ingested_at) %}
    {% if not in_raw %}
        {{ return(none) }}
    {% endif %}
    {# A table that shows no seam or no stamp cannot say where its rows came from. #}
    {% set times = dbt_dedup._on_model(rule, [rule.seam, rule.ingested_at]) %}
    {% set in_table = dbt_dedup._lies_in_doubt(run, count, times[0], times[1]) if times | length == 2 else '1 = 1' %}
    {{ return({'is_total': false, 'in_raw': in_raw, 'in_table': in_table}) }}
{% endmacro %}


{# The condition for those places, for rows that have their seam and their stamp in these columns. #}
{% macro _lies_in_doubt(run, count, seam, stamp) %}
    {% set rule = run.rule %}
    {% set was_cut_short = run.ledger.state == 'writing' %}
    {% set places = [] %}
    {% if count.tail_changed or run.repair or was_cut_short %}
        {% do places.append(dbt_dedup._in_live_tail(rule, seam, run.old.seam)) %}
    {% endif %}
    {% if was_cut_short %}
        {% do places.append(stamp.quoted ~ ' > ' ~ run.old.stamp) %}
    {% endif %}
    {% if count.suspect_partitions %}
        {% set suspects = 'select partition_start from ' ~ run.work.ledger ~ " where reason in ('damage', 'repair')" %}
        {% set is_suspect = dbt_dedup._partition_of(rule, seam) ~ ' in (' ~ suspects ~ ')' %}
        {% do places.append(dbt_dedup._in_ranges(rule, seam, count.ranges) ~ ' and ' ~ is_suspect) %}
    {% endif %}
    {{ return('(' ~ places | join('\n        or ') ~ ')' if places else none) }}
{% endmacro %}


{# Queries for the keys that have a new row, and for those that RAW or the table has where there is `doubt`. #}
{% macro _changed_keys(run, pick, count, doubt) %}
    {% set key = run.rule.shown_key %}
    {% set queries = [] %}
    {% if count.covered_rows != count.settled_rows %}
        {% do queries.append(dbt_dedup._keys_sql(key, '_dedup_raw', run.old.is_beyond ~ ' and ' ~ pick.covers)) %}
    {% endif %}
    {% if doubt %}
        {% do queries.append(dbt_dedup._keys_sql(key, '_dedup_raw', doubt.in_raw ~ ' and ' ~ pick.covers)) %}
        {% do queries.append(dbt_dedup._keys_sql(dbt_dedup._on_model(run.rule, key), run.work.model, doubt.in_table)) %}
    {% endif %}
    {{ return(queries) }}
{% endmacro %}


{#
    A tombstone that has left RAW leaves no trace there or in the table, and nor does a row that a killed run deleted.
    But the key is then one that RAW has and the table lacks. This gives the query for those, in a list that may be
    empty.
#}
{% macro _keys_without_trace(run, pick, doubt) %}
    {% set rule = run.rule %}
    {% set may_have_lost_tombstone = rule.deleted_when and not rule.seam_in_key %}
    {% if not doubt or doubt.is_total or not (may_have_lost_tombstone or run.ledger.state == 'writing') %}
        {{ return([]) }}
    {% endif %}
    {% set query -%}
select * from (
        {{ dbt_dedup._keys_sql(rule.shown_key, '_dedup_raw', pick.covers) }}
        {%- if not rule.hides_key %}
        except
        {{ dbt_dedup._keys_sql(dbt_dedup._on_model(rule, rule.shown_key), run.work.model) }}
        {%- endif %}
    ) as absent
    {%- endset %}
    {{ return([query]) }}
{% endmacro %}


{% macro _distinct_keys_sql(rule, queries) -%}
{{ rule.with_raw }}
select distinct * from (
    {{ queries | join('\n    union all\n    ') }}
) as _dedup_changed
{%- endmacro %}


{# Returns the stage, once it lists the keys of `queries`. #}
{% macro _stage_keys(run, queries) %}
    {% set rows = dbt_dedup._distinct_keys_sql(run.rule, queries) %}
    {% do dbt_dedup._write(run, [{'kind': 'stage', 'rows': rows, 'width': run.rule.shown_key | length}]) %}
    {{ return(run.work.stage) }}
{% endmacro %}


{#
    A condition that all the rows of the changed keys meet. With the seam in the key, they lie where something happened.
#}
{% macro _touched_partitions(run, count) %}
    {% set rule = run.rule %}
    {% set shows_partition = rule.seam_in_key
        and not rule.hides_key
        and rule.seam.name in rule.shown | map(attribute='name') | list %}
    {% if not shows_partition or run.repair or run.ledger.state == 'writing' %}
        {{ return('1 = 1') }}
    {% elif count.repaired_partitions %}
        {{ return('(' ~ dbt_dedup._in_ranges(rule, rule.seam, count.ranges) ~ ' or ' ~ run.old.in_tail ~ ')') }}
    {% endif %}
    {{ return(run.old.in_tail) }}
{% endmacro %}


{#
    The write that gives the `listed` keys their survivors among the rows that `rule` reads. All those meet `scope`.
    Without a list it is for every key.
#}
{% macro _replace_survivors(run, rule, pick, listed=none, scope='1 = 1') %}
    {% set columns = [] %}
    {% for name in dbt_dedup._output_names(rule) %}
        {% do columns.append({'quoted': name}) %}
    {% endfor %}
    {{ return(dict(
        dbt_dedup._replacing(rule, dbt_dedup._on_model(rule, rule.shown_key), listed),
        target=run.work.model,
        scope=scope,
        rows=dbt_dedup._survivors_sql(rule, run.work.ledger, pick.stamp, listed, scope),
        columns=columns,
        sorted_by=dbt_dedup._on_model(rule, [rule.ingested_at]) | first | default(none)
    )) }}
{% endmacro %}


{# The part of a write that says whose rows it replaces: those whose `key` is `listed`, or without a list all. #}
{% macro _replacing(rule, key, listed) %}
    {% if listed %}
        {{ return({'kind': 'replace_keys', 'key': key, 'listed': listed}) }}
    {% endif %}
    {% set any_key = dbt_dedup._any_key(rule) %}
    {% set listed = '(select ' ~ any_key.quoted ~ ' as _dedup_key_1) as _dedup_listed' %}
    {{ return({'kind': 'replace_keys', 'key': [any_key], 'listed': listed}) }}
{% endmacro %}
