{#
    The write that creates the table. Where ids allow, only the losers are ranked and the payload streams past them,
    which is fast and keeps RAW's order. Otherwise whole rows are ranked, and sorted into the order of loading.
#}
{% macro _copy_survivors(run, pick, count) %}
    {% set rule = run.rule %}
    {% if count.covered_rows >= 1000000 %}
        {% do dbt_dedup._progress(
            rule.name, 'copying the survivors of ' ~ dbt_dedup._figure(count.covered_rows) ~ ' rows'
        ) %}
    {% endif %}
    {% set losers = dbt_dedup._stage_all_losers(run, pick, count) if rule.id and rule.takes_whole_rows else none %}
    {% if losers is none %}
        {{ return([dbt_dedup._create_by_ranking(run, rule, pick)]) }}
    {% endif %}
    {{ return([{
        'kind': 'create_model',
        'rows': dbt_dedup._without_losers_sql(rule, rule.id, [run.work.stage], pick.covers),
        'filter': pick.covers,
        'loser_share': losers / (count.covered_rows or 1),
    }]) }}
{% endmacro %}


{% macro _create_by_ranking(run, rule, pick) %}
    {% set rows = dbt_dedup._survivors_sql(rule, run.work.ledger, pick.stamp) ~ '\norder by ' ~ rule.ingested_at.quoted %}
    {{ return({'kind': 'create_model', 'rows': rows}) }}
{% endmacro %}


{# Returns their number, or none if their ids do not tell them from every other row. #}
{% macro _stage_all_losers(run, pick, count) %}
    {% set rule = run.rule %}
    {% set columns = dbt_dedup._loser_columns(rule) %}
    {% for bucket in dbt_dedup._buckets(rule, count.covered_rows) %}
        {% set rows = dbt_dedup._losers_sql(rule, [pick.covers, bucket]) %}
        {% if loop.first %}
            {% do dbt_dedup._write(run, [{'kind': 'stage', 'rows': rows, 'width': columns | length}]) %}
        {% else %}
            {% do dbt_dedup._progress(rule.name, 'ranking batch ' ~ loop.index ~ ' of ' ~ loop.length) %}
            {% do dbt_dedup._write(
                run, [{'kind': 'insert', 'target': run.work.stage, 'rows': rows, 'columns': columns}]
            ) %}
        {% endif %}
    {% endfor %}

    {% set has_no_id = dbt_dedup._has_null(rule.id | map(attribute='quoted') | list) %}
    {% set null_ids = '(select count(*) from _dedup_losers where ' ~ has_no_id ~ ') as null_ids' %}
    {% set found = dbt_dedup._check_ids(rule, {'losers': run.work.stage, 'covers': pick.covers, 'facts': [null_ids]}) %}
    {{ return(none if found.fault or found.null_ids else found.losers | int) }}
{% endmacro %}
