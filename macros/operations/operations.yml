version: 2

macros:
  - name: dedup_status
    description: Logs each model's watermark, lag, withheld rows, last audit, seam, losers and blind partitions. Changes nothing.
    arguments:
      - {name: model, type: "optional[string]", description: "One model, such as `orders` or `orders.v2`. By default all."}

  - name: dedup_explain
    description: Logs each row of one key, which one wins and since when, and what readers get. Changes nothing.
    arguments:
      - &model {name: model, type: string, description: "The model, such as `orders` or `orders.v2`."}
      - &key {name: key, type: "dict[str, any]", description: "A value, or null, for each key column."}

  - name: dedup_repair
    description: Derives a model's history again and publishes a watermark. Writes only to the present target.
    arguments:
      - *model
      - {name: start, type: "optional[string]", description: "A date or time in the first partition to derive, in the model's timezone."}
      - {name: end, type: "optional[string]", description: A date or time in the last partition to derive.}

  - name: dedup_forget
    description: Removes a key from a model and all its helpers. It never writes to RAW, and refuses while RAW holds the key.
    arguments:
      - *model
      - *key

  - name: dedup_cleanup
    description: Lists the helpers and tasks that deleted or renamed models have left, and drops them if asked. It keeps every table of rows.
    arguments:
      - {name: drop, type: bool, description: "Drop what is listed. By default nothing changes."}
      - {name: models, type: "optional[list[string]]", description: "Only these, by the names that it lists, such as `analytics.orders`."}
      - {name: schemas, type: "optional[list[string]]", description: "Further schemas of the target's database to search."}

  - name: dedup_selftest
    description: Builds small models in a scratch schema with the steps of a run, logs a line for each check, and removes them. It fails if a check does.
    arguments:
      - {name: schema, type: "optional[string]", description: "Where to build. By default the target's schema with `_dedup_selftest` appended."}
      - {name: target_lag, type: bool, description: "If false, it leaves out Snowflake's dynamic tables and task."}
      - {name: only_clean_up, type: bool, description: "Only remove what a self-test that was cut short has left."}
