"""Seeded random tables and rules, against the oracle.

Each table holds many independent trials. `trial` is part of every key, so one query tries them all.
"""

import random

import pytest

from suite.macros import oracle
from suite.macros.support import Batch, bag, call, one_build

pytestmark = [*one_build("macro_properties"), pytest.mark.on_demand("snowflake", "spark")]

NAN = float("nan")
# Text that a careless encoding confuses, and the same letter composed and decomposed.
TEXTS = [
    None,
    "",
    " ",
    "a",
    "A",
    "a ",
    "null",
    ",",
    '"',
    '","',
    "a,b",
    "'",
    "\\",
    "\n",
    "\xe9",
    "e\u0301",
    "日本",
    "🙂",
]
VALUES = {"n": [None, -1, 0, 1, 2], "s": TEXTS, "u": TEXTS, "x": [None, NAN, 0.0, -0.0, 1.5, float("inf")]}
TYPES = {"trial": "integer", "n": "integer", "s": "text", "u": "text", "x": "double"}
NAMES = list(TYPES)
NUMBERED = [*NAMES, "_id"]
SEEDS = range(4)


def generate(seed):
    """Two sides. A trial draws on few values, so that its rows repeat, and may leave either side empty."""
    rng = random.Random(seed)
    sides = [], []
    for trial in range(60):
        few = {name: rng.sample(values, rng.randint(1, 2)) for name, values in VALUES.items()}
        for side in sides:
            for _ in range(rng.choice([0, 1, 4, 9])):
                side.append({"trial": trial, **{name: rng.choice(few[name]) for name in VALUES}})
    for side in sides:
        rng.shuffle(side)
    return sides


LEFT, RIGHT = generate(2024)
EVENTS = [{**row, "_id": i} for i, row in enumerate(LEFT + RIGHT)]
SIDES = {"lefts": LEFT, "rights": RIGHT, "nothing": []}


class Rule:
    def __init__(self, seed):
        rng = random.Random(seed)
        columns = rng.sample(list(VALUES), len(VALUES))
        split = rng.randint(1, 2)
        self.key = ["trial", *columns[:split]]
        self.within = columns[-1:] if seed % 3 == 0 else []
        self.null_keys = "keep" if seed % 2 else "equal"
        self.order, self.terms = [], []
        for name in columns[split : split + 2]:
            direction, nulls = rng.choice(["", "asc", "desc", "DESC"]), rng.choice(["", "", "first", "last"])
            self.order.append((name, direction.lower() == "desc", nulls == "first"))
            self.terms.append(f"{name} {direction} {'nulls ' + nulls if nulls else ''}")
        self.total = self.key, [*self.order, ("_id", False, False)], self.null_keys

    def arguments(self, *tie_break):
        return f"raw('events'), {self.key}, {[*self.terms, *tie_break]}, null_keys='{self.null_keys}'"


SET_ORACLES = {
    ("union", False): lambda left, right: oracle.once(left + right),
    ("union", True): lambda left, right: left + right,
    ("intersect", False): lambda left, right: oracle.once(left & right),
    ("intersect", True): lambda left, right: left & right,
    ("except", False): lambda left, right: oracle.once(left) - right,
    ("except", True): lambda left, right: left - right,
}
PAIRS = [("lefts", "rights"), ("lefts", "nothing"), ("nothing", "lefts")]
# DuckDB folds such orders into one sort key.
LONG_ORDERS = {
    "n desc, x, _id desc": [("n", True, False), ("x", False, False), ("_id", True, False)],
    "x desc nulls first, n nulls first, _id": [("x", True, True), ("n", False, True), ("_id", False, False)],
    "u desc, n, _id": [("u", True, False), ("n", False, False), ("_id", False, False)],
}


@pytest.fixture(scope="module")
def batch(fresh_project, engine_name):
    batch = Batch(fresh_project(engine_name))
    batch.table("events", {**TYPES, "_id": "integer"}, [row.values() for row in EVENTS])
    batch.table("lefts", TYPES, [row.values() for row in LEFT])
    batch.table("rights", dict(reversed(TYPES.items())), [reversed(row.values()) for row in RIGHT])
    batch.table("nothing", TYPES)

    for seed in SEEDS:
        rule = Rule(seed)
        batch.macro(f"winners_{seed}", f"deduplicate({rule.arguments('_id')})")
        batch.macro(f"tied_{seed}", f"deduplicate({rule.arguments()})")
        batch.macro(f"flags_{seed}", f"flag_duplicates({rule.arguments('_id')}, within={rule.within})")
        batch.macro(f"losers_{seed}", f"losers({rule.arguments()}, carry='trial, s')")
        batch.macro(f"survivors_{seed}", f"exclude_losers(raw('events'), ref('losers_{seed}'))")
        batch.macro(f"semi_{seed}", f"semi_join(raw('lefts'), raw('rights'), {rule.key})")
        batch.macro(f"anti_{seed}", f"anti_join(raw('lefts'), raw('rights'), {rule.key})")
    for i, order in enumerate(LONG_ORDERS):
        batch.macro(f"long_{i}", f"deduplicate(raw('events'), 'trial, s', '{order}')")
    for name in ("n", "x", "s"):
        batch.macro(f"single_{name}", f"deduplicate(raw('events'), 'trial, u', '{name} desc')")
    for operator, every in SET_ORACLES:
        for left, right in PAIRS:
            sides = f"raw('{left}'), raw('{right}')"
            sides = f"[{sides}]" if operator == "union" else sides
            batch.macro(f"{operator}_{every:d}_{left}_{right}", f"{operator}_rows({sides}, all={every})")
    batch.macro("unordered", f"flag_duplicates(raw('events'), {NAMES})")
    batch.macro("whole_rows", "distinct_rows(raw('lefts'))")
    batch.macro("some_columns", "distinct_rows(raw('lefts'), 'x, s')")
    batch.macro("empty_winners", "deduplicate(raw('nothing'), 'n', 's')")
    batch.macro("empty_losers", "losers(raw('nothing'), 'n', 's', id='trial')")
    batch.macro("empty_semi", "semi_join(raw('lefts'), raw('nothing'), 'n')")
    batch.macro("empty_anti", "anti_join(raw('lefts'), raw('nothing'), 'n')")
    digest = call(f"row_digest({list(VALUES)})")
    batch.model("digests", f"select _id, {digest} as digest from {{{{ raw('events') }}}}")
    return batch.run()


def test_the_generated_data_tells_the_operations_apart():
    left, right = oracle.project(LEFT, NAMES), oracle.project(RIGHT, NAMES)
    assert len({frozenset(operation(left, right).items()) for operation in SET_ORACLES.values()}) == 6
    for name, values in VALUES.items():
        assert {repr(row[name]) for row in EVENTS} == set(map(repr, values))


@pytest.mark.parametrize("seed", SEEDS)
def test_deduplicate_keeps_the_first_row_of_each_key(batch, seed):
    assert batch.rows(f"winners_{seed}") == oracle.project(
        oracle.winners(EVENTS, *Rule(seed).total), NUMBERED
    )


def assert_one_of_the_tied_rows_wins(rows, key, order, null_keys="equal"):
    decided = key + [name for name, *_ in order]
    got = [dict(zip(NUMBERED, row, strict=True)) for row in rows.elements()]
    assert oracle.project(got, decided) == oracle.project(
        oracle.winners(EVENTS, key, order, null_keys), decided
    )
    assert rows <= oracle.project(EVENTS, NUMBERED)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_tie_leaves_one_whole_row(batch, seed):
    rule = Rule(seed)
    assert_one_of_the_tied_rows_wins(batch.rows(f"tied_{seed}"), rule.key, rule.order, rule.null_keys)


@pytest.mark.parametrize("name", ["n", "x", "s"])
def test_a_key_survives_when_its_only_order_term_is_null(batch, name):
    assert_one_of_the_tied_rows_wins(batch.rows(f"single_{name}"), ["trial", "u"], [(name, True, False)])


@pytest.mark.parametrize(("i", "order"), list(enumerate(LONG_ORDERS.values())))
def test_several_terms_keep_their_directions_and_null_orders(batch, i, order):
    assert batch.rows(f"long_{i}") == oracle.project(oracle.winners(EVENTS, ["trial", "s"], order), NUMBERED)


@pytest.mark.parametrize("seed", SEEDS)
def test_flags_mark_the_losers_of_each_partition(batch, seed):
    rule = Rule(seed)
    flags = oracle.flagged(EVENTS, *rule.total, rule.within)
    assert batch.rows(f"flags_{seed}") == bag((*row.values(), flag) for row, flag in flags)


def test_without_an_order_the_first_row_read_is_not_flagged(batch):
    expected = bag((*row.values(), flag) for row, flag in oracle.flagged(EVENTS, NAMES, []))
    rows = batch.rows("unordered")
    if batch.engine.name in ("snowflake", "trino"):  # They read in no order, so any copy may be the first.
        rows, expected = (bag((*row[:-2], row[-1]) for row in side.elements()) for side in (rows, expected))
    assert rows == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_losers_and_survivors_divide_the_rows_with_ties_broken_by_id(batch, seed):
    rule = Rule(seed).total
    assert batch.rows(f"losers_{seed}") == oracle.project(oracle.losers(EVENTS, *rule), ["_id", "trial", "s"])
    assert batch.rows(f"survivors_{seed}") == oracle.project(oracle.winners(EVENTS, *rule), NUMBERED)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("join", ["semi", "anti"])
def test_joins_filter_and_never_multiply(batch, join, seed):
    expected = oracle.matching(LEFT, RIGHT, Rule(seed).key, matched=join == "semi")
    assert batch.rows(f"{join}_{seed}") == oracle.project(expected, NAMES)


@pytest.mark.parametrize(("left", "right"), PAIRS)
@pytest.mark.parametrize(("operator", "every"), SET_ORACLES)
def test_set_operations_match_columns_by_name(batch, operator, every, left, right):
    expected = SET_ORACLES[operator, every](*(oracle.project(SIDES[side], NAMES) for side in (left, right)))
    assert batch.rows(f"{operator}_{every:d}_{left}_{right}") == expected


def test_distinct_rows(batch):
    assert batch.rows("whole_rows") == oracle.once(oracle.project(LEFT, NAMES))
    assert batch.rows("some_columns") == oracle.once(oracle.project(LEFT, ["x", "s"]))


def test_empty_inputs(batch):
    assert batch.rows("empty_winners") == batch.rows("empty_losers") == batch.rows("empty_semi") == bag([])
    assert batch.rows("empty_anti") == oracle.project(LEFT, NAMES)


def test_rows_share_a_digest_exactly_when_they_are_the_same(batch):
    same = oracle.groups((row["_id"], oracle.pick(row, VALUES)) for row in EVENTS)
    assert oracle.groups(batch.rows("digests")) == same
