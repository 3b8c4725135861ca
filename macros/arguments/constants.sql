{% macro _is_literal(term) %}
    {{ return(
        dbt_dedup._full_match("(?i)[(\\s]*(?:[-+]?[\\d.]+|null|true|false|'(?:[^']|'')*')[)\\s]*", term) is not none
    ) }}
{% endmacro %}


{#
    Whether `term` reads nothing of the row. All that cannot be a column is struck out, in order, and no name
    may remain. A word that could be a column stays, and so does a call such as `spark_partition_id()`.
#}
{% macro _is_constant(term) %}
    {% set unit = '(?:year|quarter|month|week|day|hour|minute|(?:milli|micro|nano)?second)s?\\b' %}
    {% set type = '\\w+(?:\\s*\\([\\d, ]+\\))?(?:\\s+(?:precision|varying|with(?:out)? time zone))?' %}
    {% set steps = [
        ('[$#]\\d|\\b(?:columns|identifier|nextval|rand\\w*)\\s*\\(', ' name '),
        ('(?:::\\s*|\\bas\\s+)' ~ type, ' '),
        ('\\b(?:now|today|getdate|sysdate|pi|current_\\w+)\\s*\\(\\s*\\)|\\b(?:current_(?:date|time|timestamp|user)|localtime|localtimestamp)\\b', ' 0 '),
        ('\\b\\d+(?:\\.\\d*)?(?:e[-+]?\\d+)?', ' 0 '),
        ("(?:\\binterval\\s*)?(?:''|\\b0|\\(\\s*0\\s*\\))\\s*" ~ unit ~ '(?:\\s+to\\s+' ~ unit ~ ')?', ' 0 '),
        ("\\b(?:at|with|without) time zone\\b|\\bdistinct from\\b|\\barray\\s*\\[", ' '),
        ("\\b(?:interval|date|time|timestamp\\w*|datetime|decimal|numeric|double|real|uuid|json|[benrx])\\s*''", ' 0 '),
        ('\\b(?:select|null|true|false|and|or|not|is|in|like|between|when|then|else' ~ ('|case|end' if 'case' in term | lower else '') ~ ')\\b', ' 0 '),
        ('\\w+\\s*\\((?!\\s*\\))', '('),
    ] %}
    {% set rest = namespace(text='') %}
    {% for token in modules.re.findall('(?s)"[^"]*"|`[^`]*`|' ~ "'(?:[^']|'')*'|\\$\\$.*?\\$\\$|\\w+|.", term) %}
        {% set is_text = token[0] == "'" or token[:2] == '$$' %}
        {% set rest.text = rest.text ~ ("''" if is_text else ' name ' if token[0] in ['"', '`'] else token | lower) %}
    {% endfor %}
    {% for pattern, replacement in steps %}
        {% set rest.text = modules.re.sub(pattern, replacement, rest.text) %}
    {% endfor %}
    {{ return(not modules.re.search('[^\\W\\d]', rest.text)) }}
{% endmacro %}


{% macro _refuse_constant(term, context) %}
    {% set is_duration = modules.re.search('(?i)interval|second|minute|hour|day', term)
        and context.endswith('`within`') %}
    {% do dbt_dedup._fail(
        context ~ ' has the constant ' ~ term ~ ', which is the same on every row. '
        ~ ("To flag repeats within a time, pass `at` and `gap`, as in at='clicked_at', gap='5 seconds'." if is_duration
            else 'Name a column, in double quotes if it needs quoting.')
    ) %}
{% endmacro %}
