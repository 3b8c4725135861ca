"""Calls the operations in the package's macros/commands, and reads their answers."""

import json
import subprocess
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import click

ANSWER = "dbt-dedup answer 1: "


class DbtFailed(click.ClickException):
    """The message ends with what dbt said."""


@dataclass(frozen=True)
class Dbt:
    program: str
    flags: Sequence[str]

    def ask(self, operation: str, **arguments: object) -> Any:
        answers = list(self._answers(operation, arguments))
        if not answers:
            raise DbtFailed("dbt gave no answer. Install the same release of the package and of dbt-dedup.")
        return answers[0]

    def ask_about_each(
        self, operation: str, subjects: Sequence[object], **arguments: object
    ) -> Iterator[Any]:
        """For each subject its answer, or the `DbtFailed` with which dbt stopped at it."""
        waiting = deque(subjects)
        while waiting:
            try:
                for answer in self._answers(operation, {"subjects": list(waiting), **arguments}):
                    waiting.popleft()
                    yield answer
            except DbtFailed as failure:
                if not waiting:
                    raise
                waiting.popleft()
                yield failure
            else:
                if waiting:
                    raise DbtFailed("dbt ended before it had given all its answers.")

    def selected_models(self, selection: Sequence[str]) -> set[str]:
        """The unique ids of the models that dbt's flags in `selection` name."""
        output = ["--output", "json", "--output-keys", "unique_id"]
        lines = self._lines("ls", "--resource-type", "model", *output, *selection)
        return {json.loads(line)["unique_id"] for line in lines if line.startswith("{")}

    def _answers(self, operation: str, arguments: dict[str, object]) -> Iterator[Any]:
        given = json.dumps(arguments, ensure_ascii=False)
        for line in self._lines("run-operation", f"dbt_dedup.{operation}", "--args", given):
            if line.startswith(ANSWER):
                yield json.loads(line.removeprefix(ANSWER))

    def _lines(self, *arguments: str) -> Iterator[str]:
        """What dbt prints. It writes no artifacts, so those of the user's last build stay."""
        command = [
            self.program,
            *arguments,
            *self.flags,
            "--quiet",
            "--log-format",
            "text",
            "--no-write-json",
        ]
        said = []
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
        ) as process:
            try:
                for line in process.stdout or ():
                    if not line.startswith(ANSWER):
                        said.append(click.unstyle(line))
                    yield line
            except BaseException:
                process.terminate()
                raise
        if process.returncode:
            raise DbtFailed(f"dbt failed:\n{''.join(said).strip()}")
