"""Sorts each case of a test into the shortest run that includes it.

Both markers, `slow` and `on_demand`, take values. They then mark only the cases that have one of those
values as a parameter, such as an engine's name or a version of dbt. Without values they mark every case.
"""

from enum import IntEnum

from harness.orders import NO_TRANSACTIONS

SERVERS = ("trino", "spark_delta")  # engines on which every test is slow


class Tier(IntEnum):
    QUICK = 1  # the README's command
    SLOW = 2  # CI, with --slow
    ON_DEMAND = 3  # with --all or --engine


def parameters(case):
    return case.callspec.params if hasattr(case, "callspec") else {}


def engine_of(case):
    name = parameters(case).get("engine_name")
    return "duckdb" if name == NO_TRANSACTIONS else name


def is_marked(case, name):
    values = list(parameters(case).values())
    return any(
        not marker.args or any(value in marker.args for value in values) for marker in case.iter_markers(name)
    )


def is_a_repeat(case):
    """Whether it does again, on another engine or in another mode, what its test also does on DuckDB."""
    marker = case.get_closest_marker("engines")
    engines = marker.args if marker else ()
    return "duckdb" in engines and parameters(case).get("engine_name", "duckdb") != "duckdb"


def tier_of(case):
    if is_marked(case, "on_demand"):
        return Tier.ON_DEMAND
    if is_marked(case, "slow") or is_a_repeat(case) or engine_of(case) in SERVERS:
        return Tier.SLOW
    return Tier.QUICK
