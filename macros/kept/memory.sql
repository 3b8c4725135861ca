{#
    Reads RAW together with what has been kept of it. A memory has:

    columns   RAW's, then those that only the kept rows have
    rows      a query for the kept rows, or none. It gives those columns, `_dedup_lost_at`, `_dedup_is_pinned`
              as 0 or 1, and the number of the table that a row comes from as `_dedup_copy`.
#}

{# The memory of the helper `table`, which has `columns` and is of today's rule. #}
{% macro _memory_of(rule, table, columns) %}
    {% set source = {'sql': table, 'columns': columns, 'is_pinned': dbt_dedup._was_pinned(columns)} %}
    {{ return(dbt_dedup._gather_memory(rule, [source], false)) }}
{% endmacro %}


{# The condition that a row of a helper with `columns` is pinned. An earlier release pinned none. #}
{% macro _was_pinned(columns) %}
    {{ return('_dedup_is_pinned' if dbt_dedup._find_column(columns, '_dedup_is_pinned') else '1 = 0') }}
{% endmacro %}


{#
    The memory of `sources`. Each has what follows `from` as `sql`, its `columns`, and the condition `is_pinned`.
    Only a rebuild can meet other columns or types than RAW has today, and asks to `convert` them.
#}
{% macro _gather_memory(rule, sources, convert) %}
    {% set columns = rule.columns + [] %}
    {% for source in sources %}
        {% for column in source.columns if not (column.name | lower).startswith('_dedup_') %}
            {% do columns.append(column) if not dbt_dedup._column_named(columns, column.name) %}
        {% endfor %}
    {% endfor %}

    {% set queries = [] %}
    {% for source in sources %}
        {% set lost_at = '_dedup_lost_at' if dbt_dedup._find_column(source.columns, '_dedup_lost_at') else 'null' %}
        {% set query -%}
    select
            {%- for column in columns %}
        {{ dbt_dedup._converted(rule, source.columns, column) ~ ' as ' if convert }}{{ column.quoted }},
            {%- endfor %}
        cast({{ lost_at }} as {{ rule.ingested_at.type }}) as _dedup_lost_at,
        case when {{ source.is_pinned }} then 1 else 0 end as _dedup_is_pinned,
        {{ loop.index }} as _dedup_copy
    from {{ source.sql }}
        {%- endset %}
        {% do queries.append(query) %}
    {% endfor %}
    {{ return({'columns': columns, 'rows': queries | join('\n    union all\n    ') or none}) }}
{% endmacro %}


{# The value of `column`, in its type, in a row of a table that has `columns`. It is NULL if the table has none. #}
{% macro _converted(rule, columns, column) %}
    {% set found = dbt_dedup._as_found_in(rule, columns, column) %}
    {% set type = dbt_dedup._bare_type(column) %}
    {% if found and dbt_dedup._bare_type(found) == type %}
        {{ return(found.quoted) }}
    {% endif %}
    {{ return('cast(' ~ (found.quoted if found else 'null') ~ ' as ' ~ type ~ ')') }}
{% endmacro %}


{#
    The CTE `_dedup_remembered`: the rows of RAW that meet `condition`, and those of `memory` that RAW no longer has.
    The list `keys` narrows it to some shown keys. Where several tables have a row, RAW or the first of them gives it.

    _dedup_copy                        0 for a row of RAW
    _dedup_is_kept                     1 if the memory has it
    _dedup_lost_at, _dedup_is_pinned   as the memory has them
#}
{% macro _remembered_cte(rule, memory, condition='1 = 1', keys=none) -%}
    {%- set names = dbt_dedup._names(memory.columns) -%}
    {%- set twins = 'partition by ' ~ dbt_dedup._row_identity(rule) -%}
    {%- if memory.rows -%}
_dedup_kept as {{ rule.engine.inlined_cte }}(
    {{ memory.rows }}
),
{% endif -%}
_dedup_copies as (
    select
        {{ dbt_dedup._names(rule.columns) }},
        {%- for column in memory.columns[rule.columns | length:] %}
        cast(null as {{ dbt_dedup._bare_type(column) }}) as {{ column.quoted }},
        {%- endfor %}
        cast(null as {{ rule.ingested_at.type }}) as _dedup_lost_at,
        0 as _dedup_is_pinned,
        0 as _dedup_copy
    from {{ dbt_dedup._rows_among(rule, rule.shown_key, keys) }}
    where {{ condition }}
    {%- if memory.rows %}
    union all
    select {{ names }}, _dedup_lost_at, _dedup_is_pinned, _dedup_copy
    from {{ dbt_dedup._rows_among(rule, rule.shown_key, keys, '_dedup_kept') }}
    {%- endif %}
),
_dedup_remembered as (
    select * from (
        select
            {{ names }}, _dedup_copy,
            max(case when _dedup_copy > 0 then 1 else 0 end) over ({{ twins }}) as _dedup_is_kept,
            max(_dedup_lost_at) over ({{ twins }}) as _dedup_lost_at,
            max(_dedup_is_pinned) over ({{ twins }}) as _dedup_is_pinned,
            min(_dedup_copy) over ({{ twins }}) as _dedup_match_1
        from _dedup_copies
    ) as _dedup_twins
    where _dedup_copy = _dedup_match_1
)
{%- endmacro %}


{#
    What makes a kept row the same as one of RAW: its key, its stamp, its id and its place in the order.
    A row that competes with no other has no such place. If it counted, an edit of it would leave the row shown twice.
#}
{% macro _row_identity(rule) %}
    {% set terms = (rule.key + [rule.ingested_at] + rule.id) | map(attribute='quoted') | list %}
    {% for expression in rule.order | map(attribute='expression') | reject('in', terms) | list %}
        {% set if_competing = 'case when not (' ~ rule.stands_alone ~ ') then ' ~ expression ~ ' end' %}
        {% do terms.append(if_competing if rule.null_keys == 'keep' else expression) %}
    {% endfor %}
    {{ return(terms | unique(case_sensitive=true) | join(', ')) }}
{% endmacro %}
