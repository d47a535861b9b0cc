"""From a command's arguments to the inputs of document loading."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from quoth.cli.console import print_error

if TYPE_CHECKING:
    from quoth.documents import FileContent, LoadOptions

STDIN_PATH = Path("-")
SLOW_LOAD_SECONDS = 5


def read_standard_input() -> FileContent:
    """Read at most one byte over the size limit, which is enough for the parser to refuse the input."""
    from quoth.documents import FileContent
    from quoth.documents.parsers import MAX_BYTES

    return FileContent(str(STDIN_PATH), sys.stdin.buffer.read(MAX_BYTES + 1))


def build_load_options(include: list[str] | None, exclude: list[str] | None) -> LoadOptions:
    from quoth.documents import LoadOptions

    return LoadOptions(include=tuple(include or ()), exclude=tuple(exclude or ()))


def suggest_index(paths: Sequence[Path], options: LoadOptions, elapsed_seconds: float) -> None:
    """Print the command that indexes `paths`, if one is a directory and loading them was slow."""
    from quoth.documents.index_scope import INDEX_SUFFIX, is_index_path

    directories = [path for path in paths if path.is_dir()]
    if not directories or elapsed_seconds < SLOW_LOAD_SECONDS:
        return
    index_name = f"{directories[0].resolve().name.lstrip('-') or 'documents'}{INDEX_SUFFIX}"
    arguments = [str(path) for path in paths if path != STDIN_PATH and not is_index_path(path)]
    arguments += [f"--include={pattern}" for pattern in options.include]
    arguments += [f"--exclude={pattern}" for pattern in options.exclude]
    command = shlex.join(["quoth", "index", *arguments, "-o", index_name])
    print_error(
        f"quoth: reading the files took {elapsed_seconds:.0f} seconds. To read them only once, run "
        f"`{command}`, and ask {index_name} instead."
    )
