{#
    The settings that name columns, with RAW's own columns in their place. It stops with all that is wrong with any
    setting. `rule` needs only the settings, `name`, `materialized`, `engine`, `raw` and `columns`. It also gives:

    order_columns   the columns among the order's terms
    replaced        the name of the column of RAW whose place `finished_at` takes
    shown           the columns of RAW that readers get
#}
{% macro _bound_settings(rule, store) %}
    {% do dbt_dedup._refuse_column_names(rule) %}
    {% set faults = rule.faults + [] %}
    {% set has_bad_id = 'id' in faults | map(attribute='setting') | list %}
    {% if not store.copies_rows and not rule.id and not has_bad_id %}
        {% do dbt_dedup._fail(
            dbt_dedup._setting_context(rule.name, 'id') ~ ' cannot be none: a dedup_view hides rows by their identity.'
            ~ ' Name the columns that identify a row, or use dedup_table.',
            faults, {'setting': 'id'}
        ) %}
    {% endif %}

    {# A copy of the rows needs no id, so it does without the default one if RAW has no such column. #}
    {% set goes_without_id = store.copies_rows
        and 'id' not in rule.given
        and not dbt_dedup._find_column(rule.columns, rule.id[0]) %}
    {% set bound = {} %}
    {% for setting, entry in dbt_dedup._declared_settings().items() if entry.kind == 'columns' %}
        {% set columns = [] %}
        {% for name in ([] if setting == 'id' and goes_without_id else rule[setting]) %}
            {% set computed = rule.columns | selectattr('expression', 'equalto', name) | list
                if setting == 'key'
                else [] %}
            {% do columns.append(computed[0] if computed else dbt_dedup._require_column(rule, setting, name, faults)) %}
        {% endfor %}
        {% do bound.update({setting: dbt_dedup._each_once(columns | select | list)}) %}
    {% endfor %}
    {% if rule.on_purge != 'mirror' %}
        {% do dbt_dedup._check_keeping(rule, store, bound.id, faults) %}
    {% endif %}

    {% set stamp = dbt_dedup._require_time_column(rule, 'ingested_at', ['zoneless', 'zoned'], faults) %}
    {% set seam = dbt_dedup._require_time_column(rule, 'seam', ['date', 'zoneless', 'zoned'], faults)
        if rule.seam
        else stamp %}
    {% set order = dbt_dedup._bound_order(rule, faults) %}
    {% do bound.update(dbt_dedup._bound_change_data(dict(rule, **bound), store, stamp, seam, faults)) %}
    {% if faults %}
        {% do dbt_dedup._refuse_settings(rule, faults) %}
    {% endif %}

    {% set needed = bound.id + bound.key + bound.prune_by + [seam] %}
    {% if '_lost_at' in needed | map(attribute='name') | map('lower') | list %}
        {% do dbt_dedup._fail(
            rule.name ~ ': the loser sets need the name _lost_at for themselves. Rename that column in the model.'
        ) %}
    {% endif %}
    {% set same_name = rule.finished_at and dbt_dedup._find_column(rule.columns, rule.finished_at) %}
    {% set replaced = same_name.name if same_name else none %}
    {% if store.copies_rows and replaced != stamp.name and replaced in needed | map(attribute='name') | list %}
        {% do dbt_dedup._fail(
            dbt_dedup._setting_context(rule.name, 'finished_at') ~ " would replace '" ~ replaced
            ~ "', which another setting needs. Choose another name, or none."
        ) %}
    {% endif %}

    {% set hidden = bound.exclude_columns | map(attribute='name') | list + [replaced] %}
    {% set shown = rule.columns | rejectattr('expression') | rejectattr('name', 'in', hidden) | list %}
    {% if not shown %}
        {% do dbt_dedup._fail(
            dbt_dedup._setting_context(rule.name, 'exclude_columns') ~ ' leaves readers no column.'
        ) %}
    {% endif %}
    {{ return(dict(
        bound,
        ingested_at=stamp,
        seam=seam,
        order_by=order.terms or [dbt_dedup._order_term(stamp.quoted)],
        order_columns=order.columns if order.terms else [stamp],
        finished_at=replaced or (rule.finished_at and dbt_dedup._stored_name(rule.finished_at)),
        replaced=replaced,
        shown=shown
    )) }}
{% endmacro %}


{#
    The `terms` of `order_by` with each column's name as RAW has it, and those `columns`. Expressions stay as they are.
#}
{% macro _bound_order(rule, faults) %}
    {% set order = {'terms': [], 'columns': []} %}
    {% for term in rule.order_by %}
        {% set looks_like_name = modules.re.search('^(?:' ~ rule.engine.quoted_name ~ '|\\w+)$', term.expression) %}
        {% set is_name = looks_like_name or dbt_dedup._find_column(rule.columns, term.expression) %}
        {% set column = dbt_dedup._require_column(rule, 'order_by', term.expression, faults) if is_name else none %}
        {% do order.columns.append(column) if column %}
        {% do order.terms.append(dict(term, expression=column.quoted) if column else term) %}
    {% endfor %}
    {{ return(order) }}
{% endmacro %}


{% macro _check_keeping(rule, store, id, faults) %}
    {% set needs = dbt_dedup._setting_context(rule.name, 'on_purge') ~ " is '" ~ rule.on_purge ~ "', which needs " %}
    {% if not store.copies_rows %}
        {% do dbt_dedup._fail(
            needs ~ 'a dedup_table: a dedup_view stores no rows, so it loses what RAW loses.',
            faults, {'materialized': 'dedup_table'}
        ) %}
    {% endif %}
    {% if not rule.retention %}
        {% do dbt_dedup._fail(
            needs ~ "the setting 'retention'. Say for how long RAW keeps its rows, as in '30 days'.",
            faults, {'setting': 'retention'}
        ) %}
    {% endif %}
    {% if rule.null_keys == 'keep' and not id %}
        {% do dbt_dedup._fail(
            needs
            ~ "the setting 'id' while null_keys is 'keep': nothing else tells which rows without a key RAW still has.",
            faults, {'setting': 'id'}
        ) %}
    {% endif %}
{% endmacro %}


{% macro _refuse_column_names(rule) %}
    {% set names = rule.columns | map(attribute='name') | list %}
    {% for name in names %}
        {% if name in names[:loop.index0] %}
            {% do dbt_dedup._fail(rule.name ~ ": the model has two columns named '" ~ name ~ "'. Rename one.") %}
        {% elif modules.re.search('(?i)^_dedup_(rank|hash|stamp|copy|ties|rows|is_\\w+|key_\\w+|match_\\d+)$', name) %}
            {% do dbt_dedup._fail(
                rule.name ~ ": the package uses the column name '" ~ name ~ "' itself. Rename that column in the model."
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{% macro _require_column(rule, setting, written, faults) %}
    {{ return(
        dbt_dedup._find_column(rule.columns, written) or dbt_dedup._note_missing_column(rule, setting, written, faults)
    ) }}
{% endmacro %}


{# The column that `setting` names, with the fields of `_time_type`. It must be a time of one of those `kinds`. #}
{% macro _require_time_column(rule, setting, kinds, faults) %}
    {% set is_bad_already = setting in faults | map(attribute='setting') | list %}
    {% set column = none if is_bad_already else dbt_dedup._require_column(rule, setting, rule[setting], faults) %}
    {% if not column %}
        {{ return(none) }}
    {% endif %}
    {% set time = dbt_dedup._time_type(column.type) %}
    {% if time and time.kind in kinds %}
        {{ return(dict(column, **time)) }}
    {% endif %}
    {% set expected = 'a date or a timestamp' if 'date' in kinds else 'a timestamp' %}
    {{ return(dbt_dedup._fail(
        dbt_dedup._setting_context(rule.name, setting) ~ ' must be ' ~ expected ~ ", but '" ~ column.name ~ "' is "
        ~ column.type ~ '. ' ~ dbt_dedup._how_to_cast(rule.engine, column),
        faults, {'setting': setting, 'value': column.name ~ '_at'}
    )) }}
{% endmacro %}
