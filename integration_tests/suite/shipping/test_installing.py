"""A new project, outside the checkout, installs the package and uses it."""

import functools
import http.server
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import duckdb
import pytest
import yaml

from harness.project import ROOT

pytestmark = pytest.mark.xdist_group("shipping")
UV = Path(sys.executable).with_name("uv")
MODEL = """
{{ config(materialized='dedup_view', meta={'dedup': {'key': 'k', 'order_by': '_ingested_at desc'}}) }}
select * from {{ ref('raw_rows') }}
"""
RAW = """
select _id, k, cast(stamp as timestamp) as _ingested_at
from (values (1, 1, '2024-01-01'), (2, 1, '2024-01-02'), (3, 2, '2024-02-01')) as t (_id, k, stamp)
"""
SOURCE = {"version": 2, "sources": [{"name": "raw", "schema": "main", "tables": [{"name": "orders"}]}]}


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the checkout's files as they are now, committed or not."""
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("needs git and a git checkout")
    folder = tmp_path_factory.mktemp("release") / "dbt_dedup"
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listing.split("\0")):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Release"], ["tag", "release"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture
def tarball_url(repository, tmp_path):
    run(
        "git",
        "archive",
        "--prefix=dbt_dedup/",
        "-o",
        tmp_path / "dbt_dedup.tar.gz",
        "release",
        cwd=repository,
    )
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/dbt_dedup.tar.gz"
        server.shutdown()


def write_project(folder, package, models):
    output = {"type": "duckdb", "path": "new.duckdb"}
    files = {
        "dbt_project.yml": yaml.safe_dump({"name": "new", "version": "1.0", "profile": "new"}),
        "profiles.yml": yaml.safe_dump({"new": {"target": "dev", "outputs": {"dev": output}}}),
        "packages.yml": yaml.safe_dump({"packages": [package]}),
        **models,
    }
    (folder / "models").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)


def check_new_project(folder, package, dbt):
    tests = [
        "dbt_dedup.watermark_present",
        {"dbt_dedup.watermark_fresh": {"arguments": {"max_lag": "1 hour"}}},
        "dbt_dedup.no_backfill_blindness",
        "dbt_dedup.one_survivor_per_key",
        "dbt_dedup.reconciles",
        {"dbt_dedup.duplicate_density": {"arguments": {"max_share": 0.5}}},
    ]
    files = {
        "models/raw_rows.sql": RAW,
        "models/x.sql": MODEL,
        "models/latest.sql": "{{ dbt_dedup.deduplicate(ref('raw_rows'), 'k', '_id desc') }}",
        "models/x.yml": yaml.safe_dump({"version": 2, "models": [{"name": "x", "data_tests": tests}]}),
    }
    write_project(folder, package, files)

    log = run(dbt, "deps", cwd=folder) + run(dbt, "--warn-error", "build", cwd=folder)
    assert "6 data tests" in log
    assert "WARNING" not in log.upper().replace("WARN=0", "")
    assert "deprecat" not in log.lower()
    with duckdb.connect(folder / "new.duckdb") as db:
        for model in ("x", "latest"):
            assert db.execute(f"select _id from {model} order by 1").fetchall() == [(2,), (3,)]
        built = {
            name for (name,) in db.execute("select table_name from information_schema.tables").fetchall()
        }
    assert built == {
        "raw_rows",
        "latest",
        "x",
        "x_dup_hist",
        "x_dup_live",
        "x_dedup_covered_to",
        "x_dedup_ledger",
    }


@pytest.mark.slow
def test_from_a_tarball(tarball_url, tmp_path):
    package = {"tarball": tarball_url, "name": "dbt_dedup"}
    check_new_project(tmp_path / "new", package, Path(sys.executable).with_name("dbt"))


def test_from_a_git_url(repository, tmp_path):
    package = {"git": repository.as_uri(), "revision": "release"}
    check_new_project(tmp_path / "new", package, Path(sys.executable).with_name("dbt"))


def new_environment(folder, *requirements):
    if not UV.exists():
        pytest.skip("needs uv, which dev.py installs")
    run(UV, "venv", "--python", sys.executable, folder)
    run(UV, "pip", "install", "--python", folder, *requirements)
    return folder / Path(sys.executable).parent.name


@pytest.mark.parametrize("origin", ["wheel", "git"])
@pytest.mark.slow
@pytest.mark.on_demand("git")
def test_dedup_stream_and_the_commands_install(repository, tmp_path, origin):
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--installer", "uv", "--outdir", tmp_path, repository)
    requirement = next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{repository.as_uri()}"
    locked = ["--constraint", ROOT / "requirements" / "lock.txt"]
    programs = new_environment(tmp_path / "env", *locked, requirement)

    script = (
        "import dedup_stream, pathlib, pyarrow;"
        "rows = pyarrow.table({'k': [1, None, 1, None, 2]});"
        "print(dedup_stream.distinct(rows).read_all()['k'].to_pylist());"
        "print(pathlib.Path(dedup_stream.__file__).with_name('py.typed').exists(), dedup_stream.__file__)"
    )
    output = run(programs / "python", "-c", script, cwd=tmp_path)
    assert output.startswith(f"[1, None, 2]\nTrue {tmp_path / 'env'}")

    (tmp_path / "orders.csv").write_text("order_id,status\n007,new\n7,new\n007,paid\n")
    command = [programs / "dedup-stream", "distinct", "orders.csv", "--key", "order_id", "-o", "clean.csv"]
    assert run(*command, cwd=tmp_path) == "dedup-stream: read 3 records, kept 2, removed 1\n"
    assert (tmp_path / "clean.csv").read_text() == "order_id,status\n007,new\n7,new\n"

    bare = subprocess.run([programs / "dbt-dedup"], capture_output=True, text=True)
    assert bare.returncode == 1 and "[cli]" in bare.stderr
    url = requirement.as_uri() if origin == "wheel" else requirement
    run(UV, "pip", "install", "--python", tmp_path / "env", *locked, f"dedup-stream[cli] @ {url}")
    check_commands(tmp_path / "new", repository, programs / "dbt-dedup")


def check_commands(folder, repository, program):
    """The user's dbt is in another environment."""
    dbt = Path(sys.executable).with_name("dbt")
    write_project(folder, {"local": str(repository)}, {"models/raw.yml": yaml.safe_dump(SOURCE)})
    with duckdb.connect(folder / "new.duckdb") as db:
        db.execute(f"create table orders as select _id, k as order_id, _ingested_at from ({RAW})")
    run(dbt, "deps", cwd=folder)
    assert "wrote stg_raw__orders" in run(program, "generate", "raw", "--dbt", dbt, cwd=folder)
    assert "has not been built" in run(program, "report", "--dbt", dbt, cwd=folder)
    assert "Run the model" in (folder / "dedup_report.html").read_text()
