"""What the report says of one model, from the answer of the macro `_report_on`."""

import csv
import datetime as dt
from dataclasses import dataclass, field
from enum import IntEnum
from importlib.resources import files
from typing import Any

from .loads import KINDS, Load, standing_out

Rows = list[list[tuple[str, str]]]  # each cell is a column's name and its text

with (files("dbt_dedup_seeds") / "dedup_runbook.csv").open(encoding="utf-8") as runbook:
    RUNBOOK = {entry["check_name"]: entry for entry in csv.DictReader(runbook)}


class State(IntEnum):
    """The worst comes first."""

    BROKEN = 1
    FAILING = 2
    WARNING = 3
    SOUND = 4

    @property
    def label(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Finding:
    state: State
    check: str
    problem: str
    remedy: str
    rows: Rows = field(default_factory=list)


@dataclass(frozen=True)
class Model:
    name: str
    materialized: str
    findings: list[Finding]
    passed: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by check
    status: dict[str, str] = field(default_factory=dict)  # the lines of dedup_status
    loads: list[Load] = field(default_factory=list)
    unusual: dict[dt.datetime, str] = field(default_factory=dict)
    removed: Rows = field(default_factory=list)

    @property
    def state(self) -> State:
        return min((finding.state for finding in self.findings), default=State.SOUND)

    @property
    def copy_share(self) -> float | None:
        rows = sum(load.rows for load in self.loads)
        return sum(load.counts["copies"] for load in self.loads) / rows if rows else None


def read_model(about: dict[str, str], answer: dict[str, Any]) -> Model:
    loads = [
        Load(dt.datetime.fromisoformat(load["start"][:19]), {kind: load[kind] for kind in KINDS})
        for load in sorted(answer["loads"], key=lambda load: load["start"])
    ]
    checks = answer["checks"]
    return Model(
        about["name"],
        about["materialized"],
        findings=sorted((failure(check) for check in checks if check["failures"]), key=lambda f: f.state),
        passed=[check["name"] for check in checks if check["failures"] == 0],
        skipped={check["name"]: check["problem"] for check in checks if check["failures"] is None},
        status=dict(answer["status"]),
        loads=loads,
        unusual=standing_out(loads),
        removed=answer["removed"],
    )


def failure(check: dict[str, Any]) -> Finding:
    entry = RUNBOOK[check["name"]]
    state = State.FAILING if entry["severity"] == "error" else State.WARNING
    count = f" ({check['failures']:,} findings)" if check["failures"] > 1 else ""
    return Finding(
        State.BROKEN if check["name"] == "model_intact" else state,
        check["name"],
        check["problem"] + count,
        entry["remedy"],
        check["rows"],
    )


def unreadable_model(about: dict[str, str], error: str | None) -> Model:
    """An engine's error may quote a value, so the caller passes it only if the page may show rows."""
    remedy = "Mend what the error names, and run the model."
    if not error:
        remedy += " The command printed the error, and --show-rows puts it on this page."
    finding = Finding(State.BROKEN, "model_intact", error or "dbt failed while it read the model", remedy)
    return Model(about["name"], about["materialized"], [finding])
