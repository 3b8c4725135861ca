"""The shortest schedules on which the package once lost or revived a row, or refused to go on.

Each is a list of steps for `search.play`, on one model. A row is (key, the age of its event, version, op).
"""

from dataclasses import replace

from suite.proof.mishaps import PAST_RETENTION, PURGE
from suite.proof.rule import Rule, Tuning
from suite.proof.twin import APART, DISCARDING, INTRUDING

MIRROR = Rule(table=True, order=("version", "desc"), tombstones=True, retention_days=4)
KEPT = replace(MIRROR, keeps=True)

RUN = ("run",)
AS_INCREMENTAL = ("run_incremental", [0])
FAILED_RUN = ("run_with_failing_hooks", {0: "in the transaction"})
DROP_LEDGER = ("tamper", {0: ("ledger", "drop")})
DROP_TABLE = ("tamper", {0: ("model", "drop")})


def model(rule, **changes):
    return ("add_models", {0: (replace(rule, **changes), Tuning())})


def load(*rows, pause=1):
    return ("write", ("load", list(rows), pause))


def only_in_raw(*rows):
    """They come so much later that all earlier rows are purged."""
    return [load(*rows, pause=PAST_RETENTION), PURGE]


def change(**settings):
    return ("change_rules", {0: settings})


def twin(how):
    return ("run_twins", {0: how})


LOSSES = {
    "a lost ledger and a new helper_schema": [
        model(KEPT),
        load((1, 0, 9, "d")),
        RUN,
        *only_in_raw((1, 0, 5, "u")),
        DROP_LEDGER,
        change(helper_schema="helpers"),
        RUN,
    ],
    "a conversion and a new helper_schema": [
        model(KEPT),
        load((1, 0, 9, "d")),
        RUN,
        *only_in_raw((1, 0, 5, "u")),
        AS_INCREMENTAL,
        change(helper_schema="helpers"),
        RUN,
    ],
    "a dropped table and no helper_schema any more": [
        model(KEPT, helper_schema="helpers"),
        load((1, 0, 1, "u")),
        RUN,
        *only_in_raw((2, 0, 1, "u")),
        DROP_TABLE,
        change(helper_schema=None),
        RUN,
    ],
    "another key for longer than retention": [
        model(KEPT, key=("k", "event_at")),
        load((1, 0, 1, "u")),
        RUN,
        *only_in_raw((1, 0, 2, "u")),
        change(key=("k",)),
        RUN,
        *only_in_raw((2, 0, 1, "u")),
        RUN,
        ("change_back",),
        RUN,
    ],
    "a helper that is older than the table": [
        model(KEPT, exclude_columns=("op",)),
        load((1, 0, 1, "u")),
        AS_INCREMENTAL,
        FAILED_RUN,
        load((1, 0, 2, "u")),
        AS_INCREMENTAL,
        *only_in_raw((2, 0, 1, "u")),
        RUN,
    ],
    "a failed rebuild that shows the order column": [
        model(KEPT, exclude_columns=("version",)),
        load((1, 0, 1, "u")),
        RUN,
        change(exclude_columns=()),
        FAILED_RUN,
        RUN,
    ],
    "a lost ledger and a key column that is shown again": [
        model(KEPT, exclude_columns=("k",)),
        load((1, 0, 1, "u")),
        RUN,
        *only_in_raw((2, 0, 1, "u")),
        change(exclude_columns=()),
        DROP_LEDGER,
        RUN,
    ],
    "a conversion of a later version than RAW has": [
        model(MIRROR),
        load((2, 0, 9, "u")),
        AS_INCREMENTAL,
        *only_in_raw((2, 0, 5, "u")),
        RUN,
    ],
    "a lost ledger and a conversion": [
        model(MIRROR),
        load((1, 0, 1, "u")),
        RUN,
        DROP_LEDGER,
        AS_INCREMENTAL,
        *only_in_raw((2, 0, 1, "u")),
        RUN,
    ],
    "a conversion that fails twice": [
        model(MIRROR),
        load((1, 0, 1, "u")),
        AS_INCREMENTAL,
        *only_in_raw((2, 0, 1, "u")),
        FAILED_RUN,
        FAILED_RUN,
        RUN,
    ],
    "dedup_discard of a name that is another model's alias": [
        model(KEPT),
        load((1, 0, 1, "u")),
        RUN,
        twin(APART),
        twin(DISCARDING),
    ],
    "another model at the helpers of a dropped table": [
        model(KEPT, helper_schema="helpers"),
        load((1, 0, 1, "u")),
        RUN,
        *only_in_raw((2, 0, 1, "u")),
        DROP_TABLE,
        DROP_LEDGER,
        twin(INTRUDING),
        RUN,
    ],
    "a move of the helpers that fails and is called off": [
        model(KEPT),
        load((1, 0, 1, "u")),
        RUN,
        *only_in_raw((2, 0, 1, "u")),
        change(helper_schema="helpers"),
        FAILED_RUN,
        ("change_back",),
        RUN,
    ],
}
