{#
    Of the rows that the store abandons, those that would be nowhere are copied to a table that no run ever replaces
    or drops. A row that an earlier attempt has copied is not copied again. Returns the warnings.
#}
{% macro _set_aside(run) %}
    {% set rule = run.rule %}
    {% set model = run.relations.model %}
    {% set abandoned = run.memory.abandoned %}
    {% set orphans = dbt_dedup._orphaned_rows(rule, abandoned) if abandoned else none %}
    {% set total = dbt_dedup._count_rows(orphans.sql) if orphans else 0 %}
    {% if not total %}
        {{ return([]) }}
    {% endif %}

    {% set tables = dbt_dedup._set_aside_tables(model) %}
    {% set unsaved = dict(orphans) %}
    {% for table in tables.taken %}
        {% do unsaved.update(dbt_dedup._rows_not_copied_to(rule, unsaved, table)) %}
    {% endfor %}
    {% set rows = dbt_dedup._count_rows(unsaved.sql) if tables.taken else total %}
    {% if rows %}
        {% do dbt_dedup._write(run, [{'kind': 'create', 'target': tables.free, 'rows': unsaved.sql}]) %}
        {% do dbt_dedup._progress(
            rule.name, 'set ' ~ dbt_dedup._figure(rows) ~ ' rows aside in ' ~ tables.free.identifier
        ) %}
    {% endif %}

    {% set places = (tables.taken if rows < total else []) + ([tables.free] if rows else []) %}
    {{ return([
        'the table that it replaced had ' ~ dbt_dedup._figure(total)
        ~ ' rows whose key RAW lacks, or has only in rows that'
        ~ ' do not replace them. The model does not show them, and they are set aside in ' ~ places | join(' and ')
        ~ '. '
        ~ abandoned.advice
    ]) }}
{% endmacro %}


{# The tables of set-aside rows that are `taken`, their `unlocking`, and the first name that is `free`. #}
{% macro _set_aside_tables(model) %}
    {% set tables = [dbt_dedup._beside(model, '_dedup_set_aside')] %}
    {% for number in range(2, 100) %}
        {% do tables.append(dbt_dedup._beside(model, '_dedup_set_aside_' ~ number)) %}
    {% endfor %}
    {% set found = dbt_dedup._look_up(tables) %}
    {% set taken = found.kinds.keys() | list %}
    {{ return({
        'taken': tables | selectattr('identifier', 'in', taken) | list,
        'unlocking': found.unlocking,
        'free': tables | rejectattr('identifier', 'in', taken) | first,
    }) }}
{% endmacro %}


{# The part of `rowset` that the set-aside `table` lacks. Only a table with all its columns can hold a row whole. #}
{% macro _rows_not_copied_to(rule, rowset, table) %}
    {% set columns = dbt_dedup._describe_table(rowset.table, table) %}
    {% for column in rowset.columns if (dbt_dedup._column_named(columns, column.name) or {}).get('type') != column.type %}
        {{ return(rowset) }}
    {% endfor %}
    {{ return(dbt_dedup._rows_lacking_in(rule, rowset, 'select * from ' ~ table, columns, rowset.columns)) }}
{% endmacro %}


{# The part of `rowset` that RAW neither has nor has replaced. Without the key, nothing says that it has any. #}
{% macro _orphaned_rows(rule, rowset) %}
    {% set found = {} %}
    {% for column in rule.columns %}
        {% do found.update({column.name: dbt_dedup._as_found_in(rule, rowset.columns, column)}) %}
    {% endfor %}
    {% for column in rule.key if not found[column.name] %}
        {{ return(rowset) }}
    {% endfor %}

    {# A stamp or an id tells which row of RAW it is, even if the model's SQL now gives it other values. #}
    {% set comparable = [] %}
    {% for column in dbt_dedup._copied_columns(rule) if (found[column.name] or {}).get('type') == column.type %}
        {% do comparable.append(column) %}
    {% endfor %}
    {% set ranked = dbt_dedup._each_once(rule.key + [rule.ingested_at] + dbt_dedup._columns_in_order(rule)) %}
    {% set names = comparable | map(attribute='name') | list %}
    {% set is_identified = (rule.id + [rule.ingested_at]) | selectattr('name', 'in', names) | list %}
    {% set telling = dbt_dedup._each_once(ranked + rule.id) if is_identified else dbt_dedup._copied_columns(rule) %}
    {% set lacking = dbt_dedup._rows_lacking_in(rule, rowset, rule.sql, rule.columns, telling) %}

    {% set can_be_ranked = not ranked | rejectattr('name', 'in', names) | list %}
    {{ return(dict(lacking, sql=dbt_dedup._unreplaced_rows_sql(rule, lacking, ranked)) if can_be_ranked else lacking) }}
{% endmacro %}


{#
    The rows of `rowset`, less each one that a row of RAW has replaced: a row of its key that is better and was loaded
    no earlier. `columns` are those of RAW that decide this, and the rowset has them all.
#}
{% macro _unreplaced_rows_sql(rule, rowset, columns) -%}
    {%- set stamp = rule.ingested_at.quoted -%}
    {%- set hash = dbt_dedup._row_hash(rowset.columns) -%}
    {%- set old_rows_first = dbt_dedup._order_term('_dedup_is_old', 'desc') -%}
    {%- set window = dbt_dedup._winner_window(
        rule.key | map(attribute='quoted') | list, rule.preference + [old_rows_first]
    ) -%}
{{ rule.with_raw }},
_dedup_lacking as (
{{ rowset.sql }}
),
_dedup_rivals as (
    select
        {%- for column in columns %}
        {{ dbt_dedup._as_found_in(rule, rowset.columns, column).quoted }} as {{ column.quoted }},
        {%- endfor %}
        1 as _dedup_is_old,
        {{ hash }} as _dedup_hash
    from _dedup_lacking
    union all
    select {{ dbt_dedup._names(columns) }}, 0, null from _dedup_raw
),
_dedup_judged as (
    select
        _dedup_rivals.*,
        max(case when _dedup_is_old = 0 then {{ stamp }} end) over (
            {{ window }} rows between unbounded preceding and current row
        ) as _dedup_stamp
    from _dedup_rivals
)
select _dedup_lacking.*
from _dedup_lacking
left join (
    select distinct _dedup_hash
    from _dedup_judged
    where _dedup_is_old = 1 and _dedup_stamp >= {{ stamp }} and not ({{ rule.stands_alone }})
) as _dedup_replaced on {{ hash }} = _dedup_hash
where _dedup_hash is null
{%- endmacro %}
