"""One invocation of dbt, with a run and a tap for each of its models."""

import datetime as dt
import json
from functools import partial

from harness.orders import day
from suite.proof.tap import Tap
from suite.proof.verdict import Ending

RUN, FULL_REFRESH, REPAIR = "run", "full refresh", "repair"


class Command:
    def __init__(self, machine, kind, numbers, kills, ages=None, hooks=None):
        self.kind, self.runs, self.taps = kind, {}, {}
        names = [machine.subjects[number].name for number in numbers]
        self.arguments, forced = (
            ["run", "--select", *names] + ["--full-refresh"] * (kind == FULL_REFRESH),
            None,
        )
        if kind == REPAIR:
            [name], forced = names, (day(-100), dt.datetime.max)
            arguments = {"model": name}
            if ages:
                forced = tuple(machine.loader.event_at(age) for age in ages)
                arguments.update(start=str(forced[0].date()), end=str(forced[1].date()))
            self.arguments = ["run-operation", "dedup_repair", "--args", json.dumps(arguments)]
        for number in numbers:
            subject = machine.subjects[number]
            hook = (hooks or {}).get(number)
            run = subject.plan(machine.loader.now, hook, full_refresh=kind == FULL_REFRESH, forced=forced)
            self.runs[number] = run
            self.taps[number] = Tap(
                partial(machine.began, number, run), partial(machine.read, number), kills.get(number)
            )
        self.connections = dict(
            zip(["dedup_repair"] if kind == REPAIR else names, self.taps.values(), strict=True)
        )

    def ending(self, number, outcome):
        tap, name = self.taps[number], f"m{number}"
        if self.kind == REPAIR:
            return Ending(outcome.success, tap.killed, tap.is_light, outcome.log)
        log = f"{outcome.message(name)}\n{outcome.said(name)}"
        return Ending(outcome.status(name) == "success", tap.killed, tap.is_light, log)
