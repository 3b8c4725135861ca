{#
    The adapter's look-up cannot read an external source, and some of its versions list a struct's
    fields in place of the struct. An external file may not exist until the project runs.
#}
{% macro duckdb__input_columns(relation) %}
    {% set is_external = dbt_dedup._is_external(relation) %}
    {% if is_external and dbt_dedup._is_only_compiling() %}
        {{ return([]) }}
    {% endif %}
    {% set listed = [] if is_external else adapter.get_columns_in_relation(relation) %}
    {% if not is_external and '.' not in listed | map(attribute='name') | join %}
        {{ return(listed) }}
    {% endif %}
    {% set columns = [] %}
    {% for row in run_query('describe select * from ' ~ relation.render()) %}
        {% do columns.append({'name': row[0], 'dtype': row[1]}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# dbt v2 has no `relation.external`, but writes such a source as its location rather than by its name. #}
{% macro _is_external(relation) %}
    {{ return(relation.external or not relation.render().rstrip('"').endswith(relation.identifier.rstrip('"'))) }}
{% endmacro %}


{% macro duckdb__first_rows(input, rank) %}
    {{ return(dbt_dedup._qualified_rows(input.sql, rank)) }}
{% endmacro %}


{#
    Adding an interval would cut a time in nanoseconds to microseconds.
    `typeof` is constant, so one branch survives planning.
#}
{% macro duckdb__within_gap(earlier, later, milliseconds) -%}
    case typeof({{ later }})
        when 'TIMESTAMP_NS' then epoch_ns({{ later }}) - epoch_ns({{ earlier }}) <= {{ milliseconds * 1000000 }}
        else {{ later }} <= {{ earlier }} + to_microseconds({{ milliseconds * 1000 }})
    end
{%- endmacro %}


{#
    DuckDB turns a first-row window into a hash aggregate, but only when it sorts by one term.
    A sort key folds several into one.
#}
{% macro duckdb__winning_rows(input, key, terms, null_keys) %}
    {% if terms | length > 1 and null_keys == 'equal' and dbt_dedup._fits_sort_key(input, terms) %}
        {% set parts = [] %}
        {% for term in terms %}
            {% do parts.append(term.expression ~ ", '" ~ term.direction ~ ' nulls ' ~ term.nulls ~ "'") %}
        {% endfor %}
        {% set terms = [dbt_dedup._order_term('create_sort_key(' ~ parts | join(', ') ~ ')')] %}
    {% endif %}
    {{ return(dbt_dedup.default__winning_rows(input, key, terms, null_keys)) }}
{% endmacro %}


{#
    A sort key ignores collations, and the catalog does not list them. So text is tried on values
    that any collation would order differently: by case, by accent or by composition.
#}
{% macro _fits_sort_key(input, terms) %}
    {% set plain_types = 'U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\\([\\d, ]+\\)|FLOAT|DOUBLE|BOOLEAN|UUID'
        ~ '|DATE|TIMESTAMP(_S|_MS|_NS| WITH TIME ZONE)?' %}
    {% set known = dbt_dedup._columns_by_name(input) %}
    {% set trials = [] %}
    {% for term in terms %}
        {% set column = known.get(dbt_dedup._name_in_term(term.expression)) %}
        {% if column and column.dtype == 'VARCHAR' %}
            {% for trial in ["'B') < 'a'", "chr(233)) > 'f'", "'e' || chr(769)) < 'f'"] %}
                {% do trials.append('coalesce(' ~ term.expression ~ ', ' ~ trial) %}
            {% endfor %}
        {% elif not column or not dbt_dedup._full_match(plain_types, column.dtype) %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {% set null_row = '(select * from ' ~ input.sql ~ ' limit 0) right join (select 1) on true' %}
    {{ return(not trials or run_query('select ' ~ trials | join(' and ') ~ ' from ' ~ null_row)[0][0]) }}
{% endmacro %}


{#
    Where most rows win, hashing every key and sorting the few that repeat beats sorting them all. Where most
    lose, it is cheaper to find the winners and take the rows with any other id. Those are too few exactly if a loser
    has a winner's id, and then the first way runs after all, and reports it.

    A sketch picks the way, which changes no result. Each way joins a gate of one row or none,
    and DuckDB does not read the other side of a join with nothing.
#}
{% macro duckdb__losers_shortcut(input, key, terms, id, columns, null_keys, repeated) %}
    {% set names = {} %}
    {% for name in ['dense', 'best', 'winners', 'others', 'answered', 'unanswered'] %}
        {% do names.update({name: dbt_dedup._fresh_cte_name(name, [input])}) %}
    {% endfor %}
    {% set ctes -%}
{{ names.dense }} as materialized (
    select count(*) as _dbt_dedup_rows
    from {{ input.sql }}
    having 2 * approx_count_distinct(hash({{ key | join(', ') }})) <= count(*)
),

{{ dbt_dedup._winner_ids_ctes(names, input, key, terms, id, null_keys) }},

{{ names.others }} as materialized (
    select {{ columns }}
    from {{ input.sql }}
    cross join {{ names.dense }}
    {{ dbt_dedup._match_clause(names.winners, id, matched=false, margin='    ') }}
),

{{ names.answered }} as materialized (
    select _dbt_dedup_rows
    from {{ names.dense }}
    where _dbt_dedup_rows = (select count(*) from {{ names.winners }}) + (select count(*) from {{ names.others }})
),

{{ names.unanswered }} as materialized (
    select count(*) as _dbt_dedup_rows
    from {{ names.answered }}
    having count(*) = 0
),

{{ repeated }} as (
    select {{ dbt_dedup._as_keys(key) }}
    from {{ input.sql }}
    cross join {{ names.unanswered }}
    group by {{ range(1, key | length + 1) | join(', ') }}
    having count(*) > 1
)
    {%- endset %}
    {% set losers -%}
select {{ columns }}
from {{ names.others }}
cross join {{ names.answered }}
    {%- endset %}
    {{ return({'ctes': ctes, 'losers': losers}) }}
{% endmacro %}


{#
    The CTE `names.winners`: each winner's id in the shape of `_keys_cte`, or nothing if `names.dense` is empty.
    If the first term is a plain column, an aggregate finds its best value for each key.
    Then only the rows that have that value are ranked.
#}
{% macro _winner_ids_ctes(names, input, key, terms, id, null_keys) -%}
{% set first = terms[0] -%}
{% set narrows = null_keys == 'equal' and dbt_dedup._fits_sort_key(input, [first]) -%}
{% if narrows -%}
{% set best = ('max(' if first.direction == 'desc' else 'min(') ~ first.expression ~ ')' -%}
{% set has_no_null = 'count(' ~ first.expression ~ ') = count(*)' -%}
{% set best = 'case when ' ~ has_no_null ~ ' then ' ~ best ~ ' end' if first.nulls == 'first' else best -%}
{{ names.best }} as (
    select {{ dbt_dedup._as_keys(key + [best]) }}
    from {{ input.sql }}
    cross join {{ names.dense }}
    group by {{ range(1, key | length + 1) | join(', ') }}
),

{% endif -%}
{{ names.winners }} as materialized (
    select {{ dbt_dedup._as_keys(id) }}
    from {{ input.sql }}
    {%- if narrows %}
    {{ dbt_dedup._match_clause(names.best, key + [first.expression], matched=true, margin='    ') }}
    {%- else %}
    cross join {{ names.dense }}
    {%- endif %}
    qualify {{ dbt_dedup._winner_rank(key, terms[1:] if narrows else terms, null_keys) }} = 1
)
{%- endmacro %}


{% macro duckdb__rows_in_read_order(input) %}
    {% set numbered = dbt_dedup._fresh_cte_name('read', [input]) %}
    {% set cte -%}
with {{ numbered }} as (
    select *, row_number() over () as _dbt_dedup_position
    from {{ input.sql }}
)
    {%- endset %}
    {{ return({
        'cte': cte,
        'columns': '* exclude (_dbt_dedup_position)',
        'sql': numbered,
        'position': '_dbt_dedup_position',
    }) }}
{% endmacro %}


{# DuckDB would rename the new column, and readers would get the old one. A union by name refuses instead. #}
{% macro duckdb__refuse_repeated_name(name) %}
    {{ return('\nunion all by name\nselect 0 as ' ~ name ~ ' where false') }}
{% endmacro %}


{% macro duckdb__zero_or_error(condition, message) -%}
    case when {{ condition }} then error({{ message }}) else 0 end
{%- endmacro %}


{# `typeof` is constant, so one branch survives planning. A sort key writes nested instants and floats canonically. #}
{% macro duckdb__digest_text(value) -%}
    case
        when typeof({{ value }}) = 'TIMESTAMP WITH TIME ZONE'
            then cast(timezone('UTC', cast({{ value }} as timestamptz)) as varchar)
        when typeof({{ value }}) in ('FLOAT', 'DOUBLE')
            then replace(cast(cast({{ value }} as double) + 0.0 as varchar), '-nan', 'nan')
        when regexp_matches(typeof({{ value }}), '(TIME ZONE|FLOAT|DOUBLE)[,)\[]') and ({{ value }}) is not null
            then hex(create_sort_key({{ value }}, 'asc nulls last'))
        else cast({{ value }} as varchar)
    end
{%- endmacro %}


{% macro duckdb__sketch_count(columns) -%}
    approx_count_distinct(row({{ columns | join(', ') }}))
{%- endmacro %}


{% macro duckdb__value_at(value, group, place) %}
    {{ return(dbt_dedup._lagged_value(value, group, place)) }}
{% endmacro %}


{% macro duckdb__star_with(dropped, replacements) %}
    {{ return('* exclude (' ~ dropped | join(', ') ~ ') replace (' ~ replacements ~ ')') }}
{% endmacro %}
