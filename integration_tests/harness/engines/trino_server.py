"""Starts Trino's processes on loopback. As a program, it runs one server until it is interrupted."""

import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from dev import VENV
from trino.dbapi import connect
from trino.exceptions import Error

from harness.engines.base import Unavailable, free_port

HOST, CATALOG = "127.0.0.1", "lake"
PREFIX = VENV / "trino"
LONG_LIFE = ("-Xmx3G", "-XX:+UseParallelGC")
# In a few minutes of tiny queries, the optimising compiler costs more than it saves.
QUICK_START = (*LONG_LIFE, "-XX:TieredStopAtLevel=1")


@dataclass
class Cluster:
    port: int
    lake: Path  # the folder of the catalog's files
    workers: list  # their processes


def installation():
    folder = PREFIX / "opt" / "trino-server"
    if not folder.exists():
        raise Unavailable("Trino is not installed (`python3 dev.py trino` installs it)")
    return folder


def write_properties(path, properties):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))


@contextmanager
def node(home, lake, java_options, settings):
    """One process, with no plugin but Iceberg's."""
    trino = installation()
    common = {
        "node.environment": "test",
        "node.id": home.name,
        "node.bind-ip": HOST,
        "node.internal-address": HOST,
        "http-server.log.enabled": "false",
        # Trino goes over the finished tasks that it remembers five times a second.
        "task.info.max-age": "30s",
        "query.max-length": "100000000",  # for `insert_many`
    }
    catalog = {
        "connector.name": "iceberg",
        "iceberg.catalog.type": "TESTING_FILE_METASTORE",
        "hive.metastore.catalog.dir": lake.as_uri(),
    }
    write_properties(home / "etc/config.properties", {**common, **settings})
    write_properties(home / f"etc/catalog/{CATALOG}.properties", catalog)
    (home / "plugin").mkdir()
    (home / "plugin/iceberg").symlink_to(trino / "plugin/iceberg")
    options = [*java_options, "-XX:ReservedCodeCacheSize=512M", "-Djdk.attach.allowAttachSelf=true"]
    program = ["-cp", f"{trino}/lib/*", "-Dconfig=etc/config.properties", "io.trino.server.TrinoServer"]
    with open(home / "log", "w") as log:
        command = [PREFIX / "bin/java", *options, *program]
        process = subprocess.Popen(command, cwd=home, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def await_nodes(port, processes, directory):
    count = "select count(*) from system.runtime.nodes where state = 'active'"
    for _ in range(600):
        if any(process.poll() is not None for process in processes):
            break
        with suppress(Error):
            cursor = connect(HOST, port, "builder", max_attempts=1).cursor()
            if cursor.execute(count).fetchall() == [[len(processes)]]:
                return
        time.sleep(1)
    logs = "\n".join(log.read_text()[-3000:] for log in directory.glob("*/log"))
    raise RuntimeError(f"Trino did not start:\n{logs}")


@contextmanager
def cluster(directory, workers=0, port=None, java_options=QUICK_START, settings=None):
    """A coordinator, which does the work itself unless it has `workers`."""
    port, lake = port or free_port(), directory / "lake"
    lake.mkdir()
    shared = {"discovery.uri": f"http://{HOST}:{port}", **(settings or {})}
    own = {"coordinator": "true", "node-scheduler.include-coordinator": str(not workers).lower()}
    with ExitStack() as stack:

        def launch(name, port, role):
            properties = {**shared, **role, "http-server.http.port": port}
            return stack.enter_context(node(directory / name, lake, java_options, properties))

        coordinator = launch("coordinator", port, own)
        others = [launch(f"worker{n}", free_port(), {"coordinator": "false"}) for n in range(workers)]
        await_nodes(port, [coordinator, *others], directory)
        yield Cluster(port, lake, others)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="dedup_trino_") as folder,
        cluster(Path(folder), 0, int(sys.argv[1]) if sys.argv[1:] else None, LONG_LIFE) as running,
    ):
        print(f"export DEDUP_TRINO_PORT={running.port}", flush=True)
        signal.pause()
