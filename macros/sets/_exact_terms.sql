{#
    Makes sure that a comparison alters no value. `terms` has a list for each of `inputs`. Returns the
    `expressions` to use in their place, in the same shape, and what `_with_types` needs. Terms whose
    types cannot be looked up are checked in SQL, unless the caller trusts them.
#}
{% macro _exact_terms(macro_name, inputs, terms, trusted=false) %}
    {% set shared = dbt_dedup._fresh_cte_name('types', inputs) %}
    {% set state = namespace(checks_in_sql=false) %}
    {% set known, expressions = [], [] %}
    {% for input in inputs %}
        {% do known.append(dbt_dedup._columns_by_name(input)) %}
        {% do expressions.append([]) %}
    {% endfor %}

    {% for i in range(terms[0] | length) %}
        {% set given, columns = [], [] %}
        {% for own, by_name in zip(terms, known) %}
            {% set name = dbt_dedup._name_in_term(own[i]) %}
            {% do given.append(own[i]) %}
            {% do columns.extend([by_name[name]] if name in by_name else []) %}
        {% endfor %}
        {% if columns | length == inputs | length %}
            {% set safe = dbt_dedup._in_common_type(macro_name, inputs, given, columns) %}
        {% elif trusted or inputs | length == 1 %}
            {% set safe = given %}
        {% else %}
            {% set safe = dbt_dedup._checked_in_sql(
                macro_name, given, '(select _dbt_dedup_key_' ~ (i + 1) ~ ' from ' ~ shared ~ ')'
            ) %}
            {% set state.checks_in_sql = state.checks_in_sql or safe != given %}
        {% endif %}
        {% for expression in safe %}
            {% do expressions[loop.index0].append(expression) %}
        {% endfor %}
    {% endfor %}

    {{ return({
        'expressions': expressions,
        'types_cte': shared if state.checks_in_sql else none,
        'inputs': inputs,
        'terms': terms
    }) }}
{% endmacro %}


{#
    `sql`, which uses the expressions of `_exact_terms`, under the CTE whose types they ask for. The CTE is never read.
#}
{% macro _with_types(exact, sql) -%}
{% if not exact.types_cte %}{{ return(sql) }}{% endif -%}
with {{ exact.types_cte }} as (
    {%- for input, own in zip(exact.inputs, exact.terms) %}
    select {{ dbt_dedup._as_keys(own) }}
    from {{ input.sql }}
    {%- if not loop.last %}
    union all
    {%- endif %}
    {%- endfor %}
)

select * from (
{{ sql }}
) as _dbt_dedup_checked
{%- endmacro %}
