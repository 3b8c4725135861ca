"""dbt commands under the tap: one by itself, or two that take turns in this process.

Only one process can open a DuckDB file, and dbt keeps an invocation's state in a few globals. So
each of two invocations gets a thread, only one runs at a time, and its globals are put in place
for its turn.
"""

import threading
from contextlib import contextmanager
from unittest import mock

from dbt import flags
from dbt.adapters.factory import FACTORY
from dbt.task.runnable import GraphRunnableTask
from dbt_common import invocation
from dbt_common.events import event_manager_client
from dbt_common.events.event_manager import EventManager

from suite.proof.tap import tapping

PATIENCE = 600  # seconds; a turn that lasts longer is waiting for a lock of the other invocation
GLOBALS = (
    (FACTORY, "adapters"),
    (event_manager_client, "_EVENT_MANAGER"),
    (flags, "GLOBAL_FLAGS"),
    (invocation, "_INVOCATION_ID"),
)


def attempt(project, taps, arguments):
    outcome = project.attempt(*arguments)
    for name, tap in taps.items():
        assert tap.requests, f"no statement of {name} was seen\n{outcome.log}"
    return outcome


def invoke(project, taps, arguments):
    with tapping(lambda: taps):
        return attempt(project, taps, arguments)


def exchange(values):
    """Puts `values` in dbt's globals, and returns those that were there."""
    present = [getattr(*place) for place in GLOBALS]
    for place, value in zip(GLOBALS, values, strict=True):
        setattr(*place, value)
    return present


class Invocation(threading.Thread):
    """It runs only during `advance`, until one of its taps calls `pause` or the command ends."""

    def __init__(self, project):
        super().__init__(daemon=True)
        self.project, self.taps, self.arguments = project, {}, []
        self.globals = [{}, EventManager(), flags.GLOBAL_FLAGS, None]
        self.go, self.stopped = threading.Semaphore(0), threading.Semaphore(0)
        self.has_turn = self.ended = self.stalled = False
        self.outcome = self.failure = None

    def run(self):
        try:
            self.outcome = attempt(self.project, self.taps, self.arguments)
        except Exception as failure:
            self.failure = failure
        finally:
            self.ended = True
            self.stopped.release()

    def pause(self, stalled=False):
        self.stalled = stalled
        self.stopped.release()
        self.go.acquire()
        self.stalled = False

    def advance(self):
        if self.ended:
            return
        outer = exchange(self.globals)
        self.has_turn = True
        self.go.release() if self.ident else self.start()
        in_time = self.stopped.acquire(timeout=PATIENCE)
        self.has_turn, self.globals = False, exchange(outer)
        assert in_time, "one run waits for the other"
        if self.failure:
            raise self.failure


def submit_and_wait(task, pool, args, callback):
    """Otherwise dbt's main thread would go on queueing models during the other invocation's turn."""
    pool.apply_async(task.call_runner, args=args, callback=callback).wait()


@contextmanager
def two_invocations(project):
    pair = Invocation(project), Invocation(project)
    with (
        mock.patch.object(GraphRunnableTask, "_submit", submit_and_wait),
        tapping(lambda: next(each.taps for each in pair if each.has_turn)),
    ):
        try:
            yield pair
        finally:
            for each in pair:
                while each.ident and not each.ended:
                    each.advance()
