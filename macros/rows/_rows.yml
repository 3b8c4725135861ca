version: 2

macros:
  - name: deduplicate
    description: Returns one row per key, with exactly the input's columns. With `at` and `gap`, it drops only the repeats
      that are close in time. It takes the same call as `dbt_utils.deduplicate`.
    arguments:
    - name: relation
      type: any
      description: A `ref`, a `source`, an ephemeral model, a CTE's name or the text of a query.
    - name: key
      type: list[string]
      description: The columns or expressions that make two rows the same record, as a list or comma-separated
        text.
    - name: order_by
      type: list[string]
      description: The first row in this order wins. NULLs sort last unless a term says `nulls first`. With `gap` it is
        optional, and only orders the rows that have the same time.
    - name: null_keys
      type: string
      description: With `equal`, the default, NULLs in the key match each other. With `keep`, a row that has a NULL in its
        key is never a duplicate.
    - name: partition_by
      type: list[string]
      description: Another name for `key`.
    - name: at
      type: string
      description: A date or timestamp column, or an expression that gives one. It goes with `gap`. A row whose time is
        NULL never repeats.
    - name: gap
      type: string
      description: A duration such as `5 seconds`. A row repeats only if the previous row of its key, by `at`, is at most
        this much earlier. The units go from `milliseconds` to `weeks`.
    - name: fill
      type: any
      description: For partial updates. `all` or a list of columns, in which NULL means unchanged, or a mapping from a column
        to the condition that says so. Each takes its value from the best row of the key that has one.
    - name: columns
      type: list[string]
      description: With `fill`, all the input's columns, for when they cannot be looked up.

  - name: drop_repeats
    description: Drops each row that equals the one before it, of its key. A, B, B, A gives A, B, A.
    arguments:
    - name: relation
      type: any
      description: A `ref`, a `source`, an ephemeral model, a CTE's name or the text of a query.
    - name: key
      type: list[string]
      description: The columns or expressions that make two rows the same record.
    - name: order_by
      type: list[string]
      description: The order in which a key's rows follow each other.
    - name: columns
      type: list[string]
      description: The columns or expressions to compare. By default all but those that `order_by` reads.

  - name: flag_duplicates
    description: Returns every row, and adds a column that is 0 on the first row of a key and 1 on its repeats. With `at`
      and `gap`, it flags only the repeats that are close in time.
    arguments:
    - name: relation
      type: any
      description: A `ref`, a `source`, an ephemeral model, a CTE's name or the text of a query.
    - name: key
      type: list[string]
      description: The columns or expressions that make two rows the same record, as a list or comma-separated
        text.
    - name: order_by
      type: list[string]
      description: The order that decides which row is first. Without it, the first row that the engine reads is. With `gap`,
        it only orders the rows that have the same time.
    - name: within
      type: list[string]
      description: Columns that split the rows into groups. A row repeats only inside its group. For a duration, use `gap`.
    - name: flag_column
      type: string
      description: The name of the added column. Default `duplicate_flag`.
    - name: null_keys
      type: string
      description: With `equal`, the default, NULLs in the key match each other. With `keep`, a row that has a NULL in its
        key is never a duplicate.
    - name: local
      type: bool
      description: Refused when true, because SQL cannot flag inside physical partitions without a shuffle.
        Use `within` or `dedup_stream.flag`.
    - name: at
      type: string
      description: A date or timestamp column, or an expression that gives one. It goes with `gap`. A row whose time is
        NULL never repeats.
    - name: gap
      type: string
      description: A duration such as `5 seconds`. A row repeats only if the previous row of its key, by `at`, is at most
        this much earlier. The units go from `milliseconds` to `weeks`.

  - name: losers
    description: Lists the ids of the rows that are not the first of their key. In a tie, the lowest `id` wins. The query
      fails if such a row has the same id as a winner.
    arguments:
    - name: relation
      type: any
      description: A `ref`, a `source`, an ephemeral model, a CTE's name or the text of a query.
    - name: key
      type: list[string]
      description: The columns or expressions that make two rows the same record, as a list or comma-separated
        text.
    - name: order_by
      type: list[string]
      description: The first row in this order wins. NULLs sort last unless a term says `nulls first`.
    - name: id
      type: list[string]
      description: The column or columns that identify a row. Default `_id`.
    - name: carry
      type: list[string]
      description: Further columns to return after `id`.
    - name: null_keys
      type: string
      description: With `equal`, the default, NULLs in the key match each other. With `keep`, a row that has a NULL in its
        key is never a duplicate.

  - name: exclude_losers
    description: Returns the relation without the rows whose id is listed in `losers`.
    arguments:
    - name: relation
      type: any
      description: A `ref`, a `source`, an ephemeral model, a CTE's name or the text of a query.
    - name: losers
      type: any
      description: A relation that has the `id` columns, or a call of `dbt_dedup.losers`.
    - name: id
      type: list[string]
      description: The column or columns that identify a row. Default `_id`.

  - name: distinct_rows
    description: Returns each distinct row once.
    arguments:
    - name: relation
      type: any
      description: A `ref`, a `source`, an ephemeral model, a CTE's name or the text of a query.
    - name: columns
      type: list[string]
      description: The columns to compare and return. Default all.

  - name: row_digest
    description: Returns an expression for a fingerprint of the columns, as 32 hexadecimal digits. NULL, empty text and
      values that hold commas or quotes all get different ones.
    arguments:
    - name: columns
      type: list[string]
      description: Columns or expressions. Their order matters.

  - name: approx_distinct
    description: Returns an aggregate that estimates the number of distinct rows, including those that hold NULLs. On
      Postgres the count is exact.
    arguments:
    - name: columns
      type: list[string]
      description: Columns or expressions.
