"""`dbt-dedup generate`: describes each table, drafts a model, tries the draft on the rows, and writes it."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import click

from ..dbt import Dbt, DbtFailed
from ..progress import with_progress
from .drafts import Draft, first_draft, why_unsuited
from .files import default_folder, files_of, model_name, write_files
from .tables import Table, describe
from .trials import Trial, revise


def generate_models(dbt: Dbt, source: str, wanted: Sequence[str], project: Path, into: Path | None) -> None:
    listing = dbt.ask("_list_tables", name=source)
    declared = {table["name"]: table["declared_keys"] for table in listing["tables"]}
    require_known(source, listing["sources"], "The project has no source")
    for name in wanted:
        require_known(name, list(declared), f"The source {source} has no table")

    folder = into or default_folder(project, source)
    taken = set(listing["models"])
    names = []
    for name in dict.fromkeys(wanted or declared):
        model = model_name(source, name)
        if model in taken or any(file.exists() for file in files_of(folder, model)):
            click.echo(f"{name}: left alone, since {model} is there already.")
        else:
            taken.add(model)
            names.append(name)

    drafts, failed = [], []
    answers = dbt.ask_about_each("_describe_tables", names, name=source)
    for name, answer in list(zip(names, with_progress(answers, len(names), "Reading tables"), strict=True)):
        if isinstance(answer, DbtFailed):
            click.echo(f"{name}: could not be read. {answer.message}", err=True)
            failed.append(name)
        elif reason := why_unsuited(table := describe(source, name, declared[name], answer), list(declared)):
            click.echo(f"{name}: skipped. {reason}")
        else:
            drafts.append(first_draft(table))

    try_drafts(dbt, drafts, listing["max_share"])
    for draft in drafts:
        write_files(folder, draft, listing["dbt_version"])
        click.echo(f"{draft.table.name}: wrote {summary(draft)}.")
    if drafts:
        click.echo(f"Read the comment at the top of each model in {folder} before you build it.")
    if failed:
        raise click.ClickException(f"These tables could not be read: {', '.join(failed)}.")


def require_known(name: str, known: Sequence[str], complaint: str) -> None:
    if name not in known:
        near = get_close_matches(name, known, n=1)
        hint = f"Did you mean {near[0]}?" if near else f"It has: {', '.join(sorted(known)) or 'none'}."
        raise click.UsageError(f"{complaint} {name}. {hint}")


def try_drafts(dbt: Dbt, drafts: Sequence[Draft], max_share: float) -> None:
    whole = [draft for draft in drafts if draft.can_be_tried]
    subjects = [
        {"name": name_of(draft.table), "sql": draft.sql, "settings": draft.known_settings} for draft in whole
    ]
    answers = with_progress(dbt.ask_about_each("_try_drafts", subjects), len(whole), "Trying keys")
    for draft, answer in zip(whole, answers, strict=True):
        if isinstance(answer, DbtFailed):
            draft.leave_blank("key", f"It could not be tried on the rows. {answer.message}")
        else:
            revise(draft, Trial(**answer), max_share)


def name_of(table: Table) -> str:
    return model_name(table.source, table.name)


def summary(draft: Draft) -> str:
    blanks = f", with a blank for {' and '.join(draft.blanks)}" if draft.blanks else ""
    return f"{name_of(draft.table)}, a {draft.materialized}{blanks}"
