{# Binds the settings for change data: `fill`, `truncated_when` and `generation`. #}

{#
    Gives `generation` as a column, and `fill` as a list of what `_fillable` gives. What is wrong goes into `faults`.
    `rule` has its lists of columns bound. `stamp` and `seam` are columns, or none if their settings are bad.
#}
{% macro _bound_change_data(rule, store, stamp, seam, faults) %}
    {% if not (rule.fill or rule.truncated_when or rule.generation) %}
        {{ return({}) }}
    {% endif %}
    {% for setting, entry in dbt_dedup._declared_settings().items() if entry.get('needs_table') and rule[setting] %}
        {% if not store.copies_rows %}
            {% do dbt_dedup._fail(
                dbt_dedup._setting_context(rule.name, setting) ~ ' needs a dedup_table: a dedup_view can only hide a row'
                ~ ' that another of its key has beaten, and shows the rest as they are.',
                faults, {'materialized': 'dedup_table'}
            ) %}
        {% endif %}
    {% endfor %}
    {% set has_order = rule.order_by or 'order_by' in faults | map(attribute='setting') | list %}
    {% if rule.truncated_when and not has_order %}
        {% do dbt_dedup._fail(
            dbt_dedup._setting_context(rule.name, 'truncated_when') ~ " needs the setting 'order_by', which says what"
            ~ " came before a truncate. Give the source's position, latest first, as in 'lsn desc'.",
            faults, {'setting': 'order_by'}
        ) %}
    {% endif %}

    {% set generation = dbt_dedup._bound_generation(rule, faults) if rule.generation else none %}
    {% set deciding = {
        'key': rule.key,
        'order_by': rule.order_by,
        'id': rule.id,
        'ingested_at': [stamp],
        'seam': [seam] if rule.straddle == 'history_yields_to_live' else [],
        'generation': [generation],
    } %}
    {{ return({'generation': generation, 'fill': dbt_dedup._bound_fill(rule, deciding, faults)}) }}
{% endmacro %}


{# The ledger holds generations as text, so their type must come back from that exactly. #}
{% macro _bound_generation(rule, faults) %}
    {% set column = dbt_dedup._require_column(rule, 'generation', rule.generation, faults) %}
    {% set time = dbt_dedup._time_type(column.type) if column else none %}
    {% if not column or time %}
        {{ return(column and dict(column, **time)) }}
    {% elif modules.re.search('(?i)^(\\w*int(eger)?|decimal|numeric|number)(\\([\\d, ]+\\))?$', column.type) %}
        {{ return(dict(column, kind='number')) }}
    {% endif %}
    {{ return(dbt_dedup._fail(
        dbt_dedup._setting_context(rule.name, 'generation') ~ ' must be a whole or decimal number, a date or a timestamp,'
        ~ " but '" ~ column.name ~ "' is " ~ column.type ~ ". Cast it in the model: as text, '10' comes before '9'.",
        faults, {'setting': 'generation'}
    )) }}
{% endmacro %}


{# `deciding` maps settings to the columns and terms by which they say who wins. What those read is never filled. #}
{% macro _bound_fill(rule, deciding, faults) %}
    {% set fixed = {} %}
    {% for setting, terms in deciding.items() if rule.fill %}
        {% for term in terms | select %}
            {% set named = dbt_dedup._find_column(rule.columns, term.expression) if term.expression else term %}
            {% for column in ([named] if named else dbt_dedup._columns_read(rule, term.expression)) %}
                {% do fixed.update({column.name: setting}) if column.name not in fixed %}
            {% endfor %}
        {% endfor %}
    {% endfor %}

    {% set unchanged = {} %}
    {% if rule.fill == 'all' %}
        {% for column in rule.columns if column.name not in fixed and not column.expression %}
            {% do unchanged.update({column.name: none}) if column not in rule.exclude_columns %}
        {% endfor %}
    {% endif %}
    {% for entry in ([] if rule.fill == 'all' else rule.fill) %}
        {% set column = dbt_dedup._require_column(rule, 'fill', entry.name, faults) %}
        {% if column and column.name in fixed %}
            {% do dbt_dedup._fail(
                dbt_dedup._setting_context(rule.name, 'fill') ~ " names '" ~ column.name ~ "', which the setting '"
                ~ fixed[column.name] ~ "' reads. Each row must bring its own value of that, so take it out of fill.",
                faults, {'setting': 'fill'}
            ) %}
        {% elif column %}
            {% do unchanged.update({column.name: entry.unchanged}) %}
        {% endif %}
    {% endfor %}

    {% set fill = [] %}
    {% for column in rule.columns if column.name in unchanged %}
        {% set typed = dict(column, cast_to=dbt_dedup._bare_type(column)) %}
        {% do fill.append(dbt_dedup._fillable(typed, unchanged[column.name])) %}
    {% endfor %}
    {{ return(fill) }}
{% endmacro %}


{# The conditions among the settings, each as the `setting` that holds it and its `sql`. #}
{% macro _conditions_in(settings) %}
    {% set conditions = [] %}
    {% for setting in ['deleted_when', 'truncated_when'] if settings[setting] %}
        {% do conditions.append({'setting': setting, 'sql': settings[setting]}) %}
    {% endfor %}
    {% for entry in ([] if settings.fill == 'all' else settings.fill) if entry.unchanged %}
        {% do conditions.append({'setting': 'fill', 'sql': entry.unchanged}) %}
    {% endfor %}
    {{ return(conditions) }}
{% endmacro %}


{# A generation, in `expression`, as the text that the ledger holds. #}
{% macro _generation_text(rule, expression) %}
    {% if rule.generation.kind == 'number' %}
        {{ return(dbt_dedup._as_text(expression)) }}
    {% endif %}
    {% set time = dbt_dedup._as_bound(expression) if rule.generation.kind == 'date' else expression %}
    {{ return(dbt_dedup._stamp_text({'ingested_at': rule.generation}, time)) }}
{% endmacro %}


{# The generations that `ledger` records as complete: `_dedup_generation`, and the stamp `_dedup_completed_at`. #}
{% macro _complete_generations_sql(rule, ledger) -%}
    {#- An engine may cast before it filters, and the model's row holds another text there. -#}
    {%- set text = "case when entry = 'generation' then definition end" -%}
    {%- set value = text
        if rule.generation.kind == 'number'
        else dbt_dedup._stamp({'ingested_at': rule.generation}, {'sql': text}) -%}
select cast({{ value }} as {{ rule.generation.type }}) as _dedup_generation, counted_to as _dedup_completed_at
    from {{ ledger }}
    where entry = 'generation'
{%- endmacro %}
