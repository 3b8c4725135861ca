"""Fills the template. Jinja escapes every name and value."""

import datetime as dt
from collections.abc import Sequence
from functools import partial

import jinja2

from .chart import COLOURS, chart_uri
from .loads import KINDS
from .models import Model, State

TIME_FORMATS = {"hour": "%Y-%m-%d %H:00", "day": "%Y-%m-%d", "week": "%Y-%m-%d", "month": "%Y-%m"}


def render_page(project: str, target: str, models: Sequence[Model], since: dt.date | None, unit: str) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("dbt_dedup_cli.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["figure"] = "{:,}".format
    templates.filters["percent"] = "{:.1%}".format
    templates.filters["moment"] = lambda start: start.strftime(TIME_FORMATS[unit])
    return templates.get_template("page.html").render(
        project=project,
        target=target,
        models=models,
        ailing=[model for model in models if model.state < State.SOUND],
        since=since,
        unit=unit,
        written_at=dt.datetime.now(dt.timezone.utc),
        kinds=KINDS,
        colours=COLOURS,
        chart=partial(chart_uri, unit=unit),
    )
