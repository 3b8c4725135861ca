"""Models downstream of one under test, on DuckDB. Each must equal the same query over the model."""

from collections import Counter

from harness.orders import day
from suite.proof.raw import COLUMNS, ZONED
from suite.proof.reading import NoAnswer, query

KINDS = ("per_key", "filtered", "aggregate", "history")
NAMES = ", ".join(COLUMNS)
FILTER = "coalesce(version, 0) <> 2"
TOTALS = "version, count(*) as n, sum(_id) as ids"
AGES = (0.5, 3, 6)  # of the moments at which `history` is compared with `as_of`


def incremental(by, columns, keep=None, rest=""):
    """In the form that the docs give for groups that can be NULL."""
    digest = ["lower(nfc_normalize(name))" if column == "name" else column for column in by]
    hook = f"{{{{ dbt_dedup.drop_deleted(keep={keep!r}) }}}}"
    return (
        f"{{{{ config(materialized='incremental', unique_key='digest', post_hook={hook!r}) }}}}\n"
        f"select {{{{ dbt_dedup.row_digest({digest!r}) }}}} as digest, {columns},\n"
        "_dedup_deleted, _dedup_position\n"
        f"from ({{{{ dbt_dedup.changes(ref('MODEL'), since=this, by={list(by)!r}) }}}}) as changed {rest}"
    )


class Marts:
    def __init__(self, subject, tally):
        self.subject, self.tally = subject, tally
        self.key = subject.rule.key  # a mart keeps its groups when the model gets another key
        self.moments = []

    def name(self, kind):
        return f"{kind}_of_{self.subject.name}"

    def plan(self, kind, now):
        self.moments = [day(now - age) for age in AGES]
        sql = {
            "per_key": incremental(self.key, NAMES),
            "filtered": incremental(self.key, NAMES, FILTER),
            "aggregate": incremental(["version"], TOTALS, rest="group by all"),
            "history": self.history_sql(),
        }[kind]
        self.subject.project.model(self.name(kind), sql.replace("MODEL", self.subject.name))
        return self.name(kind)

    def history_sql(self):
        zone = "+00:00" * (self.subject.served[-1].ingested_at in ZONED)
        history = "{{ dbt_dedup.history(ref('MODEL')) }}"
        selects = [f"select -1 as moment, {NAMES}, _dedup_valid_from, _dedup_valid_to from ({history})"]
        for n, at in enumerate(self.moments):
            as_of = f"{{{{ dbt_dedup.as_of(ref('MODEL'), '{at}{zone}') }}}}"
            selects.append(f"select {n}, {NAMES}, null, null from ({as_of})")
        return "{{ config(materialized='table') }}\n" + "\nunion all\n".join(selects)

    def rows(self, sql):
        return Counter(query(self.subject.engine, sql))

    def judge(self, kind, outcome, raw):
        subject, name = self.subject, self.name(kind)
        if outcome.status(name) != "success":
            excused = (
                not subject.built or subject.tampered or subject.ledger().withdrawn or subject.may_be_closed
            )
            assert excused, f"{subject.name}: {name} failed: {outcome.message(name)}"
        elif kind == "history":
            self.judge_history(name, raw)
        elif subject.damage.is_only_purges and not subject.tampered and not subject.changed_unseen:
            self.judge_mart(kind, name)

    def judge_mart(self, kind, name):
        model = self.subject.name
        stored, same_query = {
            "per_key": (NAMES, f"select {NAMES} from {model}"),
            "filtered": (NAMES, f"select {NAMES} from {model} where {FILTER}"),
            "aggregate": ("version, n, ids", f"select {TOTALS} from {model} group by version"),
        }[kind]
        try:
            found, due = self.rows(f"select {stored} from {name}"), self.rows(same_query)
        except NoAnswer:
            return  # the reader judges whether the model may be closed
        assert found == due, f"{model}: {name} lacks {due - found} and has too many of {found - due}"
        self.tally[f"checks of {kind}"] += 1
        self.tally["marts that were sent only a part"] += (
            len(self.rows(f"select _dedup_position from {name}")) > 1
        )

    def judge_history(self, name, raw):
        subject = self.subject
        if subject.damage.changes or subject.tampered or len(subject.served) > 1:
            return
        [rule] = subject.served
        versions = query(
            subject.engine, f"select {NAMES}, _dedup_valid_from, _dedup_valid_to from {name} where moment < 0"
        )
        for n, at in enumerate(self.moments):
            valid = Counter(
                tuple(row) for *row, start, end in versions if start <= at and (end is None or at < end)
            )
            as_of = self.rows(f"select {NAMES} from {name} where moment = {n}")
            assert valid == as_of, f"{subject.name}: history and as_of differ at {at}"
            assert rule.keeps or valid == rule.winners(raw, min(at, subject.published())), (
                f"{subject.name}: history is wrong at {at}"
            )
        self.tally["checks of history"] += 1
