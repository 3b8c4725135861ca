"""Draws schedules for the machine. The domains are tiny, so that keys, stamps and partitions collide."""

import itertools
import random
from dataclasses import dataclass, field, fields, replace

from suite.proof.command import FULL_REFRESH, REPAIR, RUN
from suite.proof.machine import Race
from suite.proof.marts import KINDS
from suite.proof.mishaps import MOVES, SHAPE, Mishaps
from suite.proof.rule import Rule, Tuning
from suite.proof.subject import LAST_AUDITS
from suite.proof.tap import Kill

RULE = {
    "table": (False, False, False, True),
    "key": (("k",), ("k",), ("name",), ("name",), ("k", "event_at"), ("name", "event_tz")),
    "order": (("_ingested_at", "desc"), ("_ingested_at", "asc"), ("version", "desc")),
    "seam": ("event_at", "event_at", "event_at", "event_tz", "event_tz", "_ingested_at", "loaded_tz"),
    "ingested_at": ("_ingested_at", "_ingested_at", "loaded_tz"),
    "timezone": ("UTC", "America/New_York", "Asia/Kolkata"),
    "partition": ("day", "day", "week", "hour"),
    "straddle": ("exact", "history_yields_to_live"),
    "null_keys": ("equal", "keep"),
    "prune_by": ((), (), ("version",)),
    "tombstones": (False, True),
    "filtered": (False, False, True),
    "without_id": (False, True),
}
TUNING = {
    "live_days": (0, 1, 2, 5),
    "on_backfill": ("repair",) * 6 + ("hold", "error"),
    "batch_rows": (4, 8, 15, 1000),
    "scrub_rows": (1000, 0, 1, 5),
    "count_rows": (1000, 0, 0),
    "gated": (False, False, False, True),
    "unsettled_days": (None, None, None, None, 0.5, 2),
}
# Dealt in turn, at the start and with each new tuning. There are five, so that each meets each retention.
AUDIT_DAYS = (1, 1, 0, 1, 1)
# These stay as they are dealt, in turn.
RETENTION = (
    {"retention_days": 4, "keeps": True, "table": True},
    {"retention_days": 4, "table": False},
    {"retention_days": 1, "keeps": True, "table": True},
    {"retention_days": 4, "table": True},
    {},
    {},
)
MOSTLY_KEPT = tuple(RETENTION[n] for n in (0, 1, 2, 0, 3, 2))
assert [{*RULE, *SHAPE, *RETENTION[0]}, {*TUNING, "audit_days"}] == [
    {each.name for each in fields(kind)} for kind in (Rule, Tuning)
]

KEYS, VERSIONS, OPS = (1, 2, 3, 4, None), (1, 2, 3, None), "uuudx"
# The age of a row's event, in days. A negative one lies in the future.
RECENT, OLD = (0, 0, 0.125, 0.5, 1, 1, 2, None, -3), (2, 3, 3.125, 4, 5, 5.875, 6, 9)
FRESH = (0, 0, 0, 0, 0, None, -3)  # these lie in the live tail, so a light run can take them
TAMPERINGS = (
    *((role, how) for role in ("hist", "live", "watermark", "ledger", "model") for how in ("empty", "drop")),
    ("watermark", "double"),
    ("watermark", "blank"),
)
REQUESTS = 18  # in a run that has something to do, roughly; a rebuild has twice as many
LIGHT_REQUESTS = 9  # in a light run, whose fourth is its pick

# How often each kind of episode is drawn. An episode is a method of `Draw`, and gives a few steps.
EVERYTHING = {
    "daily_run": 4,
    "killed_run": 4,
    "loads": 1,
    "damage": 2,
    "withdrawn_load": 1,
    "tampering": 2,
    "new_rules": 3,
    "broken_swap": 2,
    "new_tunings": 1,
    "full_refresh": 1,
    "repair": 2,
    "overlap": 2,
    "overlap_with_a_repair": 1,
    "between_audits": 5,
}
WITH_PURGES = {**EVERYTHING, "purge": 6, "daily_run": 8}
WITH_MISHAPS = {
    "mishaps": 8,
    "detour": 2,
    "purge": 1,
    "damage": 1,
    "broken_swap": 1,
    "repair": 1,
    "overlap": 1,
}


@dataclass(frozen=True)
class Profile:
    models: int = 12  # they share the cost of a dbt invocation
    episodes: int = 18
    weights: dict = field(default_factory=EVERYTHING.copy)
    fixed: dict = field(default_factory=dict)  # the settings that every model starts with
    retention: tuple = ()  # dealt in turn; by default RETENTION, if there are purges
    audit_days: tuple = AUDIT_DAYS
    moves: tuple = MOVES  # those that the episode `mishaps` pairs
    marts: float = 0  # the chance that some run after a step

    def only(self, *episodes):
        return replace(self, weights={e: weight for e, weight in self.weights.items() if e in episodes})

    def without(self, *episodes):
        return self.only(*(self.weights.keys() - set(episodes)))


MISHAPS = Profile(models=6, episodes=10, weights=WITH_MISHAPS, retention=MOSTLY_KEPT)


def schedule(seed, profile):
    """A list of steps, each a method of `Machine` and its arguments."""
    draw = Draw(seed, profile)
    rules = draw.each_model(Rule, {**RULE, **SHAPE} if "mishaps" in profile.weights else RULE)
    if retention := profile.retention or RETENTION * ("purge" in profile.weights):
        rules = [replace(rule, **extra) for rule, extra in zip(rules, itertools.cycle(retention))]
    models = zip(rules, map(draw.with_audit_days, draw.each_model(Tuning, TUNING)), strict=True)
    steps = [
        ("add_models", dict(enumerate(models))),
        ("write", *(draw.load() for _ in range(draw.choice((0, 2, 3, 4, 5, 6))))),
        ("write", ("announce", 0)),
        ("run", draw.for_some(draw.kill, 0.2)),
    ]
    deck = [episode for episode, weight in profile.weights.items() for _ in range(weight)]
    for episode in draw.deal(deck, profile.episodes):
        steps += getattr(draw, episode)()
    steps.append(("run",))
    return draw.with_marts(steps, profile.marts) if profile.marts else steps


class Draw(Mishaps, random.Random):
    def __new__(cls, seed, profile):
        return super().__new__(cls)

    def __init__(self, seed, profile):
        super().__init__(seed)
        self.numbers, self.fixed, self.moves = range(profile.models), profile.fixed, profile.moves
        self.keys = list(KEYS)
        self.audit_days = itertools.cycle(profile.audit_days)
        self.may_overlap = "overlap" in profile.weights

    def deal(self, values, count):
        """Each value comes once before any comes twice, so that even a short schedule is varied."""
        distinct = list(dict.fromkeys(values))
        hand = self.sample(distinct, min(count, len(distinct)))
        return self.sample(hand + self.choices(values, k=count - len(hand)), count)

    def each_model(self, kind, domains):
        hands = {
            name: self.deal([self.fixed[name]] if name in self.fixed else values, len(self.numbers))
            for name, values in domains.items()
        }
        return [kind(**{name: hand[number] for name, hand in hands.items()}) for number in self.numbers]

    def for_some(self, draw, share):
        return {number: draw() for number in self.numbers if self.random() < share}

    def maybe(self, draw, chance):
        return draw() if self.random() < chance else None

    def tuning(self):
        return self.with_audit_days(self.choice(self.each_model(Tuning, TUNING)))

    def with_audit_days(self, tuning):
        return replace(tuning, audit_days=next(self.audit_days))

    def change(self):
        """One setting at a time, since each must cause a rebuild by itself."""
        setting = self.choice(["table", "table", "order", "filtered", *RULE])
        return {setting: self.choice(list(dict.fromkeys(RULE[setting])))}

    def kill(self):
        return Kill(self.randint(0, self.choice((3, 6, 10, 14))), self.choice((0, 0, 0, 1, 3)))

    def rows(self, ages=RECENT + OLD):
        """A row is (key, the age of its event, version, op).

        Many keys are new and soon fall silent. Ranking a key again would hide a fault in its history.
        """
        rows = []
        for _ in range(self.randint(1, 3)):
            self.keys.append(self.choice((len(self.keys), self.choice(self.keys), self.choice(KEYS))))
            age = self.choice(ages)
            for _ in range(self.choice((1, 2))):
                event = self.choice((age, age, age, self.choice(ages)))
                rows.append((self.keys[-1], event, self.choice(VERSIONS), self.choice(OPS)))
        return rows

    def load(self, ages=RECENT + OLD):
        return ("load", self.rows(ages), self.choice((1, 1, 2, 0.5, 0, 4)))

    def breach(self):
        position = self.randrange(60)
        column, values = self.choice(
            [("k", KEYS), ("version", VERSIONS), ("op", OPS), ("event_at", RECENT + OLD)]
        )
        return self.choice(
            [
                ("commit_late", self.rows(), position),
                ("delete", position, self.choice(("_id", "_id", "_id", "event_at", "_ingested_at"))),
                ("edit", position, (column, self.choice(values))),
            ]
        )

    def interruptions(self, requests=REQUESTS):
        if self.random() < 0.5:
            return {}
        return {
            self.choice(self.numbers): (self.randrange(2, requests), self.choice((self.load, self.breach))())
        }

    def loads(self):
        actions = [self.load(self.choice((RECENT, RECENT + OLD))) for _ in range(self.randint(1, 2))]
        if self.random() < 0.6:
            actions.append(("announce", self.choice((0, 0, 0, -9, 1, 3, 6, None))))
        if self.random() < 0.1:
            actions.append(("load_from_the_future", [(1, 3, 3, "u")]))
        return [("write", *actions)]

    def any_run(self, kind=RUN):
        return [("run", self.for_some(self.kill, 0.4), kind, self.interruptions())]

    def daily_run(self):
        return [*self.loads(), ("run", {}, RUN, self.interruptions())]

    def killed_run(self):
        return [*self.loads(), ("run", self.for_some(self.kill, 1))]

    def damage(self):
        return [("write", *(self.breach() for _ in range(self.randint(1, 3)))), *self.any_run()]

    def withdrawn_load(self):
        """A backfill that killed runs have half ranked is deleted again, so RAW has no trace of it."""
        kills = self.for_some(lambda: Kill(self.randint(1, 5)), 1)
        backfill = ("load", self.rows(OLD) + self.rows(OLD), 1)
        return [
            ("write", backfill),
            ("run", kills),
            ("write", ("delete", 0, "_ingested_at")),
            *self.daily_run(),
        ]

    def news(self, pause=1, ages=None):
        """A load with a row of some keys that are known, so that it replaces winners or comes too late to."""
        keys = self.sample(self.keys, min(6, len(self.keys)))
        rows = [(key, self.choice(ages or RECENT), self.choice(VERSIONS), self.choice(OPS)) for key in keys]
        return ("write", ("load", rows + self.rows(ages or RECENT + OLD), pause), ("announce", 0))

    def between_audits(self):
        """Most other episodes bring a backfill, and so an audit. These loads leave the runs light."""
        mishaps = [self.light_damage, self.light_damage, *[self.light_overlap] * self.may_overlap]
        due = self.for_some(lambda: self.choice(list(LAST_AUDITS)), 0.4)
        return [
            self.fresh_news(),
            ("run",),
            self.fresh_news(),
            ("run", self.for_some(self.light_kill, 0.7), RUN, self.interruptions(LIGHT_REQUESTS)),
            *self.choice(mishaps)(),
            ("make_audits_due", due),
            self.fresh_news(),
            ("run",),
        ]

    def fresh_news(self):
        return self.news(self.choice((0, 0, 0.5, 1)), FRESH)

    def light_kill(self):
        return Kill(*self.choice(((0, 5), (0, 6), (0, 7), (1, 0), (2, 0), (3, 0))))

    def light_damage(self):
        """One breach, two, or a late commit and a delete that cancel in the total."""
        cancelling = [("delete", self.randrange(60)), ("commit_late", self.rows()[:1], self.randrange(60))]
        breaches = self.choice(([self.breach()], [self.breach(), self.breach()], cancelling))
        return [("write", *breaches), self.fresh_news(), ("run", self.for_some(self.light_kill, 0.2))]

    def light_overlap(self):
        def stall():
            return self.randrange(4, LIGHT_REQUESTS)

        def race():
            fate = self.choice([{}, {"second_kill": self.light_kill()}, {"second_stall": stall()}])
            load = self.maybe(lambda: self.load(self.choice((FRESH, FRESH, OLD))), 0.5)
            return Race(stall(), load, self.maybe(self.change, 0.15), **fate)

        return [self.fresh_news(), ("overlap", self.for_some(race, 1))]

    def new_ranking(self):
        setting = self.choice(("order", "order", "key", "key", "null_keys", "straddle"))
        return {setting: self.choice(list(dict.fromkeys(RULE[setting])))}

    def purge(self):
        """Stale copies of old keys follow it, which only what was kept can beat."""
        return [("write", ("purge", self.choice((4, 4, 7)))), *self.loads(), *self.any_run()]

    def with_marts(self, steps, chance):
        def some():
            return self.sample(KINDS, self.randint(1, 2))

        def after(step):
            return [("run_marts", self.for_some(some, 0.6))] * (
                self.random() < chance * (1 if step[0] == "run" else 0.3)
            )

        every = ("run_marts", dict.fromkeys(self.numbers, KINDS))
        return [*steps[:4], every, *(each for step in steps[4:] for each in (step, *after(step))), every]

    def tampering(self):
        return [("tamper", self.for_some(lambda: self.choice(TAMPERINGS), 0.4)), *self.any_run()]

    def new_rules(self):
        return [*self.loads(), ("change_rules", self.for_some(self.change, 0.6)), *self.any_run()]

    def broken_swap(self):
        """Rebuilds die late, and the rule may change again before the next run."""
        kills = self.for_some(lambda: Kill(self.randint(7, 26)), 1)
        changes = ("change_rules", self.for_some(self.change, 0.5))
        return [*self.loads(), changes, ("run", kills, FULL_REFRESH), *self.new_rules()]

    def new_tunings(self):
        return [("retune", self.for_some(self.tuning, 0.4))]

    def full_refresh(self):
        return self.any_run(FULL_REFRESH)

    def repair(self):
        ages = self.choice((None, None, (4, 2), (9, 5), (3, 3)))
        return [("repair", self.choice(self.numbers), ages, self.maybe(self.kill, 0.5))]

    def race(self):
        def stall():
            return self.randrange(1, self.choice((REQUESTS, REQUESTS, 2 * REQUESTS)))

        fate = self.choice([{}, {}, {"second_kill": self.kill()}, {"second_stall": stall()}])
        return Race(stall(), self.maybe(self.load, 0.3), self.maybe(self.change, 0.4), **fate)

    def overlap(self):
        kinds = [self.choice((RUN, RUN, FULL_REFRESH)) for _ in range(2)]
        changes = ("change_rules", self.for_some(self.change, 0.25))
        return [*self.loads(), changes, ("overlap", self.for_some(self.race, 0.8), *kinds), ("run",)]

    def overlap_with_a_repair(self):
        kinds = self.sample([REPAIR, self.choice((RUN, RUN, FULL_REFRESH))], 2)
        return [*self.loads(), ("overlap", self.for_some(self.race, 0.3), *kinds)]
