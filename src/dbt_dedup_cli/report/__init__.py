"""`dbt-dedup report`: asks dbt about each model, and writes one page."""

import datetime as dt
from collections.abc import Sequence
from pathlib import Path

import click

from ..dbt import Dbt, DbtFailed
from ..progress import with_progress
from .models import State, read_model, unreadable_model
from .page import render_page


def write_report(
    dbt: Dbt, output: Path, selection: Sequence[str], since: dt.date | None, unit: str, show_rows: bool
) -> State:
    """Returns the worst state of any model."""
    listing = dbt.ask("_list_models")
    listed = listing["models"]
    if selection:
        selected = dbt.selected_models(selection)
        listed = [model for model in listed if model["id"] in selected]
    if not listed:
        where = "The selection" if selection else "The project"
        raise click.ClickException(f"{where} has no dedup_view or dedup_table.")

    answers = dbt.ask_about_each(
        "_report_on",
        [model["id"] for model in listed],
        unit=unit,
        since=f"{since} 00:00:00" if since else None,
        with_rows=show_rows,
    )
    models = []
    for about, answer in zip(listed, with_progress(answers, len(listed), "Checking models"), strict=True):
        if isinstance(answer, DbtFailed):
            click.echo(f"\n{about['name']}: {answer.message}", err=True)
            models.append(unreadable_model(about, answer.message if show_rows else None))
        else:
            models.append(read_model(about, answer))
    models.sort(key=lambda model: (model.state, model.name))

    page = render_page(listing["project"], listing["target"], models, since, unit)
    try:
        output.write_text(page, encoding="utf-8")
    except OSError as error:
        raise click.FileError(str(output), error.strerror) from None
    for model in models:
        for finding in model.findings:
            click.echo(f"{model.name}: {finding.state.label}: {finding.problem}")
    ailing = sum(model.state < State.SOUND for model in models)
    click.echo(f"Wrote {output}. Models that need attention: {ailing} of {len(models)}.")
    return models[0].state
