{#
    What a run starts from. It continues the present helpers if they can be trusted. Otherwise it
    fills the next set, which readers do not see until it is whole, and which a later run continues.

    m                    the model, on the helpers that this run works on, and with the name of their `build`
    state                their ledger's row, as `_inspect` gives it
    present              `_inspect` of the helpers that readers have
    kinds, texts         `_look_up` of all its relations
    is_blank             the helpers must first be created
    rebuilding           no reader uses them yet, so on_backfill does not apply
    swapping             they are the next set
    kept                 under `on_purge: keep`, what `_kept_rows` gives
    former               what `_former_homes` gives, to be dropped once the run has published
    forced               for dedup_repair, a condition on `partition_start`: rank these even if they look clean
    warnings
#}
{% macro _open(m, full_refresh) %}
    {% set relations = dbt_dedup._all_relations(m.own, m.next) %}
    {% set found = dbt_dedup._look_up(relations) %}
    {% set present = dbt_dedup._inspect(m, found.kinds) %}
    {% set state = present.state %}
    {% do dbt_dedup._refuse_others_helpers(m, state) if state and (state.get('schema') or m.helper_schema) %}
    {% set may_have_moved = state.get('moved') or state.fingerprint == 'withdrawn' if state else m.helper_schema or m.relation.identifier in found.kinds %}
    {% set former = dbt_dedup._former_homes(m) if may_have_moved else [] %}
    {% set m = dict(m, moved=former != []) %}
    {% if not present.flaw and not full_refresh and (m.keeps or m.own.kept.identifier not in found.kinds) %}
        {{ return(dict(dbt_dedup._continuation(m, found, present), former=former)) }}
    {% endif %}

    {# Until this home has published, a former one says what readers have. #}
    {% set served = former[0].present if former and not (state and state.covered_to) else present %}
    {% set keepers = dbt_dedup._keepers([{'m': m, 'kinds': found.kinds}] + former) %}
    {% do dbt_dedup._refuse_to_lose_kept_rows(m, keepers, found.kinds, served) %}
    {% set fresh = dict(m, build=m.holder[:8]) %}
    {% set blank = dict(
        found, m=fresh, state=dbt_dedup._blank_state(), present=served, kept=dbt_dedup._kept_rows(m, []) if m.keeps else none,
        is_blank=true, rebuilding=true, swapping=false, forced=none, former=former, warnings=[]
    ) %}
    {% if not found.kinds and not former %}
        {{ return(blank) }}
    {% elif former %}
        {% do dbt_dedup._progress(m, 'rebuilding, because its helpers move from ' ~ former[0].m.home.schema ~ ' to ' ~ m.home.schema) %}
    {% elif present.flaw and found.kinds.keys() | reject('equalto', m.relation.identifier) | list %}
        {% do dbt_dedup._progress(m, 'rebuilding, because ' ~ present.flaw) %}
    {% endif %}

    {# From here on no other run can write, so what is looked up stays true. #}
    {% set claims = [dbt_dedup._claim_sql(fresh, state, found.kinds)] %}
    {% for home in former %}
        {% do claims.append(dbt_dedup._leave_home_sql(fresh, home)) %}
    {% endfor %}
    {% do dbt_dedup._send(m, claims) %}
    {% set found = dbt_dedup._look_up(relations) %}
    {% set next = dict(fresh, helpers=m.next) %}
    {% set begun = dbt_dedup._inspect(next, found.kinds) %}
    {% set start = dict(
        blank, m=next, swapping=true, kinds=found.kinds, warnings=[served.warning] if served.get('warning') else [],
        kept=dbt_dedup._rows_to_carry(m, dbt_dedup._keepers([{'m': m, 'kinds': found.kinds}] + former), found.kinds, served) if m.keeps else none
    ) %}
    {{ return(start if begun.flaw or not m.resumes else dict(start, m=dict(next, build=begun.state.build), state=begun.state, is_blank=false)) }}
{% endmacro %}


{# The start of a run that builds on the present helpers. #}
{% macro _continuation(m, found, present, forced=none) %}
    {{ return(dict(
        found, m=dict(m, build=present.state.build, moved=m.get('moved', present.state.get('moved'))), state=present.state, present=present,
        kept=dbt_dedup._kept_rows(m, [m.own.kept]) if m.keeps else none,
        is_blank=false, rebuilding=false, swapping=false, forced=forced, warnings=[]
    )) }}
{% endmacro %}


{#
    Reads the ledger of `m`, and decides whether a run may build on it.

    state        the model's row, or none. With it come `partitions`, `dirty_partitions`, the rows in `store_rows`, `live_rows`,
                 `kept_rows` and `watermark_rows`, each none if there is no such table, and the watermark as `published`.
    flaw         what rules the helpers out, or none
    miscounted   the only flaw is the number of rows in the store
    warning      what the user must hear of the flaw, if anything
#}
{% macro _inspect(m, kinds) %}
    {% set ledger, store = m.helpers.ledger, m.helpers[m.store] %}
    {% set facts = ['(select count(partition_start) from ' ~ ledger ~ ') as partitions', '(select count(*) from ' ~ ledger ~ ' where dirty) as dirty_partitions'] %}
    {% for name, relation in [('store_rows', store), ('live_rows', m.helpers.live), ('kept_rows', m.helpers.kept), ('watermark_rows', m.helpers.watermark)] %}
        {% do facts.append(('(select count(*) from ' ~ relation ~ ')' if kinds.get(relation.identifier) == 'table' else 'null') ~ ' as ' ~ name) %}
    {% endfor %}
    {% set published = '(select ' ~ dbt_dedup._stamp_text(m, 'max(covered_to)') ~ ' from ' ~ m.helpers.watermark ~ ' having count(*) = 1)' %}
    {% do facts.append((published if m.helpers.watermark.identifier in kinds else 'null') ~ ' as published') %}
    {% set state = dbt_dedup._read_ledger(ledger, facts) if ledger.identifier in kinds else none %}

    {% set flaw = none %}
    {% if state is none %}
        {% set flaw = 'its ledger is missing or emptied' %}
    {% elif state.is_later %}
        {% do dbt_dedup._stop(m, dbt_dedup._later_format(ledger, state)) %}
    {% elif state.fingerprint == 'withdrawn' %}
        {% set flaw = 'its last build was interrupted' %}
    {% elif state.fingerprint != m.fingerprint %}
        {% set flaw = 'its rule changed (' ~ dbt_dedup._changed_parts(m.rule, state.rule) | join(', ') ~ ')' %}
    {% elif dbt_dedup._collation_changed(m, state) %}
        {% set flaw = 'its rule changed (a collation)' %}
    {% elif m.store != 'model' and ledger.identifier == m.own.ledger.identifier and kinds.get(m.relation.identifier) == 'table' %}
        {% set flaw = 'a table has taken its place' %}
    {% elif m.keeps and (state.row_count is none or state.covered_to is none and state.kept_rows is none) %}
        {% set flaw = 'its last build was interrupted' %}
    {% elif m.keeps and (not state.kept_rows and state.store_rows or state.kept_rows is none or state.kept_rows != state.row_count and not state.writing) %}
        {% set flaw = dbt_dedup._miscount(m.helpers.kept, state.row_count) %}
        {% set warning = flaw ~ ', so something else wrote to it. The rows of the model were taken back in, but a tombstone that RAW has lost is forgotten.' %}
        {{ return({'state': state, 'flaw': flaw, 'miscounted': false, 'warning': warning}) }}
    {% elif state.store_rows is none %}
        {% set flaw = store.identifier ~ ' is missing' %}
    {# A run that was writing had recorded the least that it could leave. #}
    {% elif state.store_rows < state.stored_rows or state.store_rows > state.stored_rows and not state.writing %}
        {% set flaw = dbt_dedup._miscount(store, state.stored_rows) %}
        {{ return({'state': state, 'flaw': flaw, 'miscounted': true, 'warning': dbt_dedup._tampering(flaw)}) }}
    {% endif %}
    {{ return({'state': state, 'flaw': flaw, 'miscounted': false}) }}
{% endmacro %}


{# A collation that the type does not show is no part of the fingerprint, which format 1 made without it. #}
{% macro _collation_changed(m, state) %}
    {% for column in m.carried + m.order_columns if 'collations' in state.raw and column.collation != state.raw.collations.get(column.name) %}
        {{ return(true) }}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}


{% macro _changed_parts(rule, recorded) %}
    {% set changed = [] %}
    {% for part in dict(recorded, **rule) if rule.get(part) != recorded.get(part) %}
        {% do changed.append({'sql': 'the SQL', 'trial': '--empty or --sample', 'order_columns': 'order_by'}.get(part, part)) %}
    {% endfor %}
    {{ return(changed | unique | list) }}
{% endmacro %}


{% macro _miscount(relation, rows) %}
    {{ return(relation.identifier ~ ' does not hold the ' ~ rows | int ~ ' rows that the ledger records') }}
{% endmacro %}


{% macro _tampering(flaw) %}
    {{ return(flaw ~ ', so something else wrote to it. This run mended that, but readers may have seen wrong rows meanwhile.') }}
{% endmacro %}


{# Whether a stamp that the ledger row `state` holds means the same under the rule of `m`. #}
{% macro _shares_stamps(m, state) %}
    {{ return(state and not state.rule.trial and state.rule.ingested_at == m.rule.ingested_at and state.rule.timezone == m.timezone) }}
{% endmacro %}


{# Statements that give a run a ledger of today's format to write to. A blank one is created before what it will vouch for. #}
{% macro _prepare_sql(start) %}
    {% set m = start.m %}
    {% if not start.is_blank %}
        {{ return([dbt_dedup._migrate_sql(m)] if start.state.format_version == 1 else []) }}
    {% elif not start.swapping %}
        {{ return([dbt_dedup._claim_sql(m, none, {})]) }}
    {% endif %}
    {{ return(
        dbt_dedup._drops_sql(m, dbt_dedup._spare_relations(m.next), start.kinds)
        + dbt_dedup._fenced_ddl_sql(m, [dbt_dedup._replace_table_sql(m.helpers.ledger, dbt_dedup._blank_ledger_sql(m))])
    ) }}
{% endmacro %}


{# The watermark that readers had before this run, if it means the same under today's rule. #}
{% macro _last_watermark(start) %}
    {{ return(start.present.state.covered_to if dbt_dedup._shares_stamps(start.m, start.present.state) else none) }}
{% endmacro %}
