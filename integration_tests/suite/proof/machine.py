"""The state machine: one RAW table, several models on it, and everything that can happen to them.

Each public method is a step. Models are known by their numbers, and a step ignores those that the
machine lacks, so that a schedule can be replayed on one model alone.
"""

import itertools
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

from suite.proof.command import REPAIR, RUN, Command
from suite.proof.invocation import invoke, two_invocations
from suite.proof.loader import Loader
from suite.proof.marts import Marts
from suite.proof.modes import TRANSACTIONS
from suite.proof.raw import ZONED
from suite.proof.reader import Reader
from suite.proof.subject import Subject
from suite.proof.tap import Kill
from suite.proof.twin import Twin
from suite.proof.verdict import judge, judge_overlap

# For the tally: why a run that might have been light was not, in the words of its closing line.
AUDITS = {
    "audits that were due": "it was due",
    "audits for a total that was off": "the number of covered rows has changed",
    "audits for a backfill": "new rows belong to frozen history",
}


@dataclass(frozen=True)
class Race:
    """How two runs of one model overlap. A stall is the number of the request before which a run waits."""

    first_stall: int
    load: tuple | None = None  # once the first has stalled
    change: dict | None = None  # to the rule, for the second
    second_kill: Kill | None = None
    second_stall: int | None = None  # it then waits until the first has ended


class Machine:
    def __init__(self, project, mode=TRANSACTIONS, tally=None):
        self.project, self.mode = project, mode
        self.tally = Counter() if tally is None else tally
        self.subjects, self.readers, self.marts, self.twins = {}, {}, {}, {}
        self.taps = {}  # those of the last run
        mode.apply(project)
        self.loader = Loader(project, self.raw_changed)
        self.loader.announce(0)

    def add_models(self, models):
        for number, (rule, tuning) in models.items():
            self.adopt(number, Subject(self.project, self.mode, f"m{number}", rule, tuning))

    def write(self, *actions):
        """Each action is a method of `Loader` and its arguments."""
        for action in actions:
            self.act(action)
        self.read_all()

    def tamper(self, tamperings):
        for number, tampering in self.ours(tamperings):
            self.readers[number].end_torn_read()
            self.subjects[number].tamper(*tampering)
            self.read(number)

    def retune(self, tunings):
        for number, tuning in self.ours(tunings):
            self.subjects[number].tuning = tuning

    def make_audits_due(self, last_audits):
        """For each model, a key of `subject.LAST_AUDITS`."""
        for number, last_audit in self.ours(last_audits):
            self.subjects[number].make_audit_due(last_audit)

    def change_rules(self, changes):
        for number, change in self.ours(changes):
            subject = self.subjects[number]
            subject.former_rule, subject.rule = subject.rule, subject.rule.changed(change)

    def change_back(self):
        """Undoes the last change of each model's rule."""
        for subject in self.subjects.values():
            subject.rule = subject.former_rule

    def run_incremental(self, numbers):
        """Runs these models as dbt's own `incremental`. Their next `run` converts them back."""
        numbers = [number for number in numbers if number in self.subjects]
        subjects = {self.subjects[number].name: self.subjects[number] for number in numbers}
        if not subjects:
            return
        for number in numbers:
            self.readers[number].end_torn_read()
            self.subjects[number].plan_incremental(self.loader.now)
        self.loader.sealed = True
        outcome = invoke(self.project, {}, ["run", "--select", *subjects])
        # As the docs say, a table whose ledger the project hooks do not find needs a full refresh.
        if failed := [name for name in subjects if outcome.status(name) != "success"]:
            for name in failed:
                assert not subjects[name].is_sound, f"{name} failed as incremental: {outcome.message(name)}"
            outcome = invoke(self.project, {}, ["run", "--select", *failed, "--full-refresh"])
        assert outcome.success, outcome.log
        for subject in subjects.values():
            subject.became_incremental()
            self.tally["incremental runs"] += 1

    def run_twins(self, hows):
        """For each model, how to run another that has its alias."""
        for number, how in self.ours(hows):
            self.twins[number].run(how)
            self.subjects[number].moves.add("a twin")
            self.read(number)

    def run_with_failing_hooks(self, hooks, kills=None):
        self.perform(Command(self, RUN, self.subjects, kills or {}, hooks=hooks))

    def run(self, kills=None, kind=RUN, interruptions=None, only=None):
        """An interruption is the number of a request, and what the loader does just before it."""
        if numbers := [number for number in self.subjects if only is None or number in only]:
            command = Command(self, kind, numbers, kills or {})
            for number, (request, action) in (interruptions or {}).items():
                if number in numbers:
                    command.taps[number].before[request] = partial(self.interrupt, number, action)
            self.perform(command)

    def repair(self, number, ages=None, kill=None):
        if self.is_repairable(number):
            # With stored rows lost, a repair takes all history, so its bounds would say nothing.
            ages = None if self.subjects[number].was_tampered({"hist", "model"}) else ages
            self.perform(Command(self, REPAIR, [number], {number: kill}, ages))

    def run_marts(self, choices):
        """For each model, the names of the marts to run."""
        chosen = [(self.marts[number], kind) for number, kinds in self.ours(choices) for kind in kinds]
        if names := [marts.plan(kind, self.loader.now) for marts, kind in chosen]:
            outcome = self.project.attempt("run", "--select", *names)
            for marts, kind in chosen:
                marts.judge(kind, outcome, self.loader.rows)

    def overlap(self, races, first=RUN, second=RUN):
        """Two invocations go through the models in step. A repair takes one model, under its present rule."""
        races = dict(
            sorted(self.ours(races), key=lambda item: f"m{item[0]}")
        )  # the order in which dbt runs them
        if REPAIR in (first, second):
            races = dict([item for item in races.items() if self.is_repairable(item[0])][:1])
        if not races:
            return
        self.loader.sealed = self.loader.in_run = True
        with two_invocations(self.project) as (early, late):
            stalls = {number: race.first_stall for number, race in races.items()}
            commands = [self.launch(early, Command(self, first, races, {}), stalls)]
            if second != REPAIR:
                self.change_rules({number: race.change for number, race in races.items() if race.change})
            stalls = {number: race.second_stall for number, race in races.items()}
            kills = {number: race.second_kill for number, race in races.items()}
            commands.append(self.launch(late, Command(self, second, races, kills), stalls))
            for number, race in races.items():
                self.race(number, race, early, late)
        self.loader.in_run = False
        for number in races:
            runs = [command.runs[number] for command in commands]
            endings = [c.ending(number, i.outcome) for c, i in zip(commands, (early, late), strict=True)]
            for run, ending in zip(runs, endings, strict=True):
                self.count(number, run, ending)
            judge_overlap(self.subjects[number], runs, endings, races[number].second_stall is not None)
            self.conclude(number, endings)

    def launch(self, invocation, command, stalls):
        """Takes the invocation to the threshold of its first model. It will pause at each of them."""
        for number, tap in command.taps.items():
            tap.before = {stalls[number]: partial(invocation.pause, stalled=True), 0: invocation.pause}
        invocation.taps, invocation.arguments = command.connections, command.arguments
        invocation.advance()
        return command

    def race(self, number, race, early, late):
        early.advance()
        self.tally["overlaps"] += early.stalled
        if race.load:
            self.interrupt(number, race.load)
        self.subjects[number].expire_lease()
        late.advance()
        for invocation in (early, late):
            if invocation.stalled:
                self.subjects[number].reassess()
                self.readers[number].begin_torn_read()
                invocation.advance()

    def adopt(self, number, subject):
        self.subjects[number], self.readers[number] = subject, Reader(subject, self.tally)
        self.marts[number] = Marts(subject, self.tally)
        self.twins[number] = Twin(subject, self.tally)

    def ours(self, by_number):
        return [(number, value) for number, value in by_number.items() if number in self.subjects]

    def is_repairable(self, number):
        """dedup_repair refuses the others, which only a run can help."""
        subject = self.subjects.get(number)
        return (
            subject
            and subject.built
            and subject.served == [subject.rule]
            and not subject.swap_was_cut
            and not subject.was_tampered({"ledger"})
            and not subject.was_tampered({"hist", "model"}, ["drop"])
        )

    def raw_changed(self, *change):
        for subject in self.subjects.values():
            subject.raw_changed(*change)

    def act(self, action):
        getattr(self.loader, action[0])(*action[1:])

    def read(self, number):
        if self.subjects[number].served:  # before its first run a model has no relations at all
            self.readers[number].check(self.loader.rows)

    def read_all(self):
        for number in self.subjects:
            self.read(number)

    def began(self, number, run):
        self.subjects[number].run_began(run, self.loader.rows, self.loader.loaded_to)
        self.readers[number].begin_torn_read()

    def interrupt(self, number, action):
        self.tally["writes during a run"] += 1
        self.act(action)
        self.subjects[number].runs_may_see(self.loader.rows)

    def perform(self, command):
        self.taps = command.taps
        self.loader.sealed = self.loader.in_run = True
        outcome = invoke(self.project, command.connections, command.arguments)
        self.loader.in_run = False
        for number, run in command.runs.items():
            ending = command.ending(number, outcome)
            self.count(number, run, ending)
            if ending.succeeded:
                self.readers[number].end_torn_read()
            judge(self.subjects[number], run, ending)
            self.conclude(number, [ending])

    def conclude(self, number, endings):
        self.read(number)
        subject = self.subjects[number]
        if any(ending.is_light for ending in endings):
            self.loader.spare(change.after for change in subject.damage.changes if change.after)
        subject.runs_ended()
        subject.expire_lease()
        self.tally["rows that were back after retention"] += subject.memory.owes_only_for_a_pin(
            self.loader.rows
        )

    def count(self, number, run, ending):
        subject, rule, raw = self.subjects[number], run.rule, run.raws[0]
        if run.forced:
            self.tally["repairs"] += 1
            return
        has_lost_rows = any(row not in raw for row in run.old_rows)
        events = {
            "runs": True,
            f"runs on {self.mode}": True,
            f"runs of {rule.materialized}": True,
            "killed runs": ending.killed,
            "light runs": ending.is_light,
            f"light runs of {rule.materialized}": ending.is_light,
            "killed light runs": ending.is_light and ending.killed,
            "light runs under keep": ending.is_light and rule.keeps,
            "light runs after damage": ending.is_light and subject.damage.changes,
            "light runs that gave way": ending.is_light and "another run" in ending.log,
            **{event: f"because {reason}" in ending.log for event, reason in AUDITS.items()},
            "runs that gave way": "another run" in ending.log,
            "runs after damage": subject.damage.changes,
            "runs after a purge, under keep": rule.keeps and any(c.is_purge for c in subject.damage.changes),
            "runs after a purge, under mirror": not rule.keeps
            and any(c.is_purge for c in subject.damage.changes),
            "runs after tampering": subject.tampered,
            "runs that may rebuild": subject.may_rebuild,
            "runs with a collated key": "name" in rule.key,
            "runs with moved partition bounds": rule.timezone != "UTC" and rule.seam in ZONED,
            "runs in which settle withheld rows": run.newest(raw) < replace(run, settled=None).newest(raw),
            "conversions to keep of rows that RAW has lost": rule.keeps and has_lost_rows,
            "other conversions of rows that RAW has lost": not rule.keeps and has_lost_rows,
            **{f"runs with {move}": True for move in subject.moves},
            **{f"runs with {a} and {b}": True for a, b in itertools.combinations(sorted(subject.moves), 2)},
        }
        self.tally.update(event for event, happened in events.items() if happened)
