{#
    Decides what a run starts from, and returns the whole run. It goes on from the present helpers if they can be
    trusted. Otherwise it fills the next ones, which readers do not see until they are whole.
#}
{% macro _start(run, full_refresh) %}
    {% set run = dbt_dedup._look_around(run, full_refresh) %}
    {% if not run.obstacle and not full_refresh %}
        {{ return(dbt_dedup._start_update(run)) }}
    {% endif %}

    {# Until this home has published, a former one says what readers have. #}
    {% set here = dict(run.present, ledger=none) if run.present.condition == 'foreign' else run.present %}
    {% set has_published = here.ledger and here.ledger.covered_to is not none %}
    {% set before = [] if has_published else run.former | map(attribute='present') | select | list %}
    {% set run = dict(run, served=before[0] if before else here, build=run.holder[:8]) %}
    {% set run = dict(run, discards=dbt_dedup._may_lose_kept_rows(run)) %}
    {% if not run.kinds and not run.former %}
        {{ return(dbt_dedup._in_mode(run, 'build', dbt_dedup._blank_ledger())) }}
    {% endif %}
    {{ return(dbt_dedup._start_rebuild(run)) }}
{% endmacro %}


{# `run` is from `_look_around`. An operation may ask for a `repair`. #}
{% macro _start_update(run, repair=none) %}
    {% set run = dict(run, served=run.present, build=run.present.ledger.build, discards=false) %}
    {{ return(dbt_dedup._in_mode(run, 'update', run.present.ledger, repair)) }}
{% endmacro %}


{% macro _start_rebuild(run) %}
    {% set has_helpers = run.former or run.kinds.keys() | reject('equalto', run.relations.model.identifier) | list %}
    {% if run.obstacle and has_helpers %}
        {% do dbt_dedup._progress(run.rule.name, 'rebuilding, because ' ~ run.obstacle) %}
    {% endif %}

    {% set claims = [dbt_dedup._claim(run, run.present.ledger)] %}
    {% for former in run.former %}
        {% do claims.extend(dbt_dedup._leave_home(former)) %}
    {% endfor %}
    {% do dbt_dedup._write(run, claims) %}

    {# From here on no other run can write, so what is looked up now stays true. #}
    {% set run = dict(run, kinds=dbt_dedup._look_up(run.relations.all).kinds) %}
    {% set keepers = dbt_dedup._own_keepers(run) + run.former | map(attribute='keeper') | select | list %}
    {% set warnings = [run.served.warning] if run.served.warning else [] %}
    {% set run = dict(run, keepers=keepers, warnings=warnings + run.warnings) %}

    {% set begun = dbt_dedup._inspect(run, run.relations.next, run.kinds) if run.store.resumes else none %}
    {% if begun and begun.condition == 'sound' %}
        {{ return(dbt_dedup._in_mode(dict(run, build=begun.ledger.build), 'resume', begun.ledger)) }}
    {% endif %}
    {{ return(dbt_dedup._in_mode(run, 'rebuild', dbt_dedup._blank_ledger())) }}
{% endmacro %}


{#
    The whole run. To the fields of `_open_run` and `_look_around` it adds:

    mode        one of the four below. Its helpers may have to be created, readers may be using them,
                and they may be the next ones, which the run swaps in at its end.
    ledger      the row of the ledger that it builds on
    old         the frontier which that ledger has published
    served      `_inspect` of the helpers that readers have
    inherited   their watermark, if that means the same under today's rule
    build       the name of the build that the helpers belong to
    definition  what the ledger should say of the model
    discards    the user has given up the kept rows
    repair      what `_repair_of` gives, or none
    memory      what the store must carry forward
#}
{% macro _in_mode(run, name, ledger, repair=none) %}
    {% set mode = {
        'update': {'starts_blank': false, 'has_readers': true, 'swaps': false},
        'build': {'starts_blank': true, 'has_readers': false, 'swaps': false},
        'rebuild': {'starts_blank': true, 'has_readers': false, 'swaps': true},
        'resume': {'starts_blank': false, 'has_readers': false, 'swaps': true},
    }[name] %}
    {% set served = run.served.ledger %}
    {% set run = dict(
        run,
        mode=mode,
        work=run.relations.next if mode.swaps else run.relations.own,
        ledger=ledger,
        old=dbt_dedup._frontier(run.rule, ledger.covered_to, ledger.seam),
        inherited=served.covered_to if dbt_dedup._shares_stamps(run.rule, served) else none,
        definition=dbt_dedup._definition(run),
        repair=repair
    ) %}
    {{ return(dict(run, memory=run.store.remember(run))) }}
{% endmacro %}


{# Whether a stamp in `ledger` means the same under `rule`. #}
{% macro _shares_stamps(rule, ledger) %}
    {% if not ledger or ledger.parts.trial %}
        {{ return(false) }}
    {% endif %}
    {{ return(ledger.parts.ingested_at == rule.parts.ingested_at and ledger.parts.timezone == rule.timezone) }}
{% endmacro %}


{# Whether the user has given up the kept rows. If not, it stops a build that would not carry them forward. #}
{% macro _may_lose_kept_rows(run) %}
    {% set ledger = run.served.ledger %}
    {% set wants_keeping = run.rule.on_purge != 'mirror' %}
    {% set table_was_kept = dbt_dedup._has_real_table(run) and ledger and ledger.parts.get('on_purge') %}
    {% set would_adopt_table = dbt_dedup._has_real_table(run) and wants_keeping %}
    {% if not (run.keepers or table_was_kept or would_adopt_table) %}
        {{ return(false) }}
    {% elif dbt_dedup._discards(run) %}
        {% set tables = run.keepers | map(attribute='table') | list or [run.relations.model] %}
        {% do dbt_dedup._progress(run.rule.name,
            'discarding the kept rows, as the var dedup_discard asks. They are in ' ~ tables | join(' and ')
        ) %}
        {{ return(true) }}
    {% elif run.store.outlives_raw %}
        {{ return(false) }}
    {% endif %}

    {% if wants_keeping %}
        {% set reason = '--empty or --sample would replace them. Leave the model out with --exclude, or use another schema.' %}
    {% else %}
        {% set reason = "only a dedup_table with on_purge: 'keep' or 'archive' can go on showing them. Put that back." %}
    {% endif %}
    {% do dbt_dedup._stop(run,
        'it holds rows that RAW may have lost, and ' ~ reason ~ ' Nothing was changed.' ~ dbt_dedup._how_to_discard(run)
    ) %}
{% endmacro %}
