{# What `_describe` found, with `name`, `quoted`, `type` and `collation` for each column, and the `expression` of one that computes a key. #}
{% macro _columns_of(described) %}
    {% set columns, mark = [], adapter.quote('name')[0] %}
    {% for name, type in described.columns %}
        {% do columns.append({
            'name': name, 'quoted': mark ~ name | replace(mark, mark * 2) ~ mark, 'type': type, 'collation': described.get('collations', {}).get(name),
            'expression': described.get('expressions', {}).get(name),
        }) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The one of `columns` that has the name of `wanted`, or none. #}
{% macro _same_column(m, columns, wanted) %}
    {% for column in columns if column.name == wanted.name or m.engine.name_case == 'any' and column.name | lower == wanted.name | lower %}
        {{ return(column) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# Its type as a cast takes it. #}
{% macro _bare_type(column) %}
    {{ return(modules.re.sub('(?i) collate .*', '', column.type)) }}
{% endmacro %}


{% macro _find_column(m, written) %}
    {{ return(dbt_dedup._same_column(m, m.columns, {'name': dbt_dedup._stored_name(written, m.engine.name_case)})) }}
{% endmacro %}
