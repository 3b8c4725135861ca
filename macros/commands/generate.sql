{# For `dbt-dedup generate`. #}

{# One answer, which lists the tables of the source `name`, each with the keys that the project declares for it. #}
{% macro _list_tables(name) %}
    {% do dbt_dedup._require_supported_engine('dbt-dedup generate') %}
    {% do dbt_dedup._require_connection() %}
    {% set sources = graph.sources.values() | selectattr('source_name', 'equalto', name) | sort(attribute='name') | list %}
    {% set tests = graph.nodes.values() | selectattr('resource_type', 'equalto', 'test') | list %}
    {% set tables = [] %}
    {% for node in sources %}
        {% do tables.append({'name': node.name, 'declared_keys': dbt_dedup._declared_keys(node, tests)}) %}
    {% endfor %}
    {% do dbt_dedup._answer({
        'tables': tables,
        'sources': graph.sources.values() | map(attribute='source_name') | unique | list,
        'models': graph.nodes.values() | selectattr('resource_type', 'equalto', 'model') | map(attribute='name') | list,
        'dbt_version': dbt_version,
        'max_share': dbt_dedup._default_max_share(),
    }) %}
{% endmacro %}


{# Each has its `columns`, and says `where` it is declared. A test with a `where` declares no key of the whole table. #}
{% macro _declared_keys(node, tests) %}
    {% set keys = [] %}
    {% set primary = [] %}
    {% for name, column in (node.get('columns') or {}).items() %}
        {% set kinds = (column.get('constraints') or []) | map(attribute='type') | list %}
        {% do primary.append(name) if 'primary_key' in kinds %}
        {% do keys.append({'columns': [name], 'where': 'a unique constraint'}) if 'unique' in kinds %}
    {% endfor %}

    {% for test in tests if test.depends_on.nodes == [node.unique_id] and not test.config.get('where') %}
        {% set about = test.get('test_metadata') or {} %}
        {% if about.get('name') == 'unique' %}
            {% do keys.append({'columns': [about.kwargs.column_name], 'where': 'the test unique'}) %}
        {% elif about.get('name') == 'unique_combination_of_columns' %}
            {% do keys.append({'columns': about.kwargs.combination_of_columns, 'where': 'the test ' ~ about.name}) %}
        {% endif %}
    {% endfor %}
    {{ return(([{'columns': primary, 'where': 'a primary_key constraint'}] if primary else []) + keys) }}
{% endmacro %}


{#
    One answer for each table of the source `name` in `subjects`: its `rows`, its `loader` and its `columns`.
    A column that is named like an identifier has the number of its `distinct` values and of its `nulls`.
#}
{% macro _describe_tables(subjects, name) %}
    {% for table in subjects %}
        {% set relation = source(name, table) %}
        {% set columns = dbt_dedup._describe_table(dbt_dedup._scratch_name(), relation) %}
        {% set outputs = ['count(*) as all_rows'] %}
        {% for column in columns %}
            {% set is_identifier = modules.re.search('(?i)(id|key|no|number|code)$', column.name) %}
            {% if is_identifier and dbt_dedup._hashable({'engine': dbt_dedup._traits()}, [column]) %}
                {% do outputs.append('count(distinct ' ~ column.quoted ~ ') as distinct_' ~ loop.index) %}
                {% do outputs.append('count(*) - count(' ~ column.quoted ~ ') as nulls_' ~ loop.index) %}
            {% endif %}
        {% endfor %}
        {% set counts = dbt_dedup._query_counts('select ' ~ outputs | join(', ') ~ ' from ' ~ relation) %}

        {% set described = [] %}
        {% for column in columns %}
            {% set is_plain = dbt_dedup._full_match('[A-Za-z_]\\w*', column.name) %}
            {% do described.append({
                'name': column.name,
                'written': dbt_dedup._as_written(column) if is_plain else column.quoted,
                'time': (dbt_dedup._time_type(column.type) or {}).get('kind'),
                'is_number': modules.re.search('(?i)^(\\w*int(eger)?|decimal|numeric|number)\\b', column.type) is not none,
                'distinct': counts.get('distinct_' ~ loop.index),
                'nulls': counts.get('nulls_' ~ loop.index),
            }) %}
        {% endfor %}
        {% do dbt_dedup._answer(
            {'rows': counts.all_rows, 'columns': described, 'loader': dbt_dedup._recognised_loader(columns)}
        ) %}
    {% endfor %}
{% endmacro %}


{#
    One answer for each draft of a model in `subjects`, which has a `name`, its `sql` and its `settings`: what
    `load_stats` would give for all of RAW, the `arbitrary_winners`, and the `unusable_ids`, which are NULL or repeated.
#}
{% macro _try_drafts(subjects) %}
    {% for draft in subjects %}
        {% set settings = dbt_dedup._settings(draft.name, {'dedup': draft.settings}, {}) %}
        {% set raw = dbt_dedup._describe_raw(dbt_dedup._scratch_name(), render(draft.sql), settings.key) %}
        {% set rule = dbt_dedup._bind_rule(draft.name, dbt_dedup._table_store(), settings, dict(raw, trial=false)) %}
        {% set counts = dbt_dedup._query_counts(dbt_dedup._trial_sql(rule)) %}
        {% set counting = dbt_dedup._counting(rule, none, none) %}
        {% do dbt_dedup._answer(
            dict(counts, arbitrary_winners=dbt_dedup._count_arbitrary_winners(counting, '1 = 1', counts.loaded_rows))
        ) %}
    {% endfor %}
{% endmacro %}


{% macro _trial_sql(rule) -%}
    {%- set has_id = 'not ' ~ dbt_dedup._has_null(rule.id | map(attribute='quoted') | list) if rule.id else '1 = 0' -%}
select loaded_rows, new_keys, updates, copies, stale_rows, deletes, loaded_rows - ids.found as unusable_ids
from (
    select count(*) as found
    from (
        select distinct {{ dbt_dedup._names(rule.id) or '1 as one' }}
        from (
{{ rule.sql }}
        ) as _dedup_raw
        where {{ has_id }}
    ) as _dedup_ids
) as ids
left join (
{{ dbt_dedup._load_stats_sql(dbt_dedup._kinds_sql(rule, '1 = 1', '0')) }}
) as stats on 1 = 1
{%- endmacro %}


{# An engine may describe a query by way of a temporary relation, which must not be made in RAW's schema. #}
{% macro _scratch_name() %}
    {{ return(api.Relation.create(target.get('database'), target.schema, 'dedup_generate')) }}
{% endmacro %}
