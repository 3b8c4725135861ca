"""What the parts for Trino and Spark share: their rivals, and how they look at a server's tables."""

import time
from pathlib import Path
from typing import Any

from ..contenders import MODELS as OTHERS
from ..datasets import INSIDE

ROW_NUMBER = "`row_number` table"
MARKING_MERGE = "Merge with deletion vectors"
MODELS = {**OTHERS, ROW_NUMBER: "numbered", MARKING_MERGE: "marked"}
COLUMNS = "_id, order_id, ordered_at, payload, _ingested_at"


def ranking_sql() -> str:
    """The rivals' model. Without QUALIFY they rank in a subquery."""
    newer = (
        "{% if is_incremental() %}where _ingested_at > (select max(_ingested_at) from {{ this }}){% endif %}"
    )
    rank = f"row_number() over (partition by {', '.join(INSIDE.key)} order by _ingested_at desc)"
    raw = "{{ source('bench', 'raw') }}"
    return f"select {COLUMNS} from (select *, {rank} as n from {raw} {newer}) where n = 1"


def require_same_rows(engine: Any, contenders: list[str], checksum: str) -> None:
    digests = {engine.query(f"select count(*), {checksum} from {MODELS[c]}")[0] for c in contenders}
    if len(digests) != 1:
        raise RuntimeError(f"The contenders return different rows: {digests}")


def stored_bytes(folder: Path, contender: str) -> int:
    """The files of its model and that model's helpers. `folder` has a folder for each schema."""
    files = folder.glob(f"*/{MODELS[contender]}*/**/[!.]*")
    return sum(file.stat().st_size for file in files if file.is_file())


def seconds(engine: Any, sql: str) -> float:
    start = time.perf_counter()
    engine.query(sql)
    return time.perf_counter() - start
