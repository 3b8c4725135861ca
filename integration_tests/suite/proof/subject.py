"""One model under test: its settings, and all that has happened to it since its last complete run."""

from collections import Counter

from harness.orders import model_sql
from suite.proof.damage import Change, Damage
from suite.proof.ledger import Ledger
from suite.proof.memory import Memory
from suite.proof.progress import NOTHING, Run
from suite.proof.raw import COLUMNS
from suite.proof.reading import query, rows_if_present

RELATIONS = {
    "model": "",
    "hist": "_dup_hist",
    "live": "_dup_live",
    "watermark": "_dedup_covered_to",
    "ledger": "_dedup_ledger",
}


class Subject:
    def __init__(self, project, mode, name, rule, tuning):
        self.project, self.engine, self.mode, self.name = project, project.engine, mode, name
        self.rule, self.tuning = rule, tuning
        # The rules that a reader may be served: a run that did not finish may or may not have swapped.
        self.served = []
        self.built = False
        self.tampered = set()  # (role, how), since the last complete run
        self.damage, self.memory = Damage(), Memory()
        # RAW has changed in a way that no run need notice, so marts are owed nothing until a repair.
        self.changed_unseen = False
        self.was_unrecognised = False  # a run may have taken its table for someone else's
        self.picked = NOTHING  # no run has picked a later watermark
        self.unpublished = set()  # the watermarks that unfinished runs may have picked
        self.watermark = None  # the last one that a reader saw
        self.running = []
        self.may_rebuild = False  # of the runs in progress
        self.may_be_closed = False  # a swap that cannot keep the model readable may have begun
        self.swap_was_cut = False
        self.began_rebuild = False  # since the last complete run

    def plan(self, now, **kind):
        """Writes the model's file for a run on the loader's day `now`."""
        settings = {**self.rule.settings, **self.tuning.settings(self.rule, now)}
        self.project.model(self.name, model_sql(settings, self.rule.materialized, self.rule.sql))
        return Run(self.rule, self.tuning, self.tuning.settled(now), **kind)

    def raw_changed(self, before, after, purged_at_age=None):
        if before and after:
            self.memory.edited(before, after)
        if (before or after)["_ingested_at"] <= self.picked:
            is_purge = bool(purged_at_age and self.rule.retention_days)
            assert not is_purge or purged_at_age >= self.rule.retention_days
            change = Change(before, after, is_purge)
            is_undone = before and any(before == earlier.after for earlier in self.damage.changes)
            self.changed_unseen |= bool(is_undone) or not all(
                change.sides(rule) for rule in self.served if rule.admits(before) or rule.admits(after)
            )
            self.damage.changes.append(change)

    def relations(self):
        found = self.engine.relations().items()
        return {name: kind for name, kind in found if name.partition("_")[0] == self.name}

    def tamper(self, role, how):
        relation, before = self.name + RELATIONS[role], self.relations()
        kind = before.get(relation)
        statement = {
            "drop": f"drop {kind} {relation}" + " cascade" * (self.engine.name == "postgres"),
            "empty": f"delete from {relation}",
            "double": f"insert into {relation} select * from {relation}",
            "blank": f"update {relation} set covered_to = null",
        }[how]
        if kind == "table" or (kind and how == "drop"):
            self.engine.query(statement)
            self.tampered.add((role, how))
            if self.name in before and self.name not in self.relations():
                self.tampered.add(("model", "drop"))

    def was_tampered(self, roles, hows=("drop", "empty", "double", "blank")):
        return any(role in roles and how in hows for role, how in self.tampered)

    def expire_lease(self):
        if self.engine.name == "snowflake" and f"{self.name}_dedup_lease" in self.relations():
            self.engine.query(f"update {self.name}_dedup_lease set expires_at = dateadd(hour, -1, sysdate())")

    def published(self):
        rows = rows_if_present(self.engine, self.name + RELATIONS["watermark"], "covered_to")
        return rows[0][0] if len(rows) == 1 else None

    def shown(self):
        return Counter(query(self.engine, f"select {', '.join(COLUMNS)} from {self.name}"))

    def ledger(self):
        return Ledger.read(self.engine, self.name)

    def run_began(self, run, raw, loaded_to):
        if run.rule not in self.served:
            self.served.append(run.rule)
        run.ledger, run.loaded_to = self.ledger(), loaded_to
        self.running.append(run)
        self.damage.run_began(run.ledger)
        self.runs_may_see(raw)
        self.reassess()

    def reassess(self):
        """What the runs in progress may do, as one of them begins or wakes."""
        self.notice_cut_swap()
        self.was_unrecognised |= self.swap_was_cut or self.was_tampered({"ledger"})
        self.may_rebuild |= any(map(self.calls_for_rebuild, self.running))
        self.began_rebuild |= self.may_rebuild
        self.may_be_closed |= self.may_rebuild and not self.mode.transactions and self.swap_may_close()

    def calls_for_rebuild(self, run):
        return not run.forced and (
            run.full_refresh
            or self.was_tampered({"hist", "ledger", "model"})
            or any(rule.stored != run.rule.stored for rule in self.served)
            or self.swap_was_cut
            or (run.rule.keeps and self.began_rebuild)  # it may have replaced the kept rows
        )

    def runs_may_see(self, raw):
        for run in self.running:
            if raw not in run.raws:
                run.raws.append(list(raw))
            self.picked = max(self.picked, run.newest(raw))
            if run.rule.keeps:
                self.memory.may_see(run, [row for row in raw if row["_ingested_at"] <= self.picked])
            self.unpublished |= {run.newest(raw), run.watermark(raw)}
            self.unpublished |= {NOTHING} if self.may_start_over(run) else set()

    def may_start_over(self, run):
        """Without `loaded_to` the watermark stands still, unless it means nothing under the new rule."""
        return run.tuning.gated and not run.loaded_to and len({rule.stamp_rule for rule in self.served}) > 1

    def swap_may_close(self):
        """Whether a swap without transactions may leave readers with an error."""
        return (
            any(rule.table for rule in self.served)
            or self.was_tampered({"watermark", "ledger"})
            or any(run.newest(run.raws[0]) < (self.watermark or NOTHING) for run in self.running)
            or len({rule.stamp_rule for rule in self.served}) > 1
            or self.swap_was_cut
        )

    def run_completed(self, run, ledger):
        self.damage.run_completed(run.rule, ledger, run.tuning.counts_only_a_total)
        if run.rule.keeps:
            void = self.damage.keys(run.rule, ledger.covered_to)
            self.memory.run_completed(run, ledger.covered_to, self.shown(), void)
        self.changed_unseen &= not (run.forced or run.full_refresh) or bool(self.damage.changes)
        self.served, self.built, self.tampered, self.unpublished = [run.rule], True, set(), set()
        self.may_be_closed = self.swap_was_cut = self.began_rebuild = False

    def notice_cut_swap(self):
        self.swap_was_cut |= self.built and not self.mode.transactions and self.ledger().withdrawn

    def runs_ended(self):
        self.running, self.may_rebuild = [], False
