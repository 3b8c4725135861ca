{#
    Step 4 under `on_purge: keep`. RAW's winners go into the helper `kept` first, and the table is made from that alone.
    Both macros return the table's `statements`, what else to `record`, whether the table is `revised`, and `warnings`.
#}

{# For a first build or a rebuild. Without the count of kept rows, the present ledger sends the next run here too. #}
{% macro _keep_all(start, pick) %}
    {% set m, kept = start.m, start.m.own.kept %}
    {% set warnings = dbt_dedup._check_carried_rows(start, pick) %}
    {% set retirement = adapter.dispatch('retire_helpers', 'dbt_dedup')(dict(m, helpers=m.own)) if kept.identifier in start.kinds else [] %}
    {% do dbt_dedup._send(m,
        [dbt_dedup._record_sql(dict(m, helpers=m.own), {'row_count': 'null'})]
        + dbt_dedup._fenced_ddl_sql(m, retirement + [dbt_dedup._replace_table_sql(kept, dbt_dedup._to_keep_sql(start, pick) ~ '\norder by ' ~ m.ingested_at.quoted)])
        + adapter.dispatch('organize', 'dbt_dedup')(m, 'kept', true)
    ) %}
    {% set winners = dbt_dedup._winners_sql(dbt_dedup._reading_kept(m), dbt_dedup._stamped_by(m, pick.candidate)) %}
    {% set statements = adapter.dispatch('create_table', 'dbt_dedup')(start, winners ~ '\norder by ' ~ m.ingested_at.quoted) %}
    {{ return({'statements': dbt_dedup._fenced_ddl_sql(m, statements), 'record': dbt_dedup._kept_count(m), 'revised': true, 'warnings': warnings}) }}
{% endmacro %}


{# For the keys that the queries `changed` give. Replaced rows expire along the way. #}
{% macro _keep_changes(start, pick, count, changed) %}
    {% set m, state, kept = start.m, start.state, start.m.own.kept %}
    {% if not changed %}
        {{ return({'statements': [], 'record': {}, 'revised': count.forced, 'warnings': []}) }}
    {% endif %}
    {% set keys, replace_rows = dbt_dedup._stage_keys(m, changed), adapter.dispatch('replace_rows', 'dbt_dedup') %}
    {# These rows are made from the ones that they replace, which an engine may delete first. #}
    {% do dbt_dedup._send(m, dbt_dedup._fenced_ddl_sql(m, [dbt_dedup._replace_table_sql(m.next.to_keep, dbt_dedup._to_keep_sql(start, pick, keys))])) %}
    {% set as_table = dict(
        m, helpers=dict(m.helpers, model=kept), key=m.shown_key, shown=start.kept.columns + [{'name': '_dedup_lost_at', 'quoted': '_dedup_lost_at'}], finished_at=none
    ) %}
    {% set expiry = 'delete from ' ~ kept ~ '\nwhere _dedup_lost_at <= ' ~ dbt_dedup._stamp(m, [pick.cutoff, state.covered_to] | min) ~ '\n    and ' ~ dbt_dedup._is_held(m) %}
    {% set winners = dbt_dedup._winners_sql(dbt_dedup._reading_kept(m), dbt_dedup._stamped_by(m, pick.candidate), keys) %}
    {{ return({
        'statements': [dbt_dedup._record_sql(m, {'writing': 'true', 'stored_rows': 0})]
            + replace_rows(as_table, keys, '1 = 1', 'select * from ' ~ m.next.to_keep)
            + replace_rows(dict(m, key=dbt_dedup._on_model(m, m.shown_key)), keys, '1 = 1', winners)
            + [expiry] + adapter.dispatch('organize', 'dbt_dedup')(m, 'kept', false),
        'record': dbt_dedup._kept_count(m),
        'revised': count.forced or count.is_unusual and dbt_dedup._query(dbt_dedup._unknown_winners_sql(start, keys)) != [],
        'warnings': [],
    }) }}
{% endmacro %}


{% macro _kept_count(m) %}
    {{ return({'row_count': '(select count(*) from ' ~ m.own.kept ~ ')'}) }}
{% endmacro %}


{#
    What the helper should hold, of `keys` if given: all that it has, and the winners at the candidate. A row gets its
    `_dedup_lost_at`, and so can expire, only when a newly covered row replaces it. One that another rule demotes stays.
#}
{% macro _to_keep_sql(start, pick, keys=none) -%}
    {%- set m, names = start.m, dbt_dedup._names(start.kept.columns) -%}
    {%- set covered = dbt_dedup._stamped_by(m, pick.candidate) -%}
{{ m.with_raw }},
{{ dbt_dedup._remembered_cte(m, start.kept, covered, keys) }},
_dedup_ranked as (
    select _dedup_remembered.*, {{ dbt_dedup._lost_at(m, covered) }} as _dedup_stamp
    from _dedup_remembered
)
select
    {{ names }},
    case
        when _dedup_stamp is null or {{ dbt_dedup._stands_alone(m) }} or not ({{ covered }}) then null
        when _dedup_stamp > {{ dbt_dedup._stamp(m, dbt_dedup._last_watermark(start)) }} then _dedup_stamp
        else _dedup_lost_at
    end as _dedup_lost_at
from _dedup_ranked
where _dedup_is_kept = 1 or _dedup_stamp is null or {{ dbt_dedup._stands_alone(m) }}
{%- endmacro %}


{# A row if RAW now has a winner at the old watermark that was not kept, value for value. A purge alone leaves none. #}
{% macro _unknown_winners_sql(start, keys) -%}
    {%- set m, settled = start.m, dbt_dedup._stamped_by(start.m, start.state.covered_to) -%}
    {%- set hash = dbt_dedup._row_hash(m, m.columns | map(attribute='quoted') | list) -%}
{{ m.with_raw }},
{{ dbt_dedup._remembered_cte(m, start.kept, settled, keys) }},
_dedup_ranked as (
    select _dedup_remembered.*, {{ dbt_dedup._rank(m) }} as _dedup_rank from _dedup_remembered where {{ settled }}
)
select 1 as found from (
    select {{ hash }} as _dedup_hash from _dedup_ranked where _dedup_rank = 1
    except
    select {{ hash }} from _dedup_copies where _dedup_copy > 0
) as _dedup_unknown
limit 1
{%- endmacro %}


{# Says what a rebuild does to the rows that it carries forward. New SQL cannot be applied to them, which a warning says if it shows. #}
{% macro _check_carried_rows(start, pick) %}
    {% set m, old = start.m, start.present.state %}
    {% if dbt_dedup._discards(m) and start.swapping %}
        {% do dbt_dedup._progress(m, 'discarding the kept rows, as the var dedup_discard asks') %}
    {% endif %}
    {% for source, columns in start.kept.sources %}
        {% do dbt_dedup._progress(m, 'adopting the rows of the table ' ~ source.identifier) if source.identifier == m.relation.identifier %}
        {% for column in m.columns if not dbt_dedup._as_found_in(m, columns, column) %}
            {% do dbt_dedup._progress(m, "the column '" ~ column.name ~ "' is NULL in the rows of " ~ source.identifier ~ ' that RAW no longer has') %}
        {% endfor %}
    {% endfor %}
    {% if not start.kept.sql or not old or old.rule.sql == m.rule.sql %}
        {{ return([]) }}
    {% endif %}
    {% set is_young = m.ingested_at.quoted ~ ' >= ' ~ dbt_dedup._stamp(m, pick.cutoff) %}
    {% set strays = dbt_dedup._query(
        m.with_raw ~ ',\n' ~ dbt_dedup._remembered_cte(m, start.kept, is_young) ~ '\nselect count(*) as strays from _dedup_remembered where _dedup_copy > 0 and ' ~ is_young
    )[0].strays %}
    {{ return([
        dbt_dedup._figure(strays) ~ " kept rows are younger than retention, yet the model's new SQL does not give them. They stay. If it was"
        ~ ' meant to drop or change them, delete them from ' ~ m.own.kept.identifier ~ ' and from the model, and run it again.'
    ] if strays else []) }}
{% endmacro %}
