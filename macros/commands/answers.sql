{#
    The macros in this folder serve the command dbt-dedup, which calls them with `dbt run-operation`. They only read.
    A macro cannot catch an engine's error, so each answers for one subject at a time. If dbt fails, the command knows
    at which, and calls again for the rest.
#}

{# One line of JSON on standard output. The number changes when a command could no longer read the answers. #}
{% macro _answer(value) %}
    {% do print('dbt-dedup answer 1: ' ~ dbt_dedup._json(value)) %}
{% endmacro %}


{# The one row of `query`, whose values are all whole numbers. #}
{% macro _query_counts(query) %}
    {% set counts = {} %}
    {% for name, value in dbt_dedup._query(query)[0].items() %}
        {% do counts.update({name: (value or 0) | int}) %}
    {% endfor %}
    {{ return(counts) }}
{% endmacro %}


{# A warehouse that cannot be reached must fail the command, and not each subject in turn. #}
{% macro _require_connection() %}
    {% do dbt_dedup._query('select 1 as one') %}
{% endmacro %}
