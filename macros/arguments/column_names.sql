{# The name that the engine reads in `term`, in the form it compares names by. None if `term` is an expression. #}
{% macro _name_in_term(term) %}
    {% if dbt_dedup._full_match('"(?:[^"]|"")+"|`(?:[^`]|``)+`', term) %}
        {{ return(dbt_dedup._comparable_name(term[1:-1].replace(term[0] * 2, term[0]))) }}
    {% elif dbt_dedup._full_match('[^\\W\\d][\\w$]*', term) %}
        {{ return(dbt_dedup._comparable_name(term, quoted=false)) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro _comparable_name(name, quoted=true) %}
    {{ return(adapter.dispatch('comparable_name', 'dbt_dedup')(name, quoted)) }}
{% endmacro %}


{# Only ASCII letters lose their case. #}
{% macro default__comparable_name(name, quoted) %}
    {% set parts = [] %}
    {% for part in modules.re.findall('[ -~]+|[^ -~]+', name) %}
        {% do parts.append(part | lower if part[0] <= '~' else part) %}
    {% endfor %}
    {{ return(parts | join) }}
{% endmacro %}


{# `adapter.quote` does not double a quote inside the name on every adapter. #}
{% macro _name_as_sql(name) %}
    {% set mark = adapter.quote('name')[0] %}
    {{ return(mark ~ name.replace(mark, mark * 2) ~ mark) }}
{% endmacro %}


{# Spark reads "Order ID" as a constant, which as a key would make all rows one record. #}
{% macro _in_engine_quotes(term) %}
    {% if dbt_dedup._full_match('"(?:[^"]|"")+"', term) %}
        {{ return(dbt_dedup._name_as_sql(term[1:-1].replace('""', '"'))) }}
    {% endif %}
    {{ return(term) }}
{% endmacro %}


{% macro _column_names(input) %}
    {% set names = [] %}
    {% for column in input.columns %}
        {% do names.append(dbt_dedup._name_as_sql(column.name)) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# An input's columns by comparable name. Empty if they are not known. #}
{% macro _columns_by_name(input) %}
    {% set found = {} %}
    {% for column in input.columns or [] %}
        {% do found.update({dbt_dedup._comparable_name(column.name): column}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# Refuses a plain name that `input` lacks. Expressions are left to the engine. #}
{% macro _require_in_input(terms, input, context) %}
    {% set unlisted = '(?i)rowid|ctid|xmin|tableoid|filename|file_index|file_row_number|_metadata|_hoodie_\\w+'
        ~ '|metadata\\$\\w+|null|true|false|current_\\w+|localtime|localtimestamp' %}
    {% set known = {} if dbt_dedup._is_only_compiling() else dbt_dedup._columns_by_name(input) %}
    {% for term in terms if known and not dbt_dedup._full_match(unlisted, term) %}
        {% set name = dbt_dedup._name_in_term(term) %}
        {% if name is not none and name not in known %}
            {% do dbt_dedup._fail(
                context ~ ' names ' ~ term ~ ', which is not a column of ' ~ input.label ~ '. '
                ~ dbt_dedup._did_you_mean(name, input.columns | map(attribute='name') | list)
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# The comparable names of all the words in `expressions`, among which are the columns that they read. #}
{% macro _names_in(expressions) %}
    {% set names = [] %}
    {% for word in modules.re.findall("'[^']*'|" ~ '"(?:[^"]|"")+"|`(?:[^`]|``)+`|[\\w$]+', expressions | join(' ')) %}
        {% do names.append(dbt_dedup._name_in_term(word)) %}
    {% endfor %}
    {{ return(names | select | list) }}
{% endmacro %}
