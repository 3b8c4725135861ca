{#
    A SELECT of the rows of each group of `by` that may have changed since the position that `since` holds.
    A row also counts as changed if it holds a changed key of a model in `joins`.
#}
{% macro changes(relation=none, since=none, by=none, joins=none) %}
    {% do dbt_dedup._check_call(
        'changes', {'relation': relation, 'since': since, 'by': by, 'joins': joins}, ['relation'], varargs, kwargs
    ) %}
    {% set read = dbt_dedup._begin_read('changes', relation, dbt_dedup._change_stand_ins()) %}
    {% if read.stand_in %}
        {{ return(read.stand_in) }}
    {% endif %}

    {% set rule = read.built.rule %}
    {% set by = dbt_dedup._default_groups(rule, read.context)
        if by is none
        else dbt_dedup._shown_columns(rule, by, read.context ~ ": the argument 'by'") %}
    {% set joined = [] if joins is none else dbt_dedup._joined_reads(read, joins) %}
    {% for other in joined if other.stand_in %}
        {{ return(other.stand_in) }}
    {% endfor %}
    {% set earlier = none if since is none else dbt_dedup._earlier_calls(read, since, by) %}
    {% if earlier and earlier.fault %}
        {{ return(dbt_dedup._unreadable(read, earlier.fault)) }}
    {% endif %}

    {% set asked = [dbt_dedup._names(by)] %}
    {% for other in joined %}
        {% do asked.append(dbt_dedup._names(other.columns)) %}
    {% endfor %}
    {% set position = dbt_dedup._positions([read] + joined, asked | join(' joins '), earlier) %}
    {% if position.last and not dbt_dedup._has_forgotten_moves(read.built, by, position) %}
        {% set ctes = dbt_dedup._recent_changes_cte(read, by, joined, position) %}
    {% else %}
        {% set ctes = dbt_dedup._all_changes_cte(read, 'select * from ' ~ read.relation, by, earlier) %}
    {% endif %}
    {{ return(dbt_dedup._changes_sql(dbt_dedup._output_names(rule), by, ctes, position.text)) }}
{% endmacro %}


{# What `_begin_read` takes for the columns that a read of changes adds. #}
{% macro _change_stand_ins() %}
    {{ return(['false as _dedup_deleted', dbt_dedup._as_text("'none'") ~ ' as _dedup_position']) }}
{% endmacro %}


{# A replaced row is kept only for `retention`, and with it goes the knowledge of which group its key has left. #}
{% macro _has_forgotten_moves(built, by, position) %}
    {% set keys_can_move = by | reject('in', built.rule.key) | list %}
    {% if not built.store.outlives_raw or not keys_can_move %}
        {{ return(false) }}
    {% endif %}
    {{ return(position.last[0] < [position.watermarks[0], built.ledger.loads.cutoff] | min) }}
{% endmacro %}


{# The key, as far as a mart can hold it: the columns that its expressions read, less those that are excluded. #}
{% macro _shown_part_of_key(rule) %}
    {% set columns = [] %}
    {% for column in rule.key %}
        {% do columns.extend(dbt_dedup._columns_read(rule, column.expression) if column.expression else [column]) %}
    {% endfor %}
    {{ return(dbt_dedup._each_once(columns | select('in', rule.shown) | list)) }}
{% endmacro %}


{% macro _default_groups(rule, context) %}
    {% set shown = dbt_dedup._shown_part_of_key(rule) %}
    {% if not shown %}
        {% do dbt_dedup._fail(
            context ~ " needs the argument 'by', since " ~ rule.name ~ ' excludes its key.'
            ~ " Name columns by which to replace rows, as in by='" ~ rule.shown[0].name ~ "'."
        ) %}
    {% endif %}
    {{ return(shown) }}
{% endmacro %}


{% macro _shown_columns(rule, names, context) %}
    {% set columns = [] %}
    {% for name in dbt_dedup._split_terms(names, context) or [''] %}
        {% do columns.append(dbt_dedup._find_column(rule.shown, name)) %}
        {% if not columns[-1] %}
            {% do dbt_dedup._fail(
                context ~ " names '" ~ name ~ "', which " ~ rule.name ~ ' does not show. To use an expression,'
                ~ ' select it there. ' ~ dbt_dedup._did_you_mean(name, rule.shown | map(attribute='name') | list)
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(dbt_dedup._each_once(columns)) }}
{% endmacro %}


{#
    `ctes` gives `_dedup_current`, the rows to send, with the columns `names`, and `_dedup_groups`, a list of groups.
    Those of them that have no such row are sent as deleted.
#}
{% macro _changes_sql(names, by, ctes, position) -%}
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


{#
    Every row of `query`, and every group that `earlier` holds, unless the ref is narrowed to some rows.
    The mart may store a group in another type.
#}
{% macro _all_changes_cte(read, query, by, earlier) -%}
    {%- set earlier = none if read.is_filtered else earlier -%}
    {%- set held = [] -%}
    {%- for column in (earlier.by if earlier else []) -%}
        {%- do held.append(
            {'quoted': 'cast(' ~ column.quoted ~ ' as ' ~ dbt_dedup._bare_type(by[loop.index0]) ~ ')'}
        ) -%}
    {%- endfor -%}
with _dedup_current as {{ read.built.rule.engine.inlined_cte }}(
    {{ query }}
),
_dedup_groups as (
    {{ dbt_dedup._keys_sql(held, earlier.relation) if earlier else dbt_dedup._keys_sql(by, '_dedup_current', '1 = 0') }}
)
{%- endmacro %}
