{# dbt 1.x runs Jinja in Python, and v2 in Rust. Each macro here stands for a feature on which the two differ. #}

{# `re.fullmatch`, which in v2 gives up if the first match is not the whole text. `pattern` may open with flags. #}
{% macro _full_match(pattern, text) %}
    {% set modes, body = modules.re.search('(?s)^(\\(\\?[a-z]+\\))?(.*)', pattern).groups() %}
    {{ return(modules.re.search((modes or '') ~ '^(?:' ~ body ~ ')(?![\\s\\S])', text)) }}
{% endmacro %}


{# v2 takes a relation for a mapping, and 1.x raises an error if it is asked. #}
{% macro _is_mapping(value) %}
    {{ return(value is defined and not dbt_dedup._is_relation(value) and value is mapping) }}
{% endmacro %}


{# 1.x takes text, a mapping and a relation for sequences. #}
{% macro _is_list(value) %}
    {{ return(
        value is defined and value is not string and not dbt_dedup._is_relation(value)
        and value is not mapping and value is sequence
    ) }}
{% endmacro %}


{% macro _is_relation(value) %}
    {{ return(value is defined and value is not string and value.is_cte is boolean) }}
{% endmacro %}


{#
    A ref without the limit or time filter of `--empty`, `--sample` or a microbatch. v2 drops them from
    any copy, but also an external source's location, so there such a source stays as it is.
#}
{% macro _unfiltered(relation) %}
    {% set copy = relation.replace(limit=none, event_time_filter=none)
        if relation.replace is defined
        else relation.incorporate() %}
    {{ return(copy if copy.render() == relation.render() else relation) }}
{% endmacro %}


{# The UTF-8 bytes of one character, as numbers. Empty for ASCII. v2 has no `str.encode`. #}
{% macro _high_bytes(character) %}
    {{ return(modules.re.findall('%([89A-F].)', character | urlencode) | map('int', 0, 16) | list) }}
{% endmacro %}


{% macro _byte_length(text) %}
    {{ return(modules.re.sub('%..', '.', text | urlencode) | length) }}
{% endmacro %}


{# The longest start of `text` that fits in `count` bytes. #}
{% macro _first_bytes(text, count) %}
    {% for size in range([text | length, count] | min, 0, -1) %}
        {% if dbt_dedup._byte_length(text[:size]) <= count %}
            {{ return(text[:size]) }}
        {% endif %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}


{# JSON with sorted keys, in ASCII. Its hash is stored, so it must be the same under every dbt, and v2 escapes less. #}
{% macro _json(value) %}
    {% set json = namespace(text=tojson(value, sort_keys=true)) %}
    {% for character in modules.re.findall('[^ -~]', json.text) | unique(case_sensitive=true) %}
        {% set json.text = json.text.replace(character, dbt_dedup._json_escape(character)) %}
    {% endfor %}
    {{ return(json.text) }}
{% endmacro %}


{# A character beyond printable ASCII as `\uXXXX`, or as two of them if it takes two UTF-16 units. #}
{% macro _json_escape(character) %}
    {% set bytes = dbt_dedup._high_bytes(character) %}
    {% set code = namespace(point=bytes[0] % [32, 16, 8][bytes | length - 2] if bytes else 127) %}
    {% for byte in bytes[1:] %}
        {% set code.point = code.point * 64 + byte % 64 %}
    {% endfor %}
    {% set beyond = code.point - 65536 %}
    {% set parts = [] %}
    {% for unit in ([code.point] if beyond < 0 else [55296 + beyond // 1024, 56320 + beyond % 1024]) %}
        {% do parts.append('\\u' ~ dbt_dedup._hexadecimal(unit, 4)) %}
    {% endfor %}
    {{ return(parts | join) }}
{% endmacro %}


{% macro _hexadecimal(number, width) %}
    {% set digits = [] %}
    {% for place in range(width - 1, -1, -1) %}
        {% do digits.append('0123456789abcdef'[(number // 16 ** place) % 16]) %}
    {% endfor %}
    {{ return(digits | join) }}
{% endmacro %}
