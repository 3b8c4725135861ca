{# What a run says of the new rows. `found` is the row that `_pick_sql` gives. #}

{% macro _refuse_bad_arrivals(run, found) %}
    {% set rule = run.rule %}
    {% if found.bad_rows %}
        {# A row with no stamp could never be covered, and a row with no id could never be hidden. #}
        {% set example = dbt_dedup._example_row(
            rule, dbt_dedup._has_null(rule.required | map(attribute='quoted') | list)
        ) %}
        {% do dbt_dedup._stop(run,
            'RAW has a row with a NULL id or ingested_at, so nothing was published. Example: ' ~ example
            ~ ". Fill the value in, or filter such rows out, in the model's SQL."
            ~ " If it is the id: name other columns in the setting 'id', or use dedup_table, which needs no id."
        ) %}
    {% elif found.answers > 1 or found.unusable %}
        {% do dbt_dedup._refuse_loaded_to(run, found.answers) %}
    {% elif found.all_rows and found.present_rows == found.all_rows %}
        {% do dbt_dedup._stop(run,
            rule.ingested_at.name
            ~ " is the time of the query, so no row could ever be covered. The setting 'ingested_at'"
            ~ ' must name a stamp that the loader stored. Without one, use dbt_dedup.deduplicate in a table or a view.'
        ) %}
    {% endif %}
{% endmacro %}


{% macro _refuse_loaded_to(run, answers) %}
    {% do dbt_dedup._stop(run,
        "the setting 'loaded_to' must give one timestamp, but gives " ~ ('several rows of ' if answers > 1 else '')
        ~ run.loaded_to.types | join(', ') ~ '. Write it as: select max(column) from table.'
    ) %}
{% endmacro %}


{% macro _arrival_warnings(run, found) %}
    {% set rule = run.rule %}
    {% set warnings = [] %}
    {% set nothing_covered = dbt_dedup._minimum_stamp() %}
    {% if found.all_rows > found.future_rows and found.candidate == nothing_covered %}
        {% do warnings.append(
            'all ' ~ found.all_rows ~ ' rows are withheld, so the model is empty. Check the settings settle, loaded_to'
            ~ ' and timezone, and that ' ~ rule.ingested_at.name ~ ' is stored rather than computed by the query.'
        ) %}
    {% endif %}
    {% if found.future_rows %}
        {% do warnings.append(
            found.future_rows ~ " rows are stamped later than the engine's clock, and are withheld until then. If "
            ~ rule.ingested_at.name ~ ' has no zone, check that the setting timezone (' ~ rule.timezone
            ~ ") is the loader's."
        ) %}
    {% endif %}

    {% set must_see_every_row = run.store.outlives_raw and 'old_watermark' not in rule.silence %}
    {% if must_see_every_row and run.inherited not in [none, nothing_covered] and run.inherited < found.cutoff %}
        {% do warnings.append(
            'the watermark, ' ~ dbt_dedup._show_stamp(rule, run.inherited)
            ~ ', was older than retention, so RAW may have'
            ~ ' lost rows that no run saw. If so, load them again. Run the model more often than RAW is purged.'
            ~ " If the source is merely quiet, add 'silence': ['old_watermark'] to the settings."
        ) %}
    {% endif %}
    {{ return(warnings) }}
{% endmacro %}
