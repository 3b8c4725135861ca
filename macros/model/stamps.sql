{# A stamp is a value of `ingested_at`. Its text is in UTC if the column has a zone. #}

{# The watermark of a model that covers nothing. Every engine's timestamps reach back this far. #}
{% macro _minimum_stamp() %}
    {{ return('1700-01-01 00:00:00') }}
{% endmacro %}


{% macro _stamp(rule, text) %}
    {% set wall_time = adapter.dispatch('time_from_text', 'dbt_dedup')(
        dbt_dedup._text(text), rule.ingested_at.wall_type
    ) %}
    {{ return(dbt_dedup._instant(wall_time, 'UTC') if rule.ingested_at.kind == 'zoned' else wall_time) }}
{% endmacro %}


{% macro _stamp_text(rule, expression) %}
    {% set wall_time = dbt_dedup._wall_time(expression, 'UTC') if rule.ingested_at.kind == 'zoned' else expression %}
    {{ return(dbt_dedup._bound_text(wall_time)) }}
{% endmacro %}


{# A stamp's text for people. #}
{% macro _show_stamp(rule, text) %}
    {{ return(text ~ ' ' ~ ('UTC' if rule.ingested_at.kind == 'zoned' else rule.timezone)) }}
{% endmacro %}


{#
    `expression`, a time of that `kind`, in a form that compares with the time `column`.
    Times without a zone are in `zone`.
#}
{% macro _comparable_time(zone, column, expression, kind) %}
    {% if kind == 'date' %}
        {% set expression = dbt_dedup._as_bound(expression) %}
    {% endif %}
    {% if kind == 'zoned' and column.kind != 'zoned' %}
        {{ return(dbt_dedup._wall_time(expression, zone)) }}
    {% elif kind != 'zoned' and column.kind == 'zoned' %}
        {{ return(dbt_dedup._instant(expression, zone)) }}
    {% endif %}
    {{ return(expression) }}
{% endmacro %}


{# The same for `value`: a date, a timestamp or a text, of which only the engine knows whether it has a zone. #}
{% macro _time_like(zone, column, value) %}
    {% if column.kind == 'zoned' %}
        {% set zoned_type = column.get('stored_as') or modules.re.sub('\\(\\d+\\)', '', column.type | lower) %}
    {% else %}
        {% set zoned_type = dbt_dedup._traits().zoned_type %}
    {% endif %}
    {% set has_zone = adapter.dispatch('has_zone', 'dbt_dedup')(value) %}
    {% set zoned = dbt_dedup._comparable_time(zone, column, 'cast(' ~ value ~ ' as ' ~ zoned_type ~ ')', 'zoned') %}
    {% set zoneless = dbt_dedup._comparable_time(
        zone, column, 'cast(' ~ value ~ ' as ' ~ column.wall_type ~ ')', 'zoneless'
    ) %}
    {{ return('case when ' ~ has_zone ~ ' then ' ~ zoned ~ ' else ' ~ zoneless ~ ' end') }}
{% endmacro %}


{# The engine's clock, less the duration `behind`, in a form that compares with `ingested_at`. #}
{% macro _clock(rule, behind=none) %}
    {% set instant = dbt_dedup._instant(dbt_dedup._minus(rule.engine.utc_now, behind), 'UTC') %}
    {{ return(dbt_dedup._comparable_time(rule.timezone, rule.ingested_at, instant, 'zoned')) }}
{% endmacro %}


{# `expression`, which has the type of `column`, as a wall-clock time in UTC, where no hour is skipped or repeated. #}
{% macro _utc_time(rule, column, expression) %}
    {% set wall_time = dbt_dedup._local_time('UTC', column, expression) %}
    {% if column.kind == 'zoned' or rule.timezone == 'UTC' %}
        {{ return(wall_time) }}
    {% endif %}
    {{ return(dbt_dedup._wall_time(dbt_dedup._instant(wall_time, rule.timezone), 'UTC')) }}
{% endmacro %}


{# `loaded_to` as its `query`, the `types` of its columns, and their `kind` of time if it is one. None without it. #}
{% macro _describe_loaded_to(relation, rule) %}
    {% if not rule.loaded_to %}
        {{ return(none) }}
    {% endif %}
    {% set query = render(rule.loaded_to) | trim | trim(';') %}
    {% set types = dbt_dedup._describe(relation, query).columns | map('last') | list %}
    {{ return({'query': query, 'types': types, 'kind': (dbt_dedup._time_type(types[0]) or {}).get('kind')}) }}
{% endmacro %}
