"""Words the library's errors for someone at a shell."""

import re

OUT_OF_MEMORY = (
    "The process ran out of memory. Lower --memory-limit, so that keys go to disk sooner, "
    "or give the process more."
)
# The library's arguments, where its messages name them. A column of the same name would be in quotes.
ARGUMENT = re.compile(r"(?<![\w'/])(memory_limit|spill_dir|flag_column)(?![\w'/])")


def with_flags_named(error: Exception) -> str:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return ARGUMENT.sub(lambda match: "--" + match[0].replace("_", "-"), message)
