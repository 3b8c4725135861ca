"""What differs between Iceberg's catalogs and Trino's versions, as far as the test server can show it."""

import json
import re
from pathlib import Path
from urllib.parse import urlparse

from harness.days import HISTORY
from harness.orders import KEEP_LATEST, day
from suite.trino.support import ON_TRINO, in_flight, killed_at

pytestmark = ON_TRINO


def turn_garbage_collection_off(engine, table):
    """As Nessie does. This Trino has no SQL for it, so the table's metadata file is edited."""
    manifests = Path(urlparse(engine.scalar(f'select max(manifest_list) from "{table}$snapshots"')).path)
    file = max(manifests.parent.glob("[!.]*.metadata.json"))
    metadata = json.loads(file.read_text())
    metadata["properties"]["gc.enabled"] = "false"
    file.write_text(json.dumps(metadata))
    file.with_name(f".{file.name}.crc").unlink()


def test_upkeep_deletes_no_file_where_garbage_collection_is_off(orders, project, engine):
    def operations(table):
        return [operation for (operation,) in engine.rows(f'"{table}$snapshots"', "operation")]

    floors = {f"lake.{name}_min_retention": "0s" for name in ("expire_snapshots", "remove_orphan_files")}
    project.connect_with(session_properties=floors)
    orders.load(*HISTORY)
    orders.model("x", KEEP_LATEST, "dedup_table")
    orders.run()
    for _ in range(12):
        engine.query("update x_dedup_ledger set holder = holder")
    turn_garbage_collection_off(engine, "x_dedup_ledger")
    orders.load((4, 11, 11))

    assert "gc.enabled" in orders.run("--vars", "{dedup_snapshot_retention: 0 seconds}").said("x")
    assert "replace" in operations("x_dedup_ledger") and len(operations("x_dedup_ledger")) > 12
    assert len(operations("x_dedup_covered_to")) == 1


def test_a_late_merge_conflicts_with_a_run_that_wrote_another_partition(orders, project, engine):
    """From Trino 471 on this needs the session property that docs/trino.md gives."""
    orders.load(*HISTORY)
    orders.model("x", KEEP_LATEST, "dedup_table", properties={"partitioning": "array['version']"})
    orders.run()
    orders.load((7, 11, 11, 1))
    with in_flight(engine, killed_at(project, re.compile(r'merge into \S+"x"').search)) as release:
        orders.load((7, 12, 12, 2))
        project.dbt("run")
        error = release()
    assert orders.shown("x") == orders.expected(KEEP_LATEST, day(12))
    assert re.search("conflict|Failed to commit", str(error)), error
