{# Finds the rows of some keys, or of some ids. A list of them has the columns `_dedup_key_1` and so on. #}

{# A query for the values of `columns` in the rows of `relation` that meet `condition`. #}
{% macro _keys_sql(columns, relation, condition='1 = 1') -%}
    select
    {%- for column in columns %} {{ column.quoted }} as _dedup_key_{{ loop.index }}{{ ',' if not loop.last }}
    {%- endfor %} from {{ relation }} where {{ condition }}
{%- endmacro %}


{# `columns` under the names that such a list gives them. #}
{% macro _as_listed(columns) %}
    {% set listed = [] %}
    {% for column in columns %}
        {% do listed.append(dict(column, quoted='_dedup_key_' ~ loop.index)) %}
    {% endfor %}
    {{ return(listed) }}
{% endmacro %}


{#
    The condition that a row has such values, NULLs included, from the column numbered `first` on.
    The values themselves are compared, never their hashes.
#}
{% macro _has_key(columns, first=1) %}
    {% set conditions = [] %}
    {% for column in columns[first - 1:] %}
        {% set listed = '_dedup_key_' ~ (loop.index0 + first) %}
        {% do conditions.extend(adapter.dispatch('key_match', 'dbt_dedup')(column.quoted, listed)) %}
    {% endfor %}
    {{ return(conditions | join(' and ') or '1 = 1') }}
{% endmacro %}


{#
    What follows `from` to give, under its own name, just the rows of `source` whose `columns` are in the list `keys`.
    The list may repeat a key. Without a list it is all of `source`.
    If the first column `skips_nulls`, an engine may leave out the rows that are NULL in it.
#}
{% macro _rows_among(rule, columns, keys, source='_dedup_raw') %}
    {{ return(adapter.dispatch('rows_among', 'dbt_dedup')(rule, columns, keys, source) if keys else source) }}
{% endmacro %}


{# Those of `columns` whose equal values are known to hash alike. #}
{% macro _hashable(rule, columns) %}
    {% set found = [] %}
    {% for column in columns if not column.collation %}
        {% do found.append(column) if modules.re.search(rule.engine.hashable_types, column.type | lower) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{#
    Conditions that split the keys of `rows` rows into batches of about `batch_rows`, or just none for a single batch.
    The hash takes only the columns whose equal values hash alike, so a batch holds all the rows of its keys.
#}
{% macro _buckets(rule, rows) %}
    {% set count = (rows + rule.batch_rows - 1) // rule.batch_rows %}
    {% set columns = dbt_dedup._hashable(rule, rule.key) if count > 1 else [] %}
    {% if not columns %}
        {{ return([none]) }}
    {% endif %}
    {% set hash = adapter.dispatch('key_hash', 'dbt_dedup')(columns) %}
    {% set buckets = [] %}
    {% for bucket in range(count) %}
        {% do buckets.append('abs(mod(' ~ hash ~ ', ' ~ count ~ ')) = ' ~ bucket) %}
    {% endfor %}
    {{ return(buckets) }}
{% endmacro %}
