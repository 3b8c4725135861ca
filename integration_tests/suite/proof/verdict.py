"""What must hold once a run has ended, by itself or after it overlapped with another."""

import re
from typing import NamedTuple

from suite.proof.progress import NOTHING, REFUSAL
from suite.proof.reading import IS_MISSING
from suite.proof.subject import HOOK_ERROR, RELATIONS

RELATION_IS_GONE = re.compile(rf"\bm\d+\w*\W* {IS_MISSING}", re.IGNORECASE)
LEDGER_EXISTS = re.compile(r"_dedup_ledger\W (because it )?already exists")
STAGE_IS_ANOTHERS = re.compile(r"(_dedup_stamp|_dedup_key_\d+|_lost_at)\W (not found|cannot be resolved)")


class Ending(NamedTuple):
    succeeded: bool
    killed: bool
    is_light: bool
    log: str  # its error and its warnings

    @property
    def failed(self):
        return not self.succeeded and not self.killed


def judge(subject, run, ending):
    had_moved = len(subject.homes) > 1
    if ending.succeeded:
        subject.homes = {run.rule.helper_schema}
    ledger, before = subject.ledger(), run.ledger
    due = [run.watermark(raw) for raw in run.raws]
    check_ending(subject, run, ending, ledger)
    if ending.succeeded:
        check_watermark(subject, run, due)
        (check_light_run if ending.is_light else check_audit)(subject, run, ledger)
        check_tidiness(subject, run, ledger, had_moved)
        subject.run_completed(run, ledger, ending.is_light)
    elif ending.killed or (run.failing_hook and HOOK_ERROR in ending.log.lower()):
        subject.notice_cut_swap()
    else:
        assert REFUSAL in due and "on_backfill" in ending.log, f"{subject.name} failed: {ending.log}"
        assert ledger == before, f"{subject.name}: a refused run changed the ledger"


def judge_overlap(subject, runs, endings, second_stalls):
    """The next run by itself is judged in full, so it shows whether these two left anything wrong."""
    ledger = subject.ledger()
    for run, ending in zip(runs, endings, strict=True):
        check_ending(subject, run, ending, ledger)
        if ending.failed:
            refused = run.tuning.on_backfill == "error" and "on_backfill" in ending.log
            refused |= bool(run.forced) and subject.may_rebuild and "Run the model" in ending.log
            assert refused or gave_way(subject, ending), f"{subject.name} failed: {ending.log}"
    if not any(met_conflict(subject, ending) for ending in endings):
        assert second_stalls or not gave_way(subject, endings[1]), f"{subject.name}: the later run gave way"
        assert not all(gave_way(subject, ending) for ending in endings), (
            f"{subject.name}: both gave way: {endings}"
        )
    subject.notice_cut_swap()


def gave_way(subject, ending):
    """The engine may stop a run before its fence does: at a conflict, or a relation that is not as it was."""
    is_gone = RELATION_IS_GONE.search(ending.log) or STAGE_IS_ANOTHERS.search(ending.log)
    lost_the_first_claim = LEDGER_EXISTS.search(ending.log)
    return "another run" in ending.log or met_conflict(subject, ending) or is_gone or lost_the_first_claim


def met_conflict(subject, ending):
    return subject.mode.transactions and "TransactionContext Error" in ending.log


def check_ending(subject, run, ending, ledger):
    name = subject.name
    assert not (ending.killed and ending.succeeded), f"{name}: a killed run reported success"
    assert not (run.failing_hook and ending.succeeded), f"{name}: a run reported success without its hook"
    if ending.succeeded:
        assert ending.is_light == ("A light run" in ending.log), (
            f"{name}: the wrong kind of run: {ending.log}"
        )
    if subject.is_converting:
        twice = subject.set_aside_twice()
        assert not twice, f"{name}: set aside more than once: {twice}"
    if not subject.may_rebuild and run.ledger.seam:
        assert ledger.seam >= run.ledger.seam, f"{name}: the seam went back to {ledger.seam}"
    if "something else wrote to it" in ending.log:
        assert subject.tampered or subject.is_converting, f"{name}: a false alarm: {ending.log}"
    if "RAW changed" in ending.log:
        assert not subject.damage.is_only_purges, f"{name}: a false alarm: {ending.log}"


def check_watermark(subject, run, due):
    published = subject.published()
    assert published, f"{subject.name}: a complete run published no watermark"
    lowest = NOTHING if subject.may_start_over(run) else min(run.newest(raw) for raw in run.raws)
    # A rebuild ignores on_backfill, and keeps what an interrupted rebuild had already picked.
    rebuilt = subject.may_rebuild and lowest <= published <= subject.picked
    # RAW may have lost the newest of the rows that a killed run kept.
    rebuilt |= run.rule.keeps and published in subject.memory.stamps() - {
        r["_ingested_at"] for raw in run.raws for r in raw if run.rule.admits(r)
    }
    # Under `hold` a run reads RAW twice to pick its watermark, and the loader may write in between.
    torn = len(run.raws) > 1 and run.tuning.on_backfill != "repair" and published <= subject.picked
    assert published in due or rebuilt or torn, f"{subject.name}: the watermark is {published}, not {due}"


def check_light_run(subject, run, ledger):
    name, before = subject.name, run.ledger
    assert not run.must_audit, f"{name}: a light run took the place of an audit"
    assert run.tuning in subject.tunings, f"{name}: a light run followed a change of settings"
    assert ledger.audited_at == before.audited_at, f"{name}: a light run was recorded as an audit"
    assert (ledger.seam, ledger.partitions) == (before.seam, before.partitions), (
        f"{name}: a light run froze or scrubbed"
    )


def check_audit(subject, run, ledger):
    is_recorded = ledger.audited_at not in (None, run.ledger.audited_at)
    assert is_recorded, f"{subject.name}: an audit was not recorded"
    if not subject.may_rebuild and len(run.raws) == 1:
        run.check_scrub(subject.name, ledger)


def check_tidiness(subject, run, ledger, had_moved):
    assert not any(p.dirty for p in ledger.partitions.values()), f"{subject.name}: a dirty mark was left"
    if not run.forced:
        roles = set(RELATIONS) - {"model"} - ({"hist", "live"} if run.rule.table else set())
        suffixes = [RELATIONS[role] for role in roles] + ["_dedup_kept"] * run.rule.keeps
        found = set(subject.relations()) - subject.leases()
        found -= {name for name in found if "_set_aside" in name and subject.was_unrecognised}
        if had_moved and subject.was_tampered({"ledger"}):
            subject.strays |= {name for name in found if subject.is_in_another_home(name)}
        # Kept rows must be taken along even so.
        found -= {n for n in subject.strays if subject.is_in_another_home(n) and not n.endswith("_kept")}
        due = {subject.name, *(subject.name_in(run.rule.helper_schema) + suffix for suffix in suffixes)}
        assert found == due, f"{subject.name} left {found}"
