{#
    The survivors of `query`. A unit test's inputs cannot be described, so each column is known only by its name.
    `known` is from `_preview_columns`, and only `fill` needs it.
#}
{% macro _preview_sql(query, settings, materialized, known) -%}
    {%- set rule = dbt_dedup._counting(dbt_dedup._preview_rule(query, settings, materialized, known), none, none) -%}
    {%- set rows = '(\n' ~ rule.sql ~ '\n) as _dedup_raw' -%}
    {%- if rule.fill -%}
        {{ return(dbt_dedup._filled_winners_sql(rows, known.all, rule, dbt_dedup._caller('survivors'))) }}
    {%- endif -%}
    {%- set input = {'sql': rows, 'label': 'a query', 'columns': none, 'is_text': true} -%}
select * from (
{{ adapter.dispatch('first_rows', 'dbt_dedup')(input, rule.rank) }}
) as _dedup_winners
where {{ rule.is_present }}
{%- endmacro %}


{# As much of a rule as says who wins, from the settings alone. #}
{% macro _preview_rule(query, settings, materialized, known) %}
    {% for fault in settings.faults %}
        {% do dbt_dedup._fail(fault.text) %}
    {% endfor %}
    {# A table does without the default id if RAW has none, so a preview cannot count on that. #}
    {% set sees_default_id = known and known.all and '_id' in known.all | map(attribute='name') | map('lower') | list %}
    {% set has_id = materialized == 'dedup_view' or 'id' in settings.given or sees_default_id %}
    {% set named = {'key': [], 'id': []} %}
    {% for setting in named %}
        {% for name in (settings[setting] if setting == 'key' or has_id else []) %}
            {% do named[setting].append({'quoted': name}) %}
        {% endfor %}
    {% endfor %}

    {% set wall_time = dict(dbt_dedup._traits().time_types.date, kind='zoneless') %}
    {% set seam = dbt_dedup._time_like(settings.timezone, wall_time, settings.seam or settings.ingested_at) %}
    {% set unbound = dict(
        dbt_dedup._reading(settings, query),
        columns=none,
        key=named.key,
        id=named.id,
        ingested_at={'quoted': settings.ingested_at},
        order_by=settings.order_by or [dbt_dedup._order_term(settings.ingested_at)],
        generation=settings.generation and {'quoted': settings.generation},
        has_cuts=settings.truncated_when or settings.generation,
        seam_in_key=false,
        partition_of=dbt_dedup._partition_start(settings.partition, seam)
    ) %}
    {% set rule = dict(unbound, **dbt_dedup._competition(unbound, dbt_dedup._store_for(materialized, settings, false))) %}
    {% if not settings.fill %}
        {{ return(rule) }}
    {% endif %}

    {% set deciding = settings.key + settings.id + [settings.ingested_at, settings.generation or '']
        + rule.preference | map(attribute='expression') | list %}
    {% set candidates = known.all or (known.compared if settings.fill == 'all' else none) %}
    {{ return(dict(rule, fill=dbt_dedup._named_fill(settings.fill, candidates, deciding, dbt_dedup._caller('survivors')))) }}
{% endmacro %}


{#
    What can be known of the columns of `query`, each list as `_input_names` gives it, or none:

    all        those that the user has `listed`, or else those that the engine reports
    compared   in a unit test, those that it expects
#}
{% macro _preview_columns(query, listed) %}
    {% set context = dbt_dedup._caller('survivors') ~ ': `columns`' %}
    {% set input = {'label': 'the model', 'columns': none} %}
    {% set reads_a_cte = dbt_dedup._in_unit_test() or '__dbt__cte__' in query %}
    {% if listed is none and not reads_a_cte %}
        {% do input.update(columns=dbt_dedup._columns_of(dbt_dedup._describe(this, query))) %}
    {% endif %}

    {% set rows = config.get('expected_rows') if dbt_dedup._in_unit_test() else none %}
    {% set expected = [] %}
    {% for row in (rows if dbt_dedup._is_list(rows) else []) %}
        {% do expected.extend(row.keys() | list) %}
    {% endfor %}
    {{ return({
        'all': dbt_dedup._input_names(input, listed, context),
        'compared': dbt_dedup._input_names({'columns': none}, expected, context) if expected else none,
    }) }}
{% endmacro %}
