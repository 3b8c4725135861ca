"""The command line."""

import datetime as dt
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import click

from .dbt import Dbt
from .generate import generate_models
from .report import write_report
from .report.models import State

PASSES_FLAGS_ON = {"ignore_unknown_options": True}
dbt_program = click.option(
    "--dbt", "program", default="dbt", show_default=True, metavar="PROGRAM", help="The dbt to call."
)
dbt_flags = click.argument("flags", nargs=-1, type=click.UNPROCESSED, metavar="[DBT FLAGS]...")


def find_dbt(program: str, flags: Sequence[str]) -> Dbt:
    path = shutil.which(program)
    if not path:
        raise click.UsageError(f"There is no program {program}. Put dbt on the PATH, or name it with --dbt.")
    return Dbt(path, flags)


def first_day(_context: click.Context, _option: click.Parameter, text: str | None) -> dt.date | None:
    if text is None:
        return None
    try:
        days = re.fullmatch(r"(\d+) ?days?", text)
        return dt.date.today() - dt.timedelta(int(days[1])) if days else dt.date.fromisoformat(text)
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text} is neither a date such as 2024-01-31 nor like '30 days'.") from None


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def cli() -> None:
    """Write models for the dbt package dbt_dedup, and report on them.

    Run it where you run dbt. Flags that it does not know, such as --target, go to dbt.
    """


@cli.command(context_settings=PASSES_FLAGS_ON)
@click.argument("source")
@click.option("--table", "tables", multiple=True, metavar="NAME", help="Only this table. May be repeated.")
@click.option(
    "--project-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    envvar="DBT_PROJECT_DIR",
    help="The dbt project, by default this folder.",
)
@click.option(
    "--into",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to, by default staging/SOURCE among the project's models.",
)
@dbt_program
@dbt_flags
def generate(
    source: str,
    tables: Sequence[str],
    project_dir: Path,
    into: Path | None,
    program: str,
    flags: Sequence[str],
) -> None:
    """Write a model and its tests for each table of the dbt source SOURCE.

    It overwrites no file. Where it cannot know a setting, it leaves a blank that stops the model's run.
    """
    if source.startswith("-"):
        raise click.UsageError(f"Name the source before dbt's flags: dbt-dedup generate SOURCE {source} ...")
    dbt = find_dbt(program, [*flags, "--project-dir", str(project_dir)])
    generate_models(dbt, source, tables, project_dir, into)


@cli.command(context_settings=PASSES_FLAGS_ON)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="dedup_report.html",
    show_default=True,
    help="The page to write.",
)
@click.option("-s", "--select", multiple=True, metavar="MODELS", help="As in dbt. Put several in quotes.")
@click.option("--exclude", multiple=True, metavar="MODELS", help="As in dbt.")
@click.option(
    "--since", callback=first_day, metavar="DAY", help="Only the loads from 2024-01-31 on, or of '30 days'."
)
@click.option(
    "--by",
    "unit",
    type=click.Choice(["hour", "day", "week", "month"]),
    default="day",
    show_default=True,
    help="What counts as one load.",
)
@click.option(
    "--show-rows", is_flag=True, help="Put failing rows, removed rows and dbt's errors on the page."
)
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning"]),
    help="Exit with 3 if a model is broken or failing, or with warning, if any needs attention.",
)
@dbt_program
@dbt_flags
def report(
    output: Path,
    select: Sequence[str],
    exclude: Sequence[str],
    since: dt.date | None,
    unit: str,
    show_rows: bool,
    fail_on: str | None,
    program: str,
    flags: Sequence[str],
) -> None:
    """Write one HTML page on the project's dedup_view and dedup_table models."""
    if not output.parent.is_dir():
        raise click.BadParameter(f"There is no folder {output.parent}.", param_hint="--output")
    selection = [*(["--select", *select] if select else []), *(["--exclude", *exclude] if exclude else [])]
    worst = write_report(find_dbt(program, flags), output, selection, since, unit, show_rows)
    if fail_on and worst <= (State.FAILING if fail_on == "error" else State.WARNING):
        raise click.exceptions.Exit(3)
