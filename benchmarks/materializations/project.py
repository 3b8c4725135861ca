"""A dbt project that has this package installed, and the source `bench.raw`."""

import gc
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dbt.cli.main import dbtRunner

ROOT = Path(__file__).resolve().parents[2]
Listener = Callable[[Any], None]


class Project:
    def __init__(self, folder: Path, target: dict[str, Any], models: dict[str, str]) -> None:
        self.folder = folder
        self.target = target
        self.manifest = None
        # JSON is YAML.
        self.write("dbt_project.yml", json.dumps({"name": "bench", "profile": "bench"}))
        self.write("packages.yml", json.dumps({"packages": [{"local": str(ROOT)}]}))
        source = {"name": "bench", "schema": target["schema"], "tables": [{"name": "raw"}]}
        self.write("models/sources.yml", json.dumps({"sources": [source]}))
        for name, sql in models.items():
            self.write(f"models/{name}.sql", sql)
        self.write_profile()
        self.invoke("deps")
        self.parse()

    def parse(self) -> None:
        self.manifest = None
        self.manifest = self.invoke("parse")

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def write_profile(self, **extras: Any) -> None:
        profile = {"target": "bench", "outputs": {"bench": {**self.target, **extras}}}
        self.write("profiles.yml", json.dumps({"bench": profile}))

    def arguments(self, *args: str) -> list[str]:
        return [*args, "--quiet", "--project-dir", str(self.folder), "--profiles-dir", str(self.folder)]

    def invoke(self, *args: str, listen: Listener | None = None) -> Any:
        result = dbtRunner(self.manifest, [listen] if listen else []).invoke(self.arguments(*args))
        if not result.success:
            raise RuntimeError(f"dbt {' '.join(args)} failed") from result.exception
        return result.result

    def run(self, model: str, listen: Listener | None = None) -> float:
        return self.seconds("run", model, listen=listen)

    def seconds(self, command: str, model: str, *flags: str, listen: Listener | None = None) -> float:
        """dbt's own time for the model, which leaves out its start-up and parsing."""
        gc.collect()  # What earlier runs left would otherwise be collected in the middle of some later one.
        results = self.invoke(command, "--select", model, *flags, "--no-write-json", listen=listen)
        return float(next(result.execution_time for result in results if result.node.name == model))

    def run_in_new_process(self, model: str, *flags: str) -> float:
        """As a user runs it: with macros not yet compiled. Infinite if the run fails."""
        dbt = str(Path(sys.executable).with_name("dbt"))
        if subprocess.run([dbt, *self.arguments("run", "--select", model, *flags)], check=False).returncode:
            return float("inf")
        results = json.loads((self.folder / "target" / "run_results.json").read_text())["results"]
        return float(next(r["execution_time"] for r in results if r["unique_id"].startswith("model.")))
