"""How long `dbt-dedup report` takes on a project of many small models."""

import subprocess
import sys
import time
from pathlib import Path

from ..contenders import TABLE, VIEW, model_sql
from ..datasets import OUTSIDE, orders
from ..on_duckdb import open_duckdb
from ..report import duration
from .base import DUCKDB_MACHINE, Options, Outcome, Target

MODELS = 50
LIMIT_SECONDS = 60


def measure(options: Options) -> Outcome:
    dataset = orders(1_500_000, 0.004)  # 30 days of 200 rows
    count = max(2, round(MODELS * options.scale))
    models = {f"orders_{n}": model_sql(TABLE if n % 2 else VIEW, OUTSIDE) for n in range(count)}
    with open_duckdb(dataset.first_load, options.data, models) as warehouse:
        warehouse.project.invoke("run")
        warehouse.close()
        programs = Path(sys.executable).parent
        page = options.data / "dedup_report.html"
        command = [programs / "dbt-dedup", "report", "--dbt", programs / "dbt", "--output", page]
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), cwd=warehouse.project.folder, check=True)
        seconds = time.perf_counter() - start
    figure = (
        f"On {count} models of 6,000 rows and 30 loads each, the whole command takes {duration(seconds)}."
    )
    return Outcome([DUCKDB_MACHINE, figure], [Target("The report, over a minute", seconds, LIMIT_SECONDS, 1)])
