import os
import re
import subprocess
import sys

from harness.project import ROOT


def test_the_demo_shows_what_it_promises(tmp_path):
    env = {**os.environ, "DEMO_DATABASE": str(tmp_path / "demo.duckdb")}
    demo = [sys.executable, ROOT / "integration_tests" / "demo.py"]
    output = subprocess.run(demo, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

    assert "staged" in output
    assert re.search(r"; [1-9][\d,]+ rows are withheld", output)
    assert re.search(r"FAIL \d+ dbt_dedup_no_backfill_blindness", output)
    assert re.search(r"[1-9] repaired", output)
    assert "the watermark of flights is missing" in output
    view, table = re.findall(r"([\d,]+) rows, +([\d,]+) bytes", output)
    assert view[0] == table[0] == "336,776"
    assert 0 < int(view[1].replace(",", "")) < int(table[1].replace(",", ""))
    assert re.findall(r"(\d+) carriers with ([\d,]+) flights", output) == [
        ("16", "336,776"),
        ("15", "336,744"),
    ]
    assert "The load of 2014-01-08 stands out" in (tmp_path / "dedup_report.html").read_text()
