"""Draws a model's loads over time."""

import base64
import datetime as dt
import io
from collections.abc import Collection, Sequence

import matplotlib
import numpy as np
from matplotlib import dates
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from .loads import KINDS, Load

# Okabe and Ito's palette, which stays apart under colour blindness.
COLOURS = dict(zip(KINDS, ["#0072b2", "#56b4e9", "#999999", "#cc79a7", "#e69f00"], strict=True))
MARK = "#b3261e"
DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 28}
STYLE = {"font.size": 11, "svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}


def chart_uri(loads: Sequence[Load], unusual: Collection[dt.datetime], unit: str) -> str:
    """An SVG picture as a data URI. Each kind is one outline, since a bar for each load is slow to draw."""
    starts = dates.date2num([load.start for load in loads])
    width = DAYS[unit] * (0.85 if starts[-1] - starts[0] < 60 * DAYS[unit] else 1)
    edges = np.column_stack([starts - width / 2, starts + width / 2]).ravel()

    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(6.4, 2.3))
        axes = figure.add_axes((0.09, 0.2, 0.89, 0.76))
        bottom = np.zeros(len(edges) - 1)
        for kind, colour in COLOURS.items():
            top = bottom.copy()
            top[::2] += [load.counts[kind] for load in loads]  # the odd steps are the gaps between loads
            axes.stairs(top, edges, baseline=bottom, fill=True, color=colour, linewidth=0)
            bottom = top

        tallest = max(load.rows for load in loads)
        marked = [
            (start, load.rows) for start, load in zip(starts, loads, strict=True) if load.start in unusual
        ]
        for start, rows in marked:
            axes.plot(start, rows + 0.08 * tallest, marker="v", color=MARK)

        margin = max(2.5 * DAYS[unit], 0.02 * (starts[-1] - starts[0]))
        axes.set(xlim=(starts[0] - margin, starts[-1] + margin), ylim=(0, 1.15 * tallest))
        locator = dates.AutoDateLocator(minticks=3, maxticks=7)
        axes.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))
        axes.yaxis.set(major_locator=MaxNLocator(4, integer=True), major_formatter=EngFormatter(sep=""))
        picture = io.BytesIO()
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
