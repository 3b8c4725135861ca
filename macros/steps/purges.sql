{#
    Tells a purge from damage, for a model with `retention`. Partitions go by the seam and say nothing of a row's age,
    so the ledger's column `loads` says when the covered rows were loaded:

    to, rows   a watermark, and the rows up to it
    young      for each span of time within `retention`, its earliest `stamp` and its `rows`
    cutoff     the latest stamp that a run has found to be past `retention`
#}

{# The text of the stamp before which rows may be purged now, as SQL. #}
{% macro _cutoff_sql(rule) %}
    {{ return(dbt_dedup._stamp_text(rule, dbt_dedup._clock(rule, rule.retention)) if rule.retention else 'null') }}
{% endmacro %}


{# How many rows that were recorded as past `cutoff` have left RAW. A span that holds the cutoff counts as past it. #}
{% macro _purged_rows_sql(rule, loads, cutoff) -%}
    {%- if not rule.retention or not loads -%}
        {{ return('0') }}
    {%- endif -%}
    {%- set young = loads.young | selectattr('stamp', 'ge', cutoff) | list -%}
    {%- set old_rows = loads.rows - young | map(attribute='rows') | sum -%}
    {%- set is_old = '< ' ~ dbt_dedup._stamp(rule, young[0].stamp)
        if young
        else '<= ' ~ dbt_dedup._stamp(rule, loads.to) -%}
(select {{ old_rows }} - count(*) from _dedup_raw where {{ rule.ingested_at.quoted }} {{ is_old }})
{%- endmacro %}


{# Whether a purge, or nothing, explains what was `found`: `settled_rows` and `purged_rows`. #}
{% macro _only_purged(rule, ledger, found) %}
    {% set lost = ledger.covered_rows - found.settled_rows %}
    {% if not rule.retention or lost < 0 %}
        {{ return(false) }}
    {% endif %}
    {# Without a record of the loads, any loss may be a purge. #}
    {{ return(not ledger.loads or lost == found.purged_rows) }}
{% endmacro %}


{# The value of `loads` to publish. While the old one `is_sound`, only the new rows are read. #}
{% macro _count_loads(run, pick, covered_rows, is_sound) %}
    {% set rule = run.rule %}
    {% if not rule.retention %}
        {{ return(none) }}
    {% endif %}
    {% set old = run.ledger.loads %}
    {% set continues = old and is_sound and old.to <= pick.watermark %}
    {% set grain = dbt_dedup._load_grain(rule.retention) %}
    {% set stamp = rule.ingested_at.quoted %}
    {% set query -%}
{{ rule.with_raw }}
select {{ dbt_dedup._stamp_text(rule, 'min(' ~ stamp ~ ')') }} as stamp, count(*) as row_count
from _dedup_raw
where {{ stamp }} >= {{ dbt_dedup._stamp(rule, pick.cutoff) }}
    and {{ pick.covers }}
        {%- if continues %}
    and {{ stamp }} > {{ dbt_dedup._stamp(rule, old.to) }}
        {%- endif %}
group by {{ dbt_dedup._partition_start(grain.unit, dbt_dedup._local_time('UTC', rule.ingested_at, stamp)) }}
order by min({{ stamp }})
    {%- endset %}

    {% set young = old.young | selectattr('stamp', 'ge', pick.cutoff) | list if continues else [] %}
    {% set has_no_news = continues and old.to == pick.watermark %}
    {% for span in ([] if has_no_news else dbt_dedup._query(query)) %}
        {% set extends_last = young and young[-1].stamp[:grain.width] == span.stamp[:grain.width] %}
        {% set begun = young.pop() if extends_last else {'stamp': span.stamp, 'rows': 0} %}
        {% do young.append({'stamp': begun.stamp, 'rows': begun.rows + span.row_count | int}) %}
    {% endfor %}
    {% set cutoff = [pick.cutoff, old.cutoff if old else ''] | max %}
    {{ return({'to': pick.watermark, 'rows': covered_rows, 'young': young, 'cutoff': cutoff}) }}
{% endmacro %}


{#
    A `unit` of time that cuts `retention` into 400 spans at most, and the `width` of the part of a stamp that names
    one.
#}
{% macro _load_grain(retention) %}
    {% set seconds = {
        'second': 1, 'minute': 60, 'hour': 3600, 'day': 86400, 'week': 604800, 'month': 2678400, 'year': 31622400,
    } %}
    {% for unit, width in [('minute', 16), ('hour', 13), ('day', 10)] %}
        {% if retention.amount * seconds[retention.unit] <= 400 * seconds[unit] %}
            {{ return({'unit': unit, 'width': width}) }}
        {% endif %}
    {% endfor %}
    {{ return({'unit': 'month', 'width': 7}) }}
{% endmacro %}
