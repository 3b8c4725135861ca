"""Schedules on which the package once failed, replayed through the machine."""

from suite.proof.command import FULL_REFRESH
from suite.proof.machine import Machine
from suite.proof.modes import NO_TRANSACTIONS, TORN_READS
from suite.proof.rule import Rule, Tuning
from suite.proof.tap import Kill


def test_a_table_drops_what_an_abandoned_rebuild_left(project):
    machine = Machine(project)
    machine.add_models(dict.fromkeys([0, 1], (Rule(table=True), Tuning())))
    machine.write(("load", [(1, 5, 1, "u"), (1, 0, 2, "u")]))
    machine.run()
    relations = project.engine.relations()
    machine.change_rules({1: {"table": False}})
    machine.run(dict.fromkeys([0, 1], Kill(commits=2)), FULL_REFRESH)
    assert {name[:2] for name in project.engine.relations().keys() - relations} == {"m0", "m1"}

    machine.change_rules({1: {"table": True}})
    machine.run()

    assert project.engine.relations() == relations


def test_a_torn_read_after_a_kill_between_the_view_and_the_watermark(project):
    machine = Machine(project, TORN_READS)
    machine.add_models({0: (Rule(), Tuning())})
    machine.write(("load", [(1, 0, 1, "u"), (1, 0, 2, "u")]))
    machine.run()
    machine.write(("load", [(2, 0, 1, "u")], 4))
    machine.run({0: Kill(commits=9)})
    assert machine.subjects[0].published() < machine.subjects[0].ledger().covered_to

    machine.write(("load", [(3, 0, 1, "u")]))
    machine.run()


def test_the_scrub_finds_a_late_commit_below_every_partition_that_cancels_in_the_total(project):
    machine = Machine(project)
    machine.add_models({0: (Rule(), Tuning(count_rows=0))})
    machine.write(("load", [(9, 0, 1, "u"), (5, 4, 1, "u"), (1, 5, 1, "u"), (2, 5, 1, "u"), (3, 5, 1, "u")]))
    machine.run()
    machine.write(("delete", 0), ("delete", 0), ("commit_late", [(4, 9, 1, "u"), (4, 9, 2, "u")], 0))

    machine.run()
    machine.run()

    assert sorted(project.engine.rows("m0", "k")) == [(1,), (4,), (5,), (9,)]


def test_a_first_build_that_dies_before_it_keeps_any_row_raises_no_alarm(project):
    machine = Machine(project, NO_TRANSACTIONS)
    machine.add_models({0: (Rule(table=True, retention_days=4, keeps=True), Tuning())})
    machine.write(("load", [(1, 5, 1, "u"), (1, 0, 2, "u")]))
    machine.run({0: Kill(commits=3)})
    assert set(machine.subjects[0].relations()) == {"m0_dedup_ledger"}

    machine.run()


def test_a_killed_rebuild_of_kept_rows_is_done_again_and_may_move_the_watermark_back(project):
    machine = Machine(project, NO_TRANSACTIONS)
    machine.add_models({0: (Rule(table=True, retention_days=4, keeps=True), Tuning())})
    machine.write(("load", [(1, 0, 1, "u")]))
    machine.run()
    machine.write(("load", [(2, 0, 1, "u")]))
    machine.run(interruptions={0: (10, ("delete", 0))})
    deleted_stamp = machine.subjects[0].published()
    machine.run({0: Kill(commits=4, statements=3)}, FULL_REFRESH)

    machine.run()

    assert "rebuilding, because its last build was interrupted" in project.outcomes[-1][1].log
    assert machine.subjects[0].published() < deleted_stamp


def test_a_table_that_becomes_a_view_sets_no_deleted_row_aside(project):
    machine = Machine(project)
    machine.add_models({0: (Rule(table=True), Tuning())})
    machine.write(("load", [(1, 0, 1, "u"), (2, 0, 1, "u")]))
    machine.run()
    machine.write(("delete", 0))
    machine.change_rules({0: {"table": False}})

    machine.run()

    assert "m0_dedup_set_aside" not in project.engine.relations()


def test_a_kept_row_with_a_null_key_stays_one_row_when_it_is_edited(project):
    machine = Machine(project)
    rule = Rule(table=True, order=("version", "desc"), null_keys="keep", retention_days=4, keeps=True)
    machine.add_models({0: (rule, Tuning())})
    machine.write(("load", [(None, 0, 2, "u"), (None, 0, 2, "u")]))
    machine.run()
    machine.write(("edit", 0, ("version", 3)), ("edit", 1, ("version", 1)))

    machine.run()

    assert project.engine.query("select version from m0 order by 1") == [(1,), (3,)]


def test_a_move_whose_post_hook_failed_is_finished_by_an_audit(project):
    machine = Machine(project, NO_TRANSACTIONS)
    machine.add_models({0: (Rule(table=True, helper_schema="attic"), Tuning(audit_days=1))})
    machine.run()
    machine.write(("load", [(1, 0, 1, "u"), (1, 0, 2, "u")]))
    machine.change_rules({0: {"helper_schema": None}})
    machine.run_with_failing_hooks({0: "in the transaction"})

    machine.run()

    assert not machine.tally["light runs"] and not project.engine.relations("analytics_attic")
