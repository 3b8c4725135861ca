{# Many sources send a delete with the primary key alone. Under a rule that reads more than that, it goes wrong. #}

{#
    The conditions that a row is a tombstone with a NULL in its key, `is_keyless`, or in a seam that ranks,
    `is_timeless`.
#}
{% macro _partial_tombstone_conditions(rule) %}
    {% set conditions = {'is_keyless': '1 = 0', 'is_timeless': '1 = 0'} %}
    {% if rule.deleted_when and 'partial_tombstone' not in rule.silence %}
        {% set key_has_null = dbt_dedup._has_null(rule.key | map(attribute='quoted') | list) %}
        {% set is_tombstone = '(' ~ rule.deleted_when ~ ')' ~ (' and not ' ~ rule.is_marker if rule.truncated_when else '') %}
        {% do conditions.update(is_keyless=key_has_null ~ ' and ' ~ is_tombstone) %}
        {% if rule.straddle == 'history_yields_to_live' %}
            {% do conditions.update(is_timeless=rule.seam.quoted ~ ' is null and ' ~ is_tombstone) %}
        {% endif %}
    {% endif %}
    {{ return(conditions) }}
{% endmacro %}


{# Warnings for those that `_pick_sql` has `found` among the new rows. #}
{% macro _partial_tombstones(run, found) %}
    {% set warnings = [] %}
    {% set silence = " If that is as it should be, add 'silence': ['partial_tombstone'] to the settings." %}
    {% for row in (dbt_dedup._query(dbt_dedup._idle_tombstone_sql(run, found.candidate)) if found.keyless_deletes else []) %}
        {% do warnings.append(
            'a tombstone has a NULL in its key (' ~ row.example ~ '), so it deletes nothing.'
            ~ ' Keep in the key only the columns that a delete carries, or have the source send whole rows.' ~ silence
        ) %}
    {% endfor %}
    {% if found.timeless_deletes %}
        {% do warnings.append(
            'a tombstone has a NULL ' ~ run.rule.seam.name ~ ', which history_yields_to_live takes for the latest time,'
            ~ " so its key can never be created again. Set straddle to 'exact', or choose a seam that a delete carries."
            ~ silence
        ) %}
    {% endif %}
    {{ return(warnings) }}
{% endmacro %}


{# An `example` of a new tombstone with a NULL in its key, unless a row has that very key: then it is sound. #}
{% macro _idle_tombstone_sql(run, candidate) -%}
    {%- set rule = run.rule -%}
    {%- set is_new_tombstone = dbt_dedup._all_of([
        dbt_dedup._partial_tombstone_conditions(rule).is_keyless,
        run.old.is_beyond,
        dbt_dedup._frontier(rule, candidate, none).covers,
    ]) -%}
    {%- set can_be_deleted = dbt_dedup._all_of([
        dbt_dedup._has_null(rule.key | map(attribute='quoted') | list),
        rule.is_present,
        'not (' ~ rule.stands_alone ~ ')',
    ]) -%}
{{ rule.with_raw }}
select {{ dbt_dedup._describe_values(dbt_dedup._as_listed(rule.key)) }} as example from (
    {{ dbt_dedup._keys_sql(rule.key, '_dedup_raw', is_new_tombstone) }}
    except
    {{ dbt_dedup._keys_sql(rule.key, '_dedup_raw', can_be_deleted) }}
) as _dedup_unmatched
limit 1
{%- endmacro %}
