{#
    RAW minus the losers in `helpers`, as of `bound`: the watermark, or an earlier time.
    A row meets its loser on `columns`, which start with the id. `mark` is from `_build_mark`.
#}
{% macro _view_sql(rule, helpers, bound, columns, mark=none) %}
    {% set is_covered = rule.ingested_at.quoted ~ ' <= ' ~ bound %}
    {% set sets = [helpers.hist, helpers.live] %}
    {{ return(dbt_dedup._without_losers_sql(rule, columns, sets, is_covered, bound, mark and mark ~ ' = 0')) }}
{% endmacro %}


{#
    The query of the view on `helpers`. None if the view's present `text` shows that it is there already:
    its last alias is a digest of all that it was made from.

    Where a query may see a newer watermark than loser sets, the text has the `watermark` too, and the earlier
    of the two counts. A query reads the text before any table.
#}
{% macro _signed_view(run, helpers, watermark, text='') %}
    {% set rule = run.rule %}
    {% set bound = dbt_dedup._watermark_sql(helpers.watermark, rule.name) %}
    {% if not rule.engine.one_snapshot %}
        {% set bound = 'least(' ~ dbt_dedup._stamp(rule, watermark) ~ ', ' ~ bound ~ ')' %}
    {% endif %}
    {% set matched = adapter.dispatch('match_columns', 'dbt_dedup')(dbt_dedup._model_for_engine(run)) %}
    {% set query = dbt_dedup._view_sql(rule, helpers, bound, matched, dbt_dedup._build_mark(run)) %}

    {% set unsigned = dbt_dedup._create_view_statement(run, query) %}
    {% set types = rule.columns | map(attribute='type') | join(', ') %}
    {% set alias = '_dedup_text_' ~ local_md5(unsigned ~ run.reads ~ types)[:12] %}
    {{ return(none if alias in text | lower else 'select * from (\n' ~ query ~ '\n) as ' ~ alias) }}
{% endmacro %}


{% macro _create_view_statement(run, query) %}
    {% set view = run.relations.model.incorporate(type='view') %}
    {{ return(adapter.dispatch('create_view', 'dbt_dedup')(view, query, dbt_dedup._shape_sql(run.rule))) }}
{% endmacro %}


{% macro _replace_view_statement(run, query) %}
    {% set view = run.relations.model.incorporate(type='view') %}
    {{ return(adapter.dispatch('replace_view', 'dbt_dedup')(view, query, dbt_dedup._shape_sql(run.rule))) }}
{% endmacro %}


{#
    The fields `exposure`, `renaming` and `serves_earlier` of a publication. `live` is from `_refresh_live`.
    A view that is up to date is left alone, so that nobody waits for it.
#}
{% macro _expose_view(run, live) %}
    {% set model = run.relations.model %}
    {% set shown = {'exposure': [], 'renaming': [], 'serves_earlier': true} %}
    {% set has_watermark_in_text = not run.rule.engine.one_snapshot %}
    {% if run.is_operation and not has_watermark_in_text %}
        {{ return(shown) }}
    {% endif %}
    {% set text = '' if run.mode.swaps else run.texts.get(model.identifier, '') %}
    {% set query = dbt_dedup._signed_view(run, run.work, live.watermark, text) %}
    {% if not query %}
        {{ return(shown) }}
    {% endif %}

    {% set is_replaceable = run.kinds.get(model.identifier) == 'view'
        and adapter.dispatch('can_replace_view', 'dbt_dedup')(model, dbt_dedup._shape_sql(run.rule)) %}
    {% if is_replaceable %}
        {% set exposure = [{'kind': 'define', 'sql': [dbt_dedup._replace_view_statement(run, query)]}] %}
    {% else %}
        {% set exposure = [{'kind': 'drop_model'}, {'kind': 'define', 'sql': [dbt_dedup._create_view_statement(run, query)]}] %}
    {% endif %}
    {% if not run.mode.swaps %}
        {{ return(dict(shown, exposure=exposure)) }}
    {% endif %}

    {# The sets are copied and not renamed, so that readers have them throughout. #}
    {% set own = run.relations.own %}
    {% set renaming = dbt_dedup._new_loser_set(run, 'hist', own.hist, run.work.hist) %}
    {% if live.adoption %}
        {% do renaming.append({'kind': 'verbatim', 'sql': live.adoption}) %}
    {% else %}
        {% do renaming.extend(dbt_dedup._new_loser_set(run, 'live', own.live, run.work.live)) %}
    {% endif %}
    {% set on_own = dbt_dedup._signed_view(run, own, live.watermark) %}
    {% do renaming.append({'kind': 'define', 'sql': [dbt_dedup._replace_view_statement(run, on_own)]}) %}
    {{ return(dict(shown, exposure=exposure, renaming=renaming)) }}
{% endmacro %}
