{#
    Trino joins on IS NOT DISTINCT FROM by comparing every pair of rows. The first condition can be hashed: it takes
    each value that does not equal itself, such as NULL or NaN, for an empty array. The second tells those apart. Its
    arrays keep it out of dynamic filters, which can lose rows with NULL keys.
    https://github.com/trinodb/trino/issues/26257
#}
{% macro trino__key_match(left, right) %}
    {{ return([
        'filter(array[' ~ left ~ '], v -> v = v) = filter(array[' ~ right ~ '], v -> v = v)',
        'array[' ~ left ~ '] is not distinct from array[' ~ right ~ ']',
    ]) }}
{% endmacro %}


{# Trino counts the matches of each row. For a key with many copies on both sides that would be their product. #}
{% macro trino__match_lines(keys_cte, conditions, matched) %}
    {{ return(dbt_dedup.default__match_lines('(select distinct * from ' ~ keys_cte ~ ')', conditions, matched)) }}
{% endmacro %}
