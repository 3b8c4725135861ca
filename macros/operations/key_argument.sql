{#
    The argument `key` of an operation, as one value for each column of the rule's key. Each has:

    name          the column's
    text          the value as text, which the engine converts, or none for NULL
    is_doubtful   YAML read it as something other than text, and how the user spelled it is not known
#}
{% macro _key_argument(rule, key, operation) %}
    {% set context = operation ~ ': ' ~ rule.name ~ ": the argument 'key'" %}
    {% set by_name = {} %}
    {% for column in rule.key %}
        {% do by_name.update({column.expression or column.name: column}) %}
    {% endfor %}
    {% set names = by_name.keys() | list %}
    {% if key is not mapping %}
        {% do dbt_dedup._fail(
            context ~ ' must give a value for each key column, as in {' ~ names | join(': ..., ') ~ ': ...}.'
        ) %}
    {% endif %}

    {% set values = {} %}
    {% for written, value in key.items() %}
        {% set column = dbt_dedup._find_column(rule.key, written | string) or by_name.get(written) %}
        {% if not column %}
            {% do dbt_dedup._fail(
                context ~ " names '" ~ written ~ "', which is no key column. " ~ dbt_dedup._did_you_mean(written, names)
            ) %}
        {% elif value is iterable and value is not string %}
            {% do dbt_dedup._fail(
                context ~ " must give one value for '" ~ written ~ "', but gives " ~ value
                ~ '. Put the value in quotes.'
            ) %}
        {% endif %}
        {% set found = dbt_dedup._key_value(rule, column, written | string, value) %}
        {% if found.text is not none and dbt_dedup._would_round(found.text, column.type) %}
            {% do dbt_dedup._fail(
                context ~ ' gives ' ~ found.text ~ " for '" ~ written ~ "', which is " ~ column.type
                ~ ' and cannot hold that.'
            ) %}
        {% endif %}
        {% do values.update({column.expression or column.name: found}) %}
    {% endfor %}

    {% set ordered = [] %}
    {% for name in names %}
        {% if name not in values %}
            {% do dbt_dedup._fail(
                context ~ " has no value for the key column '" ~ name ~ "'. Give one, or null, for each of: "
                ~ names | join(', ') ~ '.'
            ) %}
        {% endif %}
        {% do ordered.append(dict(values[name], name=name)) %}
    {% endfor %}
    {{ return(ordered) }}
{% endmacro %}


{#
    YAML reads an unquoted `0010` as 8, and `no` as false. So such a `value` goes by its spelling, where that is known.
#}
{% macro _key_value(rule, column, written, value) %}
    {% if value is none or value is string %}
        {{ return({'text': value, 'is_doubtful': false}) }}
    {% endif %}
    {% set plain = value | lower if value is boolean else value | string %}
    {% if value is boolean %}
        {% set is_as_meant = column.type | lower == rule.engine.flag_type %}
    {% else %}
        {# A date has only one spelling, and a time has several, which matters only to a column of text. #}
        {% set is_as_meant = value is not number and (' ' not in plain or dbt_dedup._time_type(column.type)) %}
    {% endif %}
    {% if is_as_meant %}
        {{ return({'text': plain, 'is_doubtful': false}) }}
    {% endif %}
    {% set spelling = dbt_dedup._spelling(written, value) %}
    {{ return({'text': spelling or plain, 'is_doubtful': spelling is none}) }}
{% endmacro %}


{#
    How the command line spells the `value` of the entry `name` of the key, or none. A program that calls dbt has a
    command line of its own, so a spelling counts only if YAML reads it as that very value.
#}
{% macro _spelling(name, value) %}
    {% set command = invocation_args_dict.get('invocation_command', '') %}
    {% set arguments = modules.re.search('(?s)--args[\\s=](.*?)(?:\\s--[a-z]|$)', command) %}
    {% set entry = '(?:^|[\\s{,])["\']?' ~ modules.re.escape(name) ~ '["\']?\\s*:\\s*([-+.\\w][-+.:\\w]*)' %}
    {% set spellings = [] %}
    {% for spelling in (modules.re.findall(entry, arguments.group(1)) if arguments else []) %}
        {% set read = fromyaml('value: ' ~ spelling, {}).get('value') %}
        {% do spellings.append(spelling) if read == value and (read is boolean) == (value is boolean) %}
    {% endfor %}
    {{ return(spellings[0] if spellings | unique(case_sensitive=true) | list | length == 1 else none) }}
{% endmacro %}


{# An engine may round a text to the column's type, and so find another key. #}
{% macro _would_round(text, type) %}
    {% if (dbt_dedup._time_type(type) or {}).get('kind') == 'date' %}
        {{ return(modules.re.search('[ T][0:.]*[1-9]', text) is not none) }}
    {% endif %}
    {% set whole = 'u?(?:tiny|small|big|huge)?int(?:eger)?$' %}
    {% set exact = modules.re.search('(?i)^(?:' ~ whole ~ '|(?:decimal|numeric|number)\\(\\d+, ?(\\d+)\\))', type) %}
    {{ return(exact and modules.re.search('\\.\\d{' ~ (exact.group(1) or 0) ~ '}0*[1-9]|[eE]-', text) is not none) }}
{% endmacro %}


{# The condition that a row has the key `values` in `columns`. #}
{% macro _has_values(rule, columns, values) %}
    {% set conditions = [] %}
    {% for column, value in zip(columns, values) %}
        {% set text = dbt_dedup._text(value.text) %}
        {% set time = dbt_dedup._time_type(column.type) %}
        {% if value.text is none %}
            {% do conditions.append(column.quoted ~ ' is null') %}
        {% elif time and time.kind != 'date' %}
            {% do conditions.append(
                column.quoted ~ ' = ' ~ dbt_dedup._time_like(rule.timezone, dict(column, **time), text)
            ) %}
        {% else %}
            {% do conditions.append(
                column.quoted ~ ' = ' ~ adapter.dispatch('value_from_text', 'dbt_dedup')(text, column.type)
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(conditions | join(' and ')) }}
{% endmacro %}


{% macro _key_text(values) %}
    {% set parts = [] %}
    {% for value in values %}
        {% do parts.append(value.name ~ ' = ' ~ ('NULL' if value.text is none else value.text)) %}
    {% endfor %}
    {{ return(parts | join(', ')) }}
{% endmacro %}
