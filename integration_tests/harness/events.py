"""A source's changes, applied one at a time in its own order. It shares nothing with the macros.

An event is a dict. Nothing here knows when or how often one arrived.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field


def never(_event):
    return False


def is_null(column):
    return lambda event: event[column] is None


@dataclass(frozen=True)
class Source:
    key: tuple
    position: Callable  # where an event stands in the source's log. A marker ends what stands before it.
    tie_break: Callable = lambda event: 0  # of two at one position, the greater comes later
    is_delete: Callable = never
    is_marker: Callable = never
    generation: str | None = None
    unchanged: dict = field(default_factory=dict)  # for each filled column, whether an event leaves it alone
    keep_null_keys: bool = False

    def in_order(self, events):
        return sorted(events, key=lambda event: (self.position(event), self.tie_break(event)))

    def record_of(self, event):
        """What the event is about. None for a marker that is nothing else."""
        values = tuple(event[column] for column in self.key)
        if None in values and self.is_marker(event):
            return None
        return id(event) if None in values and self.keep_null_keys else values

    def generation_of(self, event):
        return event[self.generation] if self.generation else None

    def updated(self, row, event):
        """The row after the event, where `row` is the one before, or None."""
        if self.is_delete(event):
            return None
        kept = {column: row and row[column] for column, test in self.unchanged.items() if test(event)}
        return {**event, **kept}


def table(source, events, complete=()):
    """The rows that are left in the end. `complete` lists the generations that have been loaded whole."""
    newest = max(complete, default=None)
    last_truncate = max(map(source.position, filter(source.is_marker, events)), default=None)
    rows, copied = {}, {}
    for event in source.in_order(events):
        record, generation = source.record_of(event), source.generation_of(event)
        was_truncated = last_truncate is not None and source.position(event) < last_truncate
        is_outdated = None not in (newest, generation) and generation < newest
        if record is None or was_truncated or is_outdated:
            continue
        # A copy of a row owes nothing to the changes that came between two copies.
        if generation is not None or source.is_delete(event):
            rows[record] = copied[record] = source.updated(copied.get(record), event)
        else:
            rows[record] = source.updated(rows.get(record), event)
    return [row for row in rows.values() if row]


def versions(source, events, at, track, complete=()):
    """Each version as (its row, from, to). `at` and the generations must rise with the position."""
    done, current = [], {}
    copies, markers = defaultdict(list), defaultdict(list)
    for event in events:
        copies[source.generation_of(event)].append(event)
        if source.is_marker(event):
            markers[source.position(event)].append(event)

    def end(record, time):
        if record in current:
            done.append((*current.pop(record), time))

    truncated_at, begun, afresh = None, set(), set()
    for event in source.in_order(events):
        position, generation = source.position(event), source.generation_of(event)
        if position in markers and truncated_at != position:
            truncated_at = position
            for record in list(current):
                end(record, min(marker[at] for marker in markers[position]))
        if generation in complete and generation not in begun:
            begun.add(generation)
            present = {source.record_of(other) for other in copies[generation]}
            copied_at = min(other[at] for other in copies[generation])
            for record in set(current) - present:
                end(record, copied_at)
            afresh = set(current)

        record = source.record_of(event)
        if record is None:
            continue
        before, start = current.get(record, (None, None))
        row = source.updated(None if record in afresh else before, event)
        afresh.discard(record)
        if not (row and before and all(row[column] == before[column] for column in track)):
            end(record, event[at])
            start = event[at]
        if row:
            current[record] = (row, start)
    return done + [(row, start, None) for row, start in current.values()]
