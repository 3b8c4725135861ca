"""The command dedup-stream as a process: pipes, signals, terminals and limits."""

import gzip
import io
import os
import signal
import stat
import subprocess
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dedup_stream._command import files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")
COMMAND = [sys.executable, "-m", "dedup_stream._command.main"]
# Several times what a pipe holds, and what the command reads at once.
MANY = b"k,v\n" + b"".join(b"%d,%s\n" % (n, b"x" * 200) for n in range(20_000))


def test_the_manuals_example(recipe, tmp_path):
    script = f'dedup-stream() {{ {" ".join(COMMAND)} "$@"; }}\n{recipe("first_command.sh")}'
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (tmp_path / "clean.csv").read_text() == "order_id,status\n007,new\n7,new\n"
    assert f"# {done.stderr}" in script


def test_compressed_standard_input():
    data = gzip.compress(b'{"k":1}\n{"k":1}\n')
    done = subprocess.run([*COMMAND, "distinct", "--format", "jsonl"], input=data, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b'{"k":1}\n')


def test_parquet_through_pipes():
    file = io.BytesIO()
    pq.write_table(pa.table({"k": [1, 1, 2]}), file)
    output = subprocess.check_output([*COMMAND, "distinct"], input=file.getvalue())
    assert pq.read_table(io.BytesIO(output))["k"].to_pylist() == [1, 2]


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    (tmp_path / "in.csv").write_bytes(MANY)
    with subprocess.Popen([*COMMAND, "distinct", tmp_path / "in.csv"], stdout=PIPE, stderr=PIPE) as process:
        assert process.stdout.readline() == b"k,v\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_old_output_and_nothing_else(tmp_path, stop):
    (tmp_path / "out.csv").write_text("old")
    flags = ["-o", "out.csv", "--memory-limit", "400KB", "--spill-dir", "."]
    with subprocess.Popen(
        [*COMMAND, "distinct", *flags],
        cwd=tmp_path,
        stdin=PIPE,
        stderr=PIPE,
        # A test run in the background has inherited "ignore".
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(MANY)
        process.stdin.flush()
        process.send_signal(stop)
        assert process.communicate()[1] == b""
    assert process.returncode == -stop
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.csv": "old"}


def test_an_open_quote_is_refused_long_before_the_input_ends():
    with subprocess.Popen(
        [*COMMAND, "distinct"], stdin=PIPE, stdout=DEVNULL, stderr=PIPE, bufsize=0
    ) as process:
        with pytest.raises(BrokenPipeError):
            process.stdin.writelines([b'k,v\n1,"', MANY, MANY, MANY])
        assert b"line 2 is longer than 4,000,000 bytes" in process.stderr.read()


@pytest.mark.parametrize("redirection", ["-o in.csv <in.csv", "in.csv >>in.csv", "in.csv -o link.csv"])
def test_the_input_is_never_overwritten(tmp_path, redirection):
    (tmp_path / "in.csv").write_text("k\n1\n1\n")
    (tmp_path / "link.csv").symlink_to("in.csv")
    line = ["sh", "-c", f'"$@" distinct {redirection}', "sh", *COMMAND]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "same file" in done.stderr) == (1, True)
    assert (tmp_path / "in.csv").read_text() == "k\n1\n1\n"


@pytest.mark.parametrize("has_nameless_files", [True, False])
def test_an_output_is_replaced_only_by_a_whole_one(command, tmp_path, monkeypatch, has_nameless_files):
    if not has_nameless_files:
        monkeypatch.setattr(files, "OPEN_FILES", tmp_path / "absent")
    private = tmp_path / "private.csv"
    private.touch(0o600)
    (tmp_path / "link.csv").symlink_to(private)
    for data in (b"k\n1\n1\n", b"k\n2\n3,4\n"):
        # The fixture then misses its usual output.
        with suppress(FileNotFoundError, SystemExit):
            command(data, "-o", "link.csv")
        assert private.read_bytes() == b"k\n1\n"
        assert stat.S_IMODE(private.stat().st_mode) == 0o600
        assert sorted(os.listdir(tmp_path)) == ["in.csv", "link.csv", "private.csv"]


def test_a_full_disk_leaves_no_output(tmp_path):
    line = ["sh", "-c", 'ulimit -f 100; exec "$@" distinct -o out.csv', "sh", *COMMAND]
    done = subprocess.run(line, cwd=tmp_path, input=MANY, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"dedup-stream: File too large\n")
    assert os.listdir(tmp_path) == []


def test_progress_shows_on_a_terminal(tmp_path):
    (tmp_path / "in.csv").write_bytes(MANY)
    screen, terminal = os.openpty()
    subprocess.run(
        [*COMMAND, "distinct", "in.csv", "-o", "out.csv"], cwd=tmp_path, stderr=terminal, check=True
    )
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as file, suppress(OSError):
        while data := file.read(4096):
            shown += data
    assert b"%, " in shown
    assert shown.endswith(b" \rdedup-stream: read 20,000 records, kept 20,000, removed 0\r\n")


@pytest.mark.parametrize(
    ("module", "arguments"),
    [("dedup_stream.__main__", ["--columns", "k"]), ("dedup_stream._command.main", ["distinct"])],
    ids=["line filter", "command"],
)
def test_a_cap_on_the_process_is_met_with_the_flag_to_lower(module, arguments):
    # The libraries' own share differs by machine, so the cap is set above it.
    script = f"""if True:
        import resource, {module} as program
        used = int(open("/proc/self/status").read().split("VmData:")[1].split()[0]) * 1024
        resource.setrlimit(resource.RLIMIT_DATA, (used + 60_000_000,) * 2)
        program.main()
    """
    line = ["sh", "-c", 'seq 9000000 | "$@"', "sh", sys.executable, "-c", script, *arguments]
    done = subprocess.run(line, stdout=DEVNULL, stderr=PIPE, text=True)
    assert done.returncode == 1
    assert "Lower --memory-limit" in done.stderr
    assert "Traceback" not in done.stderr
