{# Faults that would make a query raise an error. Each macro returns one as a sentence, or none. #}

{% macro _missing_relation(built, relations) %}
    {% for relation in relations if relation.identifier not in built.kinds %}
        {{ return(relation.identifier ~ ' is missing. Run the model.') }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# The store is what a run derives: the loser sets of a view, or the table itself and the rows that it keeps. #}
{% macro _missing_store(built) %}
    {% set is_view = built.m.materialized == 'dedup_view' %}
    {{ return(dbt_dedup._missing_relation(built, [built.helpers.hist, built.helpers.live] if is_view else [built.relation] + ([built.helpers.kept] if built.m.keeps else []))) }}
{% endmacro %}


{% macro _watermark_fault(built) %}
    {% set table = built.helpers.watermark %}
    {% if table.identifier not in built.kinds %}
        {{ return('the watermark table ' ~ table.identifier ~ ' is missing. Run the model.') }}
    {% endif %}
    {{ return(dbt_dedup._query(dbt_dedup._watermark_fault_sql(table)) | map(attribute='problem') | first | default(none)) }}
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
    {{ return(
        built.problem
        or (dbt_dedup._watermark_fault(built) if 'watermark' in parts else none)
        or (dbt_dedup._missing_store(built) if 'store' in parts else none)
        or dbt_dedup._missing_relation(built, [built.relation] if 'model' in parts else [])
    ) }}
{% endmacro %}


{# `built`, with a `problem` if RAW has lost a table or a column. For reports that must outlive one model. #}
{% macro _with_raw_checked(built) %}
    {% if built.problem %}
        {{ return(built) }}
    {% endif %}
    {% for relation in dbt_dedup._raw_relations(built.node, built.m.sql) if not dbt_dedup._look_up([relation]).kinds %}
        {{ return(dict(built, problem='RAW reads ' ~ relation ~ ', which is missing. Restore it, then run the model.')) }}
    {% endfor %}
    {% set present = dbt_dedup._describe(built.relation, built.m.sql).columns %}
    {% for column in built.m.columns if [column.name, column.type] not in present %}
        {{ return(dict(built, problem="RAW no longer has the column '" ~ column.name ~ "' of type " ~ column.type ~ '. Run the model.')) }}
    {% endfor %}
    {{ return(built) }}
{% endmacro %}


{# The parents of `node` that `sql` names. It names no others if they were deferred, or are files. #}
{% macro _raw_relations(node, sql) %}
    {% set relations = [] %}
    {% for id in node.depends_on.nodes %}
        {% set parent = graph.nodes.get(id) or graph.sources.get(id) %}
        {% if parent and parent.config.get('materialized') == 'ephemeral' %}
            {% do relations.extend(dbt_dedup._raw_relations(parent, sql)) %}
        {% elif parent and parent.relation_name and parent.relation_name in sql %}
            {% set parts = modules.re.findall('"(?:[^"]|"")+"|[\\w$]+', parent.relation_name) %}
            {% set path = [parent.database, parent.schema, parent.get('alias') or parent.identifier] %}
            {% if parts | map('trim', '"') | list == path %}
                {% do relations.append(api.Relation.create(
                    *path, quote_policy={'database': parts[0] != path[0], 'schema': parts[1] != path[1], 'identifier': parts[2] != path[2]}
                )) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(relations) }}
{% endmacro %}


{# The watermark's text. `_watermark_fault` must have found nothing. #}
{% macro _published_stamp(built) %}
    {% set query = 'select ' ~ dbt_dedup._stamp_text(built.m, 'covered_to') ~ ' as covered_to from ' ~ built.helpers.watermark %}
    {{ return(dbt_dedup._query(query)[0].covered_to) }}
{% endmacro %}


{% macro _trial_problem() %}
    {{ return('the model was last built with --empty or --sample. Run it without them.') }}
{% endmacro %}
