{# How an engine is taken to spell things unless its own folder says otherwise. docs/contributing/engines.md describes each macro. #}

{# Without `time_types`, the materializations refuse the engine and the project hooks do nothing. #}
{% macro default__traits() %}
    {{ return({
        'time_types': {},
        'zoned_type': 'timestamptz',
        'from_epoch': 'to_timestamp(cast(? as double precision))',
        'text_type': 'varchar',
        'count_type': 'bigint',
        'checksum_type': 'decimal(38, 0)',
        'float_type': 'double precision',
        'flag_type': 'boolean',
        'utc_now': none,
        'name_case': 'lower',
        'longest_name': 255,
        'inlined_cte': '',
        'hashable_types': '^$',
        'coarse_types': '^$',
        'exact_form': none,
        'hash_follows_collation': true,
        'rounded_types': '^$',
        'transactions': false,
        'batches': false,
        'fences_by_merge': false,
        'overwrites_in_place': false,
        'appends_by_default': false,
        'deletes_and_inserts': true,
        'limits_stages': false,
        'one_snapshot': false,
        'prunes_by_join': false,
        'cascades': [],
        'objects': [],
    }) }}
{% endmacro %}


{% macro default__text_literal(value) %}
    {{ return("'" ~ value | replace("'", "''") ~ "'") }}
{% endmacro %}


{% macro default__value_from_text(text, type) %}
    {{ return(text) }}
{% endmacro %}


{% macro default__value_text(value, type) %}
    {{ return(dbt_dedup._as_text(value)) }}
{% endmacro %}


{% macro default__time_from_text(text, wall_type) %}
    {{ return('cast(' ~ text ~ ' as ' ~ wall_type ~ ')') }}
{% endmacro %}


{% macro default__time_text(wall_time) %}
    {{ return(dbt_dedup._as_text(wall_time)) }}
{% endmacro %}


{% macro default__wall_time(instant, zone) %}
    {{ return('timezone(' ~ zone ~ ', ' ~ instant ~ ')') }}
{% endmacro %}


{% macro default__bulk_wall_time(instant, column, zone) %}
    {{ return(dbt_dedup._wall_time(instant, zone)) }}
{% endmacro %}


{% macro default__instant(wall_time, zone) %}
    {{ return('timezone(' ~ zone ~ ', ' ~ wall_time ~ ')') }}
{% endmacro %}


{% macro default__partition_start(partition, wall_time) %}
    {{ return("date_trunc('" ~ partition ~ "', " ~ wall_time ~ ')') }}
{% endmacro %}


{% macro default__time_plus(wall_time, amount, unit) %}
    {{ return(dbt.dateadd(unit, amount, wall_time) | trim) }}
{% endmacro %}


{% macro default__seconds_between(earlier, later) %}
    {{ return(dbt.datediff(earlier, later, 'second').split('\n') | map('trim') | select | join(' ')) }}
{% endmacro %}


{# The text of a time that carries a zone has a sign or a letter after the time of day. #}
{% macro default__has_zone(value) %}
    {% set text = dbt_dedup._as_text(value) %}
    {{ return('regexp_replace(' ~ text ~ ", ':[0-9.]+ *[-+A-Za-z]', '') <> " ~ text) }}
{% endmacro %}


{% macro default__same_value(left, right) %}
    {{ return(left ~ ' is not distinct from ' ~ right) }}
{% endmacro %}


{% macro default__key_hash(columns) %}
    {{ return('hash(' ~ dbt_dedup._names(columns) ~ ')') }}
{% endmacro %}


{% macro default__row_hash(expressions) %}
    {{ return('hash(' ~ expressions | join(', ') ~ ')') }}
{% endmacro %}


{% macro default__quick_row_hash(expressions, columns) %}
    {{ return(none) }}
{% endmacro %}


{% macro default__rows_among(m, columns, keys, source) -%}
{{ source }} inner join (select distinct * from {{ keys }}) as _dedup_keys on {{ dbt_dedup._has_key(columns) }}
{%- endmacro %}


{% macro default__match_columns(m) %}
    {{ return(m.carried if m.engine.prunes_by_join else m.id + m.prune_by) }}
{% endmacro %}


{% macro default__short_list(keys) %}
    {{ return('select * from ' ~ keys) }}
{% endmacro %}


{% macro default__few_groups(query) %}
    {{ return(query) }}
{% endmacro %}


{% macro default__repeating_rows(m, source, scope) %}
    {% set finder -%}
    {{ dbt_dedup._keys_sql(m.key, source, scope) }}
    group by {{ dbt_dedup._names(m.key) }}
    having count(*) > 1
    {%- endset %}
    {{ return({'finder': finder, 'rows': dbt_dedup._rows_among(m, m.key, '_dedup_repeated', source)}) }}
{% endmacro %}


{# The same for an engine that does better to rank every row. #}
{% macro _all_rows_unsearched(source) %}
    {{ return({'finder': 'select 1 as _dedup_is_unused', 'rows': source}) }}
{% endmacro %}


{% macro default__without_losers(sets, is_lost, matches, filter) -%}
where {{ filter }}
    {%- for query in sets %}
    and not exists (
        select 1 from ({{ query }}) as _dedup_losers
        where {{ matches }} and {{ is_lost }}
    )
    {%- endfor %}
{%- endmacro %}


{# For an engine that joins all the sets at once. #}
{% macro _all_losers_sql(sets, is_lost) -%}
(
    select * from (
        {{ sets | join('\n        union all\n        ') }}
    ) as _dedup_sets
    where {{ is_lost }}
) as _dedup_losers
{%- endmacro %}


{#
    `without_losers` as an outer join. The first match is part of the id, which joins by plain equality,
    so it is NULL only where no loser matched.
#}
{% macro _outer_join_sql(sets, is_lost, matches, filter) -%}
left join {{ dbt_dedup._all_losers_sql(sets, is_lost) }} on {{ matches }}
where _dedup_losers._dedup_match_1 is null
    and {{ filter }}
{%- endmacro %}
