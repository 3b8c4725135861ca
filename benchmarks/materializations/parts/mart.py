"""An incremental mart on `changes`, against one that filters on the load time."""

from collections import defaultdict
from statistics import median

from ..contenders import MODELS, VIEW, models
from ..datasets import OUTSIDE, orders
from ..on_duckdb import open_duckdb
from ..report import duration, table, times
from .base import DUCKDB_MACHINE, Options, Outcome, Target

ROWS = 10_000_000
DAYS = 6  # the first warms the caches
PARENT = f"ref('{MODELS[VIEW]}')"
MARTS = {
    "on_changes": f"""
        {{{{ config(materialized='incremental', unique_key='order_id',
                    post_hook='{{{{ dbt_dedup.drop_deleted() }}}}') }}}}
        {{{{ dbt_dedup.changes({PARENT}, since=this) }}}}
    """,
    "on_filter": f"""
        {{{{ config(materialized='incremental', unique_key='order_id') }}}}
        select * from {{{{ {PARENT} }}}}
        {{% if is_incremental() %}}
        where _dedup_finished_at > (select max(_dedup_finished_at) from {{{{ this }}}})
        {{% endif %}}
    """,
}


def measure(options: Options) -> Outcome:
    rows, targets = [], []
    for random_keys in (False, True):
        dataset, seconds = orders(ROWS, options.scale, random_keys=random_keys), defaultdict(list)
        with open_duckdb(dataset.first_load, options.data, models([VIEW], OUTSIDE) | MARTS) as warehouse:
            warehouse.project.invoke("run")
            for day in range(DAYS):
                warehouse.load(dataset.later_load(day))
                warehouse.run(MODELS[VIEW])
                for mart in MARTS:
                    seconds[mart].append(warehouse.run(mart))
            check = "select count(*), sum(hash(_id)) from {}"
            if len({warehouse.query(check.format(name))[0] for name in (*MARTS, MODELS[VIEW])}) != 1:
                raise RuntimeError(f"{dataset.label}: the marts differ from the model")
        changes, plain = (median(seconds[mart][1:]) for mart in MARTS)
        rows.append([dataset.label, duration(changes), duration(plain), times(changes / plain)])
        targets.append(Target(f"{dataset.label}: a mart on changes over the filter", changes, plain, 2))
    header = ["A mart's daily run", "On `changes`", "On `_dedup_finished_at`", "Ratio"]
    return Outcome([DUCKDB_MACHINE, table(header, rows)], targets)
