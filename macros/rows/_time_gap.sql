{#
    Checks the arguments `at` and `gap`.
    Returns the expression `at` and the gap's `milliseconds`, or none if neither is given.
#}
{% macro _time_gap(macro_name, at, gap, input, key) %}
    {% if at is none and gap is none %}
        {{ return(none) }}
    {% elif at is none or gap is none %}
        {% do dbt_dedup._fail(
            macro_name ~ ": `at` and `gap` go together, as in at='clicked_at', gap='5 seconds'. Give both."
        ) %}
    {% endif %}

    {% set context = macro_name ~ ': `at`' %}
    {% set times = dbt_dedup._grouping_list(at, context, input) %}
    {% set name = dbt_dedup._name_in_term(times[0]) %}
    {% if times | length > 1 or modules.re.search('(?i)\\s(asc|desc|nulls\\s+(first|last))$', times[0]) %}
        {% do dbt_dedup._fail(context ~ ' must be one column or expression, with no direction, but is ' ~ at ~ '.') %}
    {% endif %}
    {% for term in key if term == times[0] or (name and name == dbt_dedup._name_in_term(term)) %}
        {% do dbt_dedup._fail(
            context ~ ' is ' ~ term
            ~ ', by which rows are also grouped, so only rows with the same time could repeat. Take it out of the key.'
        ) %}
    {% endfor %}
    {% set column = none if dbt_dedup._is_only_compiling() else dbt_dedup._columns_by_name(input).get(name) %}
    {% if column and dbt_dedup._type_facts(column).family not in ['zoneless', 'zoned'] %}
        {% do dbt_dedup._fail(
            context ~ ' must be a date or a timestamp, but ' ~ times[0] ~ ' is ' ~ column.dtype
            ~ '. Give an expression that converts it.'
        ) %}
    {% endif %}

    {# A month or a year has no one length. #}
    {% set lengths = {
        'millisecond': 1, 'second': 1000, 'minute': 60000, 'hour': 3600000, 'day': 86400000, 'week': 604800000
    } %}
    {% set duration = dbt_dedup._duration(gap, macro_name ~ ': `gap`', lengths | list) %}
    {{ return(
        {'at': times[0] if name else '(' ~ times[0] ~ ')', 'milliseconds': duration.amount * lengths[duration.unit]}
    ) }}
{% endmacro %}


{#
    True on a row whose key's previous row is at most the gap earlier, and otherwise false or NULL.
    `terms` orders rows of one time. Rows with no time sort last, so that they come between no others.
#}
{% macro _follows_within_gap(key, terms, time_gap) %}
    {% set window = dbt_dedup._winner_window(key, [dbt_dedup._order_term(time_gap.at)] + terms) %}
    {% set previous = 'lag(' ~ time_gap.at ~ ') over (' ~ window ~ ')' %}
    {{ return(adapter.dispatch('within_gap', 'dbt_dedup')(previous, time_gap.at, time_gap.milliseconds)) }}
{% endmacro %}


{# dbt's `datediff` counts boundaries, and its `dateadd` drops fractions of a second on some adapters. #}
{% macro default__within_gap(earlier, later, milliseconds) -%}
    {{ later }} <= {{ earlier }} + interval '{{ dbt_dedup._in_seconds(milliseconds) }}' second
{%- endmacro %}


{% macro _in_seconds(milliseconds) %}
    {% set fraction = milliseconds % 1000 %}
    {{ return((milliseconds // 1000) ~ ('.' ~ ((1000 + fraction) | string)[1:] if fraction else '')) }}
{% endmacro %}
