"""Load texts, files and directories as documents."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from quoth.documents.discovery import find_files
from quoth.documents.document import Document, Unread
from quoth.documents.options import DEFAULT_OPTIONS, LoadOptions
from quoth.documents.parsers import read_bytes
from quoth.documents.parsers.base import ImageError
from quoth.errors import DocumentError, InputError
from quoth.io.limits import check_byte_count, convert_parse_errors


@dataclass(frozen=True)
class FileContent:
    """A file in memory, such as an upload. `source` is its name, whose suffix selects the parser."""

    source: str
    data: bytes = field(repr=False)


type Source = str | os.PathLike[str] | FileContent | Document


def load(
    sources: Iterable[Source], options: LoadOptions = DEFAULT_OPTIONS, *, raise_if_single: bool = True
) -> tuple[list[Document], list[Unread]]:
    """Read texts, files and directories, and list what could not be read.

    With `raise_if_single`, if `sources` is one file and it is unreadable, its `DocumentError` is raised.
    """
    arguments = [Path(source) if isinstance(source, os.PathLike) else source for source in sources]
    documents: list[Document] = []
    unread: list[Unread] = []
    for source in arguments:
        if isinstance(source, str | Document):
            documents.append(Document(source) if isinstance(source, str) else source)
            continue
        if not isinstance(source, Path | FileContent):
            raise InputError(f"A context is a str, a Path or a Document, not {type(source).__name__}.")
        for file in find_files(source, options) if isinstance(source, Path) else [source]:
            try:
                document, unread_parts = (
                    read_file(file, options)
                    if isinstance(file, Path)
                    else read_bytes(file.data, file.source, options)
                )
            except DocumentError as error:
                if raise_if_single and arguments == [file]:
                    raise
                unread.append(describe_unread(error, is_named=file == source))
            else:
                documents.append(document)
                unread.extend(unread_parts)
    return documents, unread


def describe_unread(error: DocumentError, *, is_named: bool = False) -> Unread:
    """`is_named` is true for a file that the user named, unlike one that was found in a directory."""
    return Unread(error.source, error.cause, is_image=isinstance(error, ImageError) and not is_named)


def read_file(path: Path, options: LoadOptions = DEFAULT_OPTIONS) -> tuple[Document, list[Unread]]:
    """Read a file, and list the parts of it that could not be read."""
    content = read_file_content(path)
    return read_bytes(content.data, content.source, options)


def read_file_content(path: Path) -> FileContent:
    """Read the bytes of a regular file that is within the size limit, without parsing them."""
    try:
        if path.is_dir():
            next(path.iterdir(), None)  # Raises the reason if the directory cannot be listed.
            raise DocumentError(str(path), "it is a directory")
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise DocumentError(str(path), "it is a pipe, socket or device, not a file")
        with convert_parse_errors(str(path)):
            check_byte_count(status.st_size)
        with path.open("rb") as file:
            return FileContent(str(path), file.read())
    except OSError as error:
        raise DocumentError(str(path), f"it cannot be opened ({error.strerror})") from error
