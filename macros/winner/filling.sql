{#
    Partial updates, for `deduplicate` and dedup_table alike. A column that a row leaves unchanged takes its value from
    the best of the worse rows that gives one. A tombstone ends that search.
#}

{#
    Reads `fill` as the user wrote it. It gives 'all', or for each column its `name` and the condition that a row leaves
    it `unchanged`. That is none where NULL says so.
#}
{% macro _fill_argument(value, context, faults=none) %}
    {% if value == 'all' %}
        {{ return('all') }}
    {% endif %}
    {% set fill = [] %}
    {% if value is mapping %}
        {% for name, condition in value.items() %}
            {% set unchanged = dbt_dedup._one_condition(condition, context ~ " for '" ~ name ~ "'", faults) %}
            {% do fill.append({'name': name | string, 'unchanged': unchanged}) %}
        {% endfor %}
    {% elif value is string or dbt_dedup._is_list(value) %}
        {% for name in dbt_dedup._split_terms(value, context, faults) %}
            {% do fill.append({'name': name, 'unchanged': none}) %}
        {% endfor %}
    {% else %}
        {% do dbt_dedup._fail(
            context ~ " must be 'all', a list of columns, or a mapping from columns to conditions, but is "
            ~ tojson(value) ~ '.',
            faults
        ) %}
    {% endif %}
    {{ return(fill) }}
{% endmacro %}


{# `column`, which is to be filled, with the condition that a row `gives` a value for it. #}
{% macro _fillable(column, unchanged) %}
    {% set gives = 'not coalesce(' ~ unchanged ~ ', false)' if unchanged else column.quoted ~ ' is not null' %}
    {{ return(dict(column, unchanged=unchanged, gives=gives)) }}
{% endmacro %}


{#
    `_filling_sql` of the rows that follow `from` as `source`, by key. `_dedup_is_best` is 1 on each key's winner.
    `rule` needs `key`, `full_order`, `fill`, `generation`, `is_present` and `stands_alone`, as `_bind_rule` gives them.
    Behind a row of a generation, one without a generation gives no value.
#}
{% macro _filled_rows_sql(rule, source) -%}
    {%- set key = rule.key | map(attribute='quoted') | list -%}
    {%- set window = dbt_dedup._winner_window(key, dbt_dedup._reversed(rule.full_order)) -%}
    {%- set placed -%}
    select
        *,
        row_number() over ({{ window }}) as _dedup_place,
        case when {{ rule.stands_alone }} or lead(1) over ({{ window }}) is null then 1 else 0 end as _dedup_is_best
        {%- if rule.generation %},
        count({{ rule.generation.quoted }}) over ({{ window }} rows between current row and unbounded following) as _dedup_copies
        {%- endif %}
    from {{ source }}
    {%- endset -%}
    {%- set fill = [] -%}
    {%- for column in rule.fill -%}
        {%- set is_in_reach = rule.generation
            and '(' ~ rule.generation.quoted ~ ' is not null or _dedup_copies = 0 or ' ~ rule.stands_alone ~ ')' -%}
        {%- do fill.append(dict(column, gives=dbt_dedup._all_of([is_in_reach, column.gives]))) -%}
    {%- endfor -%}
{{ dbt_dedup._filling_sql(placed, fill, key, rule.is_present, rule.stands_alone) }}
{%- endmacro %}


{#
    The rows of the query `placed`, each with the state that it leaves its key in. `_dedup_place` numbers them without
    a gap among those that agree in the expressions `group`. For the first of the columns `fill`, and so on, it adds:

    _dedup_from_1     the place of the row at which the search for a value ends
    _dedup_filled_1   the value, or NULL if that row gives none
#}
{% macro _filling_sql(placed, fill, group, is_present='1 = 1', stands_alone='1 = 0') -%}
    {%- set value_at = adapter.dispatch('value_at', 'dbt_dedup') -%}
    {%- set group = group | join(', ') -%}
select
    _dedup_traced.*
    {%- for column in fill %},
        {%- set given = 'case when ' ~ is_present ~ ' and ' ~ column.gives ~ ' then ' ~ column.quoted ~ ' end' %}
    {{ value_at(given, group, '_dedup_from_' ~ loop.index) }} as _dedup_filled_{{ loop.index }}
    {%- endfor %}
from (
    select
        _dedup_placed.*
        {%- for column in fill %},
        coalesce(
            max(case when not ({{ stands_alone }}) and (not ({{ is_present }}) or {{ column.gives }}) then _dedup_place end)
                over (partition by {{ group }} order by _dedup_place rows unbounded preceding),
            _dedup_place
        ) as _dedup_from_{{ loop.index }}
        {%- endfor %}
    from (
{{ placed }}
    ) as _dedup_placed
) as _dedup_traced
{%- endmacro %}


{# `value` in the row of the `group` whose `_dedup_place` is in the column `place`. This sorts once for each use. #}
{% macro default__value_at(value, group, place) -%}
    first_value({{ value }}) over (
        partition by {{ group }}, {{ place }} order by _dedup_place rows between unbounded preceding and current row
    )
{%- endmacro %}


{# The same in one sort for all uses, on an engine whose `lag` takes another offset for each row. #}
{% macro _lagged_value(value, group, place) -%}
    lag({{ value }}, cast(_dedup_place - {{ place }} as integer)) over (partition by {{ group }} order by _dedup_place)
{%- endmacro %}


{# The select list that gives `columns` from `_filling_sql`. `case` and windows lose a type's length, so it is cast. #}
{% macro _filled_columns(columns, fill) %}
    {% set names = fill | map(attribute='quoted') | list %}
    {% set outputs = [] %}
    {% for column in columns %}
        {% if column.quoted in names %}
            {% set number = names.index(column.quoted) %}
            {% set type = fill[number].get('cast_to') %}
            {% set value = '_dedup_filled_' ~ (number + 1) %}
            {% do outputs.append(dict(column, value='cast(' ~ value ~ ' as ' ~ type ~ ')' if type else value)) %}
        {% else %}
            {% do outputs.append(dict(column, value=column.quoted)) %}
        {% endif %}
    {% endfor %}
    {{ return(outputs) }}
{% endmacro %}


{#
    Each key's best row in `source`, filled, unless it is a tombstone. This is for where the engine cannot be asked for
    types. `columns` are those of `source`, or none if even their names are unknown. `context` opens an error.
#}
{% macro _filled_winners_sql(source, columns, rule, context) -%}
    {%- if columns -%}
        {%- set outputs = dbt_dedup._select_list(dbt_dedup._filled_columns(columns, rule.fill)) -%}
    {%- else -%}
        {%- set added = ['_dedup_place', '_dedup_is_best'] + (['_dedup_copies'] if rule.generation else []) -%}
        {%- for column in rule.fill -%}
            {%- do added.extend(['_dedup_from_' ~ loop.index, '_dedup_filled_' ~ loop.index]) -%}
        {%- endfor -%}
        {%- set replacements = dbt_dedup._select_list(dbt_dedup._filled_columns(rule.fill, rule.fill)) -%}
        {%- set outputs = adapter.dispatch('star_with', 'dbt_dedup')(added, replacements) -%}
    {%- endif -%}
    {%- do dbt_dedup._refuse_unknown_columns(context) if not outputs -%}
select {{ outputs }}
from (
{{ dbt_dedup._filled_rows_sql(rule, source) }}
) as _dedup_filled
where _dedup_is_best = 1 and {{ rule.is_present }}
{%- endmacro %}


{# Each of `columns` has its `value`. #}
{% macro _select_list(columns) %}
    {% set outputs = [] %}
    {% for column in columns %}
        {% do outputs.append(column.value if column.value == column.quoted else column.value ~ ' as ' ~ column.quoted) %}
    {% endfor %}
    {{ return(outputs | join(',\n    ')) }}
{% endmacro %}


{# `*` less the columns `dropped`, and with the select list `replacements`. None if the engine has no way to say so. #}
{% macro default__star_with(dropped, replacements) %}
    {{ return(none) }}
{% endmacro %}


{% macro _refuse_unknown_columns(context) %}
    {% do dbt_dedup._fail(
        context ~ " needs the input's columns in order to fill them, and cannot look them up: a CTE, a query, an ephemeral"
        ~ " model or a unit test's input is not in the database. List them all, in their order, in the argument `columns`."
    ) %}
{% endmacro %}
