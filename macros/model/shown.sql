{# What readers get of RAW, and how the rule's columns can be found there. #}

{# What readers get: the `shown` columns in RAW's order, then `finished_at`. #}
{% macro _output_names(rule) %}
    {% set names = rule.shown | map(attribute='quoted') | list %}
    {{ return(names + ([dbt_dedup._name_as_sql(rule.finished_at)] if rule.finished_at else [])) }}
{% endmacro %}


{# The select list that gives those columns from RAW. #}
{% macro _output_columns(rule) %}
    {% set outputs = rule.shown | map(attribute='quoted') | list %}
    {% if rule.finished_at %}
        {% do outputs.append(rule.ingested_at.quoted ~ ' as ' ~ dbt_dedup._name_as_sql(rule.finished_at)) %}
    {% endif %}
    {{ return(outputs | join(',\n    ')) }}
{% endmacro %}


{# A query with the columns that readers get. #}
{% macro _shape_sql(rule) -%}
{{ rule.with_raw }}
select {{ dbt_dedup._output_columns(rule) }} from _dedup_raw
{%- endmacro %}


{#
    `column` of RAW as a table with `columns` gives it, or none. A key's expression is computed again,
    and `finished_at` stands in for the stamp.
#}
{% macro _as_found_in(rule, columns, column) %}
    {% if column.expression %}
        {% for read in dbt_dedup._columns_read(rule, column.expression) if not dbt_dedup._column_named(columns, read.name) %}
            {{ return(none) }}
        {% endfor %}
        {{ return(dict(column, quoted='(' ~ column.expression ~ ')')) }}
    {% endif %}
    {% set found = dbt_dedup._column_named(columns, column.name) %}
    {% if not found and rule.finished_at and column.name == rule.ingested_at.name %}
        {{ return(dbt_dedup._column_named(columns, rule.finished_at)) }}
    {% endif %}
    {{ return(found) }}
{% endmacro %}


{# The columns of RAW whose names stand in `expression`. #}
{% macro _columns_read(rule, expression) %}
    {% set found = [] %}
    {% for word in modules.re.findall("'[^']*'|" ~ rule.engine.quoted_name ~ '|[\\w$]+', expression) %}
        {% do found.append(dbt_dedup._find_column(rule.columns, word)) %}
    {% endfor %}
    {{ return(dbt_dedup._each_once(found | select | list)) }}
{% endmacro %}


{# Those of `columns` that the model's own relation gives, as a query of it must write them. #}
{% macro _on_model(rule, columns) %}
    {% set found = [] %}
    {% for column in columns %}
        {% set is_constant = not column.name %}
        {% set shown = column if is_constant else dbt_dedup._as_found_in(rule, rule.shown, column) %}
        {% if shown %}
            {% do found.append(dict(column, quoted=shown.quoted)) %}
        {% elif rule.finished_at and column.name == rule.ingested_at.name %}
            {% do found.append(dict(column, quoted=dbt_dedup._name_as_sql(rule.finished_at))) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{#
    shown_key   the part of the key that the model gives, by which its rows are found. Where no part is left
                it is `_any_key`.
    hides_key   a value of `shown_key` may stand for several keys
#}
{% macro _shown_key(rule) %}
    {% if rule.shown | length == rule.columns | length %}
        {{ return({'shown_key': rule.key, 'hides_key': false}) }}
    {% endif %}
    {% set names = dbt_dedup._on_model(rule, rule.key) | map(attribute='name') | list %}
    {{ return({
        'shown_key': rule.key | selectattr('name', 'in', names) | list or [dbt_dedup._any_key(rule)],
        'hides_key': names | length < rule.key | length,
    }) }}
{% endmacro %}


{# A constant, as a column without a name. As a key, it stands for every key. #}
{% macro _any_key(rule) %}
    {% set type = rule.engine.count_type %}
    {{ return({'name': none, 'quoted': 'cast(1 as ' ~ type ~ ')', 'type': type, 'collation': none, 'expression': none}) }}
{% endmacro %}
