"""The command dbt-dedup. It reaches a warehouse only through the user's own dbt."""

import sys


def main() -> None:
    try:
        from .commands import cli
    except ModuleNotFoundError as error:
        sys.exit(f"dbt-dedup needs {error.name}. Install it with its extra: pip install './dbt_dedup[cli]'")
    cli()
