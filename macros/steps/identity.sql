{# Hiding a loser by its id is safe only if that id occurs once among the covered rows. #}

{#
    Checks ids before their losers are stored. `check` has:

    losers    a relation, or a subquery with an alias
    covers    the condition for the covered rows, among which each id must occur once
    stored    the tables of losers whose ids are checked too
    proven    none, or on an ordinary day a table of losers that the last run checked. The ids there and in `stored`
              are then compared only with the rows that meet one of the conditions `recent`.
    are_few   the ids of those rows fit in memory
    facts     further outputs, which may read the CTE `_dedup_losers`

    It returns those facts, the number of `losers`, and the `fault` that hiding them would have, or none.
    `repeated` is then the opening of a query with the CTE `_dedup_repeated`, if some ids are.
#}
{% macro _check_ids(rule, check) %}
    {% set check = dict({'stored': [], 'proven': none, 'recent': [], 'are_few': false, 'facts': []}, **check) %}
    {% set opening = dbt_dedup._id_copies_sql(rule, check) %}
    {% set query -%}
{{ opening }}
select
        {%- for fact in check.facts %}
    {{ fact }},
        {%- endfor %}
    (select count(*) from _dedup_losers) as losers,
    (select count(*) from _dedup_suspects) as suspects,
    (select coalesce(max(_dedup_rows), 0) from _dedup_copies) as most_copies
    {%- endset %}
    {% set found = dbt_dedup._query(query)[0] %}

    {% set the_id = 'the id (' ~ rule.id | map(attribute='name') | join(', ') ~ ')' %}
    {% if found.most_copies > 1 %}
        {% set ids = dbt_dedup._keys_sql(rule.id, '_dedup_copies', '_dedup_rows > 1') %}
        {% set fault = the_id ~ ' is repeated in RAW, so hiding a loser could hide a survivor too.' %}
        {{ return(dict(found, fault=fault, repeated=opening ~ ',\n_dedup_repeated as (' ~ ids ~ ')')) }}
    {% endif %}

    {# A few ids may be missing through a delete meanwhile. If all are, the model's SQL makes them up. #}
    {% set are_made_up = found.losers and found.suspects and not found.most_copies %}
    {% set fault = the_id ~ ' changes from one read to the next, so no loser could be hidden.'
        if are_made_up
        else none %}
    {{ return(dict(found, fault=fault, repeated=none)) }}
{% endmacro %}


{#
    The CTEs `_dedup_suspects`, the ids to check, and `_dedup_copies`, the number of covered rows that each has.
    Some engines run a CTE again for each use, and `_dedup_losers` may be a whole ranking, so it has as few as can be.
#}
{% macro _id_copies_sql(rule, check) -%}
    {%- set id = dbt_dedup._names(rule.id) -%}
    {%- set sought = [] -%}
    {%- for column in rule.id -%}
        {%- do sought.append(dict(column, skips_nulls=true)) -%}
    {%- endfor -%}
    {#- Each of the losers is then either stored, or a suspect anyway. -#}
    {%- set stores_the_proven = check.proven and check.proven in check.stored -%}
{{ rule.with_raw }},
_dedup_losers as (
    select * from {{ check.losers }}
),
_dedup_ids as {{ rule.engine.inlined_cte }}(
    {%- for table in ([] if stores_the_proven else ['_dedup_losers']) + check.stored %}
    {{ 'union all ' if not loop.first }}select {{ id }} from {{ table }}
    {%- endfor %}
),
    {%- if check.recent %}
_dedup_arrived as (
        {%- for condition in check.recent %}
    {{ 'union all ' if not loop.first }}{{ dbt_dedup._keys_sql(rule.id, '_dedup_raw', condition ~ ' and ' ~ check.covers) }}
        {%- endfor %}
),
_dedup_recent as (
    {{ adapter.dispatch('short_list', 'dbt_dedup')('_dedup_arrived') if check.are_few else 'select * from _dedup_arrived' }}
),
    {%- endif %}
_dedup_suspects as (
    {%- if check.proven %}
    select * from (
        {{ dbt_dedup._keys_sql(rule.id, '_dedup_losers') }}
        except
        {{ dbt_dedup._keys_sql(rule.id, check.proven) }}
    ) as _dedup_new
    {%- else %}
    {{ dbt_dedup._keys_sql(rule.id, '_dedup_ids') }}
    {%- endif %}
    {%- if check.recent %}
    union all
    {{ dbt_dedup._keys_sql(rule.id, dbt_dedup._rows_among(rule, sought, '_dedup_recent', '_dedup_ids')) }}
    {%- endif %}
),
_dedup_copies as (
    select {{ id }}, count(*) as _dedup_rows
    from {{ dbt_dedup._rows_among(rule, sought, '_dedup_suspects') }}
    where {{ check.covers }}
    group by {{ id }}
)
{%- endmacro %}


{# The same check as a fence, to follow those CTEs. It fails the very statement that would store the losers. #}
{% macro _id_guard_sql(rule) -%}
    {%- set message = 'dbt_dedup: ' ~ rule.name ~ ': the id (' ~ rule.id | map(attribute='name') | join(', ') ~ ')'
        ~ ' is repeated in RAW, or changes from one read to the next, so hiding a loser could hide a survivor too.'
        ~ ' Nothing was published. dedup_repair gives an example and a remedy.' -%}
select {{ dbt_dedup._zero_or_error('most_copies > 1 or most_copies = 0 and losers > 0', dbt_dedup._text(message)) }} as is_lost
from (select coalesce(max(_dedup_rows), 0) as most_copies from _dedup_copies) as _dedup_most
cross join (select count(*) as losers from _dedup_losers) as _dedup_all
{%- endmacro %}


{# The whole error for a fault that `_check_ids` has `found`, with an example and a remedy. #}
{% macro _explain_bad_ids(rule, covers, found) %}
    {% set use_table = 'use dedup_table, which needs no id.' %}
    {% if not found.repeated %}
        {{ return(found.fault ~ " Nothing was published. Put stored columns in the setting 'id', or " ~ use_table) }}
    {% endif %}

    {% set id = dbt_dedup._names(rule.id) %}
    {% set rows = dbt_dedup._rows_among(rule, rule.id, '_dedup_repeated') %}
    {% set query -%}
{{ found.repeated }}
select coalesce(max(by_stamp), 0) as by_stamp, coalesce(max(by_row), 0) as by_row from (
    select
        count(*) over (partition by {{ id }}, {{ rule.ingested_at.quoted }}) as by_stamp,
        count(*) over (partition by {{ id }}, _dedup_hash) as by_row
    from (
        select _dedup_raw.*, {{ dbt_dedup._row_hash(rule.columns) }} as _dedup_hash from {{ rows }} where {{ covers }}
    ) as _dedup_hashed
) as _dedup_alike
    {%- endset %}
    {% set example = dbt_dedup._example_row(rule, covers, found.repeated, rows) %}
    {% set most_alike = dbt_dedup._query(query)[0] %}

    {% if most_alike.by_row > 1 %}
        {% set remedy = "Some of these rows are the same in every column, so nothing in the setting 'id' can tell them"
            ~ ' apart. Use dedup_table, which needs no id.' %}
    {% elif most_alike.by_stamp > 1 %}
        {% set remedy = "Add a column in which these rows differ to the setting 'id', or " ~ use_table %}
    {% else %}
        {% set remedy = 'Add the load time, ' ~ rule.ingested_at.name ~ ", to the setting 'id', or " ~ use_table %}
    {% endif %}
    {{ return(found.fault ~ ' Example: ' ~ example ~ '. Nothing was published. ' ~ remedy) }}
{% endmacro %}


{# The id, key and stamp of one row that meets `condition`, as text. `opening` and `source` may narrow RAW first. #}
{% macro _example_row(rule, condition, opening=none, source='_dedup_raw') %}
    {% set query -%}
{{ opening or rule.with_raw }}
select {{ dbt_dedup._describe_values(dbt_dedup._each_once(rule.id + rule.key + [rule.ingested_at])) }} as example
from {{ source }}
where {{ condition }}
limit 1
    {%- endset %}
    {{ return(dbt_dedup._query(query) | map(attribute='example') | join) }}
{% endmacro %}
