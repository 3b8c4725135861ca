"""`Flagger`, and the filter that is built on it."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest

from dedup_stream import Flagger, InputError, SpillError
from suite.stream import oracle
from suite.stream.tables import numbered, pieces


def flags(flagger, *batches):
    return [flag for batch in batches for flag in flagger.flag(batch)["duplicate_flag"].to_pylist()]


def test_the_manuals_example(run_recipe):
    assert run_recipe("one_batch_at_a_time.py")["second"].column_names == ["order_id", "duplicate_flag"]


@pytest.mark.parametrize("limit", ["4KB", "1MB"])
@pytest.mark.parametrize(("window", "size"), [(None, 97), (1, 40), (7, 1), (150, 64), (150, 600)])
def test_a_key_is_kept_for_its_window_and_the_next_however_rows_are_batched(window, size, limit):
    keys = np.random.default_rng(0).integers(0, 2 * (window or 200), 600).tolist()
    expected = oracle.windowed_flags(keys, [row // (window or 600) for row in range(600)])
    with Flagger("k", window_rows=window, memory_limit=limit) as flagger:
        assert flags(flagger, *pieces(numbered(k=keys), size)) == expected
    assert (expected == oracle.flags(keys)) == (window is None)


def test_a_window_of_seconds_follows_the_clock(monkeypatch):
    now = 1000
    monkeypatch.setattr(time, "monotonic", lambda: now)
    flagger, found = Flagger("k", window_seconds=10), []
    for now, keys in [(1009, "ab"), (1019, "a"), (1020, "ab"), (1040, "ab"), (10**9, "aa")]:  # noqa: B007
        found.append(flags(flagger, numbered(k=list(keys))))
    assert found == [[0, 0], [1], [1, 0], [0, 0], [0, 1]]


def test_old_windows_give_back_their_files(spill_files):
    with Flagger("k", window_rows=300, memory_limit="8KB") as flagger:
        held = []
        for batch in pieces(numbered(k=range(6000)), 300):
            flagger.flag(batch)
            held.append(sum(os.fstat(file.fileno()).st_size for file in spill_files if not file.closed))
    assert 0 < max(held) <= 2 * 300 * 16
    assert all(file.closed for file in spill_files)
    with pytest.raises(RuntimeError, match="closed"):
        flagger.flag(batch)


def test_a_restart_lets_a_repeat_through_and_flags_no_first_row():
    before, after = pieces(numbered(k=[1, 2, 1, 3, 3, 1]), 3)
    assert flags(Flagger("k"), before, after) == [0, 0, 1, 0, 1, 1]
    assert flags(Flagger("k"), after) == [0, 1, 0]


@pytest.mark.parametrize(("row_id", "again"), [(None, [1, 1, 1]), ("row", [0, 0, 0])])
def test_only_a_row_id_tells_a_retry_from_a_repeat(row_id, again):
    first, second = pieces(numbered(k=[1, 2, 1, 2, 3]), 3)
    assert flags(Flagger("k", row_id=row_id), first, first, second) == [0, 0, 1, *again, 1, 0]


@pytest.mark.parametrize(
    ("batch", "message"),
    [(numbered(k=["2"]), "schema changed after 1 rows"), ([numbered(k=[2]), pa.table({"k": [2]})], "absent")],
)
def test_a_refused_batch_leaves_the_keys_as_they_were(batch, message):
    flagger = Flagger("k")
    with pytest.raises(InputError, match="'k' is missing"):
        flagger.flag(numbered(other=[1]))
    assert flags(flagger, numbered(k=[1]), numbered(k=[1])[:0]) == [0]
    with pytest.raises(InputError, match=message):
        flagger.flag(batch)
    assert flags(flagger, numbered(k=[1, 2])) == [1, 0]


def test_after_a_failed_spill_every_call_fails(tmp_path):
    flagger = Flagger("k", memory_limit="1KB", spill_dir=tmp_path)
    tmp_path.rmdir()
    with pytest.raises(SpillError):
        flagger.flag(numbered(k=range(100)))
    with pytest.raises(RuntimeError, match="failed earlier"):
        flagger.flag(numbered(k=[1]))


def test_threads_take_turns():
    flagger, table = Flagger("k", memory_limit="200KB"), numbered(k=np.arange(60_000) % 20_000)
    with ThreadPoolExecutor(4) as pool:
        result = pa.concat_tables(pool.map(flagger.flag, pieces(table, 1500))).to_pydict()
    firsts = [key for key, flag in zip(result["k"], result["duplicate_flag"], strict=True) if not flag]
    assert sorted(firsts) == list(range(20_000))


@pytest.mark.parametrize(
    "settings",
    [
        *({"window_rows": value} for value in (0, 1.5, True)),
        *({"window_seconds": value} for value in (0, float("nan"), "1 hour", True)),
        {"window_rows": 1, "window_seconds": 1},
        {"row_id": "row"},
        {"flag_column": ""},
        {"memory_limit": "lots"},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Flagger(**settings)


FILTER = [sys.executable, "-m", "dedup_stream"]


def test_the_manuals_mapper_keeps_every_byte(recipe):
    mapper = recipe("hadoop_flag.sh").split("'")[1].split()
    keys = [[b"", b"\\N", b"\xff", b'"', b"%d" % (n % 999)][n % 5] for n in range(20_000)]
    lines = [key + b"\t" + b"\0 " * (n % 9 if n != 7 else 10**6) for n, key in enumerate(keys)]
    result = subprocess.run(
        [sys.executable, *mapper[1:]], input=b"\n".join(lines), capture_output=True, check=True
    )
    assert result.stdout == b"".join(
        b"%s\t%d\n" % pair for pair in zip(lines, oracle.flags(keys), strict=True)
    )


def test_the_filter_answers_each_line_as_it_comes():
    command = [*FILTER, "--columns", "k", "--window-rows", "1", "--memory-limit", "4096"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for key, flag in zip([b"a", b"a", b"", b"a"], [0, 1, 0, 0], strict=True):
            process.stdin.write(key + b"\n")
            assert process.stdout.readline() == b"%s\t%d\n" % (key, flag)
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("a", b"1\t2\n3\n4\t5\t6\n", "Line 2 has 1 fields, and --columns names 2"),
        ("a", b"1\t2\n3\t4\r\n", "Line 2 has a carriage return"),
        ("c", b"", "Key column 'c' is missing"),
    ],
)
def test_the_filter_fails_on_bad_input(key, text, message):
    result = subprocess.run(
        [*FILTER, "--columns=a,b", "--key", key], input=text, capture_output=True, check=False
    )
    assert result.returncode == 1
    assert result.stderr.decode().startswith(f"dedup_stream: {message}")


def test_the_filter_points_a_csv_to_the_command():
    result = subprocess.run([*FILTER, "--columns=a,b"], input=b'a,b\n1,"x\ny"\n', capture_output=True)
    assert result.returncode == 1
    assert b"`dedup-stream distinct FILE`" in result.stderr
