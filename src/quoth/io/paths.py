"""Validation of output paths, which runs before the long job that produces the output."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from quoth.errors import InputError


def validate_empty_directory(path: Path, pattern: str = "*") -> None:
    """Raise `InputError` if `path` is a file, or a directory with an entry that matches `pattern`."""
    if path.is_file() or any(path.glob(pattern)):
        raise InputError(f"{path} already holds other files. Choose a new or empty directory.")


def validate_output_path(path: Path, input_paths: Iterable[Path], suffixes: tuple[str, ...]) -> None:
    """Raise `InputError` unless `path` is writable, has one of `suffixes` and is none of `input_paths`."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in input_paths):
        raise InputError(f"{path}: it is also an input, and would be overwritten; choose another name")
    if (path.exists() and not path.is_file()) or path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the output must be a file whose name ends in {' or '.join(suffixes)}")
    directory = next(parent for parent in path.absolute().parents if parent.exists())
    if not directory.is_dir() or not os.access(directory, os.W_OK):
        raise InputError(f"{path}: {directory} is not a writable directory")


def validate_replaceable(path: Path, is_own_output: Callable[[Path], bool]) -> None:
    """Raise `InputError` if `path` has content that `is_own_output` does not recognize."""
    if path.exists() and path.stat().st_size and not is_own_output(path):
        raise InputError(
            f"{path}: Quoth did not write this file, or it was edited since. Move it, or pass --overwrite."
        )
