{# What the reads that give rows share. #}

{#
    Finds the model behind `relation` for the read `name`. `added` holds stand-ins for the read's own columns.

    context       what opens an error
    stand_in      the SQL to give where there is no model to read, or none. A unit test's fixture stands for the model's rows.
    built         what `_built_model` gives
    relation      the ref, and `is_filtered` if --empty, --sample or a microbatch has narrowed it
#}
{% macro _begin_read(name, relation, added=[]) %}
    {% if not execute %}
        {{ return({'stand_in': 'select null'}) }}
    {% endif %}
    {% set context = dbt_dedup._caller(name) %}
    {% set plain = 'select ' ~ (['*'] + added) | join(', ') ~ ' from ' ~ relation %}
    {% if dbt_dedup._in_unit_test() %}
        {{ return({'context': context, 'stand_in': plain}) }}
    {% endif %}

    {% set built = dbt_dedup._built_behind(relation, context) %}
    {% set is_filtered = relation | string != relation.render() %}
    {% set read = {
        'context': context, 'stand_in': none, 'built': built, 'relation': relation, 'is_filtered': is_filtered
    } %}
    {% set fault = dbt_dedup._missing_relation(built, ['watermark'] + built.store.derived)
        if built.rule
        else built.problem %}
    {% if fault and is_filtered and invocation_args_dict.get('empty') %}
        {{ return(dict(read, stand_in=plain)) }}
    {% elif fault %}
        {{ return(dict(read, stand_in=dbt_dedup._unreadable(read, 'cannot read ' ~ built.name ~ ': ' ~ fault))) }}
    {% endif %}

    {% for output in added %}
        {% set column = output.split(' ')[-1] %}
        {% if dbt_dedup._find_column(built.rule.shown, column) %}
            {% do dbt_dedup._fail(
                context ~ ' adds the column ' ~ column ~ ', which ' ~ built.name ~ ' has already.'
                ~ " Put it in that model's exclude_columns."
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(read) }}
{% endmacro %}


{# `query` under the filter of the ref. Without that, every microbatch would hold every row. #}
{% macro _filtered_sql(read, query) %}
    {% if not read.is_filtered %}
        {{ return(query) }}
    {% endif %}
    {% set subquery = '(\n' ~ query ~ '\n) as _dedup_read' %}
    {{ return('select * from ' ~ (read.relation | string).replace(read.relation.render(), subquery, 1)) }}
{% endmacro %}


{# Stops with `fault`. A command that only compiles gets SQL instead, which raises it if anyone runs it. #}
{% macro _unreadable(read, fault) -%}
    {%- set relation = read.built.read_from -%}
    {%- set message = read.context ~ ' ' ~ fault -%}
    {%- if not dbt_dedup._is_only_compiling() -%}
        {%- do dbt_dedup._fail(message) -%}
    {%- endif -%}
    {%- set text = dbt_dedup._text('dbt_dedup: ' ~ message ~ ' Then compile again. Rows: ') ~ ' || '
        ~ dbt_dedup._as_text('count(*)') -%}
select * from {{ relation }}
where (select {{ dbt_dedup._zero_or_error('count(*) >= 0', text) }} from {{ relation }}) = 0
{%- endmacro %}


{# Opens an error of a read. An operation has no model to name. #}
{% macro _caller(macro_name) %}
    {{ return((model.name ~ ': ' if model and model.resource_type != 'macro' else '') ~ macro_name) }}
{% endmacro %}


{% macro _in_unit_test() %}
    {{ return(model and model.resource_type == 'unit_test') }}
{% endmacro %}
