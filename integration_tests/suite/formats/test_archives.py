"""The stored releases are what was released."""

import hashlib
import io
import shutil
import subprocess
import tarfile

import pytest

from harness.project import PACKAGE_PARTS, ROOT
from suite.formats.releases import SHA256, archive_of


def contents(archive):
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        return {member.name: files.extractfile(member).read() for member in files if member.isfile()}


def from_git(commit, paths):
    """An archive of those paths at that commit, or None in a clone that lacks it."""
    if not shutil.which("git"):
        return None
    if subprocess.run(["git", "cat-file", "-e", commit], cwd=ROOT, capture_output=True).returncode:
        return None
    return subprocess.check_output(["git", "-c", "core.autocrlf=false", "archive", commit, *paths], cwd=ROOT)


@pytest.mark.parametrize("commit", SHA256)
def test_an_archive_is_unchanged_and_equals_its_commit_where_git_has_that(commit):
    stored = archive_of(commit).read_bytes()
    assert hashlib.sha256(stored).hexdigest() == SHA256[commit]

    files = contents(stored)
    pages = [name for name in files if name.startswith("docs/")]
    if released := from_git(commit, [*PACKAGE_PARTS, *pages]):
        assert files == contents(released)
