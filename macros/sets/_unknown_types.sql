{# Where types cannot be looked up, an engine with `typeof` checks them itself, as it plans the query. #}

{#
    Whether `value` would change in becoming the type of the expression `shared`.
    None if the engine cannot tell for free.
#}
{% macro default__is_altered(value, shared) %}
    {{ return(none) }}
{% endmacro %}


{#
    `is_altered` by the rules of `_in_common_type`. `zoneless` is a pattern for the timestamp types with no zone,
    and `replace_all` is what `regexp_replace` needs after its third argument to replace every match.
#}
{% macro _is_altered_by_typeof(value, shared, zoneless, replace_all='') -%}
{% set own, other = 'lower(typeof(' ~ value ~ '))', 'lower(typeof(' ~ shared ~ '))' -%}
{% set integer = 'u?(tiny|small|big|huge)?int(eger)?' -%}
{% set pair = own ~ " || '>' || " ~ other -%}
{% set harmless = integer
    ~ '>decimal[0-9(,)]+|float>double|(enum.*[)]|string[a-z0-9_ .]*)>(varchar|string[a-z0-9_ .]*)|(date|' ~ zoneless
    ~ ')>' ~ zoneless -%}
case
            when regexp_replace({{ own }}, '{{ integer }}', ''{{ replace_all }}) = regexp_replace({{ other }}, '{{ integer }}', ''{{ replace_all }}) then false
            when regexp_extract({{ pair }}, '^({{ harmless }})$', 0) <> '' then false
            when cast(nullif(regexp_extract({{ own }}, '^decimal.*,([0-9]+).$', 1), '') as int)
                <= cast(nullif(regexp_extract({{ other }}, '^decimal.*,([0-9]+).$', 1), '') as int) then false
            when regexp_extract({{ pair }}, '^({{ integer }}|decimal.*,0.)>(float|double)$', 0) <> ''
                then abs(cast(cast({{ value }} as string) as double)) >= if({{ other }} = 'float', {{ 2 ** 24 }}, {{ 2 ** 53 }})
            else ({{ value }}) is not null
        end
{%- endmacro %}


{# `terms`, one to an input, each failing the query on a value that would change in becoming the type of `shared`. #}
{% macro _checked_in_sql(macro_name, terms, shared) %}
    {% set fault = macro_name ~ ': the sides give ' ~ (terms | unique | join(' and ')).split() | join(' ')
        ~ ' different types. ' %}
    {% set expressions = [] %}
    {% for term in terms %}
        {% do expressions.append(
            dbt_dedup._guarded(term, adapter.dispatch('is_altered', 'dbt_dedup')(term, shared), fault)
        ) %}
    {% endfor %}
    {{ return(expressions) }}
{% endmacro %}
