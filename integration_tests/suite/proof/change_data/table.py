"""One dedup_table of change data under test, and what the oracle says that it may show."""

from collections import Counter

from harness import events
from harness.orders import model_sql
from suite.change_data.support import COLUMNS, NAMES, SELECT_ALL, WHOLE_ROWS, bag, source_of
from suite.proof.reader import WrongRows
from suite.proof.reading import NoAnswer, query

GATE = {"loaded_to": "select loaded_to from analytics.loader"}


class Table:
    def __init__(self, project, mode, name, features):
        self.project, self.engine, self.mode, self.name = project, project.engine, mode, name
        self.features = features
        self.keeps = "on_purge" in features
        self.rows = []  # those that its last run had to take into account
        # The complete generations are one of these sets, since a killed run may have recorded some.
        self.completes = {frozenset()}
        self.due = self.completes  # the same, once the last run that began is complete
        self.answers = []  # that of the last complete run, and those of the runs that have begun since
        self.covered_to = None  # `loaded_to` at the last complete run
        self.is_settled = False  # its last run was complete
        self.is_rebuilding = True  # a build or a rebuild is due, or has begun and not ended
        self.breaches = set()  # 'gain' and 'loss' of covered rows, since the last complete run

    @property
    def settings(self):
        return WHOLE_ROWS | GATE | {name: value for name, value in self.features.items() if value}

    def write(self):
        self.project.model(self.name, model_sql(self.settings, "dedup_table", SELECT_ALL))

    def make_audit_due(self):
        if f"{self.name}_dedup_ledger" in self.engine.relations():
            self.engine.query(f"update {self.name}_dedup_ledger set checked_at = null where entry = 'model'")

    def run_began(self, raw, ever_loaded, loaded_to):
        known = ever_loaded if self.keeps else raw
        self.rows = [row for row in known if row["_ingested_at"] <= loaded_to]
        self.is_settled = False
        if "generation" in self.features:
            present = {row["sync"] for row in known} - {None}
            whole = present - {row["sync"] for row in known if row["_ingested_at"] > loaded_to}
            recorded = {complete | whole for complete in self.completes}
            self.due = {complete & present for complete in recorded}
            self.completes |= recorded | self.due
        else:
            self.due = self.completes
        self.answers += map(self.answer, self.due)

    def run_completed(self, loaded_to):
        self.completes, self.covered_to = self.due, loaded_to
        self.answers = [self.answer(complete) for complete in self.due]
        self.is_settled, self.is_rebuilding, self.breaches = True, False, set()

    def answer(self, complete):
        return bag(events.table(source_of(self.settings), self.rows, complete))

    def possible_versions(self):
        spans = (
            events.versions(source_of(self.settings), self.rows, "changed_at", ["a", "b"], complete)
            for complete in self.completes
        )
        return [Counter((*(row[name] for name in COLUMNS), *span) for row, *span in each) for each in spans]

    def check(self):
        """The guarantee, as a reader on its own connection meets it."""
        try:
            shown = Counter(query(self.engine, f"select {NAMES} from {self.name}"))
        except NoAnswer as error:
            may_be_closed = not self.covered_to or (self.is_rebuilding and not self.mode.transactions)
            assert may_be_closed, f"{self.name} does not answer: {error}"
            return
        if shown not in self.answers:
            due = self.answers[-1]
            raise WrongRows(f"{self.name} lacks {due - shown} and has too many of {shown - due}")
