"""Each known way to lose a row is closed, and the machine notices when a guard of kept rows is taken out."""

import pytest

from suite.proof.losses import LOSSES
from suite.proof.modes import TRANSACTIONS
from suite.proof.mutants import mutate
from suite.proof.search import Fault, play

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", LOSSES)
def test_no_row_is_lost_after(project, name):
    play(project, TRANSACTIONS, LOSSES[name])


@pytest.mark.parametrize(
    ("mutation", "name", "symptom"),
    [
        pytest.param(
            ("_pinned_in", r"\A.*\Z", "{{ return('1 = 0') }}"),
            "another key for longer than retention",
            "'lost'",
            id="pinning",
        ),
        pytest.param(
            ("_keeper_at", r"made_here\[-1\]\.owner == ours\.owner", "true"),
            "another model at the helpers of a dropped table",
            "its twin shows",
            id="the owner's mark",
        ),
        pytest.param(
            ("_unkept_rows", r"\A", "{{ return(none) if kept }}"),
            "a helper that is older than the table",
            "'lost'",
            id="adoption beside a helper",
        ),
        pytest.param(
            ("_homes_with", r"\A", "{{ return([]) if suffix == '_dedup_kept' }}"),
            "a lost ledger and a new helper_schema",
            "'lost'",
            id="the search for kept rows",
        ),
    ],
)
def test_the_machine_finds_a_fault_without(project, mutation, name, symptom):
    mutate(project, *mutation)

    with pytest.raises(Fault, match=symptom):
        play(project, TRANSACTIONS, LOSSES[name])
