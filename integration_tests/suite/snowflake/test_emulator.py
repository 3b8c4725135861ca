"""The Snowflake emulator does, and rejects, what docs/contributing/snowflake-emulator.md says."""

import datetime as dt
import socket
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from snowflake.connector.constants import FIELD_ID_TO_NAME
from snowflake.connector.errors import ProgrammingError

from harness.engines.snowflake import credentials

pytestmark = pytest.mark.engines("snowflake")

NOON = dt.datetime(2024, 1, 10, 12)
LIVE = "create or replace dynamic table live target_lag = '1 minute' warehouse = w refresh_mode = {} as {}"


@pytest.fixture
def sf(engine):
    if not engine.emulated:
        pytest.skip("tests the emulator, not a real account")
    engine.create("t", {"id": "integer", "note": "text"}, [(1, "a"), (2, None)])
    return engine


def run(sf, *statements):
    return [sf.query(sql) for sql in statements][-1]


def refuses(sf, sql, message):
    with pytest.raises(ProgrammingError, match=message):
        sf.query(sql)
        pytest.fail(f"accepted: {sql}")


def ids(sf, relation="t"):
    return sorted(value for (value,) in sf.rows(relation, "id"))


def shown(sf, what, column):
    return [row[column] for row in sf.records(f"show {what}")]


def script(sf, body):
    return sf.scalar(f"execute immediate $$ {body} $$")


def test_types_are_reported_through_views_and_copies(sf):
    sf.create("z", {"n": "timestamp", "l": "timestamp_ltz", "z": "timestamptz", "v": "variant"})
    sf.insert("z", [(NOON, NOON, "2024-01-10 14:00:00+02:00", {"b": 1, "a": "x"})])
    sf.query("create view v as with c as (select * from z) select *, dateadd(day, 1, l) as later from c")
    sf.query("create table copy as select * from v")
    kinds = ["TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ", "VARIANT", "TIMESTAMP_LTZ"]
    for relation in ("view v", "table v", "table copy"):
        assert [row["type"].removesuffix("(9)") for row in sf.records(f"describe {relation}")] == kinds
    described = sf.connection.cursor().execute("select * from v limit 0").description
    assert [FIELD_ID_TO_NAME[column.type_code] for column in described] == kinds
    instant = NOON.replace(tzinfo=dt.timezone.utc)
    assert sf.rows("v", "n, l, z, v:a::text, v['b']::int") == [(NOON, instant, instant, "x", 1)]


def test_casts_depend_on_the_connections_zone_and_conversions_do_not(sf):
    sf.create("z", {"n": "timestamp", "l": "timestamp_ltz"}, [(NOON, NOON)])
    sf.query("alter session set timezone = 'Asia/Tokyo'")
    hours = {
        "l::timestamp_ntz": 21,
        "convert_timezone('UTC', n::timestamp_tz)::timestamp_ntz": 3,
        "convert_timezone('UTC', n)::timestamp_ntz": 3,
        "convert_timezone('UTC', l)::timestamp_ntz": 12,
        "convert_timezone('UTC', 'America/New_York', n)": 7,
        "convert_timezone('UTC', (n::varchar || ' +02:00')::timestamp_tz)": 10,
        "timestamp_tz_from_parts(2024, 1, 10, hour(n), 0, 0, 0, 'Europe/Paris')::timestamp_ltz": 20,
        "date_trunc('day', convert_timezone('UTC', l))::timestamp_ltz::timestamp_ntz": 9,
    }
    assert {sql: sf.scalar(f"select {sql} from z").hour for sql in hours} == hours
    assert sf.scalar("select datediff(hour, sysdate(), current_timestamp()::timestamp_ntz)") == 9


def test_new_connections_start_in_the_accounts_zone(sf):
    sf.create("z", {"n": "timestamp"})
    sf.query(f"create task j as insert into z select '{NOON}+00:00'::timestamp_ltz::timestamp_ntz")
    sf.query("execute task j")
    sf.set_account_timezone("Asia/Tokyo")
    sf.query("execute task j")
    assert sorted(sf.rows("z", "hour(n)")) == [(4,), (21,)]


def test_functions(sf):
    at = "'2024-01-10 12:30:00.123456'::timestamp_ntz"
    values = {
        f"date_trunc('week', {at})": dt.datetime(2024, 1, 8),
        f"date_trunc(month, {at}::date)": dt.date(2024, 1, 1),
        "dateadd(month, 1, '2024-01-31'::date)": dt.date(2024, 2, 29),
        "datediff('day', '2024-01-09 23:59:00', '2024-01-10 00:01:00')": 1,
        "'2024-01-11 14:00:00'::timestamp - interval '1 day, 2 hours'": NOON,
        f"dayofweekiso({at})": 3,
        f"to_char({at}, 'YYYY-MM-DD HH24:MI:SS.FF9')": "2024-01-10 12:30:00.123456000",
        f"to_varchar(convert_timezone('Asia/Kolkata', {at}), 'HH24:MI TZH:TZM')": "18:00 +05:30",
        f"{at}::varchar": "2024-01-10 12:30:00.123",
        "to_timestamp_ntz('10/01/2024 12', 'DD/MM/YYYY HH24')": NOON,
        "to_timestamp_tz('2024-01-10 14:00:00 +0200')": NOON.replace(tzinfo=dt.timezone.utc),
        f"date_part(epoch_nanosecond, {at})": 1704889800123456000,
        f"typeof(to_variant({at}))": "TIMESTAMP_NTZ",
        "typeof(parse_json('[1]'))": "ARRAY",
        f"to_char({at}::time, 'HH24:MI')": "12:30",
        "to_json(to_variant(1234567890123456789.0000000001))": "1234567890123456789.0000000001",
        "mod(-7, 2)": -1,
        "equal_null(null, null)": True,
        "concat('a', null)": None,
        "md5('a')": "0cc175b9c0f1b6a831c399e269772661",
        "to_json(array_construct(1, 'a', to_variant(true)))": '[1,"a",true]',
        """to_json(parse_json('{"b": 1, "a": 2}'))""": '{"a":2,"b":1}',
        r"'a\\b\n\''": "a\\b\n'",
        "length(uuid_string())": 36,
        "(select listagg(id, ',') within group (order by id desc) from t)": "2,1",
        "(select approx_count_distinct(id, note) from t)": 1,
        "(select id from t order by note limit 1)": 1,
        "(select id from t order by note desc limit 1)": 2,
    }
    assert {sql: sf.scalar(f"select {sql}") for sql in values} == values


def test_hashes_are_signed_and_hash_agg_ignores_only_order(sf):
    sf.insert("t", [(n, "x") for n in range(3, 100)])
    [(low, high)] = sf.rows("t", "min(hash(id, note)), max(hash(id, note))")
    assert -(2**63) <= low < 0 < high < 2**63
    rows = ["(1, 2), (3, 4)", "(3, 4), (1, 2)", "(1, 4), (3, 2)", "(1, 2), (3, 4), (3, 4), (3, 4)"]
    first, reordered, *others = (
        sf.scalar(f"select hash_agg(column1, column2) from values {r}") for r in rows
    )
    assert first == reordered
    assert first not in others


def test_names_are_upper_cased_unless_quoted(sf):
    assert sf.records('select * exclude (note), id + 1 as "id" from t where "ID" = 1') == [{"ID": 1, "id": 2}]
    refuses(sf, 'select "id" from t', '"id" not found')
    refuses(sf, 'select * from "t"', "does not exist")


def test_a_failing_cast_in_a_view_shows_its_text_and_not_the_query(sf):
    sf.query("create view v as select iff(id > 2, ('no watermark ' || id)::timestamp, null) as c from t")
    assert sf.rows("v") == [(None,), (None,)]
    sf.insert("t", [(3, "c")])
    refuses(sf, "select * from v", "no watermark 3")
    with pytest.raises(ProgrammingError) as error:
        sf.query("select note::int as watermark from t")
    assert "watermark" not in str(error.value).lower()


def test_rejects_what_snowflake_lacks(sf):
    for sql, message in {
        "select 1 except all select 1": "EXCEPT ALL",
        "select 1 intersect all select 1": "INTERSECT ALL",
        "select distinct on (id) id from t": "DISTINCT ON",
        "select count(*) filter (where id = 1) from t": "FILTER",
        "select * from t anti join t as u on t.id = u.id": "ANTI",
        "select row_number() over () from t": "ORDER BY",
        "select id = 1 is true from t": "IS TRUE",
        "select 1 from t where exists (select 1 from t as u where u.id is not distinct from t.id)": "EXISTS",
        "select 1 as rows": "reserved",
        "select id * interval '1 day' from t": "INTERVAL",
        "select id / 0 from t": "Division by zero",
        "select '-infinity'::timestamp": "not recognized",
        "select strftime(current_date, '%Y')": "Unknown function STRFTIME",
        "select string_agg(note, ',') from t": "Unknown function STRING_AGG",
        "select arg_max(id, id) over (partition by id) from t": "Unknown function ARG_MAX",
        "select bool_or(true)": "Unknown function BOOL_OR",
        "select now()": "Unknown function NOW",
        "select 1::hugeint": "Unsupported data type",
        "create table u (j json)": "Unsupported data type",
        "create table u cluster by (id) as select id from t": "column definitions",
        "create task j schedule = '1 minute' autocommit = false as select 1": "AUTOCOMMIT",
        "create table u as select id, id from t": "duplicate column",
        "create table u as select * from (select *, 1 as id from t)": "duplicate column",
        "with c as (select 1) delete from t": "WITH before",
        "insert into t values (3, parse_json('1'))": "VALUES",
        "merge into t using (select 1 as id union all select 1) s on t.id = s.id"
        " when matched then update set note = 'x'": "Duplicate row",
        "create stream s on table t": "Not emulated",
        "alter session set week_start = 7": "Not emulated",
    }.items():
        refuses(sf, sql, message)


def test_transactions(sf):
    run(sf, "begin", "delete from t", "rollback")
    assert ids(sf) == [1, 2]
    run(sf, "begin", "delete from t where id = 1", "create table u (id int)", "rollback")
    assert ids(sf) == [2]
    run(sf, "begin", "insert into t values (3, 'c')")
    refuses(sf, "insert into t values ('x', 'x')", "convert")
    sf.query("commit")
    with closing(sf.connect()) as other:
        other.cursor().execute("begin").execute("delete from t")
        assert ids(sf) == [2, 3]
    assert sf.query("update t set note = 'kept'") == [(2,)]


def test_updates_of_one_table_take_turns(sf):
    take = "update t set note = 'taken' where note is null"
    with closing(sf.connect()) as other, ThreadPoolExecutor() as pool:
        assert run(sf, "begin", take) == [(1,)]
        second = pool.submit(other.cursor().execute, take)
        assert wait([second], timeout=0.2).not_done
        sf.query("commit")
        assert second.result().rowcount == 0


def test_dml_counts_rows(sf):
    sf.create("s", {"id": "integer"}, [(2,), (3,), (4,)])
    merge = "merge into t using s on t.id = s.id when matched then update set t.note = 'm'"
    for sql, count in {
        f"{merge} when not matched then insert (id) values (s.id)": 3,
        "update t set note = 'u' from s where t.id = s.id and s.id > 2": 2,
        "delete from t using s where t.id = s.id and s.id = 4": 1,
        "insert overwrite into t select id * 10, note from t where id > 1": 2,
    }.items():
        assert sf.connection.cursor().execute(sql).rowcount == count, sql
    assert sorted(sf.rows("t")) == [(20, "m"), (30, "u")]


def test_table_statements(sf):
    run(sf, "create transient table u clone t", "delete from u where id = 1", "alter table u swap with t")
    assert (ids(sf), ids(sf, "u")) == ([2], [1, 2])
    run(sf, "alter table u rename to w", "alter table w add column n int", "alter table w cluster by (n)")
    sf.query("create table if not exists w (other int)")
    assert sf.columns("w") == ["id", "note", "n"]
    assert shown(sf, "tables like 'w'", "cluster_by") == ["LINEAR(n)"]
    assert shown(sf, "tables", "kind") == ["TRANSIENT", "TABLE"]
    refuses(sf, "alter table w cluster by (absent)", "ABSENT")
    refuses(sf, "create or replace view w as select 1 as id", "already exists")
    refuses(sf, "drop view w", "is of type 'TABLE'")
    with closing(sf.connect()) as other:
        other.cursor().execute("create temporary table t as select 9 as id")
        assert (other.cursor().execute("select id from t").fetchall(), ids(sf)) == ([(9,)], [2])


def test_a_view_breaks_when_its_star_gains_a_column(sf):
    run(sf, "create view v as select * from t", "select * from v", "alter table t add column n int")
    refuses(sf, "select * from v", "declared 2 column")


def test_replacing_loses_grants_unless_they_are_copied(sf):
    view = "create or replace view v {} as select * from t"
    run(sf, view.format(""), "grant select on v to a", "grant select on view v to role b")
    run(sf, "revoke select on v from a", view.format("copy grants"))
    assert shown(sf, "grants on v", "grantee_name") == ["BUILDER", "B"]
    sf.query(view.format(""))
    assert shown(sf, "grants on v", "grantee_name") == ["BUILDER"]


def test_a_dynamic_table_changes_only_by_a_refresh(sf):
    run(sf, LIVE.format("incremental", "select id from t"), "insert into t values (3, 'c')")
    assert ids(sf, "live") == [1, 2]
    assert shown(sf, "objects", "is_dynamic") == ["Y", "N"]
    refuses(sf, "delete from live", "DML is not allowed")
    sf.query("begin")
    refuses(sf, "alter dynamic table live refresh", "inside a transaction")
    sf.query("alter dynamic table live suspend")
    sf.refresh_dynamic_table("live")
    assert ids(sf, "live") == [1, 2]
    run(sf, "alter dynamic table live resume", "alter dynamic table live rename to tail")
    sf.refresh_dynamic_table("tail")
    assert ids(sf, "tail") == [1, 2, 3]
    refuses(sf, "alter dynamic table tail set target_lag = '5 seconds'", "60 seconds")
    sf.query("alter dynamic table tail set target_lag = '5 minutes'")
    assert shown(sf, "dynamic tables like 'tail' in schema analytics", "target_lag") == ["5 minutes"]
    run(sf, LIVE.format("full", "select 7 as id"), "alter dynamic table live swap with tail")
    assert (ids(sf, "live"), ids(sf, "tail")) == ([1, 2, 3], [7])
    run(sf, "drop dynamic table tail", "drop dynamic table live")
    assert sf.relations() == {"t": "table"}


def test_incremental_refresh_rejects_what_it_cannot_maintain(sf):
    for query in (
        "select id from t where id in (select id from t)",
        "select id from t where exists (select 1 from t)",
        "select (select max(id) from t) as id",
        "select id from t except select 1",
        "select id from t intersect select 1",
        "select id, sysdate() as seen from t",
        "select id, current_timestamp as seen from t",
        "select id, uuid_string() as u from t",
    ):
        sf.query(f"create or replace view v as {query}")
        for source in (query, "select * from v"):
            refuses(sf, LIVE.format("incremental", source), "not supported")
        sf.query(LIVE.format("auto", query))
        assert shown(sf, "dynamic tables", "refresh_mode") == ["FULL"]
    joined = "with k as (select distinct id from t) select id from k join (select * from t) u using (id)"
    sf.query(LIVE.format("incremental", f"({joined} where sysdate() > '2020-01-01' union all select 3)"))
    assert ids(sf, "live") == [1, 2, 3]


def test_refresh_controls(sf):
    create, refresh = LIVE.format("incremental", "select id from t"), "alter dynamic table live refresh"
    run(sf, create, "insert into t values (3, 'c')")
    sf.pin_snapshot()
    run(sf, "insert into t values (4, 'd')", refresh)
    assert ids(sf, "live") == [1, 2, 3]
    sf.stall_refreshes("live")
    sf.refresh_dynamic_table("live")
    assert ids(sf, "live") == [1, 2, 3]
    refuses(sf, refresh, "timeout")
    sf.fail_refreshes("live")
    refuses(sf, refresh, "failed")
    sf.restore_refreshes("live")
    sf.query(refresh)
    assert ids(sf, "live") == [1, 2, 3, 4]
    sf.expire_dynamic_table("live")
    sf.query("alter dynamic table live resume")
    refuses(sf, refresh, "002841.*retention")
    run(sf, create, "delete from t", refresh)
    assert ids(sf, "live") == []


def test_a_dynamic_table_that_reads_another(sf):
    reader = (
        "create or replace dynamic table reader target_lag = '{}' warehouse = w refresh_mode = full as {}"
    )
    run(
        sf,
        LIVE.format("incremental", "select id from t"),
        "alter dynamic table live set target_lag = '1 hour'",
    )
    run(sf, "create view v as select * from live", "create view w as select * from v")
    refuses(sf, reader.format("1 hour", "select * from w"), "refresh boundary")
    refuses(sf, reader.format("1 minute", "select * from live"), "TARGET_LAG must be at least")
    sf.query(reader.format("1 hour", "select * from live"))
    sf.expire_dynamic_table("live")
    refuses(sf, "alter dynamic table reader refresh", "002753.*an upstream dynamic table failed")


def test_a_task_needs_autocommit(sf):
    sf.turn_autocommit_off()
    for name, option in {"plain": "", "own": "autocommit = true"}.items():
        sf.query(f"create task {name} schedule = '1 minute' {option} as insert into t values (3, '{name}')")
        sf.query(f"alter task {name} resume")
    assert "AUTOCOMMIT" in sf.fire_tasks()["plain"]
    assert sf.rows("t where id = 3", "note") == [("own",)]


def test_tasks_fire_only_when_resumed_and_in_their_own_connection(sf):
    task = "create or replace task job warehouse = w schedule = '1 minute' as "
    sf.query(task + "execute immediate $$ begin insert into t select max(id) + 1, 'x' from t; end $$")
    assert (shown(sf, "tasks like 'job' in schema analytics", "state"), sf.fire_tasks()) == (
        ["suspended"],
        {},
    )
    run(sf, "execute task job", "alter task job resume")
    assert (sf.fire_tasks(), ids(sf)) == ({"job": None}, [1, 2, 3, 4])
    run(sf, "create temporary table mine (id int)", task + "delete from mine", "alter task job resume")
    assert "does not exist" in sf.fire_tasks()["job"]
    sf.query("execute task job")
    refuses(sf, "execute task job await", "does not exist")
    run(sf, "drop task job", "alter task if exists job suspend")
    assert sf.fire_tasks() == {}


def test_scripting(sf):
    body = """
        declare top int default 0; label text default 'it''s';
        begin
            select max(id) into :top from t;
            let above := top + 1;
            begin transaction;
            update t set id = :above, note = :label where id = :top and id < 3;
            if (sqlrowcount = 1) then
                commit;
                return case when above = 3 then 'moved' end;
            else
                rollback;
                label := 'stayed at ' || top;
            end if;
            return label;
        end;
    """
    assert [script(sf, body), script(sf, body)] == ["moved", "stayed at 3"]
    assert sorted(sf.rows("t")) == [(1, "a"), (3, "it's")]
    assert script(sf, "begin update t set id = id; select 1; return sqlrowcount; end") is None
    failing = """
        begin
            begin transaction; delete from t; select 'bad'::int;
        exception when other then
            rollback; insert into t values (9, :sqlerrm); raise;
        end
    """
    refuses(sf, f"execute immediate $$ {failing} $$", "bad")
    assert ids(sf) == [1, 3, 9]


def test_scripting_refuses_the_rest(sf):
    for body, message in {
        "begin if (false) then while (true) do null; end while; end if; end": "Not emulated",
        "begin let n := 1; delete from t where id = n; end": '"N" not found',
        "begin delete from t where id = :absent; end": "ABSENT",
        "declare n int; begin select id into :n from t; end": "one row",
        "declare n int; begin select (select max(id) from t) into :n; end": "INTO clause",
        "declare n int; begin select 1 into :n union all select 2; end": "INTO clause",
        "begin begin transaction; delete from t; end": "rolled back",
        "declare e exception (-20001, 'held'); begin raise e; end": "held",
    }.items():
        refuses(sf, f"execute immediate $$ {body} $$", message)
    assert ids(sf) == [1, 2]


def test_dbt_builds_and_contacts_only_the_emulator(sf, project, monkeypatch):
    addresses, resolve, connect = set(), socket.getaddrinfo, socket.socket.connect
    emulator = ("127.0.0.1", sf.profile()["port"])

    def allow(address):
        addresses.add(address)
        assert address == emulator

    monkeypatch.setattr(socket, "getaddrinfo", lambda *a, **k: allow(a[:2]) or resolve(*a, **k))
    monkeypatch.setattr(socket.socket, "connect", lambda self, to: allow(to) or connect(self, to))
    docs = "persist_docs={'relation': true, 'columns': true}"
    tag = "post_hook=\"{% if execute %}insert into t values (3, '{{ get_current_query_tag() }}'){% endif %}\""
    project.model("a", f"{{{{ config(materialized='table', query_tag='q', {tag}, {docs}) }}}} select 1 as id")
    config = f"secure=true, grants={{'select': ['reader']}}, {docs}"
    project.model("b", f"{{{{ config({config}) }}}} select current_timestamp()::timestamp_ntz as id")
    described = {"description": "About", "columns": [{"name": "id", "description": "Key"}]}
    project.yaml("models/docs.yml", {"models": [{"name": name, **described} for name in "ab"]})
    project.dbt("run")
    assert addresses == {emulator}
    assert (3, "q") in sf.rows("t")
    assert shown(sf, "views like 'b'", "is_secure") == ["true"]
    assert shown(sf, "tables like 'a'", "comment") == ["About"]
    assert [sf.records(f"describe table {name}")[0]["comment"] for name in "ab"] == ["Key", "Key"]
    assert "READER" in shown(sf, "grants on b", "grantee_name")
    assert sum("create or replace" in sql for sql in sf.statements) == 2
    sf.audit()
    sf.reset()
    assert (sf.statements, sf.relations()) == ([], {})


def test_the_audit_looks_inside_task_bodies(sf):
    task = "create task j warehouse = w schedule = '1 minute' as execute immediate $$ begin {}; end $$"
    sf.statements.append(task.format("delete from t where id = :n"))
    sf.audit()
    for bad in ("delete from t where", "if (1 +) then null; end if"):
        sf.statements[:] = [task.format(bad)]
        with pytest.raises(AssertionError, match="sqlfluff cannot parse"):
            sf.audit()
    sf.statements.clear()


def test_half_a_login_is_an_error(engine_name):
    names = ("account", "user", "role", "database", "warehouse", "password")
    environment = {f"DEDUP_SNOWFLAKE_{name.upper()}": name for name in names}
    assert (credentials({}), credentials(environment)) == (None, {name: name for name in names})
    del environment["DEDUP_SNOWFLAKE_ROLE"]
    with pytest.raises(ValueError, match="DEDUP_SNOWFLAKE_ROLE"):
        credentials(environment)


@pytest.mark.parametrize("masked", ["t", "v"])
def test_a_mask_follows_the_role_through_views_and_into_joins(sf, masked):
    run(sf, "create view v as select * from t", "create table copy as select * from t")
    sf.query("create view joined as select v.id from v inner join copy on v.id = copy.id")
    sf.mask(masked, "id", "1")
    with sf.as_reader():
        assert (ids(sf, "v"), ids(sf, "joined"), ids(sf, "copy")) == ([1, 1], [1, 1], [1, 2])
    assert ids(sf, "joined") == [1, 2]


def test_describe_misses_a_tags_mask_and_policy_references_needs_a_privilege(sf):
    sf.mask("t", "id", "0")
    sf.mask("t", "note", "'*'", by_tag=True)
    sf.query("describe table t")
    scan = 'select "name" from table(result_scan(last_query_id())) where "policy name" is not null'
    assert sf.query(scan) == [("ID",)]
    call = "dedup.information_schema.policy_references(ref_entity_name => 't', ref_entity_domain => 'table')"
    refuses(sf, f"select ref_column_name from table({call})", "Insufficient privileges")
    sf.grant_apply_masking_policy()
    assert sf.rows(f"table({call})", "ref_column_name") == [("ID",), ("NOTE",)]


def test_a_script_returns_a_description_of_what_it_has_dropped(sf):
    body = "declare r resultset; begin r := (describe table t); drop table t; return table(r); end;"
    assert [row["name"] for row in sf.records(f"execute immediate $$ {body} $$")] == ["ID", "NOTE"]
    assert sf.relations() == {}


def test_a_cloned_dynamic_table_is_suspended_and_reads_the_original(sf):
    run(sf, LIVE.format("full", "select id from dedup.analytics.t"), "create database dev clone dedup")
    assert shown(sf, "dynamic tables in schema dev.analytics", "scheduling_state") == ["SUSPENDED"]
    run(sf, "delete from t where id = 1", "alter dynamic table dev.analytics.live refresh")
    assert (ids(sf, "dev.analytics.t"), ids(sf, "dev.analytics.live"), ids(sf, "live")) == (
        [1, 2],
        [2],
        [1, 2],
    )


def test_an_iceberg_table_is_only_replaced_by_another(sf):
    create = "create or replace iceberg table {} catalog = 'SNOWFLAKE' base_location = 'i' as select * from t"
    run(sf, create.format("i"), create.format("i"), "alter iceberg table i set comment = 'c'")
    assert shown(sf, "tables", "is_iceberg") == ["Y", "N"]
    refuses(sf, "alter table t swap with i", "cannot be swapped")
    refuses(sf, "alter iceberg table i swap with t", "cannot be swapped")
    refuses(sf, "alter table i rename to j", "ALTER ICEBERG TABLE")
    refuses(sf, "create or replace table i as select * from t", "already exists")
    refuses(sf, create.format("t"), "already exists")


@pytest.mark.parametrize("kind", ["geography", "geometry"])
def test_a_shape_is_hashed_only_in_its_binary_form(sf, kind):
    sf.query(f"create table g as select to_{kind}('POINT(1 ' || id || ')') as shape from t")
    assert sf.records("describe table g")[0]["type"] == kind.upper()
    assert sf.rows("g") == [("POINT(1 1)",), ("POINT(1 2)",)]
    refuses(sf, "select hash(shape) from g", "HASH takes no")
    assert sf.scalar("select count(distinct hash(st_asewkb(shape))) from g") == 2
