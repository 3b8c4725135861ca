{# A SELECT of the rows of each group of `by` that may have changed since the position that `since` holds. #}
{% macro changes(relation=none, since=none, by=none) %}
    {% do dbt_dedup._check_call(
        'changes', {'relation': relation, 'since': since, 'by': by}, ['relation'], varargs, kwargs
    ) %}
    {% set added = ['false as _dedup_deleted', dbt_dedup._as_text("'none'") ~ ' as _dedup_position'] %}
    {% set read = dbt_dedup._begin_read('changes', relation, added) %}
    {% if read.stand_in %}
        {{ return(read.stand_in) }}
    {% elif since is not none and (not dbt_dedup._is_relation(since) or since.is_cte) %}
        {% do dbt_dedup._fail(
            read.context ~ ": the argument 'since' must be the table that holds the earlier changes, as in since=this,"
            ~ " but is '" ~ since ~ "'."
        ) %}
    {% endif %}
    {% do dbt_dedup._note_bare_hook() %}

    {% set rule = read.built.rule %}
    {% set by = dbt_dedup._default_groups(rule, read.context)
        if by is none
        else dbt_dedup._group_columns(rule, by, read.context) %}
    {% set earlier = none if since is none else dbt_dedup._earlier_calls(rule, since, by) %}
    {% if earlier and earlier.fault %}
        {{ return(dbt_dedup._unreadable(read, earlier.fault)) }}
    {% endif %}

    {% set position = dbt_dedup._positions(read, by, earlier) %}
    {% if position.last and not dbt_dedup._has_forgotten_moves(read.built, by, position) %}
        {% set ctes = dbt_dedup._recent_changes_cte(read, by, position) %}
    {% else %}
        {% set ctes = dbt_dedup._all_changes_cte(read, by, none if read.is_filtered else earlier) %}
    {% endif %}
    {{ return(dbt_dedup._changes_sql(rule, by, ctes, position.text)) }}
{% endmacro %}


{# A replaced row is kept only for `retention`, and with it goes the knowledge of which group its key has left. #}
{% macro _has_forgotten_moves(built, by, position) %}
    {% set keys_can_move = by | reject('in', built.rule.key) | list %}
    {% if not built.store.outlives_raw or not keys_can_move %}
        {{ return(false) }}
    {% endif %}
    {{ return(position.last < [position.watermark, built.ledger.loads.cutoff] | min) }}
{% endmacro %}


{# The key, as far as a mart can hold it: the columns that its expressions read, less those that are excluded. #}
{% macro _default_groups(rule, context) %}
    {% set columns = [] %}
    {% for column in rule.key %}
        {% do columns.extend(dbt_dedup._columns_read(rule, column.expression) if column.expression else [column]) %}
    {% endfor %}
    {% set shown = dbt_dedup._each_once(columns | select('in', rule.shown) | list) %}
    {% if not shown %}
        {% do dbt_dedup._fail(
            context ~ " needs the argument 'by', since " ~ rule.name ~ ' excludes its key.'
            ~ " Name columns by which to replace rows, as in by='" ~ rule.shown[0].name ~ "'."
        ) %}
    {% endif %}
    {{ return(shown) }}
{% endmacro %}


{% macro _group_columns(rule, by, context) %}
    {% set context = context ~ ": the argument 'by'" %}
    {% set columns = [] %}
    {% for name in dbt_dedup._split_terms(by, context) or [''] %}
        {% do columns.append(dbt_dedup._find_column(rule.shown, name)) %}
        {% if not columns[-1] %}
            {% do dbt_dedup._fail(
                context ~ " names '" ~ name ~ "', which " ~ rule.name ~ ' does not show. To group by an expression,'
                ~ ' select it there. ' ~ dbt_dedup._did_you_mean(name, rule.shown | map(attribute='name') | list)
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(dbt_dedup._each_once(columns)) }}
{% endmacro %}


{#
    `ctes` gives `_dedup_current`, the rows to send, and `_dedup_groups`, a list of groups.
    Those of them that have no such row are sent as deleted.
#}
{% macro _changes_sql(rule, by, ctes, position) -%}
    {%- set names = dbt_dedup._output_names(rule) -%}
    {%- set position = dbt_dedup._as_text(dbt_dedup._text(position)) -%}
    {%- set filled = {} -%}
    {%- for column in by -%}
        {%- do filled.update({column.quoted: '_dedup_key_' ~ loop.index}) -%}
    {%- endfor -%}
{{ ctes }}
select {{ names | join(', ') }}, false as _dedup_deleted, {{ position }} as _dedup_position
from _dedup_current
union all
select {% for name in names %}{{ filled.get(name, 'null') }}, {% endfor %}true, {{ position }}
from (
    select * from _dedup_groups
    except
    {{ dbt_dedup._keys_sql(by, '_dedup_current') }}
) as _dedup_gone
{%- endmacro %}


{# Every row, and every group that `earlier` holds. The mart may store a group in another type. #}
{% macro _all_changes_cte(read, by, earlier) -%}
    {%- set held = [] -%}
    {%- for column in (earlier.by if earlier else []) -%}
        {%- do held.append(
            {'quoted': 'cast(' ~ column.quoted ~ ' as ' ~ dbt_dedup._bare_type(by[loop.index0]) ~ ')'}
        ) -%}
    {%- endfor -%}
with _dedup_current as {{ read.built.rule.engine.inlined_cte }}(
    select * from {{ read.relation }}
),
_dedup_groups as (
    {{ dbt_dedup._keys_sql(held, earlier.relation) if earlier else dbt_dedup._keys_sql(by, '_dedup_current', '1 = 0') }}
)
{%- endmacro %}


{# The groups that the rows stamped after the `last` position touch. #}
{% macro _recent_changes_cte(read, by, position) -%}
    {%- set built = read.built -%}
    {%- set rule = built.store.change_log(built.rule, built.helpers) -%}
    {%- set last = dbt_dedup._frontier(rule, position.last, none) -%}
    {#- The watermark is read again, in case a run publishes before this query does. -#}
    {%- set newest = 'greatest(' ~ dbt_dedup._stamp(rule, position.watermark) ~ ', ' ~ dbt_dedup._watermark_of(built)
        ~ ')' -%}
    {%- set is_new = last.is_beyond ~ ' and ' ~ rule.ingested_at.quoted ~ ' <= ' ~ newest -%}
    {%- set shown_stamp = dbt_dedup._on_model(rule, [rule.ingested_at]) | first | default(none) -%}
    {%- set groups_are_keys = shown_stamp
        and by | map(attribute='name') | sort == rule.key | map(attribute='name') | sort -%}
{{ rule.with_raw }},
_dedup_model as {{ rule.engine.inlined_cte }}(
    select * from {{ read.relation }}
),
    {%- if groups_are_keys %}
_dedup_fresh as (
    select * from _dedup_model where {{ shown_stamp.quoted }} > {{ last.stamp }}
),
{{ dbt_dedup._changed_keys_cte(rule, built.store, by, is_new) }},
    {%- else %}
{{ dbt_dedup._changed_groups_cte(rule, by, last, is_new) }},
    {%- endif %}
_dedup_listed as (
    {{ adapter.dispatch('short_list', 'dbt_dedup')('_dedup_groups') }}
),
_dedup_current as (
    select {{ dbt_dedup._output_names(rule) | join(', ') }}
    from {{ dbt_dedup._rows_among(rule, by, '_dedup_listed', '_dedup_model') }}
    {%- if groups_are_keys %}
    where {{ shown_stamp.quoted }} <= {{ last.stamp }}
    union all
    select * from _dedup_fresh
    {%- endif %}
)
{%- endmacro %}


{#
    A new winner, in `_dedup_fresh`, is the whole group of its key. So few keys must be looked for among the old rows:
    one with a new tombstone, and one that may have many rows. A copy of the rows may also have settled a tie
    in another way, so there it is every key that has a new row.
#}
{% macro _changed_keys_cte(rule, store, by, is_new) -%}
    {%- set needs_look = '1 = 1'
        if store.copies_rows
        else '(not (' ~ rule.is_present ~ ') or ' ~ rule.stands_alone ~ ')' -%}
_dedup_groups as (
    {{ dbt_dedup._keys_sql(by, '_dedup_raw', is_new ~ ' and ' ~ needs_look) }}
    except
    {{ dbt_dedup._keys_sql(by, '_dedup_fresh', 'not (' ~ rule.stands_alone ~ ')') }}
)
{%- endmacro %}


{#
    The groups of the new rows, and those in which their keys stood at `last`. Rows that tie for first place all count.
#}
{% macro _changed_groups_cte(rule, by, last, is_new) -%}
    {%- set keys_can_move = by | reject('in', rule.key) | list -%}
    {%- if keys_can_move -%}
_dedup_new_keys as (
    {{ dbt_dedup._keys_sql(rule.key, '_dedup_raw', is_new) }}
),
_dedup_before as (
{{ dbt_dedup._best_rows_sql(rule, dbt_dedup._rows_among(rule, rule.key, '_dedup_new_keys'), last.covers, with_ties=true) }}
),
{% endif -%}
_dedup_groups as (
    select distinct * from (
        {{ dbt_dedup._keys_sql(by, '_dedup_raw', is_new) }}
        {%- if keys_can_move %}
        union all
        {{ dbt_dedup._keys_sql(by, '_dedup_before') }}
        {%- endif %}
    ) as _dedup_touched
)
{%- endmacro %}
