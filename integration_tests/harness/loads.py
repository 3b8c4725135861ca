"""What each row was when it came, and why it went. It shares nothing with the macros.

Rows are dicts, and come in the order of their loading. `place(row)` is less for the better row.
"""

from collections import Counter, defaultdict

KINDS = ("new_keys", "updates", "copies", "stale_rows", "deletes")


def play(rows, key_of, place, values, is_tombstone=lambda row: False, stamp="_ingested_at"):
    """Returns each row with its kind, and each removed row with its reason and its time."""
    kinds, removed, seen, best = [], [], defaultdict(list), {}
    for row in rows:
        key = key_of(row)
        earlier, holder = seen[key], best.get(key)
        is_copy = any(values(other) == values(row) for other in earlier)
        wins = holder is None or place(row) < place(holder)
        if is_copy:
            kinds.append((row, "copies"))
        elif is_tombstone(row):
            kinds.append((row, "deletes"))
        else:
            kinds.append((row, "new_keys" if not earlier else "updates" if wins else "stale_rows"))

        if is_tombstone(row):
            removed.append((row, "tombstone", row[stamp]))
        elif not wins:
            first_better = next(other for other in earlier if place(other) < place(row))
            reason = "copy" if is_copy else "deleted" if is_tombstone(first_better) else "stale"
            removed.append((row, reason, row[stamp]))
        if wins and holder and not is_tombstone(holder):
            reason = (
                "copy" if values(holder) == values(row) else "deleted" if is_tombstone(row) else "replaced"
            )
            removed.append((holder, reason, row[stamp]))
        if wins:
            best[key] = row
        earlier.append(row)
    return kinds, removed


def stats(kinds, load_of):
    """For each load: its rows, and then those of each kind."""
    counts = defaultdict(Counter)
    for row, kind in kinds:
        counts[load_of(row)][kind] += 1
    return {load: (found.total(), *(found[kind] for kind in KINDS)) for load, found in counts.items()}
