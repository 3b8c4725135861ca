"""Models that an earlier release built on Snowflake go on with no rebuild."""

import pytest

from harness.orders import KEEP_LATEST, day
from harness.project import ROOT
from suite.formats.releases import UNMARKED_KEPT_ROWS, unpack
from suite.snowflake.support import after_statements, dynamic, need_emulator, publish, shown

pytestmark = pytest.mark.engines("snowflake")


def test_views_with_and_without_a_lag_are_continued(orders, project, engine, tmp_path):
    need_emulator(engine)
    project.install(unpack(UNMARKED_KEPT_ROWS, tmp_path))
    orders.load((1, 1, 1), (1, 2, 2), (2, 9, 9), (2, 10, 10))
    orders.model("plain", KEEP_LATEST)
    orders.model("x", KEEP_LATEST, **dynamic(engine))
    orders.run()
    orders.load((2, 10, 11))
    engine.refresh_dynamic_table("x_dup_live")
    publish(engine)
    assert orders.watermark("x") == day(11)
    histories = [shown(engine, "tables", f"{name}_dup_hist")["created_on"] for name in orders.settings]

    project.install(ROOT)
    tasks = []

    def check_task(sql):
        if sql.startswith("create or replace transient dynamic table"):
            tasks.append(engine.records("show tasks"))

    with after_statements(engine, check_task):
        log = orders.run().log
    # The earlier task would misread a zoned stamp in today's SEEN, so it must go first.
    assert tasks == [[], []]
    assert "rebuilding" not in log and "WARNING" not in log
    assert [
        shown(engine, "tables", f"{name}_dup_hist")["created_on"] for name in orders.settings
    ] == histories

    orders.load((1, 10, 12))
    engine.refresh_dynamic_table("x_dup_live")
    assert engine.fire_tasks() == {"x_dedup_publisher": None}
    assert orders.watermark("x") == day(12)
    orders.check()
    assert "WARNING" not in orders.run().log

    engine.mask("orders_raw", "k", "0")
    with engine.as_reader():
        assert orders.ids("plain") == [5, 6]
