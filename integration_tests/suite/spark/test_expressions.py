"""The expressions that runs are made of, against Python, in any zone and with ANSI mode on and off."""

import datetime as dt
import json
from zoneinfo import ZoneInfo

import pytest
from pyhive.exc import OperationalError

from harness import oracle
from harness.engines.spark_delta import SparkDelta
from suite.spark.support import ODD_TEXT, ON_SPARK

pytestmark = ON_SPARK
GAP = dt.datetime(2018, 11, 4, 0, 30, 0, 120)  # no clock in Sao Paulo showed it
TIME = f"dbt_dedup._bound('{GAP}')"
UNITS = ("hour", "day", "week", "month", "year")


def text(time):
    return str(time).rstrip("0") if time.microsecond else str(time)


def as_text(call):
    return f"dbt_dedup._bound_text({call})"


def hashed(*values):
    """Each value is SQL and its type."""
    columns = [{"quoted": sql, "type": kind, "collation": None} for sql, kind in values]
    return f"dbt_dedup._row_hash({columns})"


def differ(first, second):
    return f"{hashed(*first)} ~ ' <> ' ~ {hashed(*second)}"


IN_KOLKATA = GAP.replace(tzinfo=dt.timezone.utc).astimezone(ZoneInfo("Asia/Kolkata")).replace(tzinfo=None)
INSTANT = f"dbt_dedup._instant({TIME}, 'UTC')"
ONE, NULL = ("1", "int"), ("cast(null as int)", "int")
CALLS = {
    f"dbt_dedup._text({ODD_TEXT!r})": ODD_TEXT,
    **{
        as_text(f"dbt_dedup._partition_start('{unit}', {TIME})"): text(oracle.partition_of(GAP, unit))
        for unit in UNITS
    },
    as_text(f"dbt_dedup._wall_time({INSTANT}, 'Asia/Kolkata')"): text(IN_KOLKATA),
    f"'unix_micros(' ~ dbt_dedup._instant(dbt_dedup._bound('{IN_KOLKATA}'), 'Asia/Kolkata') ~ ')'": (
        (GAP - dt.datetime(1970, 1, 1)) // dt.timedelta(microseconds=1)
    ),
    as_text(f"dbt_dedup._minus({TIME}, {{'amount': 600, 'unit': 'second'}})"): "2018-11-04 00:20:00.00012",
    as_text(f"dbt_dedup._minus({TIME}, {{'amount': 2, 'unit': 'month'}})"): "2018-09-04 00:30:00.00012",
    f"dbt_dedup._seconds_between({TIME}, dbt_dedup._bound('2018-11-04 02:30:00.5'))": 7200,
    f"dbt_dedup._value_text({{'quoted': {INSTANT}, 'type': 'timestamp'}})": f"{text(GAP)}+00",
    "adapter.dispatch('value_from_text', 'dbt_dedup')(dbt_dedup._text('1.5'), 'int')": None,
    differ([ONE, NULL], [NULL, ONE]): True,
    differ([("array(1, null)", "array<int>")], [("array(null, 1)", "array<int>")]): True,
    differ([("map(1, 2)", "map<int,int>")], [("map(2, 1)", "map<int,int>")]): True,
    differ(*([(f"'{a}' collate utf8_lcase", "string collate UTF8_LCASE")] for a in "aA")): True,
}
NESTED_INSTANT = hashed(("array(timestamp_micros(1))", "array<timestamp>"))


def rendered(project, calls):
    """The SQL that each call gives."""
    listed = ", ".join(calls)
    project.write(
        "macros/show.sql", "{% macro show() %}{{ log(tojson([" + listed + "]), true) }}{% endmacro %}"
    )
    [line] = [line for line in project.dbt("run-operation", "show").log.splitlines() if line.startswith('["')]
    return json.loads(line)


def test_they_depend_on_no_setting_of_the_connection(project, engine):
    query = "select " + ", ".join(rendered(project, [*CALLS, NESTED_INSTANT]))
    hashes = set()
    for zone, ansi in [("UTC", "true"), ("America/Sao_Paulo", "true"), ("America/Sao_Paulo", "false")]:
        settings = {"spark.sql.session.timeZone": zone, "spark.sql.ansi.enabled": ansi}
        reader = SparkDelta(engine.port, engine.schema, **settings)
        assert reader.query("select current_timezone(), '${spark.sql.ansi.enabled}'") == [(zone, ansi)]
        [(*values, nested)] = reader.query(query)
        assert dict(zip(CALLS, values, strict=True)) == CALLS, settings
        hashes.add(nested)
    assert len(hashes) == 1


def test_a_fence_holds_beside_rows_that_spark_knows_to_be_none(project, engine):
    engine.create("ledger", {"entry": "text", "holder": "text"})
    fence = "dbt_dedup._fence_sql('x', 'ledger', 'run')"
    [query] = rendered(project, [f"dbt_dedup._fenced_rows_sql({fence}, 'select 1 where 1 = 0', 1)"])
    with pytest.raises(OperationalError, match="another run has taken over"):
        engine.query(query)
    engine.insert("ledger", [("model", "run")])
    assert engine.query(query) == []


def test_forget_sees_a_key_that_yaml_would_read_as_another(project):
    """Spark's `ltrim` takes its arguments the other way round."""
    key = [{"quoted": "k", "type": "string"}]
    tables = [{"table": "values ('0010'), ('8'), ('42') as held (k)", "columns": key}]
    calls = [f"dbt_dedup._may_be_misread({ {'key': key} }, {tables}, 0, '{n}') | string" for n in (8, 42)]
    assert rendered(project, calls) == ["True", "False"]
