{#
    A rebuild replaces the table that has the model's name. Another materialization may have built it,
    and then it may hold the only copy of some rows. Here such rows are found.

    They are passed around as a `rowset`: the query `sql`, its `columns`, and the `table` that they come from.
#}

{#
    A store's `remember` where it carries nothing forward. Every `remember` gives:

    rows        a query for the rows that the run must rank beside RAW's, or none
    abandoned   a rowset that the model will not show, with the `advice` for the user, or none
    upgrades    writes that bring what an earlier release stored into today's form
#}
{% macro _remember_nothing(run) %}
    {% set memory = {'rows': none, 'abandoned': none, 'upgrades': []} %}
    {% set replaces_table = run.mode.swaps and run.kinds.get(run.relations.model.identifier) == 'table' %}
    {% if replaces_table and not run.discards and not dbt_dedup._table_mirrors_raw(run) %}
        {% set advice = "A dedup_table with on_purge: 'keep' would show such rows." %}
        {% do memory.update(abandoned=dict(dbt_dedup._rows_of_model(run), advice=advice)) %}
    {% endif %}
    {{ return(memory) }}
{% endmacro %}


{# Whether the ledger vouches that a dedup_table made the model's table, so that RAW had every row of it. #}
{% macro _table_mirrors_raw(run) %}
    {% set ledger = run.served.ledger %}
    {% set model = run.relations.model %}
    {% if not ledger or ledger.covered_to is none or ledger.parts.materialized != 'dedup_table' %}
        {{ return(false) }}
    {% endif %}
    {{ return(ledger.state == 'writing' or ledger.stored_rows == dbt_dedup._count_rows('select * from ' ~ model)) }}
{% endmacro %}


{# Whether the model's name is taken by a table that was not built from an --empty or --sample input. #}
{% macro _has_real_table(run) %}
    {% set was_trial = run.served.ledger and run.served.ledger.parts.trial %}
    {{ return(run.kinds.get(run.relations.model.identifier) == 'table' and not was_trial) }}
{% endmacro %}


{% macro _rows_of_model(run) %}
    {% set model = run.relations.model %}
    {{ return({'sql': 'select * from ' ~ model, 'columns': dbt_dedup._describe_table(model, model), 'table': model}) }}
{% endmacro %}


{#
    The part of `rowset` that has no equal in the query `other`, which has `other_columns`. Rows are compared in those
    of RAW's columns `wanted` that both have in one type, and always in the key: as text, if its types differ.
#}
{% macro _rows_lacking_in(rule, rowset, other, other_columns, wanted) %}
    {% set ours = [] %}
    {% set theirs = [] %}
    {% for column in wanted %}
        {% set one = dbt_dedup._as_found_in(rule, rowset.columns, column) %}
        {% set another = dbt_dedup._as_found_in(rule, other_columns, column) %}
        {% if one and another and one.type == another.type %}
            {# Both are hashed in the same form, though only one may have a collation. #}
            {% do ours.append(dict(one, collation=one.collation or another.collation)) %}
            {% do theirs.append(dict(ours[-1], quoted=another.quoted)) %}
        {% elif one and another and column in rule.key %}
            {% do ours.append(
                {'quoted': dbt_dedup._value_text(one), 'type': rule.engine.text_type, 'collation': none}
            ) %}
            {% do theirs.append(dict(ours[-1], quoted=dbt_dedup._value_text(another))) %}
        {% endif %}
    {% endfor %}
    {% if not ours %}
        {{ return(rowset) }}
    {% endif %}

    {% set sql -%}
select _dedup_old.*
from (
{{ rowset.sql }}
) as _dedup_old
left join (
    select distinct {{ dbt_dedup._row_hash(theirs) }} as _dedup_hash from (
{{ other }}
    ) as _dedup_other
) as _dedup_known on {{ dbt_dedup._row_hash(ours) }} = _dedup_hash
where _dedup_hash is null
    {%- endset %}
    {{ return(dict(rowset, sql=sql)) }}
{% endmacro %}


{# The columns of RAW whose values the model's table holds as they are: not filled, nor replaced by `finished_at`. #}
{% macro _copied_columns(rule) %}
    {% set replaced = [rule.replaced] if rule.replaced != rule.ingested_at.name else [] %}
    {{ return(rule.columns | rejectattr('name', 'in', replaced + rule.fill | map(attribute='name') | list) | list) }}
{% endmacro %}


{# The columns of RAW that the user's order reads. #}
{% macro _columns_in_order(rule) %}
    {% set columns = [] %}
    {% for term in rule.preference %}
        {% do columns.extend(dbt_dedup._columns_read(rule, term.expression)) %}
    {% endfor %}
    {{ return(dbt_dedup._each_once(columns)) }}
{% endmacro %}
