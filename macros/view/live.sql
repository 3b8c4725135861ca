{#
    Brings LIVE up to date: the losers of every key that has a row in the live tail, ranked with its rows in history.
    It returns some fields of what `_publication` takes, and:

    losers     their number in both sets
    adoption   for a LIVE that the engine maintains, the statements that give it its usual name after a swap
#}
{% macro _refresh_live(run, pick, count, history) %}
    {% set ledger = run.ledger %}
    {% set live = run.work.live %}
    {% set counting = dbt_dedup._count_losers_sql(run.rule, run.work.hist, '_dedup_losers', pick.stamp) %}
    {% set all_losers = '(' ~ counting ~ ') as all_losers' %}

    {% set has_no_news = pick.watermark == ledger.covered_to and not history.batches and not count.damaged %}
    {% set confirmed = dbt_dedup._confirm_live(run, pick, count, all_losers)
        if has_no_news and ledger.side != 'missing'
        else none %}
    {% set found = confirmed or dbt_dedup._stage_live(run, pick, count, history, all_losers) %}
    {% set ranked = dict(
        dbt_dedup._unchanged_live(pick, count),
        revised=count.is_unusual or live.identifier not in run.kinds,
        tables=['hist'],
        scratch=[] if confirmed else [run.work.stage],
        losers=found.all_losers
    ) %}
    {% set maintained = adapter.dispatch('maintain_live', 'dbt_dedup')(dbt_dedup._start_for_engine(run), pick, count) %}
    {% if maintained %}
        {{ return(dict(ranked, **maintained)) }}
    {% endif %}

    {% if not confirmed %}
        {% do dbt_dedup._write(run, dbt_dedup._store_live(run, found.staged, history)) %}
    {% endif %}
    {% set was_tampered = ledger.side == 'miscounted' and run.mode.has_readers %}
    {{ return(dict(
        ranked,
        record={} if confirmed and ledger.side == 'intact' else {'row_count': found.losers | int},
        revised=count.is_unusual or ledger.side != 'intact',
        tables=['hist', 'live'],
        warnings=[dbt_dedup._tampering(dbt_dedup._miscount(live, ledger.row_count))] if was_tampered else []
    )) }}
{% endmacro %}


{# What `_refresh_live` returns if it has nothing to write. #}
{% macro _unchanged_live(pick, count) %}
    {{ return({
        'watermark': pick.watermark,
        'covered_rows': count.covered_rows,
        'writes': [],
        'record': {},
        'clears_marks': false,
        'revised': false,
        'tables': ['hist', 'live'],
        'scratch': [],
        'warnings': [],
        'damage': [],
        'losers': none,
        'adoption': none,
    }) }}
{% endmacro %}


{#
    With nothing new, LIVE need not be written: on an ordinary day it is trusted, and otherwise compared with a ranking.
    Returns its `losers` and the output `all_losers`, or none if it differs.
#}
{% macro _confirm_live(run, pick, count, all_losers) %}
    {% set live = run.work.live %}
    {% if dbt_dedup._is_ordinary(run, count) %}
        {% set found = dbt_dedup._query('with _dedup_losers as (select * from ' ~ live ~ ')\nselect ' ~ all_losers)[
            0
        ] %}
        {{ return(dict(found, losers=run.ledger.side_rows)) }}
    {% endif %}
    {% set losers = '(\n' ~ dbt_dedup._live_losers_sql(run, pick, count) ~ '\n) as _dedup_found' %}
    {% set unstored = dbt_dedup._rows_in(dbt_dedup._facts_missing_from(run.rule, '_dedup_losers', live))
        ~ ' as unstored' %}
    {% set found = dbt_dedup._check_losers(run, pick, count, losers, [run.work.hist], [all_losers, unstored]) %}
    {% set is_the_same = not found.unstored and found.losers == run.ledger.side_rows %}
    {{ return(found if is_the_same and not found.fault else none) }}
{% endmacro %}


{# Stages LIVE's facts, unless `history` has. Returns where they are `staged`, and what `_check_ids` finds of them. #}
{% macro _stage_live(run, pick, count, history, all_losers) %}
    {% if not history.live %}
        {% set rows = dbt_dedup._live_losers_sql(run, pick, count) %}
        {% do dbt_dedup._write(run, [{'kind': 'stage', 'rows': rows, 'width': run.rule.carried | length + 1}]) %}
    {% endif %}
    {% set staged = history.live or run.work.stage %}
    {# The ids of a HIST that this run made whole have just been checked. #}
    {% set stored = [] if run.mode.starts_blank else [run.work.hist] %}
    {{ return(dict(dbt_dedup._require_sound_ids(run, pick, count, staged, stored, [all_losers]), staged=staged)) }}
{% endmacro %}


{#
    The frontier whose tail LIVE ranks. Where a query may pair an older HIST with a newer LIVE,
    LIVE forgets a key one run after HIST has taken it.
#}
{% macro _live_frontier(run, pick) %}
    {{ return(pick if run.rule.engine.one_snapshot or run.old.watermark is none else run.old) }}
{% endmacro %}


{# Queries for at least those keys of that tail that have a loser. #}
{% macro _live_keys(run, pick, count) %}
    {% set key = run.rule.key %}
    {% if dbt_dedup._is_ordinary(run, count) %}
        {# Such a key has a new row, or is in LIVE already. #}
        {% set is_new = run.old.is_beyond ~ ' and ' ~ pick.covers %}
        {{ return([dbt_dedup._keys_sql(key, '_dedup_raw', is_new), dbt_dedup._keys_sql(key, run.work.live)]) }}
    {% endif %}
    {{ return(
        [dbt_dedup._keys_sql(key, '_dedup_raw', dbt_dedup._live_frontier(run, pick).in_tail ~ ' and ' ~ pick.covers)]
    ) }}
{% endmacro %}


{# The output `_dedup_is_live` of a ranking: whether the key has a row in that tail. #}
{% macro _is_live_key(run, pick) -%}
max(case when {{ dbt_dedup._live_frontier(run, pick).in_tail }} then 1 else 0 end)
            over (partition by {{ dbt_dedup._names(run.rule.key) }}) as _dedup_is_live
{%- endmacro %}


{% macro _live_losers_sql(run, pick, count) -%}
    {%- set rule = run.rule -%}
    {%- set frontier = dbt_dedup._live_frontier(run, pick) -%}
    {%- set tail_has_whole_keys = rule.seam_in_key or frontier.seam is none -%}
    {%- if tail_has_whole_keys -%}
        {%- set keys = dbt_dedup._live_keys(run, pick, count) if dbt_dedup._is_ordinary(run, count) else none -%}
        {{ return(dbt_dedup._losers_sql(rule, [frontier.in_tail, pick.covers], keys)) }}
    {%- endif -%}
{{ dbt_dedup._ranking_sql(rule, [pick.covers], dbt_dedup._live_keys(run, pick, count), [dbt_dedup._is_live_key(run, pick)]) }}
select {{ dbt_dedup._names(rule.carried) }}, _lost_at
from _dedup_ranked
where _dedup_rank > 1 and _dedup_is_live = 1
{%- endmacro %}


{#
    Writes that give LIVE the facts in `staged`. The ledger forgets its count until the publication, so that a kill
    is not taken for tampering. A batch of `history` has done that already.
#}
{% macro _store_live(run, staged, history) %}
    {% set live = run.work.live %}
    {% set forgetting = [] if history.batches else [dbt_dedup._record(run, run.work.ledger, {'row_count': 'null'})] %}
    {% if run.ledger.side == 'missing' %}
        {# It comes back with its rows, since an empty one would let the view answer with duplicates. #}
        {% set other_kind = [] if run.mode.starts_blank else dbt_dedup._drops([live], run.kinds) %}
        {{ return(forgetting + other_kind + dbt_dedup._new_loser_set(run, 'live', live, staged)) }}
    {% endif %}
    {% set facts = dbt_dedup._facts_in(run, staged) %}
    {{ return(forgetting + [
        {'kind': 'overwrite', 'target': live, 'role': 'live', 'rows': facts.rows, 'width': facts.columns | length},
        {'kind': 'organize', 'target': live, 'role': 'live', 'is_new': false},
    ]) }}
{% endmacro %}
