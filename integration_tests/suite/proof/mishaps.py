"""The episodes that put kept rows at risk. Each move is harmless alone, so they are drawn in pairs."""

import itertools

from suite.proof.subject import FAILING_HOOKS
from suite.proof.twin import APART, DISCARDING, INTRUDING

SHAPE = {
    "helper_schema": (None, "helpers", "helpers", "attic"),
    "exclude_columns": ((), (), ("version",), ("version", "op"), ("k",), ("_id", "_ingested_at")),
}
MOVES = (
    "a conversion",
    "a failing hook",
    "a lost ledger",
    "a new exclude_columns",
    "a new helper_schema",
    "a twin",
)
EVERYDAY_MOVES = ("a dropped table", "a kill", "a kill", "a new ranking")
PAST_RETENTION = 4.5  # days
PURGE = ("write", ("purge", 4))


class Mishaps:
    """Part of `strategies.Draw`."""

    def mishaps(self):
        """Each model meets its moves in up to three rounds, and must then recover."""
        pairs = self.deal(list(itertools.combinations(self.moves, 2)), len(self.numbers))
        moves = {
            number: {*pairs[number], self.choice(self.moves + EVERYDAY_MOVES)} for number in self.numbers
        }
        rounds = [self.round_of(moves) for _ in range(self.randint(1, 3))]
        return [*itertools.chain(*rounds), ("run",)]

    def round_of(self, moves):
        def whoever_has(move, draw):
            return {
                number: draw() for number in self.numbers if move in moves[number] and self.random() < 0.8
            }

        def new(setting):
            return whoever_has(f"a new {setting}", lambda: {setting: self.choice(SHAPE[setting])})

        steps = [
            ("run_incremental", list(whoever_has("a conversion", tuple))),
            (
                "tamper",
                whoever_has("a lost ledger", lambda: ("ledger", self.choice(("drop", "drop", "empty")))),
            ),
            ("tamper", whoever_has("a dropped table", lambda: ("model", "drop"))),
            ("change_rules", new("helper_schema")),
            ("change_rules", new("exclude_columns")),
            ("change_rules", whoever_has("a new ranking", self.new_ranking)),
            (
                "run_twins",
                whoever_has("a twin", lambda: self.choice((APART, INTRUDING, INTRUDING, DISCARDING))),
            ),
        ]
        steps = [step for step in self.sample(steps, len(steps)) if step[1]]
        purge = [self.news(PAST_RETENTION), PURGE] if self.random() < 0.6 else []
        hooks = whoever_has("a failing hook", lambda: self.choice(list(FAILING_HOOKS)))
        return [
            self.news(),
            *steps,
            *purge,
            ("run_with_failing_hooks", hooks, whoever_has("a kill", self.kill)),
        ]

    def detour(self):
        """The rule is another for longer than `retention`, while RAW loses the winners of the first."""
        return [
            self.news(),
            ("run",),
            ("change_rules", self.for_some(self.new_ranking, 1)),
            self.news(),
            *self.any_run(),
            self.news(PAST_RETENTION),
            PURGE,
            ("run",),
            ("change_back",),
            ("run",),
        ]
