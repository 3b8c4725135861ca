"""Damages a project's copy of the package."""

import re


def mutate(project, macro, pattern, replacement):
    """Rewrites part of one macro. It fails if a refactor has left nothing to rewrite."""
    body = re.compile(rf"(\{{%-? macro {macro}\(.*?%\}})(.*?)(\{{%-? endmacro)", re.DOTALL)
    [file] = [file for file in project.package.glob("macros/**/*.sql") if body.search(file.read_text())]
    text = file.read_text()
    start, end = body.search(text).span(2)
    mutant, matches = re.subn(pattern, replacement, text[start:end], flags=re.DOTALL)
    assert matches == 1, f"{macro} has {matches} matches of {pattern}"
    file.write_text(text[:start] + mutant + text[end:])
