{# Finds the keys whose best rows tie in `order_by` and differ, so that the user's rule did not choose the winner. #}

{# The output `_dedup_ties`, which is 1 on all the rows that tie for first place. #}
{% macro _ties_output(rule) %}
    {% set window = dbt_dedup._winner_window(rule.key | map(attribute='quoted') | list, rule.preference) %}
    {{ return('rank() over (' ~ window ~ ') as _dedup_ties') }}
{% endmacro %}


{# `_compared_cte` of the rows that meet `scope`, with that output. #}
{% macro _ties_cte(rule, scope, outputs=[]) %}
    {% set compared = dbt_dedup._content(rule) %}
    {{ return(dbt_dedup._compared_cte(rule, scope, compared, [dbt_dedup._ties_output(rule)] + outputs)) }}
{% endmacro %}


{#
    The number of such keys among the rows that meet `scope`, of which there are about `rows`. `keys` is as for
    `_ranking_sql`. Comparing whole rows is dear, so it first looks for any tie at all.
#}
{% macro _count_arbitrary_winners(rule, scope, rows, keys=none) %}
    {% set counts = [] %}
    {% for bucket in dbt_dedup._buckets(rule, rows) %}
        {% set tied -%}
{{ dbt_dedup._ranking_sql(rule, [scope, bucket], keys, [dbt_dedup._ties_output(rule)]) }}
select count(*) as found from _dedup_ranked where _dedup_rank > 1 and _dedup_ties = 1
        {%- endset %}
        {% if dbt_dedup._query(tied)[0].found %}
            {% set differing -%}
{{ rule.with_raw }},
{{ dbt_dedup._ties_cte(rule, dbt_dedup._all_of([scope, bucket])) }}
select count(*) as found
from (
    select distinct {{ dbt_dedup._names(rule.key) }}
    from _dedup_compared
    where _dedup_ties = 1 and _dedup_differs_in is not null
) as _dedup_tied
            {%- endset %}
            {% do counts.append(dbt_dedup._query(differing)[0].found | int) %}
        {% endif %}
    {% endfor %}
    {{ return(counts | sum) }}
{% endmacro %}


{#
    After a build that has published `ranked`. A descending order asks for the latest row, but a tie goes to the
    lowest id, which is often the earliest.
#}
{% macro _note_arbitrary_winners(run, ranked) %}
    {% set rule = run.rule %}
    {% set is_descending = 'desc' in rule.order_by | map(attribute='direction') | list %}
    {% set ordered_by = rule.preference | map(attribute='expression') | list %}
    {% set can_tie = not rule.id or rule.id | rejectattr('quoted', 'in', ordered_by) | list %}
    {% if not (is_descending and can_tie and ranked.covered_rows > 1) %}
        {{ return(none) }}
    {% endif %}

    {% set own = run.relations.own %}
    {% set bound = dbt_dedup._stamp(rule, ranked.watermark) %}
    {% set keys = [] %}
    {% for role in run.store.loser_sets %}
        {% do keys.append(dbt_dedup._keys_sql(rule.key, own[role])) %}
    {% endfor %}
    {% set winners = dbt_dedup._count_arbitrary_winners(
        dbt_dedup._counting(rule, own.ledger, bound),
        rule.ingested_at.quoted ~ ' <= ' ~ bound,
        ranked.covered_rows,
        keys
    ) %}
    {% if winners %}
        {% set chooser = 'only the id' if rule.id else 'chance' %}
        {% set example = ", such as '" ~ dbt_dedup._as_written(rule.id[0]) ~ " desc' if that rises from row to row"
            if rule.id | length == 1
            else '' %}
        {% do dbt_dedup._progress(rule.name,
            chooser ~ ' chose ' ~ dbt_dedup._figure(winners) ~ ' of the winners, since the best rows of their keys tie in'
            ~ ' order_by and differ. Add a term that says which row is later' ~ example ~ '.'
            ~ ' The test no_arbitrary_winner lists the keys.'
        ) %}
    {% endif %}
{% endmacro %}
