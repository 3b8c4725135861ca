{# What a first run says of bad settings. No hint is a guess whose acceptance would change the result unnoticed. #}

{# Stops with all the `faults`, and a config in which those with a plain remedy are mended. #}
{% macro _refuse_settings(rule, faults) %}
    {#
        Only the engine can check a whole condition, and its error would hide the other faults.
        So a simple one is checked here.
    #}
    {% set faults = faults + [] %}
    {% for condition in dbt_dedup._conditions_in(rule) %}
        {% set compared = modules.re.search("(?i)^(\\w+)\\s*(?:(?:=|<>|!=)\\s*'|\\bis (?:not )?null$)", condition.sql) %}
        {% do dbt_dedup._require_column(rule, condition.setting, compared.group(1), faults) if compared %}
    {% endfor %}

    {% set lines = [faults[0].text] %}
    {% if faults | length > 1 %}
        {% set lines = [rule.name ~ ': its settings have ' ~ faults | length ~ ' faults.'] %}
        {% for fault in faults %}
            {% do lines.append('  - ' ~ fault.text[rule.name | length + 2:]) %}
        {% endfor %}
    {% endif %}

    {% set lacks_load_columns = faults | selectattr('setting', 'in', ['id', 'ingested_at']) | list %}
    {% set loader = dbt_dedup._recognised_loader(rule.columns) if lacks_load_columns else none %}
    {% if loader %}
        {% do lines.append(
            'RAW has the load columns of ' ~ loader.name ~ ': ' ~ loader.columns | join(', ') ~ '. ' ~ loader.advice
        ) %}
    {% endif %}
    {% set is_a_model = 'settings' in rule.raw %}
    {% set has_order = 'order_by' in rule.given or loader and 'order_by' in loader.settings %}
    {% if is_a_model and not has_order %}
        {% do lines.append(
            "There is no order_by, so the first row that was loaded will win. To keep the latest,"
            ~ " give the source's version with 'desc'. The load time alone cannot order the rows of one load."
        ) %}
    {% endif %}
    {% do lines.append(dbt_dedup._mended_config(rule, faults, loader)) if is_a_model %}
    {% do dbt_dedup._fail(lines | join('\n')) %}
{% endmacro %}


{% macro _mended_config(rule, faults, loader) %}
    {% set settings = dict(rule.raw.settings) %}
    {% set blank = '<fill in>' %}
    {% for fault in faults if fault.get('unknown') in settings %}
        {% set value = settings.pop(fault.unknown) %}
        {% do settings.update({fault.meant: value}) if fault.meant and fault.meant not in settings %}
    {% endfor %}

    {% for fault in faults if fault.get('setting') %}
        {% set value = settings.get(fault.setting, rule.raw.defaults.get(fault.setting)) %}
        {% set is_misspelt = fault.get('right') and fault.wrong is string and value and value is not mapping %}
        {% set loader_knows = loader and fault.setting in loader.settings and 'value' not in fault %}
        {% if is_misspelt %}
            {% do settings.update({fault.setting: dbt_dedup._respelt(value, fault.wrong, fault.right)}) %}
        {% elif value is mapping and fault.setting == 'fill' %}
            {% do settings.update(fill=blank) %}
        {% elif loader_knows %}
            {% do settings.update({fault.setting: loader.settings[fault.setting]}) %}
        {% else %}
            {% do settings.update({fault.setting: fault.get('value') or fault.get('right') or blank}) %}
        {% endif %}
    {% endfor %}

    {# Without the loader's order and its deletes, the config would run and give wrong rows. #}
    {% for setting, value in (loader.settings if loader else {}).items() if setting not in rule.given %}
        {% do settings.update({setting: value}) if setting not in settings %}
    {% endfor %}

    {% set loader_needs_table = loader and (loader.get('is_log') or 'id' in settings and settings.id is none) %}
    {% set needs_table = loader_needs_table or faults | selectattr('materialized', 'defined') | list %}
    {% set lines = [
        'This config can be pasted' ~ (', once you have filled in the blanks' if blank in tojson(settings) else '')
        ~ ':',
        '',
        '{' ~ '{ config(',
        "    materialized='" ~ ('dedup_table' if needs_table else rule.materialized) ~ "',",
        "    meta={'dedup': {",
    ] %}
    {% for setting, value in settings.items() %}
        {% do lines.append('        ' ~ tojson(setting) ~ ': ' ~ ('none' if value is none else tojson(value)) ~ ',') %}
    {% endfor %}
    {{ return((lines + ['    }' ~ '}', ') }' ~ '}']) | join('\n')) }}
{% endmacro %}


{# `value`, a text or a list of them, with the word `right` in the place of `wrong`. #}
{% macro _respelt(value, wrong, right) %}
    {% set mended = [] %}
    {% for text in ([value] if value is string else value) %}
        {% set found = modules.re.search('(?i)(^|\\W)' ~ modules.re.escape(wrong) ~ '(s?(?:\\W|$))', text) %}
        {% do mended.append(
            text.replace(found.group(0), found.group(1) ~ right ~ found.group(2), 1) if found else text
        ) %}
    {% endfor %}
    {{ return(mended[0] if value is string else mended) }}
{% endmacro %}


{% macro _note_missing_column(rule, setting, written, faults) %}
    {% set choices = [] %}
    {% set load_times = [] %}
    {% for column in rule.columns if not column.expression %}
        {% do choices.append(dbt_dedup._as_written(column)) %}
        {% if modules.re.search('(?i)ingest|(?:^|_)load', column.name) and dbt_dedup._time_type(column.type) %}
            {% do load_times.append(choices[-1]) %}
        {% endif %}
    {% endfor %}

    {% set is_expression = dbt_dedup._is_expression(written) %}
    {% set meant = none %}
    {% if not is_expression and setting == 'ingested_at' %}
        {# A column that only sounds alike, such as `updated_at`, would let late rows slip under the watermark. #}
        {% set meant = load_times[0] if load_times | length == 1 else none %}
    {% elif not is_expression and setting in rule.given %}
        {% set meant = dbt_dedup._misspelt(written, choices) %}
    {% endif %}

    {% if meant %}
        {% set hint = " Did you mean '" ~ meant ~ "'?" %}
    {% elif is_expression %}
        {% set hint = " It takes no expression, so compute that in the model's SQL." %}
    {% else %}
        {% set hint = {
            'ingested_at': ' It needs the time at which the loader wrote each row, not the time of the event or of its last update.',
            'id': ' It needs the columns that tell a row from all others, its copies included. Without any, use dedup_table.',
        }.get(setting, '') %}
    {% endif %}
    {% set are_listed = faults | selectattr('lists_columns', 'defined') | list %}
    {{ return(dbt_dedup._fail(
        dbt_dedup._setting_context(rule.name, setting) ~ " names the column '" ~ written ~ "'"
        ~ ('' if setting in rule.given else ' by default') ~ ', which the model does not have.' ~ hint
        ~ ('' if are_listed else ' Its columns: ' ~ choices | join(', ') ~ '.'),
        faults, {'setting': setting, 'wrong': written, 'right': meant, 'lists_columns': true}
    )) }}
{% endmacro %}


{# The column's name, in quotes only if it needs them. #}
{% macro _as_written(column) %}
    {{ return(column.name if dbt_dedup._stored_name(column.name) == column.name else column.quoted) }}
{% endmacro %}


{% macro _how_to_cast(engine, column) %}
    {% set name = dbt_dedup._as_written(column) %}
    {% set alias = ' as ' ~ column.name ~ '_at' %}
    {% set is_date = dbt_dedup._time_type(column.type) %}
    {% if is_date %}
        {{ return(
            'In the model, select ' ~ dbt_dedup._as_bound(name) ~ alias
            ~ ". Also set settle to '25 hours': a day, since more rows"
            ~ " may come with the same date, and an hour for the loader's last commit."
        ) }}
    {% endif %}
    {{ return(
        'Cast it in the model. For seconds since 1970, select ' ~ engine.from_epoch | replace('?', name) ~ alias
        ~ ', and divide milliseconds by 1000 first. For the text of a time, select cast(' ~ name ~ ' as '
        ~ engine.zoned_type ~ ')'
        ~ alias ~ '.'
    ) }}
{% endmacro %}
