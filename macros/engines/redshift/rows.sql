{#
    Redshift would be sent Postgres's SQL, much of which it lacks, so most of these go back to the defaults.
    This SQL has been parsed, and never run on Redshift.
#}

{% macro redshift__input_columns(relation) %}
    {{ return(dbt_dedup.default__input_columns(relation)) }}
{% endmacro %}


{% macro redshift__comparable_name(name, quoted) %}
    {{ return(dbt_dedup.default__comparable_name(name, quoted)) }}
{% endmacro %}


{% macro redshift__type_facts(type) %}
    {{ return(dbt_dedup.default__type_facts(type)) }}
{% endmacro %}


{% macro redshift__winning_rows(input, key, terms, null_keys) %}
    {{ return(dbt_dedup.default__winning_rows(input, key, terms, null_keys)) }}
{% endmacro %}


{% macro redshift__rows_in_read_order(input) %}
    {{ return(dbt_dedup.default__rows_in_read_order(input)) }}
{% endmacro %}


{#
    QUALIFY cannot directly follow a name with no alias.
    https://docs.aws.amazon.com/redshift/latest/dg/r_QUALIFY_clause.html
#}
{% macro redshift__first_rows(input, rank) %}
    {{ return(dbt_dedup._qualified_rows(input.sql ~ '\nwhere true', rank)) }}
{% endmacro %}


{% macro redshift__within_gap(earlier, later, milliseconds) -%}
    {{ later }} <= {{ earlier }} + interval '{{ dbt_dedup._in_seconds(milliseconds) }} seconds'
{%- endmacro %}


{#
    dbt's text type holds 256 bytes here, and its `hash` casts to it.

    An object or an array in a SUPER casts to NULL, so all of them would share one digest. No one expression serializes
    both those and dates, so such a value is refused. The message fails to cast to a number, and the error quotes it.
    https://docs.aws.amazon.com/redshift/latest/dg/limitations-super.html
#}
{% macro redshift__digest_text(value) -%}
    {%- set text = 'cast(' ~ value ~ ' as varchar(65535))' -%}
    {%- set message = 'dbt_dedup: row_digest cannot write a SUPER value as text. Pass json_serialize(column).' -%}
    {%- set complaint -%}
        case when ({{ value }}) is not null and {{ text }} is null then '{{ message }}' end
    {%- endset -%}
    coalesce({{ text }}, cast(cast({{ complaint }} as integer) as varchar))
{%- endmacro %}


{% macro redshift__md5_hex(text) -%}
    md5({{ text }})
{%- endmacro %}


{% macro redshift__sketch_count(columns) -%}
    approximate count(distinct {{ dbt_dedup.row_digest(columns) }})
{%- endmacro %}


{% macro redshift__value_at(value, group, place) %}
    {{ return(dbt_dedup.default__value_at(value, group, place)) }}
{% endmacro %}
