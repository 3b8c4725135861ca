{#
    The encoding is a line of CSV: each value's text in double quotes, its own quotes doubled, and
    a bare word for NULL. It can be parsed back, so no two rows share one. People store digests:
    a change to the encoding is a breaking change.
#}
{% macro row_digest(columns=none) %}
    {% do dbt_dedup._check_call('row_digest', dict(columns=columns), ['columns'], varargs, kwargs) %}
    {% set fields = [] %}
    {% for column in dbt_dedup._expression_list(columns, 'row_digest: `columns`') %}
        {% set field -%}
            coalesce('"' || replace({{ adapter.dispatch('digest_text', 'dbt_dedup')(column) }}, '"', '""') || '"', 'null')
        {%- endset %}
        {% do fields.append(field) %}
    {% endfor %}
    {{ return(adapter.dispatch('md5_hex', 'dbt_dedup')('\n    ' ~ fields | join("\n    || ',' || ") ~ '\n')) }}
{% endmacro %}


{% macro default__md5_hex(text) %}
    {{ return(dbt.hash(text) | trim) }}
{% endmacro %}


{#
    A value as text, and NULL for NULL. An engine's own version also makes it exact, the same in every time zone, and
    the same for 0.0 and -0.0. An expression's type cannot be looked up, so that version asks for it in SQL.
#}
{% macro default__digest_text(value) -%}
    cast({{ value }} as {{ dbt.type_string() | trim | lower }})
{%- endmacro %}
