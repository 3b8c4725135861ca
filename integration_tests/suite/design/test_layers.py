"""The shape of the macros: what may call what, and what only an engine's folder may know."""

import re

import pytest

from harness.project import ROOT

# From the top down. The folders of one layer may call each other.
LAYERS = [
    {"materializations"},
    {"commands"},
    {"operations"},
    {"monitors"},
    {"reads"},
    {"hooks"},
    {"built"},
    {"run"},
    {"engines"},
    {"view"},
    {"kept"},
    {"table"},
    {"steps"},
    {"state"},
    {"writes"},
    {"model"},
    {"rows", "sets"},
    {"arguments", "winner"},
    {"sql"},
]
DEPTH = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}
MACRO = re.compile(r"\{%-? (?:macro|materialization) (\w+)(.*?)\{%-? end(?:macro|materialization)", re.DOTALL)
CALL = re.compile(r"dbt_dedup\.(\w+)")
COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
DISPATCH = re.compile(r"dispatch\('(\w+)', 'dbt_dedup'")
STORE_MACRO = re.compile(r"store\.(\w+)\(")
SENDS = re.compile(
    r"adapter\.(?:execute|commit|get_|check_|create_|rename_)|run_query|run_hooks|get_columns_in_|get_assert_"
)
SCANS_GRAPH = re.compile(r"graph\.(?:nodes|sources)\.(?:values|items)\(")
# What differs between engines: a type, a mark around a name, and the way to create a table.
ASSUMES = re.compile(
    r"(?i)cast\([^\n]* as (?:var)?(?:char|text|(?:big)?int|decimal|double|boolean|timestamp)"
    r"|'\"' ~|create (?:or replace )?table"
)
STATELESS = {"rows", "sets", "arguments", "winner"}


def read_macros():
    """For each macro, its folders below `macros` and its text."""
    return {
        name: (file.relative_to(ROOT / "macros").parts[:-1], COMMENT.sub("", body))
        for file in ROOT.glob("macros/**/*.sql")
        for name, body in MACRO.findall(file.read_text(encoding="utf-8"))
    }


def may_call(caller, callee):
    if callee[0] == "engines":
        return caller[0] == "engines" and callee[1] in (caller[1], "default")
    joins_two_stores = caller[0] == "view" and callee[0] in ("table", "kept")
    return not joins_two_stores and DEPTH[caller[0]] <= DEPTH[callee[0]]


def wrong_calls(macros):
    return [
        f"{name} calls {called}"
        for name, (folders, body) in macros.items()
        for called in CALL.findall(body)
        if called in macros and not may_call(folders, macros[called][0])
    ]


def callees(macros, name):
    """The macros that `name` may call: by name, through a dispatch on any engine, or through any store."""
    body = macros[name][1]
    if name.endswith("_store"):
        return set()  # It only lists its macros. Whoever calls one reaches it.
    found = set(CALL.findall(body))
    for point in DISPATCH.findall(body):
        found |= {other for other in macros if other.endswith(f"__{point}")}
    stores = "".join(text for other, (_, text) in macros.items() if other.endswith("_store"))
    for step in STORE_MACRO.findall(body):
        found |= set(re.findall(rf"\b{step}(?:': |=)dbt_dedup\.(\w+)", stores))
    return found & macros.keys()


def reached(macros, start, stop_at=()):
    """`start` and every macro that it may call, however indirectly."""
    seen, waiting = set(), [start]
    while waiting:
        name = waiting.pop()
        if name not in seen and name not in stop_at:
            seen.add(name)
            waiting.extend(callees(macros, name))
    return seen


def reaching(macros, names, pattern, stop_at=()):
    return [
        name
        for name in names
        if any(pattern.search(macros[other][1]) for other in reached(macros, name, stop_at))
    ]


def test_folders_call_only_downward():
    assert wrong_calls(read_macros()) == []


@pytest.mark.parametrize(
    ("folders", "called"),
    [
        (("state",), "_pick"),
        (("view",), "_changed_keys"),
        (("materializations",), "duckdb__traits"),
        (("engines", "duckdb"), "_snowflake_show"),
    ],
)
def test_a_call_upward_or_into_an_engine_is_found(folders, called):
    macros = {**read_macros(), "stray": (folders, f"dbt_dedup.{called}()")}
    assert wrong_calls(macros) == [f"stray calls {called}"]


def test_a_macro_that_ends_in_sql_sends_nothing_even_through_others():
    macros = read_macros()
    assert reaching(macros, [name for name in macros if name.endswith("_sql")], SENDS) == []


@pytest.mark.parametrize(
    "call",
    ["dbt_dedup._count()", "adapter.dispatch('replace_rows', 'dbt_dedup')()", "built.store.all_rows()"],
)
def test_a_query_behind_a_call_a_dispatch_or_a_store_is_found(call):
    macros = {**read_macros(), "stray_sql": (("steps",), call)}
    assert reaching(macros, ["stray_sql"], SENDS) == ["stray_sql"]


def test_what_runs_once_per_model_reads_the_graph_only_through_its_indexes():
    macros = read_macros()
    per_model = ["dedup_view", "dedup_table", "_monitor_test", "_built_model", "_drop_abandoned_helpers"]
    reads = ["as_of", "changes", "covered_to", "duplicates", "history", "survivors", "drop_deleted"]
    reads += ["load_stats", "removed"]
    assert reaching(macros, per_model + reads, SCANS_GRAPH, stop_at={"_nodes_filed_under"}) == []
    assert reaching(macros, ["dedup_view"], SCANS_GRAPH) == ["dedup_view"]


def test_only_an_engine_spells_a_type_a_quote_mark_or_a_new_table():
    macros = read_macros()
    del macros["drop_deleted"]  # Its quote marks are Jinja's.
    del macros["_known_loaders"]  # Its cast is text for the user's own model.
    spelling = {folders[0] for folders, body in macros.values() if ASSUMES.search(body)}
    assert spelling - STATELESS == {"engines"}


def test_only_the_executor_places_the_fence_or_spells_a_change_of_rows():
    writing = re.compile(r"\.fence\b|\b(?:update \{\{|insert into|merge into|delete from [{'])")
    spelling = {
        name
        for name, (folders, body) in read_macros().items()
        if folders[0] not in ("writes", "engines") and writing.search(body)
    }
    assert spelling == {"drop_deleted"}, "that is a hook for dbt to send"


def test_the_engine_page_lists_every_dispatch_and_trait():
    macros, page = read_macros(), (ROOT / "docs/contributing/engines.md").read_text(encoding="utf-8")
    dispatched = {name for _, body in macros.values() for name in DISPATCH.findall(body)}
    assert set(re.findall(r"^\| `(\w+)\(", page, re.MULTILINE)) == dispatched
    traits = set(re.findall(r"'(\w+)':", macros["default__traits"][1]))
    assert set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)) == traits
