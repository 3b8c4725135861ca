"""A project that overrides the dispatch points of the release 98af04e goes on working."""

import re

import pytest

from harness.orders import ENGINES, Orders
from harness.project import ROOT
from suite.formats.test_upgrade import FEED, HISTORY, KINDS, PURGE, RECENT, check
from suite.macros.support import call, expand_sources
from suite.macros.test_parsed_only import QUERIES
from suite.retention.support import FAILING_HOOK, MIRROR, ago

DISPATCH = [{"macro_namespace": "dbt_dedup", "search_order": ["shop", "dbt_dedup"]}]
PASSING_ON = """
{{% macro {engine}__{name}({arguments}) %}}
    {{% do log('override of {name} called', info=true) if execute %}}
    {{{{ return(dbt_dedup.{own}__{name}({arguments})) }}}}
{{% endmacro %}}
"""
# The points that the release never reached on an engine, because that engine's other macros do without them.
NOT_NEEDED = {"duckdb": set(), "postgres": {"value_or_error"}, "snowflake": {"value_or_error"}}
# As the author of an engine wrote them, against the fields that the release described.
BY_HAND = """
{% macro ENGINE__organize(m, role, is_new) %}
    {% do log('override of organize called', info=true) %}
    {{ return(['analyze ' ~ m.helpers[role]]) }}
{% endmacro %}

{% macro ENGINE__fill_stage(m, query) %}
    {% do log('override of fill_stage called', info=true) %}
    {% set stage = m.helpers.stage %}
    {{ return(['drop table if exists ' ~ stage, 'create table ' ~ stage ~ ' as ' ~ query]) }}
{% endmacro %}

{% macro ENGINE__create_table(start, query) %}
    {% do log('override of create_table called', info=true) %}
    {{ return(['create table ' ~ start.m.helpers.model ~ ' as ' ~ query]) }}
{% endmacro %}

{% macro ENGINE__replace_rows(m, keys, scope, winners) %}
    {% do log('override of replace_rows called', info=true) %}
    {% set delete %}
        delete from {{ m.helpers.model }} as _dedup_old
        where {{ scope }} and exists (
            select 1 from {{ keys }} as listed where
            {% for column in m.key %}
                {{ 'and' if not loop.first }}
                listed._dedup_key_{{ loop.index }} is not distinct from _dedup_old.{{ column.quoted }}
            {% endfor %}
        )
    {% endset %}
    {{ return([delete, 'insert into ' ~ m.helpers.model ~ ' select * from (' ~ winners ~ ') as winners']) }}
{% endmacro %}

{% macro ENGINE__swap_table(start) %}
    {% do log('override of swap_table called', info=true) %}
    {{ return([
        'drop table if exists ' ~ start.m.relation,
        'alter table ' ~ start.m.next.model ~ ' rename to ' ~ start.m.relation.identifier,
    ]) }}
{% endmacro %}
"""


def documented_points(release):
    """The arguments of each macro in the tables of that release's docs/engines.md, by its name."""
    page = (release / "docs" / "engines.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^\| `(\w+)\((.*?)\)` \|", page, re.MULTILINE))


def passing_on(release, engine):
    """An override of each point, which calls the macro that the release had for it on this engine."""
    released = "".join(file.read_text(encoding="utf-8") for file in release.glob("macros/**/*.sql"))
    return "".join(
        PASSING_ON.format(
            engine=engine,
            name=name,
            arguments=arguments,
            own=engine if f"macro {engine}__{name}(" in released else "default",
        )
        for name, arguments in documented_points(release).items()
    )


def overrides_called(project, package, macros, use):
    """The names of those of `macros` that are called while `use` works on a fresh project."""
    project.engine.reset()
    project.reset()
    project.install(package)
    project.configure(dispatch=DISPATCH)
    project.write("macros/overrides.sql", macros)
    use(project)
    logs = "\n".join(outcome.log for _, outcome in project.outcomes)
    return set(re.findall(r"override of (\w+) called", logs))


def build_run_and_rebuild(project):
    orders = Orders(project)
    for name, (settings, materialized) in KINDS.items():
        orders.model(name, settings, materialized)
    orders.load(*HISTORY, *RECENT)
    project.dbt("run")
    project.engine.query(PURGE)
    orders.load((3, 1, ago(2), 3), (None, 1, ago(2), 1), (5, 1, ago(2), 2, "d"))
    project.dbt("run")
    check(orders)
    orders.load((None, 1, ago(1), 2))
    project.dbt("run", "--full-refresh")
    check(orders)
    return orders


def add_stateless_calls(project):
    columns = {"_id": "integer", '"Order ID"': "integer", "t": "timestamptz", "v": "integer"}
    for table in "ab":
        project.engine.create(table, columns, [(1, 1, "2024-01-01 00:00:00+00", 1)])
    project.sources("orders_raw", "a", "b")
    released = [query for query in QUERIES if "fill=" not in query and "drop_repeats" not in query]
    calls = [*released, "deduplicate(raw('a'), 'v', 't')", "flag_duplicates('select 1 as v', 'v')"]
    queries = [call(text) for text in calls]
    for name in ("row_digest", "approx_distinct"):
        queries.append("select " + call(f"{name}('v')") + " as n from {{ raw('a') }}")
    for number, query in enumerate(queries):
        project.model(f"call_{number}", expand_sources(query))


def use_everything(project):
    """Reaches the points that only some settings, reads and operations need."""
    orders = build_run_and_rebuild(project)
    project.dbt("run-operation", "dedup_forget", "--args", "{model: kept, key: {k: 1}}")
    project.dbt("run-operation", "dedup_explain", "--args", "{model: viewed, key: {k: 3}}")
    project.dbt("run-operation", "dedup_selftest")
    project.model("feed", FEED.format("viewed"))
    project.dbt("run", "--select", "feed")
    orders.load((7, 1, ago(0.5), 1))

    add_stateless_calls(project)
    zoned = {"key": "v", "ingested_at": "t", "loaded_to": "select max(t) from analytics.a"}
    orders.model("zoned", zoned, sql="select * from {{ source('raw', 'a') }}")
    orders.model("copied", {**MIRROR, "helper_schema": "one"}, "dedup_table")
    orders.model("batched", {"key": "k", "live_window": "1 day", "batch_rows": 2})
    orders.model("failing", MIRROR, post_hook=FAILING_HOOK)
    project.model("earlier", call("""as_of(ref('zoned'), "cast('2024-01-01' as date)")"""))
    outcome = project.refused("run")
    assert [name for name in outcome.nodes if outcome.status(name) != "success"] == ["failing"], outcome.log


@pytest.mark.engines(*ENGINES)
@pytest.mark.slow
@pytest.mark.on_demand("snowflake")
def test_each_point_that_the_release_called_is_still_called(project, engine, release):
    macros = passing_on(release, engine.name)
    called = overrides_called(project, release, macros, use_everything)
    assert set(documented_points(release)) - called == NOT_NEEDED[engine.name]
    assert called - overrides_called(project, ROOT, macros, use_everything) == set()


@pytest.mark.engines("duckdb", "postgres")
@pytest.mark.parametrize("package", ["the release", "today's"])
def test_overrides_that_read_the_released_fields(project, engine, release, package):
    macros = BY_HAND.replace("ENGINE", engine.name)
    source = release if package == "the release" else ROOT
    called = overrides_called(project, source, macros, build_run_and_rebuild)
    assert called == {"organize", "fill_stage", "create_table", "replace_rows", "swap_table"}


def test_the_macros_that_an_override_may_pass_on_to_keep_their_arguments(release):
    def signatures(package):
        text = "".join(file.read_text(encoding="utf-8") for file in package.glob("macros/**/*.sql"))
        return {
            name: re.findall(r"(\w+)(?:=[^,]*)?", arguments)
            for name, arguments in re.findall(r"macro ([a-z]+__\w+)\((.*?)\) -?%}", text)
        }

    points, today = documented_points(release), signatures(ROOT)
    released = {
        name: names for name, names in signatures(release).items() if name.partition("__")[2] in points
    }
    assert len(released) > len(points)
    for name, arguments in released.items():
        assert name in today, name
        assert today[name][: len(arguments)] == arguments, name
