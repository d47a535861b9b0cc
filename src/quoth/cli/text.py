"""`quoth text`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from quoth.cli.console import print_unread, sanitize_text
from quoth.cli.inputs import STDIN_PATH, read_standard_input
from quoth.errors import InputError


def print_text(path: Annotated[Path, typer.Argument(help="A file, or - for standard input.")]) -> None:
    """Print the text that Quoth reads from a file, which an answer's offsets refer to."""
    from quoth.documents import read_bytes, read_file_content
    from quoth.documents.index_scope import is_index_path

    if is_index_path(path):
        raise InputError(f"{path}: it is an index; pass one of its files")
    content = read_standard_input() if path == STDIN_PATH else read_file_content(path)
    document, unread = read_bytes(content.data, content.source)
    if sys.stdout.isatty():
        print(sanitize_text(document.text).removesuffix("\n"))
    else:  # As bytes, since the stream's encoding and newline translation would shift the offsets.
        sys.stdout.buffer.write(document.text.encode(errors="replace"))
    print_unread(unread)
