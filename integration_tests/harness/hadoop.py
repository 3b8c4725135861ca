"""Starts the Java programs that `python3 dev.py hadoop` installs, so that they write only in one folder."""

import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from dev import ROOT, VENV

JAVA = VENV / "java8" / "bin" / "java"
JARS = VENV / "jars"
LOG_SETTINGS = """
log4j.rootLogger=INFO, console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.SimpleLayout
"""


def require(config, engine, jars):
    if not (JAVA.exists() and any((JARS / jars).glob("*.jar"))):
        stop = pytest.fail if config.getoption("--require-engines") else pytest.skip
        stop(f"{engine} is not installed; `python3 dev.py hadoop` installs it")


def write_settings(path, settings):
    root = ElementTree.Element("configuration")
    for name, value in settings.items():
        setting = ElementTree.SubElement(root, "property")
        ElementTree.SubElement(setting, "name").text = name
        ElementTree.SubElement(setting, "value").text = str(value)
    ElementTree.ElementTree(root).write(path)


def configure(folder, block_bytes):
    """Hadoop on the local disk, with no server. By default it cuts a file into one split for each block."""
    (folder / "log4j.properties").write_text(LOG_SETTINGS)
    files = {"fs.defaultFS": "file:///", "fs.local.block.size": block_bytes, "hadoop.tmp.dir": folder / "tmp"}
    jobs = {
        "mapreduce.framework.name": "local",
        "mapreduce.jobtracker.staging.root.dir": folder / "staging",
        "mapreduce.client.completion.pollinterval": 100,
    }
    write_settings(folder / "core-site.xml", files)
    write_settings(folder / "mapred-site.xml", jobs)


def java(folder, *jars):
    """The start of a command. The folder is on the class path, where the engines look for their settings."""
    return [
        str(JAVA),
        # The jobs are tiny, so an optimising compiler costs more than it saves.
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        # This file would go to the system's temporary folder, whatever java.io.tmpdir says.
        "-XX:-UsePerfData",
        f"-Djava.io.tmpdir={folder}",
        "-classpath",
        os.pathsep.join(map(str, [folder, *jars])),
    ]


def environment(folder):
    """`python3` is the tests' own, and the locale is ASCII, as it often is on a cluster."""
    return {
        "PATH": os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": str(ROOT / "src"),
        "PYTHONDONTWRITEBYTECODE": "1",
        "TMPDIR": str(folder),
        "LC_ALL": "C",
    }
