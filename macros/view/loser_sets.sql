{# HIST and LIVE hold facts: a loser's `carried` columns, and `_lost_at`. #}

{#
    Where a query may see each table as of another moment, it could meet the sets of two builds. There
    they have a further column, named after their build, and a view of another build fails for lack of it.
#}
{% macro _build_mark(run) %}
    {{ return(none if run.rule.engine.one_snapshot else '_dedup_build_' ~ run.build) }}
{% endmacro %}


{# The facts in `source` as a loser set holds them: the query `rows`, and its `columns`. #}
{% macro _facts_in(run, source) %}
    {% set columns = dbt_dedup._loser_columns(run.rule) %}
    {% set mark = dbt_dedup._build_mark(run) %}
    {{ return({
        'rows': 'select ' ~ dbt_dedup._names(columns) ~ (', 0 as ' ~ mark if mark else '') ~ '\nfrom ' ~ source,
        'columns': columns + ([{'quoted': mark}] if mark else []),
    }) }}
{% endmacro %}


{#
    Writes that create `table`, the set `role`, from the facts in `source`.
    They are sorted, so that a filter on the seam prunes them too, and their columns compress well.
#}
{% macro _new_loser_set(run, role, table, source) %}
    {% set rows = dbt_dedup._facts_in(run, source).rows ~ '\norder by ' ~ run.rule.seam.quoted %}
    {{ return([
        {'kind': 'replace', 'target': table, 'rows': rows},
        {'kind': 'organize', 'target': table, 'role': role, 'is_new': true},
    ]) }}
{% endmacro %}


{# What follows `from` to give the facts of `source` that `other` lacks. It ends in a `where` clause. #}
{% macro _facts_missing_from(rule, source, other) -%}
    {%- set columns = dbt_dedup._loser_columns(rule) -%}
{{ source }}
left join (
    select
        {%- for column in columns %}
        {{ column.quoted }} as _dedup_match_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ other }}
) as _dedup_other
    {%- for column in columns %}
        {%- set match = '_dedup_match_' ~ loop.index %}
        {%- set is_never_null = loop.last or column in rule.id %}
    {{ 'on' if loop.first else 'and' }} {{ column.quoted ~ ' = ' ~ match if is_never_null else dbt_dedup._same(column.quoted, match) }}
    {%- endfor %}
where _dedup_match_1 is null
{%- endmacro %}


{# The number of `losers` in `hist` and `live` at the stamp `bound`. A loser can be in both. #}
{% macro _count_losers_sql(rule, hist, live, bound) -%}
    {%- set id = dbt_dedup._names(rule.id) -%}
    {#- HIST has a loser twice only if a partition that was frozen later held a better row with an earlier stamp. -#}
    {%- set may_repeat = not rule.seam_in_key and rule.seam.name != rule.ingested_at.name -%}
select count(*) as losers
from (
    select {{ 'distinct ' if may_repeat }}{{ id }} from {{ hist }} where _lost_at <= {{ bound }}
    union all
    select {{ id }}
    from {{ live }} as _dedup_live
    where _lost_at <= {{ bound }} and not exists (
        select 1 from {{ hist }} where _lost_at <= {{ bound }}
        {%- for column in rule.id %} and {{ column.quoted }} = _dedup_live.{{ column.quoted }}{% endfor %}
    )
) as loser_ids
{%- endmacro %}


{# Whether RAW has only grown, and LIVE is the table that the last run published. #}
{% macro _is_ordinary(run, count) %}
    {{ return(count.only_grew and run.ledger.side == 'intact') }}
{% endmacro %}


{#
    `_check_ids` for `losers` that a run is about to store, beside those in the tables `stored`. On an ordinary day only
    what is new is compared with the rest: losers that LIVE lacks, and rows that are new or about to be frozen.
#}
{% macro _check_losers(run, pick, count, losers, stored, facts=[]) %}
    {% set check = {'losers': losers, 'covers': pick.covers, 'stored': stored, 'facts': facts} %}
    {% if dbt_dedup._is_ordinary(run, count) %}
        {% set freezing = [dbt_dedup._in_ranges(run.rule, run.rule.seam, count.ranges)] if count.ranges else [] %}
        {% set recent_rows = count.covered_rows - count.settled_rows + count.dirty_rows %}
        {% do check.update(
            proven=run.work.live,
            recent=[run.old.is_beyond] + freezing if stored else [],
            are_few=recent_rows <= 1000000
        ) %}
    {% endif %}
    {{ return(dbt_dedup._check_ids(run.rule, check)) }}
{% endmacro %}


{# The same for staged losers. It stops the run if their ids cannot be trusted. #}
{% macro _require_sound_ids(run, pick, count, losers, stored, facts=[]) %}
    {% set found = dbt_dedup._check_losers(run, pick, count, losers, stored, facts) %}
    {% if found.fault %}
        {% set message = dbt_dedup._explain_bad_ids(run.rule, pick.covers, found) %}
        {% do dbt_dedup._write(run, [{'kind': 'drop', 'target': run.work.stage, 'fence': none}]) %}
        {% do dbt_dedup._stop(run, message) %}
    {% endif %}
    {{ return(found) }}
{% endmacro %}
