{#
    What the macros need to know of a column's type.

    name     the type as SQL
    family   `exact` for integers and decimals, `float`, `text`, `padded` text, `zoneless` for dates and timestamps,
             `zoned`, or `null` for a column of bare NULLs. Any other type is a family of its own.
    digits   for an exact number, how many it has before the point at most; for a float, how many bits it keeps
    scale    for an exact number, how many digits it has after the point at most
    widens   true if the engine has room for any two such numbers in one type
#}
{% macro _type_facts(column) %}
    {% set is_split = column.dtype | lower in ['decimal', 'numeric', 'number'] and column.numeric_scale is number %}
    {% set name = column.dtype
        ~ ('(' ~ column.numeric_precision ~ ',' ~ column.numeric_scale ~ ')' if is_split else '') %}
    {{ return(dict(adapter.dispatch('type_facts', 'dbt_dedup')(name | lower), name=name)) }}
{% endmacro %}


{% macro default__type_facts(type) %}
    {% set integers = {
        'tinyint': 3, 'smallint': 5, 'int': 10, 'integer': 10, 'bigint': 19, 'int64': 19, 'hugeint': 39,
        'utinyint': 3, 'usmallint': 5, 'uinteger': 10, 'ubigint': 20,
    } %}
    {% set floats = {'real': 24, 'float': 24, 'double': 53, 'double precision': 53, 'float64': 53} %}
    {% set families = {
        'text': 'n?varchar|character varying|text|string|citext|name|enum\\(.*\\)',
        'padded': 'n?char|character|bpchar',
        'zoneless': 'date|datetime|timestamp(?:_ntz|_s|_ms|_ns| without time zone)?',
        'zoned': 'timestamp(?:tz|_tz|_ltz| with time zone)',
        'null': '"null"|void|unknown',
    } %}
    {% set decimal = dbt_dedup._full_match('(?:decimal|numeric|number|bignumeric)(?:\\((\\d+), ?(\\d+)\\))?', type) %}
    {% set plain = modules.re.sub('(?<!decimal)(?<!numeric)\\(\\d+\\)| collate .*', '', type) %}

    {% if type in integers %}
        {{ return({'family': 'exact', 'digits': integers[type], 'scale': 0, 'widens': true}) }}
    {% elif decimal and decimal.group(1) %}
        {% set scale = decimal.group(2) | int %}
        {{ return({'family': 'exact', 'digits': decimal.group(1) | int - scale, 'scale': scale, 'widens': false}) }}
    {% elif decimal %}
        {{ return({'family': 'exact', 'digits': 38, 'scale': 38, 'widens': true}) }}
    {% elif type in floats %}
        {{ return({'family': 'float', 'digits': floats[type]}) }}
    {% endif %}
    {% for family, pattern in families.items() if dbt_dedup._full_match(pattern, plain) %}
        {{ return({'family': family}) }}
    {% endfor %}

    {# Inside an array or a struct, integers of any width go together, and so do texts. #}
    {% set nested = modules.re.sub('\\b(?:u?(?:tiny|small|big)int|u?integer)\\b', 'int', plain) %}
    {{ return({'family': modules.re.sub('\\b(?:varchar|character varying|string)\\b', 'text', nested)}) }}
{% endmacro %}
