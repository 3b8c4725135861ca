{#
    Records the generations that are now complete, and returns whether a cut may have moved. Then any key may change.
    `doubt` is from `_doubt`, or none for a build.
#}
{% macro _move_cuts(run, pick, doubt) %}
    {% set rule = run.rule %}
    {% set has_no_news = pick.watermark == run.old.watermark and not run.audits %}
    {% if not rule.has_cuts or has_no_news %}
        {{ return(false) }}
    {% elif run.mode.starts_blank %}
        {% do dbt_dedup._write(run, dbt_dedup._record_generations(run, pick)) if rule.generation %}
        {{ return(true) }}
    {% endif %}

    {% set found = dbt_dedup._query(dbt_dedup._moved_cuts_sql(run, pick, doubt))[0] %}
    {% if found.generations %}
        {# Should this run die, the mark makes the next one rank every key in its place. #}
        {% set mark = dbt_dedup._record(run, run.work.ledger, {'writing': 'true'}) %}
        {% do dbt_dedup._write(run, [mark] + dbt_dedup._record_generations(run, pick)) %}
    {% endif %}
    {% if found.generations or found.markers %}
        {% set cause = 'the complete generations have changed' if found.generations else 'of a truncate' %}
        {% do dbt_dedup._progress(rule.name, 'ranking every key, because ' ~ cause) %}
    {% endif %}
    {{ return(found.generations > 0 or found.markers > 0) }}
{% endmacro %}


{# The number of `markers` that are new or in doubt, and of `generations` that have become complete or are gone. #}
{% macro _moved_cuts_sql(run, pick, doubt) -%}
    {%- set rule = run.rule -%}
    {%- set is_unseen = '(' ~ run.old.is_beyond ~ (' or ' ~ doubt.in_raw if doubt else '') ~ ') and ' ~ pick.covers -%}
{{ dbt_dedup._with_known_rows(run) }}
select
    {%- if rule.truncated_when %}
    (select count(*) from _dedup_known where {{ rule.is_marker }} and {{ is_unseen }}) as markers,
    {%- else %}
    0 as markers,
    {%- endif %}
    {%- if rule.generation %}
    (
        select count(*)
        from ({{ dbt_dedup._loaded_generations_sql(rule) }}) as loaded
        full outer join (
            select definition, counted_to from {{ run.work.ledger }} where entry = 'generation'
        ) as recorded on loaded.definition = recorded.definition
        where counted_to is null and last_stamp <= {{ pick.stamp }}
            or counted_to > {{ run.old.stamp }} and counted_to <= {{ pick.stamp }}
            {%- if not run.store.outlives_raw %}
            or last_stamp is null
            {%- endif %}
    ) as generations
    {%- else %}
    0 as generations
    {%- endif %}
{%- endmacro %}


{# The opening of a statement in which `_dedup_known` is RAW and the kept rows. A row may be in it twice. #}
{% macro _with_known_rows(run) -%}
    {%- set names = dbt_dedup._names(run.rule.columns) -%}
{{ run.rule.with_raw }},
_dedup_known as {{ run.rule.engine.inlined_cte }}(
    select {{ names }} from _dedup_raw
    {%- if run.memory.rows %}
    union all
    select {{ names }} from ({{ run.memory.rows }}) as _dedup_kept
    {%- endif %}
)
{%- endmacro %}


{# Each generation in `_dedup_known`, as the text `definition`, with its `last_stamp`, covered or not. #}
{% macro _loaded_generations_sql(rule) -%}
select
            {{ dbt_dedup._generation_text(rule, rule.generation.quoted) }} as definition,
            max({{ rule.ingested_at.quoted }}) as last_stamp
        from _dedup_known
        where {{ rule.generation.quoted }} is not null
        group by {{ rule.generation.quoted }}
{%- endmacro %}


{#
    Writes that make the ledger list the complete generations, each with the stamp from which it is: that of its last
    row. A record never changes, so a generation stays complete when more of it comes, and a rebuild takes it over,
    unless its watermark is earlier.
    Where the model mirrors RAW, a generation that has left RAW no longer ends those before it.
#}
{% macro _record_generations(run, pick) %}
    {% set rule = run.rule %}
    {% set ledger = run.work.ledger %}
    {% set columns = [{'quoted': 'entry'}, {'quoted': 'definition'}, {'quoted': 'counted_to'}] %}
    {% set recorded = 'select definition from ' ~ ledger ~ " where entry = 'generation'" %}
    {% set writes = [] %}

    {% set served = run.served.ledger %}
    {% set takes_over = run.mode.swaps and run.inherited is not none and not run.discards
        and served.parts.get('generation') == rule.parts.generation %}
    {% if takes_over %}
        {% set rows = 'select entry, definition, counted_to from ' ~ served.table
            ~ " where entry = 'generation' and counted_to <= " ~ pick.stamp %}
        {% do writes.append({'kind': 'insert', 'target': ledger, 'columns': columns, 'rows': rows}) %}
    {% endif %}

    {% set completed -%}
{{ dbt_dedup._with_known_rows(run) }}
select {{ dbt_dedup._as_text("'generation'") }} as entry, loaded.definition, last_stamp as counted_to
from ({{ dbt_dedup._loaded_generations_sql(rule) }}) as loaded
left join ({{ recorded }}) as recorded on loaded.definition = recorded.definition
where last_stamp <= {{ pick.stamp }} and recorded.definition is null
    {%- endset %}
    {% do writes.append({'kind': 'insert', 'target': ledger, 'columns': columns, 'rows': completed}) %}

    {% if not run.store.outlives_raw and (takes_over or not run.mode.starts_blank) %}
        {% set gone -%}
{{ dbt_dedup._with_known_rows(run) }}
{{ recorded }}
except
select definition from ({{ dbt_dedup._loaded_generations_sql(rule) }}) as loaded
        {%- endset %}
        {% do writes.append({
            'kind': 'delete', 'target': ledger, 'where': "entry = 'generation'",
            'among': {'terms': ['definition'], 'rows': gone},
        }) %}
    {% endif %}
    {{ return(writes) }}
{% endmacro %}
