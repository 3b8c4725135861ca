{# Faults that would make a query raise an error. Each macro returns one as a sentence, or none. #}

{# `roles` name relations of the built model. #}
{% macro _missing_relation(built, roles) %}
    {% for role in roles if built.helpers[role].identifier not in built.kinds %}
        {{ return(built.helpers[role].identifier ~ ' is missing. Run the model.') }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro _watermark_fault(built) %}
    {% set table = built.helpers.watermark %}
    {% if table.identifier not in built.kinds %}
        {{ return('the watermark table ' ~ table.identifier ~ ' is missing. Run the model.') }}
    {% endif %}
    {% set rows = dbt_dedup._query(dbt_dedup._watermark_fault_sql(table)) %}
    {{ return(rows[0].problem if rows else none) }}
{% endmacro %}


{# One row with the `problem`, unless the table holds exactly one watermark. #}
{% macro _watermark_fault_sql(table) -%}
select
    case
        when count(*) = 0 then 'the watermark row is missing'
        when count(*) > 1 then 'the watermark is doubled'
        else 'the watermark is NULL'
    end || {{ dbt_dedup._text(' in ' ~ table.identifier ~ '. Run the model.') }} as problem
from {{ table }}
having count(*) <> 1 or count(covered_to) <> 1
{%- endmacro %}


{# Whatever keeps a query of those `parts` from getting the rows that the project asks for. Readers need all three. #}
{% macro _reading_fault(built, parts=['watermark', 'store', 'model']) %}
    {% if built.problem %}
        {{ return(built.problem) }}
    {% endif %}
    {% set roles = (built.store.derived if 'store' in parts else []) + (['model'] if 'model' in parts else []) %}
    {% set watermark_fault = dbt_dedup._watermark_fault(built) if 'watermark' in parts else none %}
    {{ return(watermark_fault or dbt_dedup._missing_relation(built, roles)) }}
{% endmacro %}


{# `built`, with a `problem` if RAW has lost a table or a column. For reports that must outlive one model. #}
{% macro _with_raw_checked(built) %}
    {% if built.problem %}
        {{ return(built) }}
    {% endif %}
    {% for relation in dbt_dedup._raw_relations(built.node, built.rule.sql) if not dbt_dedup._look_up([relation]).kinds %}
        {{ return(
            dict(built, problem='RAW reads ' ~ relation ~ ', which is missing. Restore it, then run the model.')
        ) }}
    {% endfor %}
    {% set present = dbt_dedup._describe(built.helpers.model, built.rule.sql).columns %}
    {% for column in built.rule.columns if [column.name, column.type] not in present %}
        {% set problem = "RAW no longer has the column '" ~ column.name ~ "' of type " ~ column.type
            ~ '. Run the model.' %}
        {{ return(dict(built, problem=problem)) }}
    {% endfor %}
    {{ return(built) }}
{% endmacro %}


{# The parents of `node` that `sql` names. It names no others if they were deferred, or are files. #}
{% macro _raw_relations(node, sql) %}
    {% set engine = dbt_dedup._traits() %}
    {% set relations = [] %}
    {% for id in node.depends_on.nodes %}
        {% set parent = graph.nodes.get(id) or graph.sources.get(id) %}
        {% if parent and parent.config.get('materialized') == 'ephemeral' %}
            {% do relations.extend(dbt_dedup._raw_relations(parent, sql)) %}
        {% elif parent and parent.relation_name and parent.relation_name in sql %}
            {% set written = modules.re.findall(engine.quoted_name ~ '|[\\w$]+', parent.relation_name) %}
            {% set path = [parent.database, parent.schema, parent.get('alias') or parent.identifier] %}
            {# An engine may have no databases. #}
            {% if written | map('trim', engine.quote) | list == path | select | list %}
                {% set quoting = {
                    'database': written[0] != path[0], 'schema': written[-2] != path[1], 'identifier': written[-1] != path[2],
                } %}
                {% do relations.append(api.Relation.create(*path, quote_policy=quoting)) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(relations) }}
{% endmacro %}


{% macro _trial_problem() %}
    {{ return('the model was last built with --empty or --sample. Run it without them.') }}
{% endmacro %}
