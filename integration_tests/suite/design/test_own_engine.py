"""A project adds an engine by dispatch. DuckDB stands in, with the package's folder for it removed."""

import re
import shutil

from harness.orders import KEEP_FIRST, KEEP_LATEST
from harness.project import ROOT

TESTS = ["dbt_dedup.no_backfill_blindness", "dbt_dedup.reconciles"]


def test_the_example_on_the_engine_page_is_enough(orders, project):
    shutil.rmtree(project.package / "macros" / "engines" / "duckdb")
    project.connect_with(disable_transactions=True)
    orders.model("viewed", KEEP_LATEST)
    orders.model("copied", KEEP_LATEST, "dedup_table")
    orders.load((1, 1, 1), (1, 2, 2), (None, 9, 9), (None, 10, 10))
    assert "has not been tested on duckdb" in project.refused("run").message("viewed")

    page = (ROOT / "docs/contributing/engines.md").read_text(encoding="utf-8")
    [macros] = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)
    [settings] = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    project.write("macros/engine.sql", macros.replace("mydb__", "duckdb__"))
    project.write("dbt_project.yml", (project.directory / "dbt_project.yml").read_text() + settings)
    project.yaml(
        "models/x.yml", {"models": [{"name": name, "data_tests": TESTS} for name in orders.settings]}
    )
    orders.run()
    orders.load((1, 1, 11), (None, 20, 20))
    orders.run()
    orders.model("viewed", KEEP_FIRST)
    orders.model("copied", KEEP_FIRST, "dedup_table")
    project.dbt("build")
    orders.check()
