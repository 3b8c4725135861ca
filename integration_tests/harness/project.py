"""A scratch dbt project that has this package installed, driven in-process."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml
from dbt.cli.main import dbtRunner

ROOT = Path(__file__).resolve().parents[2]
PACKAGE_PARTS = ("dbt_project.yml", "macros", "models", "seeds", "tests")


@dataclass
class Outcome:
    success: bool
    nodes: dict  # dbt's result for each node, by name
    log: str  # what a user sees: info, warnings and errors
    statements: list  # the SQL that dbt sent

    def status(self, name):
        return str(self.nodes[name].status)

    def message(self, name):
        return self.nodes[name].message

    def said(self, name):
        """The lines that the package logged about a model."""
        return "\n".join(line for line in self.log.splitlines() if f"dbt_dedup: {name}: " in line)


class ProjectFiles:
    """Writes the files of a project in `directory`, whose copy of the package is in `package`."""

    def install(self, source):
        """A copy of the package, so that a test may damage it to show that a check notices."""
        shutil.rmtree(self.package, ignore_errors=True)
        self.package.mkdir(parents=True)
        for part in (source / name for name in PACKAGE_PARTS):
            (shutil.copytree if part.is_dir() else shutil.copy)(part, self.package / part.name)

    def write(self, path, text):
        file = self.directory / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def yaml(self, path, content):
        self.write(path, yaml.safe_dump(content, allow_unicode=True, sort_keys=False))

    def model(self, name, sql):
        self.write(f"models/{name}.sql", sql)


class Project(ProjectFiles):
    """Tests share one folder per engine, so that dbt parses the package once, not once per test."""

    def __init__(self, directory, engine):
        self.directory = directory
        self.engine = engine
        self.package = directory / "dbt_packages" / "dbt_dedup"
        self.reset()

    def reset(self):
        for entry in self.directory.iterdir():
            if entry.name != "target":
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        self.outcomes = []  # of each command so far, with its arguments
        self.install(ROOT)
        # In a project with no macro of its own, dbt raises and catches an error on every dispatch.
        self.write("macros/unused.sql", "{% macro unused() %}{% endmacro %}")
        self.configure()
        self.connect_with()

    def configure(self, **settings):
        """Write dbt_project.yml, with these further keys."""
        base = {"name": "shop", "version": "1.0", "profile": "shop", "config-version": 2}
        if self.engine.model_config:
            base["models"] = self.engine.model_config
        self.yaml("dbt_project.yml", {**base, **settings})

    def connect_with(self, **overrides):
        """Write profiles.yml, with these changes to the engine's target."""
        target = {**self.engine.profile(), **overrides}
        self.yaml("profiles.yml", {"shop": {"target": "test", "outputs": {"test": target}}})

    def sources(self, *tables):
        """Declare tables of the engine's schema as `source('raw', table)`."""
        source = {"name": "raw", "schema": self.engine.schema, "tables": [{"name": t} for t in tables]}
        self.yaml("models/sources.yml", {"version": 2, "sources": [source]})

    def arguments(self, *args):
        where = ["--project-dir", str(self.directory), "--profiles-dir", str(self.directory)]
        # Writing the manifest is half the cost of a small command.
        artifacts = [] if "--write-json" in args else ["--no-write-json"]
        return [*args, *artifacts, *where, "--no-use-colors", "--log-level-file", "none"]

    def attempt(self, *args):
        """Run a dbt command, which may fail."""
        log, statements = [], []

        def listen(event):
            if event.info.name == "SQLQuery":
                statements.append(event.data.sql)
            elif event.info.level != "debug":
                log.append(event.info.msg)

        result = dbtRunner(callbacks=[listen]).invoke(self.arguments(*args, "--log-level", "none"))
        if result.exception:
            log.append(str(result.exception))
        ran = [r for r in getattr(result.result, "results", []) if hasattr(r, "node")]
        ran = [r for r in ran if r.node.resource_type != "operation"]  # the package's project hooks
        outcome = Outcome(result.success, {r.node.name: r for r in ran}, "\n".join(log), statements)
        self.outcomes.append((args, outcome))
        return outcome

    def dbt(self, *args):
        """Run a dbt command that must succeed."""
        outcome = self.attempt(*args)
        assert outcome.success, outcome.log
        return outcome

    def refused(self, *args):
        """Run a dbt command that must fail."""
        outcome = self.attempt(*args)
        assert not outcome.success, outcome.log
        return outcome
