"""Loads of `harness.orders` in which one run meets every kind of loser, for engines where runs are slow."""

from harness.orders import KEEP_LATEST

WITH_TOMBSTONES = {**KEEP_LATEST, "deleted_when": "op = 'd'"}
# Arguments of `Orders.row`. Rows lose in history, across the seam and in the live tail.
HISTORY = ((1, 1, 1), (1, 1, 2), (2, 2, 2), (3, 3, 3), (None, 3, 3), (3, 9, 9), (4, 9, 9), (4, 10, 10))


def load_day(orders, number):
    """A new key twice, a later copy of yesterday's and of the NULL key, and a backfill."""
    twice = [(number, number, number), (number, number, number + 0.1)]
    orders.load(*twice, (number - 1, number, number), (None, number, number), (2, 2, number))
