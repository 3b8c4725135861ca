"""Plays schedules on a machine, and shortens one that fails."""

import itertools
import os
import re
import time
from collections import Counter
from dataclasses import MISSING, fields, is_dataclass

from suite.proof import modes
from suite.proof.machine import Machine

LONG_RUNS = int(os.environ.get("PROOF_RUNS", "0"))


class Fault(AssertionError):
    """A schedule failed. `steps` ends with the step that did, and the cause is the check."""

    def __init__(self, kind, mode, steps, cause):
        lines = "".join(f"\n    machine.{name}({', '.join(map(show, rest))})" for name, *rest in steps)
        super().__init__(f"{cause}\n\n    machine = {kind.__name__}(project, {show(mode)}){lines}")
        self.kind, self.mode, self.steps, self.cause = kind, mode, steps, cause


def show(value):
    """As `repr`, less the fields that have their defaults."""
    if is_dataclass(value):
        given = [f.name for f in fields(value) if f.default is MISSING or getattr(value, f.name) != f.default]
        return (
            f"{type(value).__name__}({', '.join(f'{name}={show(getattr(value, name))}' for name in given)})"
        )
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {show(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple) and any(map(is_dataclass, value)):
        return f"({', '.join(map(show, value))})"
    return repr(value)


def play(project, mode, steps, tally=None, kind=Machine):
    machine = kind(project, mode, tally)
    for number, (name, *arguments) in enumerate(steps, 1):
        try:
            getattr(machine, name)(*arguments)
        except AssertionError as cause:
            raise Fault(kind, mode, steps[:number], cause) from cause


def require(tally, *events):
    for event in events:
        assert tally[event], f"the schedules had no {event}"


def search(new_project, schedule_of, kind=Machine, in_modes=modes.DUCKDB):
    """The long profile: plays `schedule_of(seed)` in each mode in turn. Prints the tally, and returns it."""
    tally, started = Counter(), time.monotonic()
    for seed in itertools.count(int(os.environ.get("PROOF_SEED", "0"))):
        mode = in_modes[seed % len(in_modes)]
        try:
            play(new_project(), mode, schedule_of(seed), tally, kind)
        except Fault as fault:
            print(f"\nseed {seed}, {mode}: {fault}\n\nShortening this may take long.", flush=True)
            raise shorten(fault, new_project) from fault
        print(f"seed {seed}, {mode}: {tally['runs']} runs in {time.monotonic() - started:.0f} s", flush=True)
        if tally["runs"] >= LONG_RUNS and all(tally[f"runs on {mode}"] for mode in in_modes):
            break
    print("".join(f"\n{count:8,} {event}" for event, count in sorted(tally.items())))
    return tally


def shorten(fault, new_project):
    """The same fault, on only the model that it names and with no step that can be left out."""

    def symptom(fault):
        return type(fault.cause), re.findall(r"[a-z]{2,}", str(fault.cause))[:2]

    def attempt(steps):
        try:
            play(new_project(), fault.mode, steps, kind=fault.kind)
        except Fault as other:
            return other if symptom(other) == symptom(fault) else None

    fault = attempt(narrowed(fault)) or fault
    for tail in (1, 3, 6):  # most faults need only a built model and the last few steps
        writes = [step for step in fault.steps[1:-tail] if step[0] in ("write", "change_rules")]
        steps = [fault.steps[0], *writes, ("run",), *fault.steps[1:][-tail:]]
        fault = (len(steps) < len(fault.steps) and attempt(steps)) or fault
    for position in reversed(range(1, len(fault.steps) - 1)):
        fault = attempt(fault.steps[:position] + fault.steps[position + 1 :]) or fault
    return fault


def narrowed(fault):
    """Its steps, without what they say of models other than the one that failed."""
    named = re.match(r"m(\d+)", str(fault.cause))

    def narrow(part):
        is_by_model = named and isinstance(part, dict)
        return {n: value for n, value in part.items() if n == int(named[1])} if is_by_model else part

    return [tuple(map(narrow, step)) for step in fault.steps]
