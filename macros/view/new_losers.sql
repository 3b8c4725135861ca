{#
    What a light run does in the place of `_refresh_live`: it adds the losers that the new rows make, and removes none.
    No stored fact changes, since a new row is stamped later than any that has beaten a stored loser.
#}
{% macro _extend_live(run, pick, count) %}
    {% set unchanged = dbt_dedup._unchanged_live(pick, count) %}
    {% if not pick.new_rows %}
        {{ return(unchanged) }}
    {% endif %}

    {% set live = run.work.live %}
    {% set facts = dbt_dedup._facts_in(run, '_dedup_losers') %}
    {% set rows -%}
{{ dbt_dedup._id_copies_sql(run.rule, {
    'losers': '(\n' ~ dbt_dedup._new_losers_sql(run, pick) ~ '\n) as _dedup_found',
    'covers': pick.covers,
    'stored': [run.work.hist, live],
    'proven': live,
    'recent': [run.old.is_beyond],
    'are_few': pick.new_rows <= 1000000,
}) }}
{{ dbt_dedup._fenced_rows_sql(dbt_dedup._id_guard_sql(run.rule), facts.rows, facts.columns | length) }}
    {%- endset %}
    {% set insert = {'kind': 'insert', 'target': live, 'rows': rows, 'columns': facts.columns} %}
    {{ return(dict(
        unchanged,
        writes=dbt_dedup._opening_record(run, {'row_count': 'null'}) + [insert],
        record={'row_count': dbt_dedup._rows_in(live)}
    )) }}
{% endmacro %}


{# The losers that are new themselves, or that a new row has beaten. #}
{% macro _new_losers_sql(run, pick) -%}
    {%- set rule = run.rule -%}
    {%- set keys = [dbt_dedup._keys_sql(rule.key, '_dedup_raw', run.old.is_beyond ~ ' and ' ~ pick.covers)] -%}
    {%- set conditions = [pick.covers, pick.in_tail if rule.seam_in_key else none, pick.among_new_keys] -%}
{{ dbt_dedup._ranking_sql(rule, conditions, keys, [rule.ingested_at.quoted ~ ' as _dedup_stamp']) }}
select {{ dbt_dedup._names(rule.carried) }}, _lost_at
from _dedup_ranked
where _dedup_rank > 1 and (_dedup_stamp > {{ run.old.stamp }} or _lost_at > {{ run.old.stamp }})
{%- endmacro %}
