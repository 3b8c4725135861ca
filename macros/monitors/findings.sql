{# A monitor is a query whose rows say what is wrong and where. Each has the columns `model` and `problem`. #}

{#
    The SQL of the check `name` on a built model. `arguments` come from `_check_arguments`.
    A fault in what it reads is its only finding.
#}
{% macro _monitor_query(name, built, arguments) %}
    {% set everything = ['watermark', 'store', 'model'] %}
    {% set monitor, reads = {
        'watermark_present': (dbt_dedup._watermark_present, []),
        'watermark_fresh': (dbt_dedup._watermark_fresh, ['watermark']),
        'no_backfill_blindness': (dbt_dedup._no_backfill_blindness, ['store']),
        'duplicate_density': (dbt_dedup._duplicate_density, ['watermark', 'store']),
        'no_flood_of_copies': (dbt_dedup._no_flood_of_copies, ['watermark', 'store']),
        'one_survivor_per_key': (dbt_dedup._one_survivor_per_key, everything),
        'reconciles': (dbt_dedup._reconciles, everything),
        'duplicates_agree': (dbt_dedup._duplicates_agree, everything),
        'no_arbitrary_winner': (dbt_dedup._no_arbitrary_winner, everything),
    }[name] %}
    {% set fault = dbt_dedup._reading_fault(built, reads) if reads else none %}
    {{ return(dbt_dedup._finding(built, fault) if fault else monitor(built, **arguments)) }}
{% endmacro %}


{# The SQL of a generic test. Its arguments are checked while dbt parses, so a typo shows before any build. #}
{% macro _monitor_test(name, target, given, unknown) %}
    {% set context = (model.get('file_key_name') or model.name).split('.')[-1] ~ ': the test ' ~ name %}
    {% set arguments = dbt_dedup._check_arguments(context, given, unknown) %}
    {% if not execute %}
        {{ return('') }}
    {% endif %}
    {{ return(dbt_dedup._monitor_query(name, dbt_dedup._built_behind(target, context), arguments)) }}
{% endmacro %}


{# One failing row, for a fault that keeps a monitor from looking any further. #}
{% macro _finding(built, problem) -%}
select {{ dbt_dedup._text(built.name) }} as model, {{ dbt_dedup._text(problem) }} as problem
{%- endmacro %}


{# `source`, which has the model's columns, narrowed by the test's `where` config. #}
{% macro _in_test_scope(source) %}
    {{ return(get_where_subquery(source) | string | trim if model and model.resource_type == 'test' else source) }}
{% endmacro %}


{# What a query of RAW must add, so that a test's `where` can name any column of the model. #}
{% macro _finished_at_outputs(rule) %}
    {% set is_added = rule.finished_at and not rule.replaced %}
    {{ return([rule.ingested_at.quoted ~ ' as ' ~ dbt_dedup._name_as_sql(rule.finished_at)] if is_added else []) }}
{% endmacro %}
