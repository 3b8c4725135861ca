{# A line in dbt's log about the model `name`. It is no warning. #}
{% macro _progress(name, message) %}
    {% do log('dbt_dedup: ' ~ name ~ ': ' ~ message, info=true) %}
{% endmacro %}


{# A whole number with commas between its thousands. #}
{% macro _figure(number) %}
    {{ return(modules.re.sub('(\\d)(?=(?:\\d{3})+$)', '\\1,', number | int | string)) }}
{% endmacro %}


{% macro _rows_text(count) %}
    {{ return(dbt_dedup._figure(count) ~ (' row' if count == 1 else ' rows')) }}
{% endmacro %}
