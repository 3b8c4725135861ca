"""Shows on standard error how far a command has got."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], count: int, label: str) -> Iterator[Item]:
    """A terminal gets a bar, and a log gets the label alone."""
    stream = click.get_text_stream("stderr")
    with click.progressbar(items, count, label, show_pos=True, file=stream) as bar:
        yield from bar
