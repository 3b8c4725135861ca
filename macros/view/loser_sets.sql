{# HIST and LIVE hold facts: a loser's `carried` columns, and `_lost_at`. #}

{#
    Where a query may see each table as of another moment, it could meet the sets of two builds. There
    they have a further column, named after their build, and a view of another build fails for lack of it.
#}
{% macro _build_mark(m) %}
    {{ return(none if m.engine.one_snapshot else '_dedup_build_' ~ m.build) }}
{% endmacro %}


{# The select list of a loser set, and its `width`. #}
{% macro _fact_columns(m) %}
    {% set mark = dbt_dedup._build_mark(m) %}
    {% set outputs = m.carried | map(attribute='quoted') | list + ['_lost_at'] + (['0 as ' ~ mark] if mark else []) %}
    {{ return({'sql': outputs | join(', '), 'width': outputs | length}) }}
{% endmacro %}


{# Creates the set `role` from the facts in `source`. #}
{% macro _new_loser_set_sql(m, role, source) %}
    {% set query = 'select ' ~ dbt_dedup._fact_columns(m).sql ~ '\nfrom ' ~ source ~ '\norder by ' ~ m.seam.quoted %}
    {{ return(
        dbt_dedup._fenced_ddl_sql(m, [dbt_dedup._replace_table_sql(m.helpers[role], query)])
        + adapter.dispatch('organize', 'dbt_dedup')(m, role, true)
    ) }}
{% endmacro %}


{# The FROM and WHERE clauses for the facts of `source` that `other` lacks. #}
{% macro _facts_missing_from(m, source, other) -%}
    {%- set columns = m.carried + [{'quoted': '_lost_at'}] -%}
from {{ source }}
left join (
    select {% for column in columns %}{{ column.quoted }} as _dedup_match_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %} from {{ other }}
) as _dedup_other
    {%- for column in columns %}
    {%- set other = '_dedup_match_' ~ loop.index %}
    {{ 'on' if loop.first else 'and' }} {{ column.quoted ~ ' = ' ~ other if loop.last or column in m.id else dbt_dedup._same(column.quoted, other) }}
    {%- endfor %}
where _dedup_match_1 is null
{%- endmacro %}


{#
    A loser can be in both sets. HIST can hold it twice only if a partition that was
    frozen later held a better row with an earlier stamp, and otherwise needs no `distinct`.
#}
{% macro _count_losers_sql(m, bound, live=none) -%}
    {%- set id, hist = dbt_dedup._names(m.id), m.helpers.hist ~ ' where _lost_at <= ' ~ bound -%}
select count(*) as losers
from (
    select {{ 'distinct ' if not m.seam_in_key and m.seam.name != m.ingested_at.name }}{{ id }} from {{ hist }}
    union all
    select {{ id }}
    from {{ live or m.helpers.live }} as _dedup_live
    where _lost_at <= {{ bound }} and not exists (
        select 1 from {{ hist }}{% for column in m.id %} and {{ column.quoted }} = _dedup_live.{{ column.quoted }}{% endfor %}
    )
) as loser_ids
{%- endmacro %}


{# Whether RAW has only grown, and LIVE is the table that the last run published. #}
{% macro _is_ordinary(start, count) %}
    {{ return(count.only_grew and start.state.row_count is not none and start.state.get('live_rows') == start.state.row_count) }}
{% endmacro %}


{#
    `_check_ids` for losers that a run is about to store, beside those in `stored`. On an ordinary day
    only what is new is compared with the rest: losers that LIVE lacks, and rows that are new or about to be frozen.
#}
{% macro _check_losers(start, pick, count, losers, stored, facts=[]) %}
    {% set m, state = start.m, start.state %}
    {% set recent = [dbt_dedup._stamped_after(m, state.covered_to)] + ([dbt_dedup._in_ranges(m, count.ranges)] if count.ranges else []) if stored else [] %}
    {% set are_few = count.covered_rows - count.settled_rows + count.dirty_rows <= 1000000 %}
    {{ return(dbt_dedup._check_ids(m, pick.candidate, losers, stored, m.helpers.live, recent if dbt_dedup._is_ordinary(start, count) else none, facts, are_few)) }}
{% endmacro %}


{# The same for staged losers. It stops the run if their ids cannot be trusted. #}
{% macro _require_sound_ids(start, pick, count, losers, stored, facts=[]) %}
    {% set m, found = start.m, dbt_dedup._check_losers(start, pick, count, losers, stored, facts) %}
    {% if found.fault %}
        {% do dbt_dedup._send(m, [dbt_dedup._drop_sql(m.helpers.stage)]) %}
        {% do dbt_dedup._stop(m, found.fault ~ ' Nothing was published. ' ~ found.remedy) %}
    {% endif %}
    {{ return(found) }}
{% endmacro %}
