{#
    Every write leaves a snapshot and a few files, which each later query must open. When the ledger, which is written most,
    has gathered 12 since it was last compacted, each helper is compacted and loses what is past its retention. The ledger
    is last, so a kill only puts this off by one run. https://trino.io/docs/current/connector/iceberg.html#alter-table-execute
#}
{% macro trino__compact_helpers(m) %}
    {% set retention = dbt_dedup._trino_retention(m.name) %}
    {% set snapshots = m.own.ledger.without_identifier() ~ '.' ~ adapter.quote(m.own.ledger.identifier ~ '$snapshots') %}
    {% set query -%}
select count(*) as writes
from {{ snapshots }}
where committed_at > all (select committed_at from {{ snapshots }} where operation = 'replace')
    {%- endset %}
    {% if retention and dbt_dedup._query(query)[0].writes >= 12 %}
        {% set helpers = m.run.relations.all[1:] %}
        {% set kinds, age = dbt_dedup._look_up(helpers).kinds, "(retention_threshold => '" ~ retention ~ "')" %}
        {% for helper in helpers if helper not in m.run.relations.spare and kinds.get(helper.identifier) == 'table' %}
            {% for procedure in ['optimize', 'expire_snapshots' ~ age, 'remove_orphan_files' ~ age] %}
                {% do dbt_dedup._write(m.run, [{'kind': 'verbatim', 'sql': ['alter table ' ~ helper ~ ' execute ' ~ procedure]}]) %}
            {% endfor %}
        {% endfor %}
        {% do dbt_dedup._progress(m.name, 'compacted its helpers, and removed their snapshots older than ' ~ retention) %}
    {% endif %}
{% endmacro %}


{# A bad value stops the run before it changes anything. Trino needs no lease. #}
{% macro trino__take_lease(name, relation) %}
    {% do dbt_dedup._trino_retention(name) %}
{% endmacro %}


{# The var `dedup_snapshot_retention` as Trino writes a duration, or none if the helpers are left alone. #}
{% macro _trino_retention(name) %}
    {% set given, context = var('dedup_snapshot_retention', '7 days'), name ~ ': the var dedup_snapshot_retention' %}
    {% if given in [none, 'none', 'None'] %}
        {{ return(none) }}
    {% endif %}
    {% set duration = dbt_dedup._duration(given, context) %}
    {% do dbt_dedup._require_choice(duration.unit, ['second', 'minute', 'hour', 'day'], context ~ ': its unit') %}
    {{ return(duration.amount ~ duration.unit[0]) }}
{% endmacro %}
