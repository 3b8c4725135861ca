{# Reads RAW together with what `on_purge: keep` has kept of it. #}

{#
    The CTE `_dedup_remembered`: the rows of RAW that meet `condition`, and the `kept` rows that RAW no longer has, of the shown `keys` if given.
    A kept row is the same as one of RAW if it has the same key, stamp and place in the order, which includes the id.

    _dedup_copy       0 for a row of RAW
    _dedup_is_kept    1 if the helper has it
    _dedup_lost_at    as the helper has it
#}
{% macro _remembered_cte(m, kept, condition='1 = 1', keys=none) -%}
    {%- set names, missing = dbt_dedup._names(kept.columns), [] -%}
    {%- for column in kept.columns[m.columns | length:] -%}
        {%- do missing.append('cast(null as ' ~ dbt_dedup._bare_type(column) ~ ') as ' ~ column.quoted) -%}
    {%- endfor -%}
    {%- set twins = 'partition by ' ~ dbt_dedup._row_identity(m) -%}
    {%- if kept.sql -%}
_dedup_kept as {{ m.engine.inlined_cte }}(
    {{ kept.sql }}
),
{% endif -%}
_dedup_copies as (
    select {{ ([dbt_dedup._names(m.columns)] + missing) | join(', ') }}, cast(null as {{ m.ingested_at.type }}) as _dedup_lost_at, 0 as _dedup_copy
    from {{ dbt_dedup._rows_among(m, m.shown_key, keys) if keys else '_dedup_raw' }}
    where {{ condition }}
    {%- if kept.sql %}
    union all
    select {{ names }}, _dedup_lost_at, _dedup_copy
    from {{ dbt_dedup._rows_among(m, m.shown_key, keys, '_dedup_kept') if keys else '_dedup_kept' }}
    {%- endif %}
),
_dedup_remembered as (
    select * from (
        select
            {{ names }}, _dedup_copy,
            max(case when _dedup_copy > 0 then 1 else 0 end) over ({{ twins }}) as _dedup_is_kept,
            max(_dedup_lost_at) over ({{ twins }}) as _dedup_lost_at,
            min(_dedup_copy) over ({{ twins }}) as _dedup_match_1
        from _dedup_copies
    ) as _dedup_twins
    where _dedup_copy = _dedup_match_1
)
{%- endmacro %}


{# A row that competes with no other goes by its stamp and id alone. An edit of its order would otherwise leave it shown twice. #}
{% macro _row_identity(m) %}
    {% set terms = (m.key + [m.ingested_at] + m.id) | map(attribute='quoted') | list %}
    {% for term in m.order if term.expression not in terms %}
        {% do terms.append('case when not (' ~ dbt_dedup._stands_alone(m) ~ ') then ' ~ term.expression ~ ' end' if m.null_keys == 'keep' else term.expression) %}
    {% endfor %}
    {{ return(terms | unique(case_sensitive=true) | join(', ')) }}
{% endmacro %}


{# `m`, with RAW and the rows that it has lost in the place of RAW. #}
{% macro _remembering(m) %}
    {% if not m.keeps %}
        {{ return(m) }}
    {% endif %}
    {% set remembered = dbt_dedup._remembered_cte(m, dbt_dedup._kept_rows(m, [m.own.kept])) %}
    {{ return(dbt_dedup._reading(m, m.with_raw ~ ',\n' ~ remembered ~ '\nselect ' ~ dbt_dedup._names(m.columns) ~ ' from _dedup_remembered')) }}
{% endmacro %}


{# `m`, with the kept rows alone in the place of RAW. #}
{% macro _reading_kept(m) %}
    {{ return(dbt_dedup._reading(m, 'select ' ~ dbt_dedup._names(m.columns) ~ ' from ' ~ m.own.kept)) }}
{% endmacro %}
