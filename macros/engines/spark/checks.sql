{# What a run makes sure of before it creates anything. #}

{# Delta brings the first of these functions. The second tells dbt-spark that it has reached Databricks. #}
{% macro spark__open_session() %}
    {% if adapter.type() == 'spark' and not dbt_dedup._query("show functions like 'table_changes|current_version'") %}
        {% do dbt_dedup._fail(
            'dedup_view and dedup_table keep their tables in Delta, and this Spark has none. Start it with Delta\'s jars,'
            ~ ' with spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension, and with'
            ~ ' spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog.'
            ~ ' Or use dbt_dedup.deduplicate in a table or a view.'
        ) %}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro spark__check_model(m) %}
    {% do dbt_dedup._spark_retention(m.name) %}
    {% do dbt_dedup._spark_check_config(m) %}
    {% do dbt_dedup._spark_check_types(m) %}
    {% do dbt_dedup._spark_check_sources(m) %}
{% endmacro %}


{% macro _spark_check_config(m) %}
    {% set format = 'iceberg' if m.config.get('table_format') == 'iceberg' else m.config.get('file_format') or 'delta' %}
    {% set masked = (dbt_dedup._model_at(m.relation).get('columns') or {}).values() | selectattr('column_mask') %}
    {% if format | lower != 'delta' %}
        {% do dbt_dedup._stop(m.run,
            "its format is '" ~ format ~ "', but on Spark the package stores only Delta."
            ~ " Set file_format='delta' for this model, and no table_format. Iceberg is served through Trino."
        ) %}
    {% elif m.config.get('row_filter') or masked | list %}
        {% do dbt_dedup._stop(m.run,
            'the package would publish it without its row_filter or column_mask. Put those on a model downstream,'
            ~ ' and grant readers only that one.'
        ) %}
    {% elif m.run.store.copies_rows and m.config.get('clustered_by') and m.config.get('buckets') %}
        {% do dbt_dedup._stop(m.run,
            'Delta has no buckets. Replace clustered_by and buckets with partition_by or liquid_clustered_by.'
        ) %}
    {% endif %}
{% endmacro %}


{% macro _spark_check_types(m) %}
    {% for column in m.checked %}
        {% set opening = "the column '" ~ column.name ~ "' is " ~ column.type ~ ', which Delta cannot store. ' %}
        {% if ' collate ' in column.type %}
            {% do dbt_dedup._stop(m.run,
                opening ~ 'Cast it to string in the model. For a key that ignores case, use lower(' ~ column.name ~ ').'
            ) %}
        {% elif modules.re.search('(?:^|[<:,])(?:void|interval|time)\\b(?!:)', column.type) %}
            {% do dbt_dedup._stop(m.run, opening ~ 'Cast it to another type in the model.') %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#
    For a table that is not Delta, a connection keeps the list of files that it first saw. A reader of a view would
    then get new losers with the old RAW, and lose the keys whose winners are new. A dedup_table reads RAW only here.
#}
{% macro _spark_check_sources(m) %}
    {% set plan = dbt_dedup._query('explain formatted select * from (\n' ~ m.sql ~ '\n) as explained')[0].plan %}
    {% set location = dbt_dedup._spark_location(m) %}
    {% if '== Physical Plan ==' not in plan %}
        {% do dbt_dedup._stop(m.run, 'Spark cannot plan its SQL. ' ~ plan) %}
    {% elif location and m.run.store.copies_rows and location ~ ']' in plan %}
        {% do dbt_dedup._stop(m.run,
            'it would overwrite ' ~ location ~ ', which it reads. Give it another location_root or alias.'
        ) %}
    {% endif %}

    {% for scan in dbt_dedup._spark_scans_outside_delta(plan) %}
        {% set table = dbt_dedup._full_match('\\w*Scan \\w+ (\\w+(?:\\.\\w+)+)', scan) %}
        {% if not m.run.store.copies_rows %}
            {% do dbt_dedup._stop(m.run,
                'it reads what is not a Delta table (' ~ scan ~ '). A connection may go on seeing that as it was,'
                ~ ' and the view would then lose rows. Use dedup_table, or convert the source to Delta.'
            ) %}
        {% elif table and adapter.type() == 'spark' %}
            {# Databricks' serverless compute refuses this. #}
            {% do dbt_dedup._execute('refresh table ' ~ table.group(1)) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# The titles of those steps of a formatted plan, such as `Scan parquet spark_catalog.raw.orders`. #}
{% macro _spark_scans_outside_delta(plan) %}
    {% set scans = [] %}
    {% for step in plan.split('\n\n') %}
        {% set title = modules.re.search('^\\s*\\(\\d+\\) ((?:Photon|Batch)?Scan\\b.*|InMemory.*)', step) %}
        {% set is_delta = modules.re.search('Delta|Tahoe', dbt_dedup._spark_detail(step, 'Location').partition(' ')[0]) %}
        {% if title and not is_delta and 'OneRowRelation' not in title.group(1) %}
            {% do scans.append(title.group(1).partition(' [')[0] | trim) %}
        {% endif %}
    {% endfor %}
    {{ return(scans | unique | list) }}
{% endmacro %}
