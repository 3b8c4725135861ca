"""Writes a draft as a model and its tests."""

import re
import textwrap
from pathlib import Path

import click
import yaml
from packaging.version import Version

from .drafts import Draft

# Before this, dbt took a test's arguments directly under its name.
NESTS_ARGUMENTS = Version("1.10.8")
SETTINGS_FIRST = ["key", "null_keys", "order_by", "deleted_when", "generation", "id", "ingested_at", "settle"]


def model_name(source: str, table: str) -> str:
    return re.sub(r"\W", "_", f"stg_{source}__{table}".lower())


def default_folder(project: Path, source: str) -> Path:
    settings = yaml.safe_load((project / "dbt_project.yml").read_bytes())
    models: str = settings.get("model-paths", ["models"])[0]
    return project / models / "staging" / re.sub(r"\W", "_", source)


def files_of(folder: Path, model: str) -> list[Path]:
    return [folder / f"{model}.sql", folder / f"{model}.yml"]


def write_files(folder: Path, draft: Draft, dbt_version: str) -> None:
    name = model_name(draft.table.source, draft.table.name)
    texts = [model_text(draft), tests_text(name, draft, dbt_version)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in zip(files_of(folder, name), texts, strict=True):
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise click.FileError(str(error.filename), error.strerror) from None


def model_text(draft: Draft) -> str:
    names = [name for name in dict.fromkeys([*SETTINGS_FIRST, *draft.settings]) if name in draft.settings]
    values = {name: "none" if draft.settings[name] is None else repr(draft.settings[name]) for name in names}
    lines = [
        "{#",
        *(comment_lines(subject, notes) for subject, notes in draft.notes.items()),
        "#}",
        "{{ config(",
        f"    materialized={draft.materialized!r},",
        "    meta={'dedup': {",
        *(f"        {name!r}: {value}," for name, value in values.items()),
        "    }}",
        ") }}",
        draft.sql,
    ]
    return "\n".join(lines) + "\n"


def comment_lines(subject: str, notes: list[str]) -> str:
    """A name in a note must not end the comment. dbt also looks for tags in one, so braces are set apart."""
    text = re.sub(r"(?<=[#%{}])(?=[#%{}])", " ", f"{subject}: {' '.join(notes)}")
    return textwrap.fill(text, 110, initial_indent=" " * 4, subsequent_indent=" " * 8)


def tests_text(name: str, draft: Draft, dbt_version: str) -> str:
    lag = {"max_lag": "1 day"}
    release = Version(dbt_version.partition("-")[0])
    tests = [
        "dbt_dedup.watermark_present",
        {"dbt_dedup.watermark_fresh": {"arguments": lag} if release >= NESTS_ARGUMENTS else lag},
        "dbt_dedup.no_backfill_blindness",
        "dbt_dedup.no_arbitrary_winner" if draft.records_change else "dbt_dedup.duplicates_agree",
    ]
    content = {"version": 2, "models": [{"name": name, "data_tests": tests}]}
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
