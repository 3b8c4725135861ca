"""Listens to what dbt sends for a model."""

import re
from dataclasses import dataclass
from typing import Any

QUOTED = re.compile(r"""(?s)'[^']*'|"[^"]*"|\$\$.*?\$\$|--[^\n]*|/\*.*?\*/""")
UNCOUNTED = {"", "begin", "begin transaction", "commit"}


@dataclass
class Request:
    sql: str
    seconds: float = 0

    @property
    def statements(self) -> int:
        """A request may hold several. BEGIN and COMMIT do not count."""
        if "from duckdb_constraints()" in self.sql:  # dbt-duckdb asks this once a command, not once a model
            return 0
        return sum(part.strip().lower() not in UNCOUNTED for part in QUOTED.sub("", self.sql).split(";"))


class Recorder:
    def __init__(self) -> None:
        self.requests: list[Request] = []

    def __call__(self, event: Any) -> None:
        if event.info.name == "SQLQuery" and event.data.node_info.resource_type == "model":
            self.requests.append(Request(event.data.sql))
        elif event.info.name == "SQLQueryStatus" and event.data.node_info.resource_type == "model":
            self.requests[-1].seconds += event.data.elapsed

    @property
    def statements(self) -> int:
        return sum(request.statements for request in self.requests)
