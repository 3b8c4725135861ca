"""The stateless macros under every dbt, and so on each one's DuckDB, with warnings as errors."""

import hashlib
import json
from decimal import Decimal

import pytest

from harness.project import ROOT
from harness.versions import OutsideProject
from suite.macros import oracle
from suite.macros.support import bag, call, expand_sources
from suite.versions.shop import ONE_WORKER

pytestmark = [ONE_WORKER, pytest.mark.on_demand("1.11")]
NAMES = ["_id", "k", "Né"]
LEFT = [(1, 1, "a"), (2, 1, "b"), (3, None, "a"), (4, None, None), (5, 2, "c"), (6, 2, "c"), (7, 2, "c")]
RIGHT = [(8, 2, "c"), (9, 2, "c"), (10, None, None), (11, 3, "a")]
left, right = ([dict(zip(NAMES, row, strict=True)) for row in rows] for rows in (LEFT, RIGHT))
RULE = (left, ["k"], [("Né", True, False), ("_id", False, False)])
LATEST = [("_id", True, False)]
ORDER = """'"Né" desc, _id'"""
AT = "timestamp '2024-01-01' + to_seconds(_id)"
PAIR = "['k', 'Né']"
lefts, rights = (oracle.project(rows, ["k", "Né"]) for rows in (left, right))


def whole(rows):
    return oracle.project(rows, NAMES)


def digest(*values):
    line = ",".join("null" if value is None else f'"{value}"' for value in values)
    return hashlib.md5(line.encode()).hexdigest()


def select(expression, table="l"):
    return f"select {call(expression)} as v from {{{{ raw('{table}') }}}}"


# A model's name, then its SQL and its rows.
CASES = {
    "deduplicate": (call(f"deduplicate(raw('l'), 'K', {ORDER})"), whole(oracle.winners(*RULE))),
    "deduplicate_a_cte": (
        "with named as (select * from {{ raw('l') }}) "
        + call(f"deduplicate('named', ['k'], {ORDER}, 'keep')"),
        whole(oracle.winners(*RULE, "keep")),
    ),
    "deduplicate_an_ephemeral": (
        call(f"deduplicate(ref('fleeting'), partition_by='coalesce(k, -1)', order_by={ORDER})"),
        whole(oracle.winners(*RULE)),
    ),
    "fill_all": (
        call("deduplicate(raw('l'), 'k', '_id desc', fill='all')"),
        whole(oracle.filled(left, ["k"], LATEST, {"Né": lambda row: row["Né"] is None})),
    ),
    "fill_a_cte": (
        "with named as (select * from {{ raw('l') }}) "
        + call("""deduplicate('named', 'k', '_id desc', fill={'"Né"': '_id = 2'})"""),
        whole(oracle.filled(left, ["k"], LATEST, {"Né": lambda row: row["_id"] == 2})),
    ),
    "drop_repeats": (
        call("drop_repeats(raw('l'), 'k', '_id desc')"),
        whole(oracle.without_repeats(left, ["k"], LATEST, ["Né"])),
    ),
    "flag_duplicates": (
        call(f"flag_duplicates(raw('l'), 'k', {ORDER})"),
        bag((*row.values(), flag) for row, flag in oracle.flagged(*RULE)),
    ),
    "repeats_within_a_gap": (
        call(f"deduplicate(raw('l'), 'k', at={AT!r}, gap='1000 milliseconds')"),
        whole(row for row in left if row["_id"] in (1, 3, 5)),
    ),
    "flags_within_a_gap": (
        call(f"flag_duplicates(raw('l'), 'k', at={AT!r}, gap='999 milliseconds')"),
        bag((*row, 0) for row in LEFT),
    ),
    "different_scales": (
        call("union_rows([raw('cents'), raw('units')], columns='v')"),
        bag([(Decimal("0.25"),), (Decimal("0.40"),), (9,)]),
    ),
    "integers_and_floats": (call("anti_join(raw('units'), raw('floats'), 'v')"), bag([])),
    "unknown_types": (
        call("except_rows('select k from ' ~ raw('l'), 'select k from ' ~ raw('r'), columns='k')"),
        bag([(1,)]),
    ),
    "losers": (call(f"losers(raw('l'), 'k', {ORDER})"), oracle.project(oracle.losers(*RULE), ["_id"])),
    "exclude_losers": (
        call(f"exclude_losers(raw('l'), dbt_dedup.losers(raw('l'), 'k', {ORDER}))"),
        whole(oracle.winners(*RULE)),
    ),
    "distinct_rows": (call(f"distinct_rows(raw('l'), {PAIR})"), oracle.once(lefts)),
    "union_rows": (call("union_rows([raw('l'), raw('r')])"), whole(left + right)),
    "intersect_rows": (call(f"intersect_rows(raw('l'), raw('r'), true, {PAIR})"), lefts & rights),
    "except_rows": (call(f"except_rows(raw('l'), raw('r'), true, {PAIR})"), lefts - rights),
    "semi_join": (
        call("semi_join(raw('l'), raw('r'), 'k')"),
        whole(oracle.matching(left, right, ["k"], True)),
    ),
    "anti_join": (
        call("anti_join(raw('l'), raw('r'), {'k': 'k'})"),
        whole(oracle.matching(left, right, ["k"], False)),
    ),
    "row_digest": (select(f"row_digest({PAIR})"), bag((digest(k, name),) for _, k, name in LEFT)),
    "approx_distinct": (select("approx_distinct('k')"), bag([(3,)])),
}

# For each collation: two spellings of one text, and a text that sorts after both.
COLLATIONS = {"nocase": ("a", "A", "B"), "noaccent": ("\xe9", "e", "f"), "nfc": ("\xe9", "e\u0301", "\xea")}
# A query on the table `t` of those three, or on `a` and `b`, which hold a spelling each. Then its answer.
COLLATED = {
    "deduplicate": ("list(_id order by _id)", "deduplicate(raw('t'), 'k', '_id')", [1, 3]),
    "one_term": ("list(_id)", "deduplicate(raw('t'), '_id > 0', 'k desc')", [3]),
    "sort_key": ("list(_id)", "deduplicate(raw('t'), '_id > 0', 'k, _id')", [1]),
    "flag": ("list(duplicate_flag order by _id)", "flag_duplicates(raw('t'), 'k', '_id')", [0, 1, 0]),
    "losers": ("list(_id)", "losers(raw('t'), 'k', '_id')", [2]),
    "distinct": ("count(*)", "distinct_rows(raw('t'), 'k')", 2),
    "semi": ("count(*)", "semi_join(raw('a'), raw('b'), 'k')", 1),
    "anti": ("count(*)", "anti_join(raw('a'), raw('b'), 'k')", 0),
    "semi_of_a_query": ("count(*)", "semi_join('select k from ' ~ raw('a'), raw('b'), 'k')", 1),
    "except_of_a_query": ("count(*)", "except_rows('select k from ' ~ raw('a'), raw('b'), true, 'k')", 0),
    "intersect_all": ("count(*)", "intersect_rows(raw('a'), raw('b'), true, 'k')", 1),
    "except_all": ("count(*)", "except_rows(raw('a'), raw('b'), true, 'k')", 0),
    "union": ("count(*)", "union_rows([raw('a'), raw('b')], columns='k')", 1),
    "intersect": ("count(*)", "intersect_rows(raw('a'), raw('b'), columns='k')", 1),
    "except": ("count(*)", "except_rows(raw('a'), raw('b'), columns='k')", 0),
}

TEXT = 'a "é" \\ <€> 😀\n\x7f~%41'
PORTABLE = {
    "_json({'z': [var('text'), none, true], 'é': 1})": json.dumps(
        {"z": [TEXT, None, True], "é": 1}, sort_keys=True
    ),
    "_byte_length(var('text'))": len(TEXT.encode()),
    "_first_bytes('aé€', 5)": "aé",
    "_comparable_name('ÉaB_Ñ')": "Éab_Ñ",
    "_full_match('(?i)a|ab', 'AB').group(0)": "AB",
    "_full_match('a|b', 'xb')": None,
    "_full_match('a', 'a\\n')": None,
}

REFUSED = {
    "deduplicate(raw('l'), 'kk', '_id')": "Did you mean 'k'?",
    "deduplicate(raw('l'), '', '_id')": "`key` is required",
    "deduplicate(raw('l'), '1.5', '_id')": "has the constant 1.5",
    "deduplicate(raw('l'), 'k', orderby='_id')": "Did you mean 'order_by'?",
    "deduplicate(raw('l'), raw('r'), '_id')": "must be SQL text or a list",
    "distinct_rows(['l'])": "must be a ref, a source",
    "union_rows(raw('l'))": "must be a list",
    "semi_join(raw('l'), raw('r'), 'k = k')": "not the condition",
    "semi_join(raw('l'), raw('r'), {'k': 'Né'})": "Cast one side first",
    "deduplicate(raw('l'), 'k', at='_id', gap='1 second')": "must be a date or a timestamp",
    """flag_duplicates(raw('l'), 'k', within="interval '5' second")""": "pass `at` and `gap`",
}


def collated_sql(collation):
    answers = [
        f'(select {value} from ({call(text)})) as "{name}"' for name, (value, text, _) in COLLATED.items()
    ]
    digests = select("row_digest('k')", "t")
    answers.append(f"(select count(distinct v) from ({digests})) as digests")
    answers.append("(" + select("approx_distinct('k')", "t") + ") as estimate")
    return f"select {', '.join(answers)}".replace("raw('", f"raw('{collation}_")


@pytest.fixture(scope="module")
def built(runner, tmp_path_factory):
    project = OutsideProject(tmp_path_factory.mktemp("macros"), runner)
    tables = {"l": ("k integer, Né text", LEFT), "r": ("k integer, Né text", RIGHT)}
    tables["cents"] = ("v decimal(10, 2)", [(1, "0.25"), (2, "0.40")])
    tables |= {"units": ("v decimal(38, 0)", [(1, 9)]), "floats": ("v double", [(1, 9)])}
    models = {f"case_{name}": sql for name, (sql, _) in CASES.items()}
    models["fleeting"] = "{{ config(materialized='ephemeral') }} select * from {{ raw('l') }}"
    models["portable"] = "select " + ", ".join(f"$${{{{ tojson(dbt_dedup.{text}) }}}}$$" for text in PORTABLE)
    for collation, texts in COLLATIONS.items():
        rows = list(enumerate(texts, 1))
        for name, held in {"t": rows, "a": rows[:1], "b": rows[1:2]}.items():
            tables[f"{collation}_{name}"] = (f"k text collate {collation}", held)
        models[f"under_{collation}"] = collated_sql(collation)

    for name, (columns, rows) in tables.items():
        project.query(f"create table {name} (_id integer, {columns})")
        project.query(f"insert into {name} values ({', '.join('?' * len(rows[0]))})", rows)
    for name, sql in models.items():
        project.model(name, expand_sources(sql))
    project.sources(*tables)
    project.yaml(
        "dbt_project.yml", {"name": "shop", "version": "1.0", "profile": "shop", "vars": {"text": TEXT}}
    )
    project.dbt("run")
    return project


def test_every_macro_has_a_case():
    folders = [ROOT / "macros" / name for name in ("rows", "sets")]
    assert {file.stem for folder in folders for file in folder.glob("[!_]*.sql")} <= set(CASES)


def test_each_macro_gives_the_rows_of_the_oracle(built):
    shown = {name: bag(built.query(f"select * from case_{name}")) for name in CASES}
    assert shown == {name: rows for name, (_, rows) in CASES.items()}


@pytest.mark.parametrize("collation", COLLATIONS)
def test_texts_that_a_collation_equates_are_one_key(built, collation):
    [(*answers, digests, estimate)] = built.query(f"select * from under_{collation}")
    expected = {name: answer for name, (_, _, answer) in COLLATED.items()}
    # The exceptions are those of docs/macros.md.
    if built.runner.version == "1.8":
        expected.update({"union": 2, "intersect": 0, "except": 1})
    assert dict(zip(COLLATED, answers, strict=True)) == expected
    assert (digests, estimate) == (3, 3)


def test_the_portable_macros_agree_with_python(built):
    [row] = built.query("select * from portable")
    assert dict(zip(PORTABLE, map(json.loads, row), strict=True)) == PORTABLE


def test_an_empty_run_still_finds_the_columns(built):
    built.model("trial", expand_sources(CASES["union_rows"][0]))
    built.dbt("run", "--empty", "--select", "trial")
    assert [column for column, *_ in built.query("describe trial")] == NAMES
    assert built.query("select * from trial") == []


def test_an_external_source_gives_its_columns(built, tmp_path):
    (tmp_path / "late.csv").write_text("a,b\n1,2\n1,2\n")
    table = {"name": "late", "config": {"meta": {"external_location": f"read_csv('{tmp_path}/late.csv')"}}}
    if built.runner.version == "1.8":
        table = {"name": "late", **table["config"]}
    built.yaml("models/files.yml", {"version": 2, "sources": [{"name": "files", "tables": [table]}]})
    built.model("from_a_file", call("union_rows([source('files', 'late')])"))
    built.dbt("run", "--select", "from_a_file")
    assert built.query("select a, b from from_a_file") == [(1, 2)]


def test_a_bad_argument_is_named(built):
    # dbt stops at the first error in parsing, but gives every error in running.
    for number, text in enumerate(REFUSED):
        sources = "{% do raw('l') %}{% do raw('r') %}"
        built.model(f"bad_{number}", expand_sources(f"{sources}{{% if execute %}}{call(text)}{{% endif %}}"))
    result = built.attempt("run", "--select", *(f"bad_{number}" for number in range(len(REFUSED))))
    assert list(result.statuses.values()) == ["error"] * len(REFUSED), result.log
    assert [message for message in REFUSED.values() if message not in result.log] == [], result.log
