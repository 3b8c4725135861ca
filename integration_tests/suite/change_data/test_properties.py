"""Seeded changes that arrive late, twice and out of order, against the oracle that applies them in order."""

import random
from collections import Counter

import pytest

from harness import events
from harness.orders import ENGINES, NO_TRANSACTIONS
from suite.change_data.support import (
    ARCHIVE,
    COLUMNS,
    FILL,
    GENERATIONS,
    KEEP,
    LIGHT,
    NAMES,
    PLACEHOLDERS,
    TRUNCATES,
    as_loads,
    bag,
    generate,
    hour,
    mart,
    source_of,
)

pytestmark = pytest.mark.on_demand("snowflake", NO_TRANSACTIONS)
TABLE = "{{ config(materialized='table') }}"
CHECKS = ["reconciles", "one_survivor_per_key", "no_backfill_blindness"]


def add_marts(project, name):
    read = f"{{{{ dbt_dedup.changes(ref('{name}'), since=this, by='a') }}}}"
    grouped = "coalesce(a, 0) as g, a, count(*) as n, _dedup_deleted, max(_dedup_position) as _dedup_position"
    query = f"select {grouped} from ({read}) as c group by a, _dedup_deleted"
    project.model(f"{name}_by_a", mart(project.engine, "g") + query)


@pytest.mark.engines(*ENGINES, NO_TRANSACTIONS)
@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.on_demand)])
def test_tables_and_their_reads_equal_the_oracle_after_every_load(log, project, engine, seed):
    rng = random.Random(seed)
    log.model("filled", {"fill": "all", "null_keys": "keep"}, TRUNCATES, LIGHT)
    log.model("copied", PLACEHOLDERS, GENERATIONS)
    log.model("everything", FILL, TRUNCATES, GENERATIONS, KEEP, LIGHT if seed % 2 else {})
    names = list(log.settings)
    for name in names:
        add_marts(project, name)

    shown = []
    for load in as_loads(rng, generate(rng, mixes_generations=True)):
        log.load(*load)
        log.run()
        shown.append({name: log.shown(name) for name in names})
        for name in names:
            groups = Counter(a for (a,) in engine.rows(name, "a"))
            assert dict(engine.rows(f"{name}_by_a", "a, n")) == groups, name

    for name in names:
        project.model(f"{name}_history", f"{TABLE}{{{{ dbt_dedup.history(ref('{name}')) }}}}")
        project.model(f"{name}_then", f"{TABLE}{{{{ dbt_dedup.as_of(ref('{name}'), '{hour(3)}') }}}}")
    tests = [f"dbt_dedup.{check}" for check in CHECKS]
    project.yaml("models/x.yml", {"models": [{"name": name, "data_tests": tests} for name in names]})
    reads = [f"{name}_{read}" for name in names for read in ("history", "then")]
    project.dbt("build", "--select", *reads, "test_type:generic")
    for name in names:
        assert log.shown(f"{name}_then") == shown[2][name], name
        spans = engine.rows(f"{name}_history", f"{NAMES}, _dedup_valid_from, _dedup_valid_to")
        for number, then in enumerate(shown, 1):
            valid = [span[:-2] for span in spans if span[-2] <= hour(number) < (span[-1] or hour(99))]
            assert Counter(valid) == then[name], (name, number)
        assert not {(span[:-2], span[-1]) for span in spans} & {(span[:-2], span[-2]) for span in spans}


@pytest.mark.engines(*ENGINES, NO_TRANSACTIONS)
def test_kept_rows_give_the_same_table_when_raw_holds_only_the_last_load(log, engine):
    rng = random.Random(3)
    log.model("filled", PLACEHOLDERS, TRUNCATES, KEEP, {"null_keys": "keep"})
    log.model("copied", FILL, GENERATIONS, TRUNCATES, KEEP)
    log.model("archived", FILL, GENERATIONS, TRUNCATES, ARCHIVE)
    for load in as_loads(rng, generate(rng, mixes_generations=True)):
        log.load(*load)
        log.run()
        engine.query("delete from log")
    log.run("--full-refresh")
    assert log.shown("archived_dedup_kept") == bag(log.loaded)
    assert len(engine.rows("filled_dedup_kept")) < len(log.loaded) / 2


@pytest.mark.engines(*ENGINES)
@pytest.mark.parametrize("seed", [4, pytest.param(5, marks=pytest.mark.on_demand)])
def test_versions_and_a_mart_on_them_equal_the_oracle_after_every_load(log, project, engine, seed):
    rng = random.Random(seed)
    log.model("plain", materialized="dedup_view")
    log.model("filled", PLACEHOLDERS, TRUNCATES, {"null_keys": "keep"})
    log.model("copied", FILL, GENERATIONS, TRUNCATES, ARCHIVE)
    for name in log.settings:
        read = f"dbt_dedup.versions(ref('{name}'), 'changed_at', track=['a', 'b'], since=this)"
        query = f"select coalesce(k, 0) as g, v.* from ({{{{ {read} }}}}) as v"
        project.model(f"{name}_mart", mart(engine, "g") + query)

    for load in as_loads(rng, generate(rng, mixes_generations=False)):
        log.load(*load)
        log.run()
        for name, settings in log.settings.items():
            spans = events.versions(
                source_of(settings),
                log.loaded,
                "changed_at",
                ["a", "b"],
                log.complete() if "generation" in settings else (),
            )
            expected = Counter(
                (*(row[column] for column in COLUMNS), start, end) for row, start, end in spans
            )
            found = engine.rows(f"{name}_mart", f"{NAMES}, _dedup_valid_from, _dedup_valid_to")
            assert Counter(found) == expected, name
