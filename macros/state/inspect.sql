{#
    Reads the ledger of `helpers`, which are the model's own or its next ones, and says whether a run may build on them.

    ledger      what `_counted_ledger` gives, or none
    condition   sound         it may
                miscounted    the store has another number of rows than the ledger records, and a repair can mend that
                unusable      only a rebuild will do
                foreign       the same, because the ledger speaks of another model
                kept_damaged  the same, because something else has changed the kept rows
    flaw        what is wrong, as part of a sentence
    warning     what the user must hear of it, or none
#}
{% macro _inspect(run, helpers, kinds) %}
    {% set ledger = dbt_dedup._counted_ledger(run, helpers, kinds) %}
    {% if ledger and ledger.state == 'later' %}
        {% do dbt_dedup._stop(run, dbt_dedup._later_format(helpers.ledger, ledger)) %}
    {% endif %}
    {% set fault = dbt_dedup._ledger_fault(run, helpers, ledger)
        or run.store.find_fault(ledger, helpers, kinds)
        or dbt_dedup._count_fault(run.store, helpers, ledger) %}
    {% set found = {'ledger': ledger, 'condition': 'unusable' if fault else 'sound', 'flaw': none, 'warning': none} %}
    {{ return(dict(found, **(fault or {}))) }}
{% endmacro %}


{#
    What `_read_ledger` gives, with what the tables really hold. A count is none if there is no such table.

    counted_rows, side_rows   the rows of the store's two tables, which `stored_rows` and `row_count` record
    side                      the second table is `missing`, `intact`, `miscounted`, or `unrecorded` since a run
                              began to replace it
    watermark_rows            the rows of the watermark's table
    published                 the watermark there
    is_audit_due              with `audit_every`, 1 if that long has passed since the last audit
#}
{% macro _counted_ledger(run, helpers, kinds) %}
    {% if helpers.ledger.identifier not in kinds %}
        {{ return(none) }}
    {% endif %}
    {% set facts = [] %}
    {% set roles = {'counted_rows': run.store.counted, 'side_rows': run.store.side, 'watermark_rows': 'watermark'} %}
    {% for fact, role in roles.items() %}
        {% set exists = role and kinds.get(helpers[role].identifier) == 'table' %}
        {% do facts.append((dbt_dedup._rows_in(helpers[role]) if exists else 'null') ~ ' as ' ~ fact) %}
    {% endfor %}
    {% if helpers.watermark.identifier in kinds %}
        {% set text = dbt_dedup._stamp_text(run.rule, 'max(covered_to)') %}
        {% do facts.append('(select ' ~ text ~ ' from ' ~ helpers.watermark ~ ' having count(*) = 1) as published') %}
    {% endif %}
    {% if run.rule.audit_every.amount %}
        {% set now = run.rule.engine.utc_now %}
        {% set is_recent = 'checked_at > ' ~ dbt_dedup._minus(now, run.rule.audit_every) ~ ' and checked_at <= '
            ~ now %}
        {% do facts.append('case when ' ~ is_recent ~ ' then 0 else 1 end as is_audit_due') %}
    {% endif %}

    {% set ledger = dbt_dedup._read_ledger(helpers.ledger, facts) %}
    {% if not ledger or ledger.side_rows is none %}
        {{ return(ledger) }}
    {% elif ledger.row_count is none %}
        {{ return(dict(ledger, side='unrecorded')) }}
    {% endif %}
    {{ return(dict(ledger, side='intact' if ledger.side_rows == ledger.row_count else 'miscounted')) }}
{% endmacro %}


{# Why `ledger` does not speak for this model under today's rule, as the fields of `_inspect` that say so, or none. #}
{% macro _ledger_fault(run, helpers, ledger) %}
    {% set rule = run.rule %}
    {% if ledger is none %}
        {{ return({'flaw': 'its ledger is missing or emptied'}) }}
    {% elif (ledger.schema or helpers.ledger.schema) | lower != run.relations.model.schema | lower %}
        {{ return({'condition': 'foreign', 'flaw': 'its ledger was written for a model in another schema'}) }}
    {% elif ledger.state == 'withdrawn' %}
        {{ return({'flaw': 'its last build was interrupted'}) }}
    {% elif ledger.fingerprint != rule.fingerprint %}
        {{ return(
            {'flaw': 'its rule changed (' ~ dbt_dedup._changed_parts(rule.parts, ledger.parts) | join(', ') ~ ')'}
        ) }}
    {% endif %}

    {# A collation that the type does not show is no part of the fingerprint, which format 1 made without it. #}
    {% for column in rule.carried + rule.order_columns if 'collations' in ledger.raw %}
        {% if column.collation != ledger.raw.collations.get(column.name) %}
            {{ return({'flaw': 'its rule changed (a collation)'}) }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro _changed_parts(parts, recorded) %}
    {% set in_words = {'sql': 'the SQL', 'trial': '--empty or --sample', 'order_columns': 'order_by'} %}
    {% set changed = [] %}
    {% for part in dict(recorded, **parts) if parts.get(part) != recorded.get(part) %}
        {% do changed.append(in_words.get(part, part)) %}
    {% endfor %}
    {{ return(changed | unique | list) }}
{% endmacro %}


{# The same for the table whose rows the ledger counts. An unfinished run has recorded the least that it could leave. #}
{% macro _count_fault(store, helpers, ledger) %}
    {% set table = helpers[store.counted] %}
    {% if ledger.counted_rows is none %}
        {{ return({'flaw': table.identifier ~ ' is missing'}) }}
    {% endif %}
    {% set has_lost_rows = ledger.counted_rows < ledger.stored_rows %}
    {% set has_strange_rows = ledger.counted_rows > ledger.stored_rows and ledger.state not in store.may_be_ahead %}
    {% if has_lost_rows or has_strange_rows %}
        {% set flaw = dbt_dedup._miscount(table, ledger.stored_rows) %}
        {{ return({'condition': 'miscounted', 'flaw': flaw, 'warning': dbt_dedup._tampering(flaw)}) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro _miscount(table, rows) %}
    {{ return(table.identifier ~ ' does not hold the ' ~ rows | int ~ ' rows that the ledger records') }}
{% endmacro %}


{% macro _tampering(flaw) %}
    {{ return(
        flaw ~ ', so something else wrote to it. This run mended that, but readers may have seen wrong rows meanwhile.'
    ) }}
{% endmacro %}
