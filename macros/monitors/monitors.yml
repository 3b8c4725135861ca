version: 2

# Arguments are in the descriptions: dbt 1.12 sees none in a test under tests/generic, and warns of any listed here.
macros:
  - name: test_watermark_present
    description: Fails if the watermark is missing, NULL or doubled, or its table is gone. Reads one row.

  - name: test_watermark_fresh
    description: >
      Fails if a row has been withheld for longer than `max_lag`. An idle source passes. Never ranks RAW.
      `max_lag` is required, and is a whole number and a unit, such as '2 hours'.

  - name: test_no_backfill_blindness
    description: >
      Gives one row per frozen partition that has gained or lost rows since it was ranked, and one if the
      stored history has. Never ranks RAW. `grace` is how long a backfilled row may wait for a run, by
      default '0 seconds'.

  - name: test_one_survivor_per_key
    description: "Gives one row per key that readers get more than once. Under `null_keys: keep`, a key with a NULL may repeat."

  - name: test_reconciles
    description: Gives one row per difference, in either direction, between the model and a plain ranking of covered RAW.

  - name: test_duplicate_density
    description: >
      Fails if losers exceed `max_share` of covered RAW, so that dedup_table would serve better. `max_share` is
      from 0 to below 1. Without it a dedup_view is held to the package's default, and a dedup_table to none.

  - name: test_no_flood_of_copies
    description: >
      Fails if at least 100 copies make up more than `max_share`, by default 0.5, of the rows that were loaded `within` a
      time before the watermark, by default '1 day'. Updates are no copies.

  - name: test_duplicates_agree
    description: >
      Gives one row per loser that differs from its winner, which is how a wrong key shows. It compares `columns`, by
      default all that readers get but `id` and `ingested_at`, less those in `ignore`.

  - name: test_no_arbitrary_winner
    description: Gives one row per key whose best rows tie in `order_by` and differ, so that only `id` chose the winner.
