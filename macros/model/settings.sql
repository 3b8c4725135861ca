{#
    Every setting, declared once.

    default       its value where the user gives none
    kind          how `_checked_setting` reads it. `choices` and `least` belong to some kinds.
    may_be_none   the user may turn it off
    change        what a new value causes:
                      rebuild    everything is derived again
                      reshape    readers get other rows or columns of the same winners: a view is created again,
                                 and a table is rebuilt
                      nothing    the next run just applies it
    is_late       it came after the first release, so its default is left out of the fingerprint
    is_common     its name may mean something else outside meta.dedup, where it is then no mistake
    needs_table   a dedup_view refuses it
#}
{% macro _declared_settings() %}
    {{ return({
        'key': {'default': none, 'kind': 'columns', 'change': 'rebuild', 'is_common': true},
        'null_keys': {'default': 'equal', 'kind': 'choice', 'choices': ['equal', 'keep'], 'change': 'rebuild'},
        'order_by': {'default': none, 'kind': 'order', 'may_be_none': true, 'change': 'rebuild'},
        'id': {'default': '_id', 'kind': 'columns', 'may_be_none': true, 'change': 'rebuild', 'is_common': true},
        'deleted_when': {'default': none, 'kind': 'condition', 'may_be_none': true, 'change': 'reshape'},
        'fill': {
            'default': none, 'kind': 'fill', 'may_be_none': true, 'change': 'rebuild',
            'is_late': true, 'is_common': true, 'needs_table': true,
        },
        'truncated_when': {
            'default': none, 'kind': 'condition', 'may_be_none': true, 'change': 'rebuild',
            'is_late': true, 'needs_table': true,
        },
        'generation': {
            'default': none, 'kind': 'column', 'may_be_none': true, 'change': 'rebuild',
            'is_late': true, 'is_common': true, 'needs_table': true,
        },
        'ingested_at': {'default': '_ingested_at', 'kind': 'time column', 'change': 'rebuild'},
        'timezone': {'default': 'UTC', 'kind': 'zone', 'change': 'rebuild', 'is_common': true},
        'seam': {'default': none, 'kind': 'time column', 'may_be_none': true, 'change': 'rebuild'},
        'partition': {
            'default': 'day', 'kind': 'choice', 'choices': ['hour', 'day', 'week', 'month', 'year'],
            'change': 'rebuild', 'is_common': true,
        },
        'live_window': {'default': '7 days', 'kind': 'duration', 'change': 'nothing'},
        'straddle': {
            'default': 'exact', 'kind': 'choice', 'choices': ['exact', 'history_yields_to_live'], 'change': 'rebuild',
        },
        'on_backfill': {
            'default': 'repair', 'kind': 'choice', 'choices': ['repair', 'hold', 'error'], 'change': 'nothing'
        },
        'settle': {'default': '0 seconds', 'kind': 'duration', 'change': 'nothing'},
        'loaded_to': {'default': none, 'kind': 'text', 'may_be_none': true, 'change': 'nothing'},
        'retention': {'default': none, 'kind': 'duration', 'may_be_none': true, 'change': 'nothing', 'is_common': true},
        'on_purge': {
            'default': 'mirror', 'kind': 'choice', 'choices': ['mirror', 'keep', 'archive'], 'change': 'rebuild',
            'is_late': true,
        },
        'prune_by': {'default': none, 'kind': 'columns', 'may_be_none': true, 'change': 'rebuild'},
        'exclude_columns': {
            'default': none, 'kind': 'columns', 'may_be_none': true, 'change': 'reshape',
            'is_late': true, 'is_common': true,
        },
        'helper_schema': {'default': none, 'kind': 'text', 'may_be_none': true, 'change': 'nothing'},
        'silence': {
            'default': none, 'kind': 'choices',
            'choices': ['window', 'subquery', 'partial_tombstone', 'old_watermark', 'masking'],
            'may_be_none': true, 'change': 'nothing', 'is_common': true,
        },
        'finished_at': {
            'default': '_dedup_finished_at', 'kind': 'text', 'may_be_none': true, 'change': 'reshape', 'is_common': true,
        },
        'audit_every': {'default': '0 seconds', 'kind': 'duration', 'change': 'nothing'},
        'batch_rows': {'default': 50000000, 'kind': 'count', 'least': 1, 'change': 'nothing'},
        'count_rows': {'default': 1000000, 'kind': 'count or all', 'least': 0, 'change': 'nothing', 'is_common': true},
        'scrub_rows': {'default': 1000000, 'kind': 'count', 'least': 0, 'change': 'nothing'},
    }) }}
{% endmacro %}


{#
    The checked settings of a model: its `meta.dedup`, over its `meta.dedup_defaults`, over the project's defaults,
    over ours. This needs no connection, and `_bound_settings` later checks them against RAW. `places` are where else
    the user may have put one. It adds:

    given    the names of the settings that the user wrote
    faults   what is wrong with them, for `_refuse_settings`. A bad setting has its default meanwhile.
#}
{% macro _settings(name, meta, project_defaults, places=[]) %}
    {% set declared = dbt_dedup._declared_settings() %}
    {% set written = {} %}
    {% set faults = [] %}
    {% set layers = [
        ('the var dedup_defaults', project_defaults),
        ('meta.dedup_defaults', (meta or {}).get('dedup_defaults', {})),
        ('meta.dedup', (meta or {}).get('dedup', {})),
    ] %}
    {% for origin, layer in layers %}
        {% if layer is not mapping %}
            {% do dbt_dedup._fail(name ~ ': ' ~ origin ~ ' must be a mapping of settings, but is ' ~ layer ~ '.') %}
        {% endif %}
        {% for setting, value in layer.items() %}
            {% if setting in declared %}
                {% do written.update({setting: value}) %}
            {% else %}
                {# The value is checked under the name that was meant, so that one message has all the faults. #}
                {% set meant = dbt_dedup._note_unknown_setting(name, setting, origin, faults) %}
                {% do written.update({meant: value}) if meant and meant not in layer %}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {# A setting beside `meta.dedup` would be ignored, and another row would win. #}
    {% for place in places %}
        {% for setting, entry in declared.items() if setting not in written and not entry.get('is_common') %}
            {% if place.get(setting) is not none %}
                {% do dbt_dedup._fail(
                    dbt_dedup._setting_context(name, setting)
                    ~ ' stands outside meta.dedup, where it has no effect. Move it inside, or set it there too.',
                    faults, {'setting': setting, 'value': place.get(setting)}
                ) %}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {% set settings = {'given': written.keys() | list, 'faults': faults} %}
    {% for setting, entry in declared.items() %}
        {% set is_list = entry.kind in ['columns', 'order', 'choices', 'fill'] %}
        {% set value = written[setting] if setting in written else entry.default %}
        {# YAML reads a bare `none` as text. A column of that name can be quoted. #}
        {% if entry.get('may_be_none') and value in [none, 'none', 'None', []] %}
            {% do settings.update({setting: [] if is_list else none}) %}
        {% elif setting not in written and not is_list and entry.kind != 'duration' %}
            {% do settings.update({setting: value}) %}
        {% else %}
            {% set context = dbt_dedup._setting_context(name, setting) %}
            {% set found = [] %}
            {% do settings.update({setting: dbt_dedup._checked_setting(entry, value, context, found)}) %}
            {% for fault in found %}
                {% do faults.append(dict(fault, setting=setting)) %}
                {% set default = entry.default and dbt_dedup._checked_setting(entry, entry.default, context, []) %}
                {% do settings.update({setting: [] if is_list else default}) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return(settings) }}
{% endmacro %}


{#
    What a node's `meta` says, unchecked, as one mapping. None if a part of it is no mapping.
    dbt v2 leaves a setting that is none out of the graph, so there `left_out` may supply those.
#}
{% macro _settings_in(meta, left_out={}) %}
    {% set written = {} %}
    {% for layer in [(meta or {}).get('dedup_defaults', {}), left_out, (meta or {}).get('dedup', {})] %}
        {% if layer is not mapping %}
            {{ return(none) }}
        {% endif %}
        {% do written.update(layer) %}
    {% endfor %}
    {{ return(written) }}
{% endmacro %}


{#
    Returns the setting that was meant, if that is plain.
    `partition` is no guess for `partition_by`, which means the key.
#}
{% macro _note_unknown_setting(name, setting, origin, faults) %}
    {% set known = dbt_dedup._declared_settings().keys() | list %}
    {% set names_the_key = setting in ['partition_by', 'unique_key', 'primary_key'] %}
    {% set meant = 'key' if names_the_key else dbt_dedup._misspelt(setting, known) %}
    {% set hint = "Did you mean '" ~ meant ~ "'?" if meant else 'Valid: ' ~ known | join(', ') ~ '.' %}
    {% do dbt_dedup._fail(
        name ~ ": unknown setting '" ~ setting ~ "' in " ~ origin ~ '. ' ~ hint,
        faults, {'unknown': setting, 'meant': meant}
    ) %}
    {{ return(meant) }}
{% endmacro %}


{% macro _setting_context(name, setting) %}
    {{ return(name ~ ": the setting '" ~ setting ~ "'") }}
{% endmacro %}


{#
    The settings that two runs were given otherwise, among those whose change causes one of `changes`.
    Each run is a `raw`.
#}
{% macro _differing_settings(one, other, changes) %}
    {% set first = dict(one.defaults, **one.settings) %}
    {% set second = dict(other.defaults, **other.settings) %}
    {% set differing = [] %}
    {% for setting, entry in dbt_dedup._declared_settings().items() if entry.change in changes %}
        {% set one_value = first[setting] if setting in first else 'unset' %}
        {% set other_value = second[setting] if setting in second else 'unset' %}
        {% if tojson(one_value, sort_keys=true) != tojson(other_value, sort_keys=true) %}
            {% do differing.append(setting) %}
        {% endif %}
    {% endfor %}
    {{ return(differing) }}
{% endmacro %}
