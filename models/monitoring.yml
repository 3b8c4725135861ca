version: 2

# These switches are here because a package's dbt_project.yml cannot see the vars of the project that installs it.
models:
  - name: dedup_health
    description: >
      One row per dedup_view or dedup_table and check, as of `checked_at`. A broken model gives failing
      rows. Built only when the var `dedup_monitoring` is true; the var `dedup_health` tunes it.
    config:
      enabled: "{{ (var('dedup_monitoring', false) | string | lower == 'true') | as_bool }}"
      materialized: table
    columns:
      - name: model
        description: The model's name, with `.v2` for a version.
      - name: check_name
        description: "`model_intact`, or the generic test whose query ran."
      - name: status
        description: "`pass`, `fail`, or `skipped` if the check does not suit the model."
      - name: severity
        description: From `dedup_runbook`.
      - name: failures
        description: The number of failing rows. NULL if the check was skipped.
      - name: problem
        description: What one of the failing rows says, or why the check was skipped. NULL on a pass.
      - name: remedy
        description: From `dedup_runbook`. NULL on a pass.
      - name: checked_at
        description: When the report was built.

  - name: dedup_advice_inputs
    description: The var `dedup_candidates`, checked, with the query that measures each candidate. It feeds `dedup_advice`.
    config:
      enabled: &on_python_engines >-
        {{ (var('dedup_monitoring', false) | string | lower == 'true'
        and (target.type == 'snowflake' or target.type == 'duckdb' and dbt_version.startswith('1.'))) | as_bool }}
      materialized: table

  - name: dedup_advice
    description: >
      For each table in the var `dedup_candidates`, whether dedup_view or dedup_table suits it, and a
      `live_window`. A Python model, enabled on DuckDB and Snowflake when the var `dedup_monitoring` is true.
      dbt v2 runs no Python model on DuckDB, so there it stays disabled.
    config:
      enabled: *on_python_engines
      materialized: table
    columns:
      - name: candidate
        description: The candidate's `name`, or else its relation.
      - name: key_columns
        description: The key that was measured.
      - name: recommendation
        description: "`dedup_view` or `dedup_table`. NULL for an empty table."
      - name: live_window
        description: The whole days within which 99.9% of rows arrive, at least one.
      - name: reason
        description: The recommendation in words.
      - name: row_count
        description: The candidate's rows.
      - name: losers
        description: The rows that deduplication would remove.
      - name: duplicate_density
        description: "`losers` as a share of `row_count`."
      - name: straddling_share
        description: The share of keys that have rows in more than one partition.
      - name: lateness_p50_seconds
        description: The median of `ingested_at` minus `seam`. An early row counts as zero.
      - name: lateness_p90_seconds
        description: Its 90th percentile.
      - name: lateness_p99_seconds
        description: Its 99th percentile.
      - name: lateness_p999_seconds
        description: Its 99.9th percentile.
      - name: lateness_max_seconds
        description: Its maximum.
      - name: view_bytes
        description: The size of the loser sets, as uncompressed text.
      - name: table_bytes
        description: The size of the survivors, as uncompressed text.
      - name: conflicting_share
        description: The share of the losers that differ from their key's first row in more than `id` and `ingested_at`.
