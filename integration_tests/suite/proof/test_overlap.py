"""Of two runs that overlap, the later wins."""

import pytest

from suite.proof.machine import Machine, Race
from suite.proof.modes import NO_TRANSACTIONS, TRANSACTIONS
from suite.proof.rule import Rule, Tuning
from suite.proof.verdict import STAGE_IS_ANOTHERS

BEFORE_THE_COUNT_IS_WRITTEN = 5
AFTER_STAGING = 13


@pytest.mark.parametrize("mode", [TRANSACTIONS, NO_TRANSACTIONS], ids=str)
def test_a_run_that_wakes_after_a_change_of_rule_says_that_it_was_overtaken(project, mode):
    machine = Machine(project, mode)
    machine.add_models({0: (Rule(), Tuning()), 1: (Rule(table=True), Tuning())})
    machine.write(("load", [(1, 5, 1, "u")]))
    machine.run()
    machine.write(("load", [(1, 0, 2, "u")]))

    race = Race(BEFORE_THE_COUNT_IS_WRITTEN, change={"order": ("_ingested_at", "asc")})
    machine.overlap({0: race, 1: race})

    assert machine.tally["runs that gave way"] == 2
    assert [project.engine.rows(name, "version") for name in ("m0", "m1")] == [[(1,)], [(1,)]]


def test_a_run_that_wakes_to_the_stage_of_a_later_one_stops_and_harms_nobody(project):
    """The later run resumes the earlier one's work, and for that stages other columns."""
    machine = Machine(project)
    machine.add_models({0: (Rule(), Tuning())})
    machine.write(("load", [(1, 0, 1, "u"), (1, 0, 2, "u")], 1))
    machine.run()
    machine.write(("load", [(1, 0, 3, "u")], 9))

    machine.overlap({0: Race(AFTER_STAGING, second_stall=AFTER_STAGING)})

    assert any(STAGE_IS_ANOTHERS.search(outcome.log) for _, outcome in project.outcomes)
    assert project.engine.rows("m0", "version") == [(3,)]
