"""The dbt models that compete."""

from collections.abc import Iterable, Mapping

from .datasets import Rule

VIEW = "`dedup_view`"
TABLE = "`dedup_table`"
QUALIFY_TABLE = "`QUALIFY` table"
QUALIFY_VIEW = "`QUALIFY` view"
DISTINCT_ON = "`distinct on` table"
MERGE = "Incremental merge"
CLICKHOUSE = "ClickHouse `FINAL`"
MODELS = {
    VIEW: "excluded",
    TABLE: "copied",
    QUALIFY_TABLE: "ranked",
    QUALIFY_VIEW: "unstored",
    DISTINCT_ON: "sorted",
    MERGE: "merged",
}
Settings = Mapping[str, str]
NO_SETTINGS: Settings = {}


def models(contenders: Iterable[str], rule: Rule, extras: Settings = NO_SETTINGS) -> dict[str, str]:
    return {MODELS[contender]: model_sql(contender, rule, extras) for contender in contenders}


def model_sql(contender: str, rule: Rule, extras: Settings = NO_SETTINGS) -> str:
    """No two stamps tie here, so the rivals can spare the id. DuckDB then hashes instead of sorting."""
    source, key = "{{ source('bench', 'raw') }}", ", ".join(rule.key)
    raw = f"select * from {source}"
    seam = {"seam": rule.seam} if rule.seam else {}
    settings = {"dedup": {"key": rule.key, "order_by": "_ingested_at desc", **seam, **extras}}
    qualify = f"qualify row_number() over (partition by {key} order by _ingested_at desc) = 1"
    newer = (
        "{% if is_incremental() %}where _ingested_at > (select max(_ingested_at) from {{ this }}){% endif %}"
    )
    config, sql = {
        VIEW: (f"materialized='dedup_view', meta={settings}", raw),
        TABLE: (f"materialized='dedup_table', meta={settings}", raw),
        QUALIFY_TABLE: ("materialized='table'", f"{raw} {qualify}"),
        QUALIFY_VIEW: ("materialized='view'", f"{raw} {qualify}"),
        DISTINCT_ON: (
            "materialized='table'",
            f"select distinct on ({key}) * from {source} order by {key}, _ingested_at desc",
        ),
        MERGE: (
            f"materialized='incremental', incremental_strategy='merge', unique_key={rule.key}",
            f"{raw} {newer} {qualify}",
        ),
    }[contender]
    return f"{{{{ config({config}) }}}}\n{sql}\n"
