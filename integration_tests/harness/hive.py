"""Runs scripts on Hive on Tez, in local mode. Hive is slow to start, so one process runs them all."""

import subprocess
from pathlib import Path

from harness import hadoop

TEZ = {
    "tez.local.mode": "true",
    "tez.local.mode.without.network": "true",
    "tez.runtime.optimize.local.fetch": "true",
    "tez.ignore.lib.uris": "true",
    "tez.am.webservice.enable": "false",
}
HIVE = {
    "hive.execution.engine": "tez",
    "hive.server2.enable.doAs": "false",
    "hive.metastore.schema.verification": "false",
    "datanucleus.schema.autoCreateAll": "true",
    "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
}
FOLDER_SETTINGS = [
    "tez.staging-dir",
    "hive.exec.scratchdir",
    "hive.metastore.warehouse.dir",
    "hive.query.results.cache.directory",
    "hive.user.install.directory",
]


def run_scripts(folder, scripts):
    """Run {name: script} on one connection. Each leaves NAME.out or NAME.error, beside hive.log."""
    settings = {**TEZ, **HIVE, **{name: folder / name for name in FOLDER_SETTINGS}}
    hadoop.write_settings(folder / "hive-site.xml", settings)
    hadoop.write_settings(folder / "tez-site.xml", settings)
    for name, script in scripts.items():
        (folder / f"{name}.sql").write_text(script, encoding="utf-8")

    source = Path(__file__).with_name("HiveScripts.java")
    subprocess.run([hadoop.JAVA.with_name("javac"), "-J-XX:-UsePerfData", "-d", folder, source], check=True)
    # hive-exec comes first, since other jars hold different versions of some of its classes.
    jars = sorted((hadoop.JARS / "tez").glob("*.jar"), key=lambda jar: ("hive-exec" not in jar.name, jar))
    done = subprocess.run(
        [*hadoop.java(folder, *jars), "HiveScripts", *scripts],
        cwd=folder,
        env=hadoop.environment(folder),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    (folder / "hive.log").write_text(done.stdout, encoding="utf-8")
    assert done.returncode == 0, done.stdout[-5000:]
