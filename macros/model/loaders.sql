{#
    All that the package knows of loaders. The hints of a first run and `dbt-dedup generate` use it, and a test holds
    the recipes to it. Of several that fit, the first counts.

    columns     RAW has all of these
    settings    those that suit it
    order       the terms of `order_by`, if it can send several versions of a record
    optional    for each column that it may have as well: terms of `order` that come before those, further `settings`,
                and whether it `is_noise`, which differs between the copies of a row
    is_log      it sends each change, deletes included, and its columns give their order
    selects     what the model's SQL must add to RAW's columns. {key} stands for the key.
    joins       the loader's own `table` that the SQL must join as `loads`, with the condition `on`
    unsuited    why no materialization fits
#}
{% macro _known_loaders() %}
    {% set see_recipes = ", as the package's docs/recipes.md shows." %}
    {% set no_id = ' It gives rows no identity, so use dedup_table.' %}
    {% set kafka_columns = ['kafka_partition', 'kafka_offset', 'pushed_at'] %}
    {% set kafka = {'id': kafka_columns, 'ingested_at': 'pushed_at', 'settle': '15 minutes'} %}
    {% set airbyte = {'id': '_airbyte_raw_id', 'ingested_at': '_airbyte_extracted_at', 'settle': '2 hours'} %}
    {% set long_syncs = 'settle must outlast your longest sync.' %}
    {% set in_place = 'Fivetran updates its tables in place. Select from them, or use the macro dbt_dedup.deduplicate.' %}
    {{ return([
        {
            'name': 'Airbyte',
            'columns': ['_airbyte_raw_id', '_airbyte_extracted_at', '_ab_cdc_deleted_at'],
            'settings': dict(airbyte, deleted_when='_ab_cdc_deleted_at is not null'),
            'order': ['_airbyte_extracted_at desc'],
            'optional': [
                {
                    'column': '_airbyte_generation_id',
                    'order': ['_airbyte_generation_id desc'],
                    'settings': {'generation': '_airbyte_generation_id'},
                    'is_noise': true,
                },
                {'column': '_ab_cdc_cursor', 'order': ['_ab_cdc_cursor desc'], 'is_noise': true},
                {'column': '_ab_cdc_lsn', 'order': ['_ab_cdc_lsn desc']},
                {'column': '_airbyte_meta', 'is_noise': true},
            ],
            'is_log': true,
            'advice': long_syncs,
        },
        {
            'name': 'Airbyte',
            'columns': ['_airbyte_raw_id', '_airbyte_extracted_at'],
            'settings': airbyte,
            'order': ['_airbyte_extracted_at desc'],
            'optional': [
                {'column': '_airbyte_generation_id', 'is_noise': true},
                {'column': '_airbyte_meta', 'is_noise': true},
            ],
            'advice': long_syncs,
        },
        {
            'name': 'Airbyte',
            'columns': ['_airbyte_ab_id', '_airbyte_emitted_at'],
            'settings': dict(airbyte, id='_airbyte_ab_id', ingested_at='_airbyte_emitted_at'),
            'order': ['_airbyte_emitted_at desc'],
            'optional': [
                {'column': '_ab_cdc_lsn', 'order': ['_ab_cdc_lsn desc']},
                {'column': '_ab_cdc_deleted_at', 'settings': {'deleted_when': '_ab_cdc_deleted_at is not null'}},
            ],
            'advice': long_syncs,
        },
        {
            'name': 'Fivetran',
            'columns': ['_fivetran_synced'],
            'settings': {'id': none, 'ingested_at': '_fivetran_synced', 'settle': '2 hours'},
            'order': ['_fivetran_synced desc'],
            'optional': [{'column': '_fivetran_deleted', 'settings': {'deleted_when': '_fivetran_deleted'}}],
            'unsuited': in_place,
            'advice': in_place ~ ' The config below is only for a table to which it appends.',
        },
        {
            'name': 'dlt',
            'columns': ['_dlt_id', '_dlt_load_id'],
            'settings': {'id': '_dlt_id', 'ingested_at': 'loaded_at', 'settle': '1 minute'},
            'order': ['loaded_at desc'],
            'optional': [{'column': '_dlt_load_id', 'is_noise': true}],
            'selects': 'loads.inserted_at as loaded_at',
            'joins': {'table': '_dlt_loads', 'on': '_dlt_load_id = loads.load_id and loads.status = 0'},
            'advice': 'It must append. The model joins the table _dlt_loads, whose inserted_at is the load time'
                ~ see_recipes,
        },
        {
            'name': 'Stitch or Meltano',
            'columns': ['_sdc_batched_at'],
            'settings': {'id': none, 'ingested_at': '_sdc_batched_at', 'settle': '2 hours'},
            'order': ['_sdc_batched_at desc'],
            'optional': [
                {'column': '_sdc_sequence', 'order': ['_sdc_sequence desc'], 'is_noise': true},
                {'column': '_sdc_received_at', 'order': ['_sdc_received_at desc'], 'is_noise': true},
                {'column': '_sdc_extracted_at', 'is_noise': true},
                {'column': '_sdc_sync_started_at', 'is_noise': true},
                {'column': '_sdc_table_version', 'is_noise': true},
                {'column': '_sdc_deleted_at', 'settings': {'deleted_when': '_sdc_deleted_at is not null'}},
            ],
            'advice': 'It must append, and not update rows in place.' ~ no_id,
        },
        {
            'name': 'Segment',
            'columns': ['uuid_ts', 'received_at'],
            'settings': {'id': ['id', 'uuid_ts'], 'ingested_at': 'uuid_ts', 'settle': '2 hours'},
            'advice': 'received_at is when Segment got an event, and uuid_ts when it was loaded.',
        },
        {
            'name': 'Segment',
            'columns': ['loaded_at', 'received_at', 'anonymous_id'],
            'settings': {'id': ['id', 'loaded_at'], 'ingested_at': 'loaded_at', 'settle': '2 hours'},
            'advice': 'received_at is when Segment got an event, and loaded_at when it was loaded.',
        },
        {
            'name': 'AWS DMS',
            'columns': ['op', 'dms_at', 'change_seq', 'loaded_at'],
            'settings': {'id': none, 'ingested_at': 'loaded_at', 'settle': '15 minutes', 'deleted_when': "op = 'D'"},
            'order': ['dms_at desc', 'change_seq desc'],
            'is_log': true,
            'advice': 'A full load must carry the time at which its task began' ~ see_recipes ~ no_id,
        },
        {
            'name': 'Debezium',
            'columns': kafka_columns + ['__lsn', '__deleted'],
            'settings': dict(kafka, deleted_when="__deleted = 'true'", silence=['window']),
            'order': ['log_position desc', '__lsn nulls first', 'kafka_offset desc'],
            'selects': 'coalesce(cast(__lsn as bigint), max(cast(__lsn as bigint)) over'
                ~ ' (partition by {key} order by kafka_offset)) as log_position',
            'is_log': true,
            'advice': 'The events of an incremental snapshot have no position, so the model computes log_position'
                ~ see_recipes,
        },
        {
            'name': 'the Kafka connector',
            'columns': kafka_columns,
            'settings': kafka,
            'advice': 'If topics share the table, add the topic to id.',
        },
        {
            'name': 'the Kafka connector',
            'columns': ['record_metadata'],
            'settings': kafka,
            'unsuited': 'Its offsets and times are inside record_metadata, so write the model by hand' ~ see_recipes,
            'advice': 'Select its fields partition, offset and SnowflakeConnectorPushTime as kafka_partition, kafka_offset'
                ~ ' and pushed_at' ~ see_recipes,
        },
        {
            'name': 'Snowpipe',
            'columns': ['file_name', 'file_row', 'scanned_at'],
            'settings': {'id': ['file_name', 'file_row', 'scanned_at'], 'ingested_at': 'scanned_at', 'settle': '15 minutes'},
            'advice': 'A file that is loaded again repeats its name and its line numbers.',
        },
    ]) }}
{% endmacro %}


{# The loader that RAW's `columns` point to, or none. Its `settings` take in its order and its optional columns. #}
{% macro _recognised_loader(columns) %}
    {% set names = columns | map(attribute='name') | map('lower') | list %}
    {% for loader in dbt_dedup._known_loaders() if not loader.columns | reject('in', names) | list %}
        {% set settings = dict(loader.settings) %}
        {% set order = [] %}
        {% set noise = [] %}
        {% for option in loader.get('optional', []) if option.column in names %}
            {% do settings.update(option.get('settings', {})) %}
            {% do order.extend(option.get('order', [])) %}
            {% do noise.append(option.column) if option.get('is_noise') %}
        {% endfor %}
        {% do settings.update(order_by=order + loader.order) if loader.get('order') %}
        {% do settings.update(exclude_columns=noise) if noise %}
        {{ return(dict(loader, settings=settings)) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
