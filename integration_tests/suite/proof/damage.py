"""Breaches of the loader's promise, and for which keys and how long each suspends the guarantee."""

from dataclasses import dataclass


@dataclass
class Change:
    """A late commit has no `before`, and a delete no `after`."""

    before: dict | None
    after: dict | None
    is_purge: bool = False  # within the model's retention
    checked_at: dict | None = None  # the scrub's record when the first run after this change began
    may_cancel: bool = False  # against another change, in the total
    may_be_counted: bool = False  # a run was in progress, or one has ended since
    is_counted: bool = False  # a complete run began after it, so the recorded total includes it
    awaits_audit: bool = False  # a complete run was allowed to leave it

    def sides(self, rule):
        """The rows that RAW lost (-1) and gained (+1), as far as they matter under `rule`."""
        if rule.facts(self.before) == rule.facts(self.after):
            return []
        return [(sign, row) for sign, row in ((-1, self.before), (1, self.after)) if rule.admits(row)]


class Damage:
    def __init__(self):
        self.changes = []

    @property
    def is_only_purges(self):
        return all(change.is_purge for change in self.changes)

    def sides(self, rule):
        return [side for change in self.changes for side in change.sides(rule)]

    def keys(self, rule, watermark):
        """The keys that a reader may get wrong. All others stay guaranteed."""
        return {rule.key_of(row) for _, row in self.sides(rule) if row["_ingested_at"] <= watermark}

    def run_began(self, ledger):
        for change in self.changes:
            if change.checked_at is None:
                change.checked_at = ledger.checked_at()

    def runs_ended(self):
        for change in self.changes:
            change.may_be_counted = True

    def light_run_completed(self, rule, covered_to):
        """It must have mended all that came before it, except what leaves the total up to `covered_to` alone.

        An edit in place is one loss and one gain. What an earlier run was allowed to leave may stay too.
        """

        def signs(change):
            return [sign for sign, row in change.sides(rule) if row["_ingested_at"] <= covered_to]

        uncounted = [change for change in self.changes if signs(change) and not change.is_counted]
        differences = {0}  # that the run may have found between the total and its record
        for change in uncounted:
            moved = {difference + sum(signs(change)) for difference in differences}
            differences = moved | differences if change.may_be_counted else moved
        if 0 in differences and {sign for change in uncounted for sign in signs(change)} == {-1, 1}:
            for change in uncounted:
                change.awaits_audit = True
        self.keep_only(lambda change: change.awaits_audit)

    def audit_completed(self, rule, ledger, counts_only_a_total):
        """It must have mended all that came before it, except what neither a count nor the scrub saw."""
        moves = {(sign, rule.partition_of(row)) for sign, row in self.sides(rule)}
        checked_at = ledger.checked_at()
        for change in self.changes:
            change.may_cancel |= len({sign for sign, _ in moves}) == 2

        def is_hidden(change, start):
            if counts_only_a_total and change.may_cancel and start and ledger.seam and start < ledger.seam:
                return change.checked_at.get(start) == checked_at.get(start)
            cancels = (1, start) in moves and (-1, start) in moves
            return cancels and start in checked_at and change.checked_at.get(start) == checked_at[start]

        self.keep_only(
            lambda change: any(is_hidden(change, rule.partition_of(row)) for _, row in change.sides(rule))
        )

    def keep_only(self, may_stay):
        """After a complete run. It owes nothing for the changes that were made while it ran."""
        self.changes = [change for change in self.changes if change.checked_at is None or may_stay(change)]
        for change in self.changes:
            if change.checked_at is not None:
                change.is_counted = change.awaits_audit = True
