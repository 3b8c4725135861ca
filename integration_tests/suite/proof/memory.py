"""The oracle for `on_purge: keep`. It works out what is owed from RAW, the watermarks and the rules.

Without kills, damage or new rules, `faults` holds a table to exactly the winners among the covered rows.
But a run that did not finish may or may not have kept what it saw, and a new rule ranks only what was kept.
So the oracle has two bounds: the rows that may be kept, and claims on those that must be.
"""

from dataclasses import dataclass

from suite.proof.progress import NOTHING
from suite.proof.raw import row_of, values_of


@dataclass
class Claim:
    """`row` was a winner, or came from an incremental model. One at least of the rows `ids` must be kept.

    Those are the row itself, and the rows that may have replaced it under the same `ranking`.
    """

    row: dict
    ids: set
    ranking: tuple | None  # none until a run has published the row of an incremental model
    is_pinned: bool = False  # the ranking has changed since, so nothing can replace it any more
    is_overdue: bool = False  # it would have expired, were it not pinned


class Memory:
    def __init__(self):
        self.seen = {}  # the rows that may be kept, by their values. An edit gives two with one id.
        self.claims = []
        self.highest = NOTHING  # of the watermarks so far. A row can expire only for one below it.

    def stamps(self):
        return {row["_ingested_at"] for row in self.seen.values()}

    def rows(self, ids):
        return [row for row in self.seen.values() if row["_id"] in ids]

    def no_worse(self, rule, ids):
        """The ids of those rows, and of all that may be kept and would replace one."""
        rows = self.rows(ids)
        return {new["_id"] for new in self.seen.values() if any(rule.covers(new, old) for old in rows)}

    def may_see(self, run, rows):
        self.seen.update({values_of(row): row for row in rows})
        self.highest = max(self.highest, run.ledger.covered_to or NOTHING)
        for claim in self.claims:
            if not claim.is_pinned and claim.ranking in (None, run.rule.ranking):
                claim.ids = self.no_worse(run.rule, claim.ids)

    def adopt(self, rows, rules):
        """A run under one of `rules` has replaced the incremental model that held `rows`."""
        for row in rows:
            ids = set().union(*(self.no_worse(rule, {row["_id"]}) for rule in rules))
            self.claims.append(Claim(row, ids, None))

    def published(self, rule, watermark, covered):
        """Pins the winners of an earlier ranking, and claims those among `covered` and what was kept."""
        for claim in self.claims:
            claim.ranking = claim.ranking or rule.ranking
            claim.is_pinned |= claim.ranking != rule.ranking
        surely_kept = [claim.row for claim in self.claims if len(self.rows(claim.ids)) == 1]
        rows = {values_of(row): row for row in covered + surely_kept}.values()
        new = [
            Claim(row, self.no_worse(rule, {row["_id"]}), rule.ranking) for row in rule.best(rows, watermark)
        ]
        # An old claim says nothing more if a new one is on some of the same rows.
        self.claims = new + [
            old for old in self.claims if old.is_pinned or not any(claim.ids <= old.ids for claim in new)
        ]

    def note_overdue_rows(self, rule, cutoff):
        old_rows = [row for row in self.seen.values() if row["_ingested_at"] < cutoff]
        for claim in self.claims:
            later = [row for row in old_rows if row["_ingested_at"] > claim.row["_ingested_at"]]
            claim.is_overdue |= claim.is_pinned and any(rule.covers(row, claim.row) for row in later)

    def owes_only_for_a_pin(self, raw):
        """Whether a winner is a row that RAW has lost, and that only its pin saved from expiry."""
        overdue = [claim.row for claim in self.claims if claim.is_overdue and claim.row not in raw]
        return any(claim.row in overdue for claim in self.claims if not claim.is_pinned)

    def faults(self, rule, watermark, covered, shown):
        """`covered` are the rows of RAW that the table must have taken into account."""
        showing = [row_of(values) for values in shown.elements()]
        tombstones = [
            r for r in self.seen.values() if rule.is_tombstone(r) and r["_ingested_at"] <= watermark
        ]

        def is_extra(row):
            is_unfit = (
                values_of(row) not in self.seen or rule.is_tombstone(row) or row["_ingested_at"] > watermark
            )
            return is_unfit or any(other is not row and rule.covers(other, row) for other in showing)

        def is_accounted_for(row):
            if any(rule.covers(other, row) for other in showing):
                return True
            is_outranked = any(rule.covers(row, other) for other in showing)
            return not is_outranked and any(rule.covers(other, row) for other in tombstones)

        def is_met(claim):
            rows = self.rows(claim.ids)
            # A rebuild may move the watermark back, to before the row for which this one has expired.
            may_have_expired = any(watermark < row["_ingested_at"] <= self.highest for row in rows)
            is_withheld = claim.row["_ingested_at"] > watermark
            return is_withheld or may_have_expired or any(map(is_accounted_for, rows))

        return [
            *(("extra", row) for row in showing if is_extra(row)),
            *(("missing", row) for row in covered if not is_accounted_for(row)),
            *(("lost", claim.row) for claim in self.claims if not is_met(claim)),
        ]
