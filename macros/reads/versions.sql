{# A SELECT of each version that a key has had in the source's time, with the values of `at` between which it held. #}
{% macro versions(relation=none, at=none, track=none, since=none) %}
    {% do dbt_dedup._check_call(
        'versions', {'relation': relation, 'at': at, 'track': track, 'since': since}, ['relation', 'at'], varargs, kwargs
    ) %}
    {% set added = [at ~ ' as _dedup_valid_from', 'nullif(' ~ at ~ ', ' ~ at ~ ') as _dedup_valid_to'] %}
    {% set read = dbt_dedup._begin_read('versions', relation, added + ([] if since is none else dbt_dedup._change_stand_ins())) %}
    {% if read.stand_in %}
        {{ return(read.stand_in) }}
    {% endif %}

    {% set built = read.built %}
    {% if built.rule.retention and built.rule.on_purge != 'archive' %}
        {% do dbt_dedup._fail(
            read.context ~ ' needs every row that ' ~ built.name ~ ' has ever had, but that has the setting retention,'
            ~ " so a purge would rewrite its versions. Make it a dedup_table with on_purge: 'archive'."
        ) %}
    {% endif %}
    {% set rule = built.store.change_log(built.rule, built.helpers) %}
    {% set at = dbt_dedup._version_columns(rule, at, read.context ~ ": the argument 'at'") %}
    {% if at | length != 1 %}
        {% do dbt_dedup._fail(read.context ~ ": the argument 'at' must name one column.") %}
    {% endif %}
    {% set tracked = dbt_dedup._tracked_by_default(rule, at[0])
        if track is none
        else dbt_dedup._version_columns(rule, track, read.context ~ ": the argument 'track'") %}
    {% set dimension = {'rule': rule, 'at': at[0], 'tracked': tracked, 'context': read.context} %}

    {% if since is none %}
        {{ return(dbt_dedup._filtered_sql(read, dbt_dedup._versions_sql(built, dimension))) }}
    {% endif %}
    {{ return(dbt_dedup._changed_versions(read, dimension, since)) }}
{% endmacro %}


{% macro _version_columns(rule, value, context) %}
    {% set columns = [] %}
    {% for name in dbt_dedup._split_terms(value, context) %}
        {% do columns.append(dbt_dedup._find_column(rule.columns, name)) %}
        {% if not columns[-1] %}
            {% do dbt_dedup._fail(
                context ~ " names '" ~ name ~ "', which is no column of " ~ rule.name ~ '. To use an expression,'
                ~ ' select it there. ' ~ dbt_dedup._did_you_mean(name, rule.shown | map(attribute='name') | list)
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# All that readers get, less what differs between two rows that say the same. #}
{% macro _tracked_by_default(rule, at) %}
    {% set ordering = [] %}
    {% for term in rule.order_by %}
        {% do ordering.extend(dbt_dedup._columns_read(rule, term.expression)) %}
    {% endfor %}
    {% set untracked = rule.id + ordering + [at, rule.ingested_at] + ([rule.generation] if rule.generation else []) %}
    {{ return(rule.shown | rejectattr('name', 'in', untracked | map(attribute='name') | list) | list) }}
{% endmacro %}


{# All the versions of each key that may have changed since the position that `since` holds, as `changes` sends rows. #}
{% macro _changed_versions(read, dimension, since) %}
    {% set rule = dimension.rule %}
    {% set by = dbt_dedup._shown_part_of_key(rule) %}
    {% if not by %}
        {% do dbt_dedup._fail(
            read.context ~ " cannot take the argument 'since', because " ~ rule.name ~ ' excludes its key.'
            ~ ' Take that out of exclude_columns.'
        ) %}
    {% endif %}
    {% set earlier = dbt_dedup._earlier_calls(read, since, by, repeats_keys=true) %}
    {% if earlier and earlier.fault %}
        {{ return(dbt_dedup._unreadable(read, earlier.fault)) }}
    {% endif %}

    {% set asked = dbt_dedup._names(by) ~ ' versions ' ~ dbt_dedup._names([dimension.at] + dimension.tracked) %}
    {% set position = dbt_dedup._positions([read], asked, earlier) %}
    {% if position.last %}
        {% set ctes = dbt_dedup._recent_versions_cte(read.built, dimension, by, position) %}
    {% else %}
        {% set everything = dbt_dedup._filtered_sql(read, dbt_dedup._versions_sql(read.built, dimension)) %}
        {% set ctes = dbt_dedup._all_changes_cte(read, everything, by, earlier) %}
    {% endif %}
    {% set names = dbt_dedup._output_names(rule) + ['_dedup_valid_from', '_dedup_valid_to'] %}
    {{ return(dbt_dedup._changes_sql(names, by, ctes, position.text)) }}
{% endmacro %}


{% macro _recent_versions_cte(built, dimension, by, position) -%}
    {%- set rule = dimension.rule -%}
    {%- set is_new = dbt_dedup._is_new(built, position.last[0], position.watermarks[0]) -%}
    {%- set keys = '(\n' ~ rule.with_raw ~ '\n' ~ dbt_dedup._keys_sql(rule.shown_key, '_dedup_raw', is_new) ~ '\n) as _dedup_listed' -%}
    {#- A key that an expression gives may have been spelled in several ways, and the mart may hold any of them. -#}
    {%- set is_computed = rule.shown_key | selectattr('expression') | list -%}
{{ rule.with_raw }},
_dedup_current as (
{{ dbt_dedup._versions_sql(built, dimension, keys) }}
),
_dedup_groups as (
    {%- if is_computed %}
    {{ dbt_dedup._keys_sql(by, dbt_dedup._rows_among(rule, rule.shown_key, keys)) }}
    {%- else %}
    {{ dbt_dedup._keys_sql(by, '_dedup_raw', is_new) }}
    {%- endif %}
)
{%- endmacro %}
