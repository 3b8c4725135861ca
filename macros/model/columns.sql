{#
    A column has a `name`, that name `quoted` for SQL, a `type`, a `collation`, and an `expression` if it computes a
    key.
#}

{# The columns that `_describe` found. #}
{% macro _columns_of(described) %}
    {% set quote = dbt_dedup._traits().quote %}
    {% set columns = [] %}
    {% for name, type in described.columns %}
        {% do columns.append({
            'name': name,
            'quoted': quote ~ name | replace(quote, quote * 2) ~ quote,
            'type': type,
            'collation': described.get('collations', {}).get(name),
            'expression': described.get('expressions', {}).get(name),
        }) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# Asks the engine for the columns of `table`, on behalf of the model at `relation`. #}
{% macro _describe_table(relation, table) %}
    {{ return(dbt_dedup._columns_of(dbt_dedup._describe(relation, 'select * from ' ~ table))) }}
{% endmacro %}


{# The one of `columns` that is stored under `name`, or none. #}
{% macro _column_named(columns, name) %}
    {% set ignores_case = dbt_dedup._traits().name_case == 'any' %}
    {% for column in columns if column.name == name or ignores_case and column.name | lower == name | lower %}
        {{ return(column) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# The one of `columns` that a user means by `written`, or none. #}
{% macro _find_column(columns, written) %}
    {{ return(dbt_dedup._column_named(columns, dbt_dedup._stored_name(written))) }}
{% endmacro %}


{% macro _each_once(columns) %}
    {{ return(columns | unique(case_sensitive=true, attribute='name') | list) }}
{% endmacro %}


{# Its type as a cast takes it. #}
{% macro _bare_type(column) %}
    {{ return(modules.re.sub('(?i) collate .*', '', column.type)) }}
{% endmacro %}
