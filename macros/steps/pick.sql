{#
    The first step, which changes nothing. It gives the frontier that this run will publish, and:

    cutoff     the stamp before which RAW may have been purged, or none without `retention`
    withheld   for each reason why rows wait, their number
    warnings

    For a light run it also takes the only count:

    settled_rows, new_rows   the rows up to the old watermark, and from there to the new one
    checksum                 that of the live tail with the new rows
    has_backfill             some of those lie in history
    among_new_keys           a condition that all the rows of their keys meet, by which an engine can skip data, or none
#}
{% macro _pick(run) %}
    {% if run.loaded_to and run.loaded_to.types | length > 1 %}
        {% do dbt_dedup._refuse_loaded_to(run, 1) %}
    {% endif %}
    {% set found = dbt_dedup._query(dbt_dedup._pick_sql(run))[0] %}
    {% do dbt_dedup._refuse_bad_arrivals(run, found) %}
    {% set warnings = dbt_dedup._partial_tombstones(run, found) + dbt_dedup._arrival_warnings(run, found) %}

    {% set stamp = run.rule.ingested_at.quoted %}
    {% set hold = dbt_dedup._apply_backfill_policy(run, found) if run.audits else none %}
    {# Without one snapshot, that query may have read a promise of the loader and not yet all the promised rows. #}
    {% set must_count_again = not run.audits and run.loaded_to and not run.rule.engine.one_snapshot %}
    {% set limit = none %}
    {% if hold %}
        {% set limit = stamp ~ ' < ' ~ dbt_dedup._stamp(run.rule, hold.below) %}
    {% elif must_count_again %}
        {% set limit = stamp ~ ' <= ' ~ dbt_dedup._stamp(run.rule, found.candidate) %}
    {% endif %}
    {% set picked = dbt_dedup._query(dbt_dedup._pick_sql(run, limit))[0] if limit else found %}

    {# An interrupted build keeps its seam. A later one would void the hash buckets that are done. #}
    {% set seam = run.ledger.next_seam if run.ledger.batches_done or picked.seam is none else picked.seam %}
    {{ return(dict(
        dbt_dedup._frontier(run.rule, picked.candidate, seam),
        cutoff=picked.cutoff,
        withheld=[
            ("stamped later than the engine's clock", found.future_rows),
            ('younger than settle', found.unsettled_rows - found.future_rows),
            ('beyond loaded_to', found.all_rows - found.eligible_rows - found.unsettled_rows),
            ('held back by a backfill', found.eligible_rows - picked.eligible_rows if hold else 0),
        ],
        warnings=warnings + ([hold.warning] if hold else []),
        settled_rows=picked.get('settled_rows'),
        new_rows=picked.eligible_rows | int,
        checksum=picked.get('checksum'),
        has_backfill=picked.backfilled_rows > 0,
        among_new_keys=dbt_dedup._from_key_on(run.rule.shown_key[0], picked.get('lowest_key'))
    )) }}
{% endmacro %}


{# Keys are often numbered as they come, so the rows from the `lowest` new one on are few. #}
{% macro _from_key_on(column, lowest) %}
    {% if lowest is none %}
        {{ return(none) }}
    {% endif %}
    {% set bound = 'cast(' ~ dbt_dedup._text(lowest) ~ ' as ' ~ column.type ~ ')' %}
    {{ return('(' ~ column.quoted ~ ' >= ' ~ bound ~ ' or ' ~ column.quoted ~ ' is null)') }}
{% endmacro %}


{#
    Looks at the rows beyond the watermark. The candidate is the greatest stamp within the horizon, or among
    the rows that meet `limit`. The seam is NULL unless it moves forward, which it does only in an audit.
    Ranking comes in later statements, so it sees every row that the loader had promised when this one ran.
#}
{% macro _pick_sql(run, limit=none) -%}
    {%- set rule = run.rule -%}
    {%- set stamp = rule.ingested_at.quoted -%}
    {%- set clock = '(select ' ~ dbt_dedup._clock(rule) ~ ')' -%}
    {%- set settled = '(select ' ~ dbt_dedup._clock(rule, rule.settle) ~ ')' if rule.settle.amount else clock -%}
    {%- set floor = run.old.stamp if run.old.watermark else dbt_dedup._stamp(rule, dbt_dedup._minimum_stamp()) -%}
    {%- if limit -%}
        {%- set is_eligible = limit -%}
    {%- elif run.loaded_to -%}
        {#- While `loaded_to` promises nothing, a rebuild still shows what readers had. -#}
        {%- set fallback = none if run.mode.has_readers else run.inherited -%}
        {%- set is_eligible = stamp ~ ' <= ' ~ dbt_dedup._horizon_sql(rule, run.loaded_to, fallback) -%}
    {%- else -%}
        {%- set is_eligible = stamp ~ ' <= ' ~ settled -%}
    {%- endif -%}

    {%- set order_columns = rule.order_columns | map(attribute='quoted') | list -%}
    {%- set order_expressions = rule.order_by | map(attribute='expression') | reject('in', order_columns) | list -%}
    {%- set partial = dbt_dedup._partial_tombstone_conditions(rule) -%}
    {#- Only a whole number is sure to come back from its text as it was. -#}
    {%- set first_key = rule.shown_key[0] -%}
    {%- set has_numbered_key = not run.audits and first_key.name and not first_key.expression
        and dbt_dedup._type_facts({'dtype': first_key.type}).get('scale') == 0 -%}
{{ rule.with_raw }},
{%- if run.loaded_to %}
{{ dbt_dedup._loaded_to_cte(run.loaded_to) }},
{%- endif %}
arrivals as (
    select
        {%- for expression in order_expressions %}
        {#- The engine binds it here, before anything is changed, and its error quotes this line. #}
        /* order_by */ ({{ expression }}) as _dedup_match_{{ loop.index }},
        {%- endfor %}
        {%- if not run.audits %}
        {{ run.hash.sql }} as _dedup_hash,
        case when {{ dbt_dedup._has_null(rule.required | map(attribute='quoted') | list) }} then 1 end as _dedup_is_bad,
        {{ first_key.quoted if has_numbered_key else 0 }} as _dedup_key_1,
        {%- endif %}
        {{ stamp }} as _dedup_stamp,
        case when {{ is_eligible }} then 1 else 0 end as _dedup_is_eligible,
        case when {{ run.old.in_history }} then 1 else 0 end as _dedup_is_backfill,
        case when {{ partial.is_keyless }} then 1 when {{ partial.is_timeless }} then 2 end as _dedup_is_partial
    from _dedup_raw
    where {{ stamp }} > {{ floor }}
    {%- if run.memory.rows %}
    {#- RAW may have lost the newest of the kept rows. A light run takes them for a backfill, and so audits. #}
    union all
    select
        {{ 'null, ' * order_expressions | length }}{{ 'null, null, null, ' if not run.audits }}max({{ stamp }}),
        1,
        {{ 0 if run.audits else 1 }},
        null
    from ({{ run.memory.rows }}) as _dedup_kept
    where {{ stamp }} > {{ floor }} and {{ is_eligible }}
    having count(*) > 0
    {%- endif %}
),
tally as (
    select
        coalesce(max(case when _dedup_is_eligible = 1 then _dedup_stamp end), {{ floor }}) as candidate,
        count(case when _dedup_is_eligible = 1 and _dedup_is_backfill = 1 then 1 end) as backfilled_rows,
        count(case when _dedup_is_eligible = 1 and _dedup_is_partial = 1 then 1 end) as keyless_deletes,
        count(case when _dedup_is_eligible = 1 and _dedup_is_partial = 2 then 1 end) as timeless_deletes,
        count(case when _dedup_is_eligible = 1 then 1 end) as eligible_rows,
        count(case when _dedup_is_eligible = 0 and _dedup_stamp > {{ settled }} then 1 end) as unsettled_rows,
        count(case when _dedup_stamp > {{ clock }} then 1 end) as future_rows,
        count(case when _dedup_stamp = {{ clock }} then 1 end) as present_rows,
        {%- if not run.audits %}
        count(_dedup_is_bad) as bad_rows,
        min(_dedup_key_1) as lowest_key,
        coalesce(sum(case when _dedup_is_eligible = 1 then _dedup_hash end), 0) as new_hashes,
        {%- endif %}
        count(*) as all_rows
    from arrivals
)
select
    {{ dbt_dedup._stamp_text(rule, 'candidate') }} as candidate,
    backfilled_rows, keyless_deletes, timeless_deletes, eligible_rows, unsettled_rows, future_rows, present_rows, all_rows,
    {{ dbt_dedup._cutoff_sql(rule) }} as cutoff,
    {{ '(select answers from _dedup_loader)' if run.loaded_to else 1 }} as answers,
    {{ '(select known from _dedup_loader)' if run.loaded_to and not run.loaded_to.kind else 0 }} as unusable,
{%- if run.audits %}
    {{ dbt_dedup._next_seam_sql(rule, run.ledger.next_seam) }} as seam,
    {#- Statistics can answer a test of one column, and not an `or` of several. #}
    {%- for column in rule.required %}
    (select count(*) from _dedup_raw where {{ column.quoted }} is null) {{ 'as bad_rows' if loop.last else '+' }}
    {%- endfor %}
from tally
cross join (
    select max({{ rule.seam.quoted }}) as newest
    from _dedup_raw
    where ({{ stamp }} <= {{ floor }} or {{ is_eligible }})
    {%- if run.ledger.next_seam %}
        and {{ dbt_dedup._seam_is(rule, rule.seam, '>=', run.ledger.next_seam) }}
    {%- endif %}
) as covered
{%- else %}
    {%- set old_checksum = 'cast(' ~ dbt_dedup._text(run.ledger.checksum) ~ ' as ' ~ rule.engine.checksum_type ~ ')' %}
    {{ dbt_dedup._as_text(old_checksum ~ ' + new_hashes') }} as checksum,
    {#- A row with no stamp counts as settled here, so the total is off and an audit finds it. #}
    (select count(*) from _dedup_raw) - all_rows as settled_rows,
    {{ dbt_dedup._as_text('lowest_key') if has_numbered_key else 'null' }} as lowest_key,
    null as seam,
    bad_rows
from tally
{%- endif %}
{%- endmacro %}


{#
    The text of the seam, if that moves on from `last_seam`. It trails the `newest` covered row by `live_window`.
    A row from the future counts only as far as the `candidate`.
#}
{% macro _next_seam_sql(rule, last_seam) %}
    {% set newest_seam = dbt_dedup._local_time(rule.timezone, rule.seam, 'newest') %}
    {% set newest_stamp = dbt_dedup._local_time(rule.timezone, rule.ingested_at, 'candidate') %}
    {% set window_start = dbt_dedup._minus('least(' ~ newest_seam ~ ', ' ~ newest_stamp ~ ')', rule.live_window) %}
    {% set seam = dbt_dedup._partition_start(rule.partition, window_start) %}
    {% set moves_on = 'newest is not null'
        ~ (' and ' ~ seam ~ ' > ' ~ dbt_dedup._bound(last_seam) if last_seam else '') %}
    {{ return(dbt_dedup._bound_text('case when ' ~ moves_on ~ ' then ' ~ seam ~ ' end')) }}
{% endmacro %}


{# The CTE `_dedup_loader`: one row that sums up what the setting `loaded_to` gives. #}
{% macro _loaded_to_cte(loaded_to) -%}
_dedup_loader as (
    select count(*) as answers, count(loaded_to) as known{{ ', max(loaded_to) as loaded_to' if loaded_to.kind }}
    from (
{{ loaded_to.query }}
    ) as loader (loaded_to)
)
{%- endmacro %}


{#
    The latest stamp that may be covered, by the clock, `settle` and `_dedup_loader`. While `loaded_to` is NULL,
    it is `fallback`. As a subquery, the clock is converted once and not for every row.
#}
{% macro _horizon_sql(rule, loaded_to, fallback=none) -%}
    {%- set clock = dbt_dedup._clock(rule, rule.settle) -%}
    {%- if not loaded_to -%}
(select {{ clock }})
    {%- elif not loaded_to.kind -%}
{{ dbt_dedup._stamp(rule, fallback) }}
    {%- else -%}
        {%- set promised = dbt_dedup._comparable_time(rule.timezone, rule.ingested_at, 'loaded_to', loaded_to.kind) -%}
(
        select case when known = 0 then {{ dbt_dedup._stamp(rule, fallback) }} else least({{ clock }}, {{ promised }}) end
        from _dedup_loader
    )
    {%- endif -%}
{%- endmacro %}
