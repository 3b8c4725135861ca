"""Draws schedules for the machine of change data."""

import random

from suite.change_data.support import (
    ARCHIVE,
    FILL,
    GENERATIONS,
    KEEP,
    LIGHT,
    PLACEHOLDERS,
    TRUNCATES,
    as_loads,
    generate,
)
from suite.proof.tap import Kill

STORES = ({}, KEEP, ARCHIVE, {"retention": "30 days"})
FILLS = (FILL, PLACEHOLDERS, {"fill": "all"}, {"fill": None})
CUTS = (TRUNCATES, GENERATIONS, TRUNCATES | GENERATIONS, {})
FROZEN_SOON = {"partition": "hour", "live_window": "2 hours"}
EPISODES = ("daily_run", "killed_run", "late_commit", "loss", "loss", "repair", "rebuild", "killed_run")


def schedule(seed, models=4, loads=12):
    """A list of steps, each a method of `ChangeMachine` and its arguments. An episode follows each load."""
    draw = Draw(seed, range(models))
    episodes = [episode for _ in range(loads) for episode in draw.sample(EPISODES, len(EPISODES))]
    steps = [("add_models", draw.models())]
    for changes, episode in zip(as_loads(draw, generate(draw, False), loads), episodes, strict=False):
        late = changes[: 2 * (episode == "late_commit")]
        steps.append(("write", ("load", changes[len(late) :], draw.choice((0, 0, 0, 1, 2)))))
        steps += getattr(draw, episode)(*[late] * (episode == "late_commit"))
        steps.append(("run_marts", draw.some(0.5)))
    return [*steps, ("write", ("load", [], 0)), ("run",), ("run_marts", list(draw.numbers))]


class Draw(random.Random):
    def __new__(cls, seed, numbers):
        return super().__new__(cls)

    def __init__(self, seed, numbers):
        super().__init__(seed)
        self.numbers = numbers

    def models(self):
        """Each store, each kind of fill and each kind of cut comes once before any comes twice."""
        options = [({}, FROZEN_SOON), ({}, LIGHT), ({}, {}, {"null_keys": "keep"})]
        hands = [self.sample(values, len(values)) for values in (STORES, FILLS, CUTS, *options)]
        return {
            number: {name: value for hand in hands for name, value in hand[number % len(hand)].items()}
            for number in self.numbers
        }

    def some(self, share):
        return [number for number in self.numbers if self.random() < share]

    def kills(self, share, most=8):
        return {number: Kill(self.randint(0, most), self.choice((0, 0, 1, 3))) for number in self.some(share)}

    def daily_run(self):
        return [*[("make_audits_due",)] * self.randint(0, 1), ("run",)]

    def killed_run(self):
        return [("run", self.kills(1, most=5)), *[("run",)] * self.randint(0, 1)]

    def late_commit(self, changes):
        late = ("write", ("commit_late", changes, self.randint(0, 5)))
        return [("run",), *[late] * bool(changes), ("run", self.kills(0.4))]

    def loss(self):
        deletes = [("delete", self.randrange(99)) for _ in range(self.randint(1, 3))]
        losses = self.choice((deletes, [("purge", self.choice((0, 1, 3)))]))
        return [("run",), ("write", *losses), ("run", self.kills(0.4))]

    def repair(self):
        return [("repair", number, self.kills(0.5).get(number)) for number in self.some(0.4)] + [("run",)]

    def rebuild(self):
        changes = {n: self.choice((*FILLS, TRUNCATES, {"truncated_when": None})) for n in self.some(0.5)}
        return [("change_rules", changes), ("run", self.kills(0.6, most=16), self.random() < 0.6)]
