{#
    A cut ends rows of every key at once. A marker of `truncated_when` ends those that it beats, and a complete
    generation those of the earlier ones. `ledger` is the table that records which are complete.
    Everything here is as of the stamp `bound`.
#}

{#
    The same rule over only the rows that count: those that no cut has ended, less the markers without a key.
    A preview has no `ledger` and no `bound`, and takes every generation for complete.
#}
{% macro _counting(rule, ledger, bound) %}
    {% if not rule.has_cuts %}
        {{ return(rule) }}
    {% endif %}
    {% set rows = '(\n' ~ rule.sql ~ '\n) as _dedup_rows' %}
    {% set query -%}
select _dedup_rows.*
from {{ rows }}
        {%- if rule.truncated_when %}
left join (
    select {{ dbt_dedup._marker_terms(rule) }}, 1 as _dedup_is_marker
    from {{ rows }}
    where {{ rule.is_marker }}{{ ' and ' ~ rule.ingested_at.quoted ~ ' <= ' ~ bound if bound }}
    order by {{ dbt_dedup._order_sql(rule.preference) }}
    limit 1
) as _dedup_marker on 1 = 1
        {%- endif %}
        {%- if rule.generation and ledger %}
cross join (
    select max(_dedup_generation) as _dedup_newest
    from ({{ dbt_dedup._complete_generations_sql(rule, ledger) }}) as _dedup_complete
    where _dedup_completed_at <= {{ bound }}
) as _dedup_generations
        {%- elif rule.generation %}
cross join (select max({{ rule.generation.quoted }}) as _dedup_newest from {{ rows }}) as _dedup_generations
        {%- endif %}
where not ({{ rule.is_only_marker }})
        {%- if rule.truncated_when %}
    and (_dedup_is_marker is null or not {{ dbt_dedup._is_beaten_by(rule, '_dedup_marker_') }})
        {%- endif %}
        {%- if rule.generation %}
    and coalesce({{ rule.generation.quoted }} >= _dedup_newest, true)
        {%- endif %}
    {%- endset %}
    {{ return(dbt_dedup._reading(rule, query)) }}
{% endmacro %}


{# The outputs `_dedup_marker_1` and so on: a marker's place in the order. #}
{% macro _marker_terms(rule) -%}
    {%- for term in rule.preference -%}
        {{ term.expression }} as _dedup_marker_{{ loop.index }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# Whether a row comes after the marker whose place is in the columns with that `prefix`. A tie does not. #}
{% macro _is_beaten_by(rule, prefix) -%}
(case
    {%- for term in rule.preference %}
        {%- set marker = prefix ~ loop.index %}
        {%- set row = '(' ~ term.expression ~ ')' %}
        when {{ marker }} {{ '>' if term.direction == 'desc' else '<' }} {{ row }} then true
        when {{ marker }} {{ '<' if term.direction == 'desc' else '>' }} {{ row }} then false
        when ({{ marker }} is null) <> ({{ row }} is null) then {{ row if term.nulls == 'last' else marker }} is null
    {%- endfor %}
        else false
    end)
{%- endmacro %}


{#
    The rows of the CTE `source`, with the cuts that have ended them. Markers and generations are sought in the CTE
    `all_rows`. Only `versions` has a column `at`. Each of these is NULL where there is no such cut:

    _dedup_era             the number of the first truncate after the row, in the source's order
    _dedup_truncated_at    the stamp from which a marker has beaten it
    _dedup_outdated_at     the stamp from which a later generation was complete
    _dedup_stage           the number of complete generations up to its own
    _dedup_is_complete     1 if its own is among those
    _dedup_marked_at, _dedup_copied_at   the earliest `at` of that truncate, and of those later generations
#}
{% macro _ended_rows_sql(rule, source, all_rows, ledger, bound, at=none) -%}
    {%- set stamp = rule.ingested_at -%}
    {%- set no_stamp = 'cast(null as ' ~ stamp.type ~ ')' -%}
select
    {{ source }}.*,
    {%- if rule.truncated_when %}
    _dedup_era, _dedup_marked_at, _dedup_truncated_at,
    {%- else %}
    {{ no_stamp }} as _dedup_truncated_at,
    {%- endif %}
    {%- if rule.generation %}
    _dedup_stage, _dedup_is_complete, _dedup_copied_at, _dedup_outdated_at
    {%- else %}
    {{ no_stamp }} as _dedup_outdated_at
    {%- endif %}
from {{ source }}
    {%- if rule.truncated_when %}
left join (
{{ dbt_dedup._truncates_sql(rule, all_rows, bound, at or stamp) }}
) as _dedup_truncates
    on {{ dbt_dedup._is_beaten_by(rule, '_dedup_marker_') }}
    and (_dedup_era = 1 or not {{ dbt_dedup._is_beaten_by(rule, '_dedup_previous_') }})
    {%- endif %}
    {%- if rule.generation %}
left join (
{{ dbt_dedup._generations_sql(rule, all_rows if at else source, ledger, bound, at or stamp) }}
) as _dedup_generations on {{ rule.generation.quoted }} = _dedup_generation
    {%- endif %}
{%- endmacro %}


{# One row for each place in the order that has a marker. `_dedup_previous_1` and so on give the one before. #}
{% macro _truncates_sql(rule, source, bound, at) -%}
    {%- set terms = [] -%}
    {%- for term in rule.preference -%}
        {%- do terms.append(dict(term, expression='_dedup_marker_' ~ loop.index)) -%}
    {%- endfor -%}
    {%- set place = terms | map(attribute='expression') | join(', ') -%}
    {%- set earliest_first = 'order by ' ~ dbt_dedup._order_sql(dbt_dedup._reversed(terms)) -%}
    select
        {{ place }},
        {%- for term in terms %}
        lag({{ term.expression }}) over ({{ earliest_first }}) as _dedup_previous_{{ loop.index }},
        {%- endfor %}
        row_number() over ({{ earliest_first }}) as _dedup_era,
        min(_dedup_at) as _dedup_marked_at,
        min(min(_dedup_stamp)) over (
            {{ earliest_first }} rows between current row and unbounded following
        ) as _dedup_truncated_at
    from (
        select {{ dbt_dedup._marker_terms(rule) }}, {{ at.quoted }} as _dedup_at, {{ rule.ingested_at.quoted }} as _dedup_stamp
        from {{ source }}
        where {{ rule.is_marker }} and {{ rule.ingested_at.quoted }} <= {{ bound }}
    ) as _dedup_markers
    group by {{ place }}
{%- endmacro %}


{# One row for each generation that `source` has or that is complete. #}
{% macro _generations_sql(rule, source, ledger, bound, at) -%}
    {%- set later = 'over (order by _dedup_generation rows between 1 following and unbounded following)' -%}
    select
        _dedup_generation,
        count(_dedup_completed_at) over (order by _dedup_generation rows unbounded preceding) as _dedup_stage,
        case when _dedup_completed_at is null then 0 else 1 end as _dedup_is_complete,
        min(case when _dedup_completed_at is not null then _dedup_at end) {{ later }} as _dedup_copied_at,
        min(_dedup_completed_at) {{ later }} as _dedup_outdated_at
    from (
        select _dedup_generation, min(_dedup_completed_at) as _dedup_completed_at, min(_dedup_at) as _dedup_at
        from (
            select _dedup_generation, _dedup_completed_at, null as _dedup_at
            from ({{ dbt_dedup._complete_generations_sql(rule, ledger) }}) as _dedup_complete
            where _dedup_completed_at <= {{ bound }}
            union all
            select {{ rule.generation.quoted }}, null, min({{ at.quoted }})
            from {{ source }}
            where {{ rule.generation.quoted }} is not null and {{ rule.ingested_at.quoted }} <= {{ bound }}
            group by {{ rule.generation.quoted }}
        ) as _dedup_known
        group by _dedup_generation
    ) as _dedup_each
{%- endmacro %}


{#
    The stamp from which a row can no longer bear on what readers get, as far as the rows of its key that meet `among`
    decide that. Under `fill` it bears until better rows give all that it does, and a tombstone gives every column.
    A rival of another generation may stop counting first, so it does not decide.
#}
{% macro _spent_at(rule, among) -%}
    {%- set rivals = (rule.key + ([rule.generation] if rule.generation else [])) | map(attribute='quoted') | list -%}
    {%- set among_rivals = dict(rule, window=dbt_dedup._winner_window(rivals, rule.full_order)) -%}
    {%- set among = among ~ ' and not (' ~ rule.is_only_marker ~ ')' if rule.truncated_when else among -%}
    {%- set lost_at = dbt_dedup._lost_at(among_rivals, among) -%}
    {%- set stamps = [lost_at] -%}
case
        when {{ rule.stands_alone }} then null
    {%- for column in rule.fill %}
        {%- set ends_search = '(not (' ~ rule.is_present ~ ') or ' ~ column.gives ~ ')' %}
        {%- set given_at = dbt_dedup._lost_at(among_rivals, among ~ ' and ' ~ ends_search) %}
        {%- do stamps.append('case when ' ~ ends_search ~ ' then ' ~ given_at ~ ' else ' ~ lost_at ~ ' end') %}
        when {{ ends_search }} and {{ given_at }} is null then null
    {%- endfor %}
        else {{ 'greatest(' ~ stamps | join(',\n        ') ~ ')' if rule.fill else lost_at }}
    end
{%- endmacro %}
