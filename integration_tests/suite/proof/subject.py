"""One model under test: its settings, and all that has happened to it since its last complete run."""

from collections import Counter

from harness.orders import day, model_sql
from suite.proof.damage import Change, Damage
from suite.proof.incremental import OldTable, incremental_sql, set_aside_rows
from suite.proof.ledger import Ledger
from suite.proof.memory import Memory
from suite.proof.progress import NOTHING, Run
from suite.proof.raw import values_of
from suite.proof.reading import read, rows_if_present

RELATIONS = {
    "model": "",
    "hist": "_dup_hist",
    "live": "_dup_live",
    "watermark": "_dedup_covered_to",
    "ledger": "_dedup_ledger",
}
HOOK_ERROR = "the_hook_fails"
FAILING_HOOKS = {
    "in the transaction": {"sql": f"select * from {HOOK_ERROR}", "transaction": True},
    "after the commit": {"sql": f"select * from {HOOK_ERROR}", "transaction": False},
}
# What the ledger says of the last audit, such that the next is due.
LAST_AUDITS = {
    "unknown": "null",
    "long ago": "cast('2000-01-01' as timestamp)",
    "in the future": "cast('2200-01-01' as timestamp)",
}


class Subject:
    def __init__(self, project, mode, name, rule, tuning):
        self.project, self.engine, self.mode, self.name = project, project.engine, mode, name
        self.rule, self.tuning = rule, tuning
        self.former_rule = rule
        self.tunings = set()  # those of the last complete run, and of the runs that have ended since
        self.cutoff = None  # where `retention` ended for the last run
        self.written = {}  # every row that RAW has ever held, by its values
        self.old_table = None  # while the model's relation is that of an incremental model
        self.is_converting = False  # it has been one since the last complete run
        self.set_aside_before = Counter()  # by the time of its last run as one
        self.moves = set()  # since the last complete run, for the tally
        # Each helper_schema, or None, that a run has had: ever, and since the last complete one.
        self.all_homes, self.homes = {None}, set()
        self.strays = set()  # helpers in a former home, to which no ledger leads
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

    def settings(self, now):
        """`retention` follows the loader, but a changed setting makes an audit.

        So with `audit_every` it stays as it is, until a purge passes it or an audit is due.
        """
        if not (self.cutoff and self.tuning.audit_days):
            self.cutoff = self.rule.retention_days and day(now - self.rule.retention_days)
        return {**self.rule.settings, **self.tuning.settings(self.rule, now, self.cutoff)}

    def plan(self, now, hook=None, **kind):
        """Writes the model's file for a run on the loader's day `now`."""
        rule, config = self.rule, {"post_hook": FAILING_HOOKS[hook]} if hook else {}
        self.project.model(self.name, model_sql(self.settings(now), rule.materialized, rule.sql, **config))
        return Run(rule, self.tuning, self.tuning.settled(now), self.cutoff, failing_hook=hook, **kind)

    def plan_incremental(self, now):
        self.project.model(self.name, incremental_sql(self.rule, self.settings(now)))

    @property
    def is_sound(self):
        """Whether its last run completed, under today's rule, and nothing has touched its relations since."""
        return self.built and self.served == [self.rule] and not (self.tampered or self.began_rebuild)

    def became_incremental(self):
        self.old_table, self.set_aside_before = OldTable(self.shown()), self.set_aside()
        self.moves.add("a conversion")
        self.strays |= {name for name in self.relations() if self.is_in_another_home(name)}
        self.served, self.built, self.watermark, self.unpublished = [], False, None, set()
        self.is_converting = self.was_unrecognised = True

    def old_table_went(self):
        """Returns the rows that went with it, and should not have."""
        table, self.old_table = self.old_table, None
        if self.rule.keeps:
            self.memory.adopt(table.rows, self.served)
            return []
        return table.lost_rows(self.set_aside())

    def set_aside(self):
        return set_aside_rows(self.engine, self.relations())

    def set_aside_twice(self):
        """By the runs that have tried one conversion. Only a row with its id can be told from its like."""
        new = self.set_aside() - self.set_aside_before
        return [values for (columns, values), count in new.items() if "_id" in columns and count > 1]

    def raw_changed(self, before, after, purged_at_age=None):
        if after:
            self.written[values_of(after)] = after
        if purged_at_age and self.cutoff and before["_ingested_at"] >= self.cutoff:
            self.cutoff = None
        if (before or after)["_ingested_at"] <= self.picked:
            is_purge = bool(purged_at_age and self.rule.retention_days)
            assert not is_purge or purged_at_age >= self.rule.retention_days
            change = Change(before, after, is_purge, may_be_counted=bool(self.running))
            is_undone = before and any(before == earlier.after for earlier in self.damage.changes)
            self.changed_unseen |= bool(is_undone) or not all(
                change.sides(rule) for rule in self.served if rule.admits(before) or rule.admits(after)
            )
            self.damage.changes.append(change)

    def name_in(self, home):
        """What the names of its helpers start with, under that helper_schema."""
        return f"{self.engine.schema}_{home}.{self.name}" if home else self.name

    def is_in_another_home(self, relation):
        is_beside_the_model = relation == self.name or "_set_aside" in relation
        return not is_beside_the_model and not relation.startswith(self.name_in(self.rule.helper_schema))

    def relations(self):
        """Those in a helper_schema have it in their names."""
        return {
            self.name_in(home) + name.removeprefix(self.name): kind
            for home in self.all_homes
            for name, kind in self.engine.relations(home and f"{self.engine.schema}_{home}").items()
            if name.partition("_")[0] == self.name
        }

    def is_view(self):
        return self.engine.relations()[self.name] == "view"

    def guarded_helper_schema(self):
        """A helper_schema that the model has to defend against another of its alias, if there is one."""
        relations = self.relations()
        with_kept_rows = [h for h in self.all_homes - {None} if f"{self.name_in(h)}_dedup_kept" in relations]
        return min(with_kept_rows, default=self.rule.helper_schema if self.is_sound else None)

    def tamper(self, role, how):
        if role != "model":
            for home in self.homes:
                self.tamper_with(self.name_in(home) + RELATIONS[role], role, how)
        elif not self.old_table:  # whose rows would be lost through no fault of the package
            self.tamper_with(self.name, role, how)

    def tamper_with(self, relation, role, how):
        before = self.relations()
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
            self.moves |= {"a lost ledger"} if role == "ledger" else set()
            if self.name in before and self.name not in self.relations():
                self.tampered.add(("model", "drop"))

    def make_audit_due(self, last_audit):
        self.cutoff = None
        for ledger in {self.name_in(home) + RELATIONS["ledger"] for home in self.homes} & set(
            self.relations()
        ):
            self.engine.query(
                f"update {ledger} set checked_at = {LAST_AUDITS[last_audit]} where entry = 'model'"
            )

    def was_tampered(self, roles, hows=("drop", "empty", "double", "blank")):
        return any(role in roles and how in hows for role, how in self.tampered)

    def leases(self):
        has_leases = self.engine.name == "snowflake"
        return {name for name in self.relations() if name.endswith("_dedup_lease")} if has_leases else set()

    def expire_lease(self):
        for lease in self.leases():
            self.engine.query(f"update {lease} set expires_at = dateadd(hour, -1, sysdate())")

    def watermarks(self):
        """The published one. While the helpers move, each home may have one."""
        tables = [self.name_in(home) + RELATIONS["watermark"] for home in self.homes]
        found = [rows_if_present(self.engine, table, "covered_to") for table in tables]
        return {rows[0][0] for rows in found if len(rows) == 1} - {None}

    def published(self):
        return max(self.watermarks(), default=None)

    def shown(self):
        return read(self.engine, self.name)

    def ledgers(self):
        return [Ledger.read(self.engine, self.name_in(home)) for home in sorted(self.homes, key=str)]

    def ledger(self):
        """While the helpers move, the one with the earliest watermark."""
        ledgers = self.ledgers()
        published = [ledger for ledger in ledgers if ledger.covered_to]
        return min(published, key=lambda ledger: ledger.covered_to) if published else [*ledgers, Ledger()][0]

    def covered(self, rule, watermark, raw):
        """The rows of RAW that the model must have taken into account."""
        void = self.damage.keys(rule, watermark)
        rows = [row for row in raw if rule.admits(row) and row["_ingested_at"] <= watermark]
        return [row for row in rows if rule.key_of(row) not in void]

    def run_began(self, run, raw, loaded_to):
        self.note_moves(run)
        self.homes.add(run.rule.helper_schema)
        self.all_homes.add(run.rule.helper_schema)
        if run.rule not in self.served:
            self.served.append(run.rule)
        run.ledger, run.loaded_to = self.ledger(), loaded_to
        run.old_rows = self.old_table.rows if self.old_table else []
        self.running.append(run)
        self.damage.run_began(run.ledger)
        self.runs_may_see(raw)
        self.reassess()

    def note_moves(self, run):
        for setting in ("helper_schema", "exclude_columns"):
            if any(getattr(rule, setting) != getattr(run.rule, setting) for rule in self.served):
                self.moves.add(f"a new {setting}")
        if run.failing_hook:
            self.moves.add("a failing hook")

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
            or self.is_converting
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
                self.picked = max([self.picked, *(row["_ingested_at"] for row in run.old_rows)])
                rows = [row for row in raw if run.rule.admits(row) and row["_ingested_at"] <= self.picked]
                self.memory.may_see(run, rows + run.old_rows)
            elif self.old_table:
                self.old_table.compare_with(run.rule, raw)
            self.unpublished |= {run.newest(raw), run.watermark(raw)}
            self.unpublished |= {NOTHING} if self.may_start_over(run) else set()

    def may_start_over(self, run):
        """Without `loaded_to` the watermark stands still, unless it means nothing under the new rule."""
        return run.tuning.gated and not run.loaded_to and len({rule.stamp_rule for rule in self.served}) > 1

    def swap_may_close(self):
        """Whether a swap without transactions may leave readers with an error."""
        return (
            any(rule.table for rule in self.served)
            or self.is_converting
            or self.was_tampered({"watermark", "ledger"})
            or any(run.newest(run.raws[0]) < (self.watermark or NOTHING) for run in self.running)
            or len({rule.stamp_rule for rule in self.served}) > 1
            or self.swap_was_cut
        )

    def run_completed(self, run, ledger, is_light):
        if is_light:
            self.damage.light_run_completed(run.rule, run.ledger.covered_to)
        else:
            self.damage.audit_completed(run.rule, ledger, run.tuning.counts_only_a_total)
        if run.rule.keeps and not self.may_rebuild:
            self.memory.note_overdue_rows(run.rule, min(run.cutoff, run.ledger.covered_to or NOTHING))
        self.changed_unseen &= not (run.forced or run.full_refresh) or bool(self.damage.changes)
        self.served, self.built, self.tampered, self.unpublished = [run.rule], True, set(), set()
        self.may_be_closed = self.swap_was_cut = self.began_rebuild = self.is_converting = False
        self.moves, self.tunings = set(), set()

    def notice_cut_swap(self):
        self.swap_was_cut |= (
            self.built and not self.mode.transactions and any(ledger.withdrawn for ledger in self.ledgers())
        )

    def runs_ended(self):
        """The winners at the published watermark are owed from now on, if it is plain under which rule."""
        rule, raws = self.served[0], [raw for run in self.running for raw in run.raws]
        if rule.keeps and self.built and self.served == [rule] and (watermark := self.published()):
            steady = [row for row in raws[0] if all(row in raw for raw in raws)]
            self.memory.published(rule, watermark, self.covered(rule, watermark, steady))
        self.damage.runs_ended()
        self.tunings |= {run.tuning for run in self.running}
        self.running, self.may_rebuild = [], False
