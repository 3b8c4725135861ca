{# Hiding a loser by its id is safe only if that id occurs once among the covered rows. #}

{# The id, key and stamp of one row that meets `condition`, as text. `opening` and `source` may narrow RAW first. #}
{% macro _example_row(m, condition, opening=none, source='_dedup_raw') %}
    {% set columns = (m.id + m.key + [m.ingested_at]) | unique(case_sensitive=true, attribute='name') | list %}
    {% set query = (opening or m.with_raw) ~ '\nselect ' ~ dbt_dedup._describe_values(columns) ~ ' as example\nfrom ' ~ source ~ '\nwhere ' ~ condition ~ '\nlimit 1' %}
    {{ return(dbt_dedup._query(query) | map(attribute='example') | join) }}
{% endmacro %}


{#
    Checks the ids of `losers`, a relation or a subquery with an alias, before they are stored.
    They and the ids in the relations `stored` are compared with all covered rows. Given `recent`, a list of
    conditions, the stored ones and those that `proven` holds too are compared only with the rows that meet one.
    `are_few` says that the ids of those rows fit in memory.

    losers   how many there are
    fault    why hiding them would go wrong, or none. With it comes its `remedy`.
    and the outputs `facts`, which may read the CTE `_dedup_losers`
#}
{% macro _check_ids(m, candidate, losers, stored=[], proven=none, recent=none, facts=[], are_few=false) %}
    {% set id, covered = dbt_dedup._names(m.id), dbt_dedup._stamped_by(m, candidate) %}
    {% set opening -%}
{{ m.with_raw }},
_dedup_losers as (
    select * from {{ losers }}
),
_dedup_ids as {{ m.engine.inlined_cte }}(
    select {{ id }} from {{ (['_dedup_losers'] + stored) | join('\n    union all\n    select ' ~ id ~ ' from ') }}
),
    {%- if recent %}
_dedup_arrived as (
        {%- for condition in recent %}
    {{ 'union all ' if not loop.first }}{{ dbt_dedup._keys_sql(m.id, '_dedup_raw', condition ~ ' and ' ~ covered) }}
        {%- endfor %}
),
_dedup_recent as (
    {{ adapter.dispatch('short_list', 'dbt_dedup')('_dedup_arrived') if are_few else 'select * from _dedup_arrived' }}
),
    {%- endif %}
_dedup_suspects as (
    {%- if recent is none %}
    {{ dbt_dedup._keys_sql(m.id, '_dedup_ids') }}
    {%- else %}
    select * from ({{ dbt_dedup._keys_sql(m.id, '_dedup_losers') }} except {{ dbt_dedup._keys_sql(m.id, proven) }}) as _dedup_new
    {%- endif %}
    {%- if recent %}
    union all
    {{ dbt_dedup._keys_sql(m.id, dbt_dedup._rows_among(m, m.id, '_dedup_recent', '_dedup_ids')) }}
    {%- endif %}
),
_dedup_copies as (
    select {{ id }}, count(*) as _dedup_rows
    from {{ dbt_dedup._rows_among(m, m.id, '_dedup_suspects') }}
    where {{ covered }}
    group by {{ id }}
)
    {%- endset %}
    {% set outputs = [
        '(select count(*) from _dedup_losers) as losers',
        '(select count(*) from _dedup_suspects) as suspects',
        '(select coalesce(max(_dedup_rows), 0) from _dedup_copies) as most_copies',
    ] %}
    {% set found = dbt_dedup._query(opening ~ '\nselect\n    ' ~ (outputs + facts) | join(',\n    '))[0] %}

    {% set remedy = "Put stored columns in the setting 'id', or use dedup_table, which needs no id." %}
    {% set fault, the_id = none, 'the id (' ~ m.id | map(attribute='name') | join(', ') ~ ')' %}
    {% if found.most_copies > 1 %}
        {% set repeated = opening ~ ',\n_dedup_repeated as (' ~ dbt_dedup._keys_sql(m.id, '_dedup_copies', '_dedup_rows > 1') ~ ')' %}
        {% set example = dbt_dedup._example_row(m, covered, repeated, dbt_dedup._rows_among(m, m.id, '_dedup_repeated')) %}
        {% set fault = the_id ~ ' is repeated in RAW, so hiding a loser could hide a survivor too. Example: ' ~ example ~ '.' %}
        {% set remedy = dbt_dedup._how_to_tell_apart(m, covered, repeated) if m.store != 'model' else none %}
    {# A few may be missing through a delete meanwhile. If all are, the model's SQL makes them up. #}
    {% elif found.losers and found.suspects and not found.most_copies %}
        {% set fault = the_id ~ ' changes from one read to the next, so no loser could be hidden.' %}
    {% endif %}
    {{ return(dict(found, fault=fault, remedy=remedy)) }}
{% endmacro %}


{# What would tell apart the rows whose ids are in the CTE `_dedup_repeated` of `opening`. #}
{% macro _how_to_tell_apart(m, covered, opening) %}
    {% set hash, id = dbt_dedup._row_hash(m, m.columns | map(attribute='quoted') | list), dbt_dedup._names(m.id) %}
    {% set query -%}
{{ opening }}
select max(by_stamp) as by_stamp, max(by_row) as by_row from (
    select count(*) over (partition by {{ id }}, {{ m.ingested_at.quoted }}) as by_stamp, count(*) over (partition by {{ id }}, {{ hash }}) as by_row
    from {{ dbt_dedup._rows_among(m, m.id, '_dedup_repeated') }}
    where {{ covered }}
) as _dedup_alike
    {%- endset %}
    {% set most = dbt_dedup._query(query)[0] %}
    {% if (most.by_row or 0) > 1 %}
        {{ return("Some of these rows are the same in every column, so nothing in the setting 'id' can tell them apart. Use dedup_table, which needs no id.") }}
    {% endif %}
    {% set addition = 'a column in which these rows differ' if (most.by_stamp or 0) > 1 else 'the load time, ' ~ m.ingested_at.name ~ ',' %}
    {{ return('Add ' ~ addition ~ " to the setting 'id', or use dedup_table, which needs no id.") }}
{% endmacro %}
