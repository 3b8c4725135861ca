{# RAW is the model's SQL, with a column for each expression in the key. #}

{#
    What `_describe` gives for RAW, and:

    sql              RAW's query
    expressions      those of the key, by the names of their columns
    trial_types      the types of `conditions`, which are from `_conditions_in`

    A macro cannot catch an engine's error, but the error quotes the line. So each line names its setting.
#}
{% macro _describe_raw(relation, query, key, conditions=[]) %}
    {% set terms = [] %}
    {% for term in key | unique(case_sensitive=true) if dbt_dedup._is_expression(term) and not dbt_dedup._is_constant(term) %}
        {% do terms.append(term) %}
    {% endfor %}

    {# What looks like an expression may be the odd name of a column, which needs no quotes in a setting. #}
    {% set plain_columns = dbt_dedup._columns_of(dbt_dedup._describe(relation, query)) if terms else [] %}
    {% set outputs = [] %}
    {% set expressions = {} %}
    {% for term in terms if not dbt_dedup._find_column(plain_columns, term) %}
        {% do outputs.append('/* key */ (' ~ term ~ ') as _dedup_expression_' ~ loop.index) %}
        {% do expressions.update({dbt_dedup._stored_name('_dedup_expression_' ~ loop.index): term}) %}
    {% endfor %}
    {% set sql = dbt_dedup._with_outputs_sql(query, outputs) if outputs else query %}

    {% set trials = [] %}
    {% for condition in conditions %}
        {% do trials.append('/* ' ~ condition.setting ~ ' */ (' ~ condition.sql ~ ') as _dedup_match_' ~ loop.index) %}
    {% endfor %}
    {% set described = dbt_dedup._describe(relation, dbt_dedup._with_outputs_sql(sql, trials) if trials else sql) %}
    {% set width = described.columns | length - trials | length %}
    {{ return(dict(
        described,
        sql=sql,
        expressions=expressions,
        columns=described.columns[:width],
        trial_types=described.columns[width:] | map('last') | list
    )) }}
{% endmacro %}


{# The fingerprint holds this text, so it must not change by a character. #}
{% macro _with_outputs_sql(query, outputs) -%}
select _dedup_source.*,
{{ outputs | join(',\n') }}
from (
{{ query }}
) as _dedup_source
{%- endmacro %}


{# Whether `term` is more than a name, even one with spaces or in quotes. #}
{% macro _is_expression(term) %}
    {% if dbt_dedup._full_match(dbt_dedup._traits().quoted_name, term) %}
        {{ return(false) }}
    {% endif %}
    {% set has_symbols = not dbt_dedup._full_match('[\\w\\s$]+', term) %}
    {% set has_operator = modules.re.search('(?i)\\s(?:when|collate|is|and|or|like)\\s', term) is not none %}
    {{ return(has_symbols or has_operator) }}
{% endmacro %}


{# `sql` without its comments and without what stands in quotes. #}
{% macro _bare_code(sql) %}
    {% set quoted = "'[^']*'|" ~ dbt_dedup._traits().quoted_name ~ '|\\$\\$.*?\\$\\$' %}
    {{ return(modules.re.sub('(?s)' ~ quoted ~ '|--[^\\n]*|/\\*.*?\\*/', ' ', sql)) }}
{% endmacro %}


{#
    Warnings of SQL whose answer for a covered row can change when other rows arrive.
    The setting `silence` turns them off.
#}
{% macro _unsteady_sql_warnings(rule) %}
    {% set warnings = [] %}
    {% set may_have_window = 'window' not in rule.silence
        and modules.re.search('(?i)qualify|distinct|over', rule.sql) %}
    {% set window = may_have_window
        and modules.re.search('(?i)\\b(qualify|distinct\\s+on|over)\\b(?:\\s*\\(|\\s+\\w)', dbt_dedup._bare_code(rule.sql)) %}
    {% if window %}
        {% set word = window.group(1) | lower %}
        {% do warnings.append(
            'its SQL has ' ~ ('a window function' if word == 'over' else word)
            ~ ', so a new row can change or remove an old one.'
            ~ ' Between runs, keys may then vanish or losers show. Take an old deduplication out,'
            ~ ' since the settings do that now,'
            ~ ' and use a stored column, not row_number(), as the id.'
            ~ " If it only ever looks at the rows of one load, add 'silence': ['window'] to the settings."
        ) %}
    {% endif %}

    {% for condition in dbt_dedup._conditions_in(rule) if 'subquery' not in rule.silence %}
        {% if modules.re.search('(?i)\\bselect\\b', dbt_dedup._bare_code(condition.sql)) %}
            {% do warnings.append(
                condition.setting ~ ' has a subquery, whose answer can change while the row does not.'
                ~ ' A dedup_table then keeps deleted keys, and a dedup_view is wrong between a load and the next run.'
                ~ " For full copies of a source, use the setting 'generation'."
                ~ " If the subquery's answer never changes, add 'silence': ['subquery'] to the settings."
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(warnings) }}
{% endmacro %}
