"""What the macros must return, in plain Python. Rows are dicts."""

from collections import Counter, defaultdict

from suite.macros.support import bag, comparable


def pick(row, names):
    return tuple(comparable(row[name]) for name in names)


def ordered(rows, order):
    """`order` lists (column, descending, nulls_first). NaN is the greatest number, as in SQL."""
    for name, descending, nulls_first in reversed(order):
        nulls = [row for row in rows if row[name] is None]
        others = [row for row in rows if row[name] is not None]
        others.sort(key=lambda row: (1, 0) if row[name] != row[name] else (0, row[name]), reverse=descending)
        rows = nulls + others if nulls_first else others + nulls
    return rows


def flagged(rows, key, order, null_keys="equal", within=()):
    """Each row with 0 if it wins, and 1 if it loses."""
    seen = set()
    for row in ordered(rows, order):
        group = pick(row, [*within, *key])
        exempt = null_keys == "keep" and None in pick(row, key)
        yield row, int(group in seen and not exempt)
        seen.add(group)


def flagged_within(rows, key, at, gap, order, null_keys="equal", within=()):
    """Each row with 1 if an earlier row of its key is at most `gap` before it. `order` settles ties."""
    times = defaultdict(list)
    for row in ordered(rows, [(at, False, False), *order]):
        if row[at] is None or (null_keys == "keep" and None in pick(row, key)):
            yield row, 0
            continue
        earlier = times[pick(row, [*within, *key])]
        yield row, int(any(row[at] - time <= gap for time in earlier))
        earlier.append(row[at])


def winners(*rule):
    return [row for row, flag in flagged(*rule) if not flag]


def losers(*rule):
    return [row for row, flag in flagged(*rule) if flag]


def filled(rows, key, order, unchanged, null_keys="equal"):
    """Each key's rows, applied from worst to best. `unchanged` tells whether a row leaves a column alone."""
    states = {}
    for number, row in enumerate(reversed(ordered(rows, order))):
        record = number if null_keys == "keep" and None in pick(row, key) else pick(row, key)
        before = states.get(record, {})
        states[record] = row | {name: before.get(name) for name, test in unchanged.items() if test(row)}
    return list(states.values())


def without_repeats(rows, key, order, compared):
    last, kept = {}, []
    for row in ordered(rows, order):
        if last.get(pick(row, key)) != pick(row, compared):
            kept.append(row)
        last[pick(row, key)] = pick(row, compared)
    return kept


def project(rows, names):
    return bag(pick(row, names) for row in rows)


def once(rows):
    return Counter(set(rows))


def matching(left, right, on, matched):
    keys = set(project(right, on))
    return [row for row in left if (pick(row, on) in keys) == matched]


def groups(pairs):
    """Which items share a label, whatever the labels are."""
    found = defaultdict(set)
    for item, label in pairs:
        found[label].add(item)
    return {frozenset(items) for items in found.values()}
