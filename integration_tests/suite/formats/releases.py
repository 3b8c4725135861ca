"""Earlier releases of the package. Each is stored beside this file, so that no test needs git's history.

To add one, and never to change one:

    git archive COMMIT dbt_project.yml macros models seeds tests | xz > release_COMMIT.tar.xz
"""

import tarfile
from pathlib import Path

FIRST = "e9ed9e4"  # wrote format 1 of the ledger
COARSE_HASHES = "42f8aa2"  # its checksums missed some edits
UNMARKED_KEPT_ROWS = "98af04e"  # its kept helpers do not say whose they are. It has docs/engines.md too.
FIRST_ON_SPARK = "f4b4714"
SHA256 = {
    FIRST: "9f87d73aace728e0fe5b2d87f44d49e117e3b5de036a7c702e463e2ec17cb6f0",
    COARSE_HASHES: "3d1c67039b703bf11f90a2e03e01d401adebb8a759b54eceab491d4a69b9c769",
    UNMARKED_KEPT_ROWS: "2a9e89afc9eecc8ec221c299ca0a8ba468e1f6908f3611514b2aba02e1854a5d",
    FIRST_ON_SPARK: "e7ff88cb27335a2609f147137fb2802bbd162a85419cfe8d3b100bb0da265cef",
}


def archive_of(commit):
    return Path(__file__).with_name(f"release_{commit}.tar.xz")


def unpack(commit, folder):
    with tarfile.open(archive_of(commit)) as files:
        files.extractall(folder, filter="data")
    return folder
