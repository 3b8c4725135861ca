"""Safety: what a model's reader is owed at this moment, and the checks of that."""

import datetime as dt
import itertools
from collections import Counter

from suite.proof.progress import REFUSAL
from suite.proof.raw import COLUMNS, row_of
from suite.proof.reading import NoAnswer
from suite.proof.torn import TornReader


class WrongRows(AssertionError):
    """A reader got an answer, and it was not the winners."""


class Reader:
    def __init__(self, subject, tally):
        self.subject, self.tally = subject, tally
        self.torn = self.seam = None
        self.watermarks = set()  # those published since the torn reader began

    def check(self, raw):
        """The guarantee, as a reader on its own connection meets it."""
        subject, name = self.subject, self.subject.name
        self.tally["reads"] += 1
        published = subject.watermarks()
        if published:
            went_back = subject.watermark and max(published) < subject.watermark
            assert subject.may_rebuild or not went_back, f"{name}: the watermark went back to {published}"
            subject.watermark = max(published)
        try:
            answer = subject.shown()
        except NoAnswer as error:
            self.check_error(error)
            self.check_conversion()
        else:
            if not subject.old_table or answer != subject.old_table.answer:
                self.check_conversion()
                self.check_answer(raw, answer, published)
        if self.torn:
            self.torn.look()
            self.watermarks |= {subject.watermark, *published, *self.torn.watermarks_in_texts()}
            for answer, moments in self.torn.new_answers():
                self.tally["torn reads"] += 1
                self.check_rows(raw, answer, self.watermarks, f"{name}, read as {moments},")

    def check_conversion(self):
        """If the table of an incremental model has just gone, its rows must be safe by now."""
        if self.subject.old_table and (lost := self.subject.old_table_went()):
            raise WrongRows(f"{self.subject.name} has not set aside {lost}")

    def check_error(self, error):
        """The guarantee allows an error at any time. We ask for more."""
        subject = self.subject
        is_new = not subject.built and not subject.is_converting
        missing = is_new or subject.was_tampered({"model", "hist", "live", "watermark"}, ["drop"])
        closed = subject.was_tampered({"watermark"}) and "watermark" in str(error)
        assert missing or closed or subject.may_be_closed, f"{subject.name} does not answer: {error}"

    def check_answer(self, raw, answer, published):
        subject = self.subject
        may_be_ahead = not subject.mode.transactions and any(rule.table for rule in subject.served)
        is_view = (may_be_ahead or not published) and subject.is_view()
        # After a swap was cut short, the view may still be on the spare copy of its last watermark.
        if is_view and not published and not subject.swap_was_cut:
            # An engine need not evaluate the watermark for an answer that is empty at any watermark.
            if answer.rows or all(rule.winners(raw, dt.datetime.max) for rule in subject.served):
                raise WrongRows(f"{subject.name} answers without a watermark")
            return
        ahead = subject.unpublished - {REFUSAL} if may_be_ahead and not is_view else set()
        if subject.rule.keeps and ahead:  # the newest kept row sets the watermark, if RAW has lost it
            ahead |= subject.memory.stamps()
        self.check_rows(raw, answer, {subject.watermark, *published, *ahead}, subject.name)

    def whole_rows(self, answer, who):
        """Each way to fill in the columns that the model excludes, from the rows that RAW has ever held."""
        if answer.columns == COLUMNS:
            return [answer.rows]
        sources = {part: [] for part in answer.rows}
        for values, row in self.subject.written.items():
            sources.get(tuple(row[column] for column in answer.columns), []).append(values)
        if unknown := [part for part in sources if not sources[part]]:
            raise WrongRows(f"{who} shows 'extra' rows that RAW never held: {unknown}")
        choices = [itertools.combinations_with_replacement(sources[p], n) for p, n in answer.rows.items()]
        return [Counter(itertools.chain(*choice)) for choice in itertools.product(*choices)]

    def check_rows(self, raw, answer, watermarks, who):
        rules = [rule for rule in self.subject.served if rule.columns == answer.columns]
        if not rules or not answer.is_dedup:
            raise WrongRows(f"{who} has the columns of none of its rules: {answer}")
        readings = []
        newest_first = sorted(watermarks - {None}, reverse=True)
        for watermark, rule, shown in itertools.product(newest_first, rules, self.whole_rows(answer, who)):
            faults = self.faults(rule, watermark, raw, shown)
            if not faults:
                return
            readings.append((faults, rule, watermark))
        if not readings:
            raise WrongRows(f"{who} answers without a watermark")
        faults, rule, watermark = min(readings, key=lambda reading: len(reading[0]))
        raise WrongRows(f"{who} under {rule}, {self.subject.tuning} at best, at {watermark}: {faults}")

    def faults(self, rule, watermark, raw, shown):
        subject = self.subject
        if rule.keeps:
            faults = subject.memory.faults(rule, watermark, subject.covered(rule, watermark, raw), shown)
            return [f for f in faults if f[0] == "extra" or not subject.was_tampered({"model"}, ["empty"])]
        expected, void = rule.winners(raw, watermark), subject.damage.keys(rule, watermark)
        # An emptied table can only lack rows, and an emptied loser set can only let losers through.
        differences = {
            "missing": {} if subject.was_tampered({"model"}, ["empty"]) else expected - shown,
            "extra": {} if subject.was_tampered({"hist", "live"}, ["empty"]) else shown - expected,
        }
        return [
            (fault, row)
            for fault, rows in differences.items()
            for row in rows
            if rule.key_of(row_of(row)) not in void
        ]

    def begin_torn_read(self):
        """As a run begins or wakes. An earlier read goes on, unless a run has recorded a new seam since."""
        subject = self.subject
        if subject.mode.torn_reads and (not self.torn or self.seam != subject.ledger().seam):
            self.end_torn_read()
            self.seam = subject.ledger().seam
            self.torn, self.watermarks = TornReader(subject.engine, subject.name), {subject.watermark}
            self.torn.look()

    def end_torn_read(self):
        if self.torn:
            self.torn.close()
        self.torn = None
