{# The argument `joins` of `changes`: for each pair, `_begin_read` of its model, with the `columns` that hold its key. #}
{% macro _joined_reads(read, joins) %}
    {% set context = read.context ~ ": the argument 'joins'" %}
    {% set joined = [] %}
    {% for pair in (joins if dbt_dedup._is_list(joins) else [none]) %}
        {% if not dbt_dedup._is_list(pair) or pair | length != 2 or not dbt_dedup._is_relation(pair[0]) %}
            {% do dbt_dedup._fail(
                context ~ " must be a list of pairs, each of a model and the columns that hold its key,"
                ~ " as in joins=[(ref('customers'), 'customer_id')]."
            ) %}
        {% endif %}
        {% set other = dbt_dedup._begin_read('changes', pair[0]) %}
        {% set columns = dbt_dedup._shown_columns(read.built.rule, pair[1], context) %}
        {% if not other.stand_in and columns | length != other.built.rule.key | length %}
            {% set key = [] %}
            {% for column in other.built.rule.key %}
                {% do key.append(column.expression or column.name) %}
            {% endfor %}
            {% do dbt_dedup._fail(
                context ~ ' must name one column for each part of the key of ' ~ other.built.name ~ ', in its order: '
                ~ key | join(', ') ~ '. It names ' ~ columns | map(attribute='name') | join(', ') ~ '.'
            ) %}
        {% endif %}
        {% do joined.append(dict(other, columns=columns)) %}
    {% endfor %}
    {{ return(joined) }}
{% endmacro %}


{#
    A table holds one position. Of two reads that go on from it, at least one finds the other's, and sends every row.
    The rows are right, so this is no warning, which would fail --warn-error.
#}
{% macro _note_second_read() %}
    {% set code = modules.re.sub('(?s)\\{#.*?#\\}', '', model.raw_code or '') if model else '' %}
    {% if modules.re.findall('dbt_dedup\\s*\\.\\s*changes\\s*\\(', code) | length > 1 %}
        {% do dbt_dedup._progress(model.name,
            'it calls changes more than once, but holds one position, so every run may rewrite every row.'
            ~ " Call it for one model, name the others as in joins=[(ref('customers'), 'customer_id')], and join their refs."
        ) %}
    {% endif %}
{% endmacro %}
