{% macro snowflake__comparable_name(name, quoted) %}
    {{ return(name if quoted else name | upper) }}
{% endmacro %}


{# Every float has 64 bits. #}
{% macro snowflake__type_facts(type) %}
    {{ return(dbt_dedup.default__type_facts('double' if type == 'float' else type)) }}
{% endmacro %}


{% macro snowflake__first_rows(input, rank) %}
    {{ return(dbt_dedup._qualified_rows(input.sql, rank)) }}
{% endmacro %}


{% macro snowflake__within_gap(earlier, later, milliseconds) -%}
    {{ later }} <= dateadd(millisecond, {{ milliseconds }}, {{ earlier }})
{%- endmacro %}


{#
    A VARIANT remembers its value's type, and casts from it compile for every type. Dates and times
    get explicit formats, because the default ones are session settings and stop at milliseconds.
    A float's text is rounded, so the part that it lost follows it. JSON keeps '1' apart from 1.
    https://docs.snowflake.com/en/sql-reference/functions/typeof
#}
{% macro snowflake__digest_text(value) -%}
    {%- set variant = 'to_variant(' ~ value ~ ')' -%}
    {%- set float = variant ~ '::double' -%}
    {%- set instant = "'YYYY-MM-DD HH24:MI:SS.FF9'" -%}
    case typeof({{ variant }})
        when 'TIMESTAMP_LTZ' then to_char(convert_timezone('UTC', {{ variant }}::timestamp_ltz), {{ instant }})
        when 'TIMESTAMP_TZ' then to_char(convert_timezone('UTC', {{ variant }}::timestamp_tz), {{ instant }})
        when 'TIMESTAMP_NTZ' then to_char({{ variant }}::timestamp_ntz, {{ instant }})
        when 'DATE' then to_char({{ variant }}::date, 'YYYY-MM-DD')
        when 'TIME' then to_char({{ variant }}::time, 'HH24:MI:SS.FF9')
        when 'DOUBLE' then iff(
            {{ float }} = 0,
            '0',
            {{ float }}::varchar || ' ' || ({{ float }} - {{ float }}::varchar::double)::varchar
        )
        else to_json({{ variant }})
    end
{%- endmacro %}


{# The sketch skips rows that hold a NULL. `hash` never returns one, and 64 bits are plenty for an estimate. #}
{% macro snowflake__sketch_count(columns) -%}
    approx_count_distinct(hash({{ columns | join(', ') }}))
{%- endmacro %}


{% macro snowflake__star_with(dropped, replacements) %}
    {{ return('* exclude (' ~ dropped | join(', ') ~ ') replace (' ~ replacements ~ ')') }}
{% endmacro %}
