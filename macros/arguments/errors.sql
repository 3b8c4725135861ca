{#
    Stops with `message`.
    A caller that reports several faults at once passes the list `faults`, which gets it instead, with what `fix` says.
#}
{% macro _fail(message, faults=none, fix={}) %}
    {% if faults is none %}
        {% do exceptions.raise_compiler_error('dbt_dedup: ' ~ message) %}
    {% endif %}
    {% do faults.append(dict(fix, text=message)) %}
    {{ return(none) }}
{% endmacro %}


{# The choice most like `word`, by the share of letters and letter pairs that the two have in common. #}
{% macro _nearest(word, choices, least=-1) %}
    {% set wanted = dbt_dedup._letter_groups(word) %}
    {% set best = namespace(choice=none, score=least) %}
    {% for choice in choices %}
        {% set offered = dbt_dedup._letter_groups(choice) %}
        {% set score = (wanted | select('in', offered) | list | length) / ((wanted + offered) | length) %}
        {% if score > best.score %}
            {% set best.choice = choice %}
            {% set best.score = score %}
        {% endif %}
    {% endfor %}
    {{ return(best.choice) }}
{% endmacro %}


{# The choice of which `word` is plainly a misspelling, or none. #}
{% macro _misspelt(word, choices) %}
    {{ return(dbt_dedup._nearest(word, choices, 0.36)) }}
{% endmacro %}


{% macro _letter_groups(word) %}
    {% set text = '^' ~ (word | string | lower) ~ '$' %}
    {{ return((modules.re.findall('(?=(..))', text) + text | list) | unique | list) }}
{% endmacro %}


{% macro _did_you_mean(word, choices) %}
    {{ return("Did you mean '" ~ dbt_dedup._nearest(word, choices) ~ "'? Valid: " ~ choices | join(', ') ~ '.') }}
{% endmacro %}


{% macro _require_choice(value, choices, context, faults=none) %}
    {% if value not in choices %}
        {% do dbt_dedup._fail(
            context ~ " cannot be '" ~ value ~ "'. " ~ dbt_dedup._did_you_mean(value, choices),
            faults,
            {'wrong': value, 'right': dbt_dedup._misspelt(value, choices)}
        ) %}
    {% endif %}
{% endmacro %}
