"""Holds a fenced statement between its start, where it reads the ledger, and its commit.

The fence is made to read the table `gate` too, whose values in `x` add up to 3. Hadoop's file system opens a
checksum file beside each data file. Here that is a pipe, and opening a pipe waits for a writer.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def held_at_gate(sender, sql, file):
    """`file` is the gate's. This gives a function that lets `sql` go on, and returns its error, if any."""
    pipe = file.with_name(f".{file.name}.crc")
    pipe.unlink()
    os.mkfifo(pipe)
    gated = sql.replace("(holder = ", "(select sum(x) from gate) = 3 and (holder = ")
    assert gated != sql
    with ThreadPoolExecutor(1) as pool:
        statement = pool.submit(sender.query, gated)
        # This returns once the engine has opened the other end, and its read waits until this end is closed.
        with open(pipe, "wb") as gate:
            pipe.unlink()

            def release():
                assert not statement.done()
                gate.close()
                return statement.exception()

            yield release
