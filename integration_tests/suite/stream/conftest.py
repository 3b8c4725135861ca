import re
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def recipe():
    """A function from a file name to the block of the manual that starts with it."""
    manual = "".join(
        (ROOT / "docs" / page).read_text("utf-8") for page in ("python.md", "streaming-engines.md")
    )
    return dict(re.findall(r"```\w+\n(?:#|--) (\S+)\n(.*?)```", manual, re.DOTALL)).__getitem__


@pytest.fixture(scope="session")
def run_recipe(recipe):
    """A function from a file name to what its block defines."""

    def run(name):
        names = {"__name__": "recipe"}
        exec(recipe(name), names)
        return names

    return run


@pytest.fixture(scope="session")
def retail():
    import pyarrow.parquet as pq

    path = ROOT.parent / "shared" / "data" / "online_retail.parquet"
    if not path.exists():
        pytest.skip("the UCI Online Retail data is not at ../shared/data/online_retail.parquet")
    return pq.read_table(path)


@pytest.fixture
def spill_files(monkeypatch):
    """Every spill file that was opened. They have no names, so a listing would show nothing."""
    files, create = [], tempfile.TemporaryFile

    def record(**options):
        files.append(create(**options))
        return files[-1]

    monkeypatch.setattr(tempfile, "TemporaryFile", record)
    return files


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs dedup-stream in this process, on a file of these bytes, and returns the bytes that it wrote."""
    from dedup_stream._command.main import run

    def run_on(data, *flags, action="distinct", name="in.csv"):
        output = tmp_path / name.replace("in", "out", 1)
        output.unlink(missing_ok=True)
        (tmp_path / name).write_bytes(data)
        capsys.readouterr()
        run([action, name, "-o", output.name, *flags])
        return output.read_bytes()

    monkeypatch.chdir(tmp_path)
    return run_on


@pytest.fixture
def refusal(command, tmp_path):
    """As `command`, for a run that must fail and leave only its input. Returns the message."""

    def message(data, *flags, name="in.csv", **options):
        with pytest.raises(SystemExit) as caught:
            command(data, *flags, name=name, **options)
        assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: data}
        return caught.value.code

    return message
