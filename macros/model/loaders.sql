{#
    The loader whose `columns` are among those of RAW, or none. It has a `name`, the `settings` and the `settle`
    that suit it, and `advice`.
#}
{% macro _recognised_loader(columns) %}
    {% set no_id = ' It gives rows no identity, so use dedup_table.' %}
    {% set see_recipes = ", as the package's docs/recipes.md shows." %}
    {% set loaders = [
        {
            'name': 'Airbyte',
            'columns': ['_airbyte_raw_id', '_airbyte_extracted_at'],
            'settings': {'id': '_airbyte_raw_id', 'ingested_at': '_airbyte_extracted_at'},
            'settle': '2 hours',
            'advice': 'settle must outlast your longest sync.',
        },
        {
            'name': 'Airbyte',
            'columns': ['_airbyte_ab_id', '_airbyte_emitted_at'],
            'settings': {'id': '_airbyte_ab_id', 'ingested_at': '_airbyte_emitted_at'},
            'settle': '2 hours',
            'advice': 'settle must outlast your longest sync.',
        },
        {
            'name': 'Fivetran',
            'columns': ['_fivetran_synced'],
            'settings': {'id': none, 'ingested_at': '_fivetran_synced'},
            'settle': '2 hours',
            'advice': 'Fivetran updates most tables in place. For those, use the macro dbt_dedup.deduplicate instead.'
                ~ no_id,
        },
        {
            'name': 'dlt',
            'columns': ['_dlt_id', '_dlt_load_id'],
            'settings': {'id': '_dlt_id', 'ingested_at': 'loaded_at'},
            'settle': '1 minute',
            'advice': 'Join the table _dlt_loads on _dlt_load_id = load_id and status = 0, and select its inserted_at'
                ~ ' as loaded_at' ~ see_recipes,
        },
        {
            'name': 'Stitch or Meltano',
            'columns': ['_sdc_batched_at'],
            'settings': {'id': none, 'ingested_at': '_sdc_batched_at'},
            'settle': '2 hours',
            'advice': 'It must append, and not update rows in place.' ~ no_id,
        },
        {
            'name': 'Segment',
            'columns': ['uuid_ts', 'received_at'],
            'settings': {'id': ['id', 'uuid_ts'], 'ingested_at': 'uuid_ts'},
            'settle': '2 hours',
            'advice': 'received_at is when Segment got an event, and uuid_ts when it was loaded.',
        },
        {
            'name': 'Segment',
            'columns': ['loaded_at', 'received_at', 'anonymous_id'],
            'settings': {'id': ['id', 'loaded_at'], 'ingested_at': 'loaded_at'},
            'settle': '2 hours',
            'advice': 'received_at is when Segment got an event, and loaded_at when it was loaded.',
        },
        {
            'name': 'the Kafka connector',
            'columns': ['record_metadata'],
            'settings': {'id': ['kafka_partition', 'kafka_offset', 'pushed_at'], 'ingested_at': 'pushed_at'},
            'settle': '15 minutes',
            'advice': 'Select its fields partition, offset and SnowflakeConnectorPushTime as kafka_partition, kafka_offset'
                ~ ' and pushed_at' ~ see_recipes,
        },
    ] %}
    {% set names = columns | map(attribute='name') | map('lower') | list %}
    {% for loader in loaders if not loader.columns | reject('in', names) | list %}
        {{ return(loader) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
