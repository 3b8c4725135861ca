"""Starts Spark's Thrift server on loopback, with Delta. As a program, it runs until it is interrupted."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from dev import VENV, python_of

from harness.engines.base import Unavailable, free_port
from harness.engines.spark import require_java

HOST = "127.0.0.1"
JARS = VENV / "jars" / "delta"
LONG_LIFE = ("-XX:+UseParallelGC", "-XX:ReservedCodeCacheSize=512M")
# In a few minutes of tiny queries, the optimising compiler costs more than it saves.
QUICK_START = (*LONG_LIFE, "-XX:TieredStopAtLevel=1")
DELTA = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
# The defaults are for a cluster: with them, reading a table's log takes 50 tasks.
TWO_CORES = {
    "spark.sql.shuffle.partitions": "2",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "2",
}
# dbt opens a connection for each model, and each would compile Spark's generated code again.
SHARED_CODE = {"spark.sql.artifact.isolation.enabled": "false", "spark.sql.codegen.cache.maxEntries": "5000"}


def installation():
    require_java()
    if not python_of("spark").exists() or not JARS.exists():
        raise Unavailable("Spark with Delta is not installed (`python3 dev.py spark` installs it)")
    return next((VENV / "spark").glob("**/site-packages/pyspark"))


def await_port(port, process, log):
    while process.poll() is None:
        with suppress(OSError), socket.create_connection((HOST, port), timeout=1):
            return
        time.sleep(0.5)
    raise RuntimeError(f"Spark did not start:\n{log.read_text()[-3000:]}")


@contextmanager
def server(directory, port=None, java_options=QUICK_START, settings=None):
    """Gives its port. Its tables are in `directory / "warehouse"`."""
    home, port, log = installation(), port or free_port(), directory / "log"
    (directory / "scratch").mkdir()
    own = {
        "spark.master": "local[4]",  # a test may hold a task at a gate, while other tasks must go on
        "spark.default.parallelism": "2",
        "spark.driver.host": HOST,
        "spark.driver.memory": "4g",
        "spark.driver.extraClassPath": f"{JARS}/*",
        "spark.driver.extraJavaOptions": " ".join([*java_options, f"-Djava.io.tmpdir={directory}/scratch"]),
        "spark.ui.enabled": "false",
        "spark.log.level": "ERROR",
        "spark.sql.warehouse.dir": directory / "warehouse",
        "spark.sql.session.timeZone": "UTC",
        "spark.hadoop.hive.server2.thrift.bind.host": HOST,
        "spark.hadoop.hive.server2.thrift.port": port,
        "spark.hadoop.hive.server2.enable.doAs": "false",
        "spark.hadoop.hive.exec.scratchdir": directory / "scratch" / "hive",
        "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
    }
    chosen = {**own, **DELTA, **TWO_CORES, **SHARED_CODE, **(settings or {})}
    options = [f"--conf={name}={value}" for name, value in chosen.items()]
    program = ["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal"]
    variables = {**os.environ, "SPARK_HOME": str(home), "SPARK_LOCAL_IP": HOST}
    with log.open("w") as output:
        command = [home / "bin" / "spark-submit", *options, *program]
        process = subprocess.Popen(command, cwd=directory, env=variables, stdout=output, stderr=output)
    try:
        await_port(port, process, log)
        yield port
    finally:
        process.kill()
        process.wait()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="dedup_spark_") as folder,
        server(Path(folder), int(sys.argv[1]) if sys.argv[1:] else None, LONG_LIFE) as running,
    ):
        print(f"export DEDUP_SPARK_PORT={running}", flush=True)
        signal.pause()
