"""The files of orders that Hadoop and Hive are given, and the flags that they should come back with."""

from itertools import chain

from suite.stream import oracle

BLOCK_BYTES = 16_000
NULL = r"\N"
TEXTS = ["café", "注文", "🙂", ' "quoted" ', "line\u2028separator"]
# These differ as integers, and not as floats.
LARGE = 2**53


def orders(name, count=2000):
    """Rows of (order_id, status), several blocks of them. Keys repeat within a file and across files."""
    rows = [
        (NULL if n % 7 == 0 else str(LARGE + n % 300), f"{name}{n}{TEXTS[n % len(TEXTS)]}")
        for n in range(count)
    ]
    return [*rows, ("1", ""), ("1", NULL), (NULL, NULL)]


FIRST, SECOND = orders("a"), orders("b")
WITH_A_TAB = [("1", "new"), ("2", "on\thold"), ("3", "new")]
TAB_ERROR = "Line 2 has 3 fields, and --columns names 2"


def write(folder, *files, separator="\t"):
    folder.mkdir(parents=True)
    for number, rows in enumerate(files):
        lines = [separator.join(row) + "\n" for row in rows]
        (folder / f"{number}.tsv").write_bytes("".join(lines).encode())


def read_tasks(folder):
    """The rows that each task wrote, in the order that it wrote them. A task writes one file."""
    files = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "_"))]
    return [[tuple(line.decode().split("\t")) for line in path.read_bytes().splitlines()] for path in files]


def flagged(rows):
    flags = oracle.flags([order_id for order_id, _ in rows])
    return [(*row, str(flag)) for row, flag in zip(rows, flags, strict=True)]


def assert_flagged_apart(rows, tasks):
    """Each row reached one task, and each task flagged its own rows with no knowledge of the others'."""
    shares = [[row[:2] for row in task] for task in tasks]
    assert sorted(chain(*shares)) == sorted(rows)
    assert tasks == [flagged(share) for share in shares]
    assert sorted(chain(*tasks)) != sorted(flagged(rows)), "no repeat was in another task"
