version: 2

macros:
  - name: as_of
    description: A SELECT of what a model showed at an earlier watermark. It never passes the present one.
    arguments:
      - &relation {name: relation, type: relation, description: A `ref` to a dedup_view or dedup_table.}
      - {name: at, type: string, description: "A SQL expression for a date or time. Without a zone it is in the model's timezone."}

  - name: changes
    description: >
      A SELECT of all present rows of each group that may have changed, or one row with `_dedup_deleted` for a group
      that is gone. Store its `_dedup_position`, so that the next call goes on from there.
    arguments:
      - *relation
      - {name: since, type: "optional[relation]", description: "The table that holds the result of earlier calls, usually `this`."}
      - {name: by, type: "optional[list[string]]", description: The columns that make a group. By default the key.}
      - {name: joins, type: "optional[list[any]]", description: "Pairs of another model and the columns that hold its key. A row also counts as changed if that key has."}

  - name: versions
    description: >
      A SELECT of each version that a key has had in the source's time, with `_dedup_valid_from` and `_dedup_valid_to`.
      That is a type 2 dimension.
    arguments:
      - *relation
      - {name: at, type: string, description: The column that says when a change happened in the source.}
      - {name: track, type: "optional[list[string]]", description: The columns whose change starts a version.}
      - {name: since, type: "optional[relation]", description: "As for `changes`. It then gives the versions of the keys that may have changed."}

  - name: drop_deleted
    description: >
      The post-hook of a mart on `changes`. It deletes the rows marked `_dedup_deleted`. Under `dbt clone` it does nothing.
    arguments:
      - {name: keep, type: "optional[string]", description: A SQL condition. Rows for which it is not true are deleted too.}
      - name: replacing
        type: "optional[any]"
        description: For a mart that only appends, the columns whose earlier rows are deleted once later ones are there.

  - name: history
    description: A SELECT of every row that a model has shown, with `_dedup_valid_from` and `_dedup_valid_to`.
    arguments:
      - *relation

  - name: duplicates
    description: A SELECT of every covered loser, with `_dedup_winner_id` and the columns in which it differs from that row as `_dedup_differs_in`.
    arguments:
      - *relation

  - name: load_stats
    description: A SELECT with one row per `load`, whose `loaded_rows` are split into `new_keys`, `updates`, `copies`, `stale_rows` and `deletes`.
    arguments:
      - *relation
      - {name: by, type: "optional[string]", description: The column or expression that names a load. By default the day of loading.}

  - name: removed
    description: A SELECT of every covered row that readers do not get, with `_dedup_reason` and `_dedup_removed_at`.
    arguments:
      - *relation

  - name: survivors
    description: On the last line of a dedup_view or dedup_table, makes `dbt show` and unit tests give the survivors. It changes nothing else.
    arguments:
      - {name: columns, type: "optional[list[string]]", description: "Under `fill`, the model's columns, where they cannot be looked up."}

  - name: covered_to
    description: A model's watermark as a scalar subquery, which raises an error unless there is exactly one.
    arguments:
      - *relation
