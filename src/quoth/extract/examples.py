"""The table of `--examples`: a `file` column, and a column of right answers for each field."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from quoth.errors import InputError
from quoth.extract.cells import Correction, ExtractedAnswer, Items, Origin, RowFile, RowKind
from quoth.extract.checking import get_original, save_correction, save_reset, split_items
from quoth.extract.columns import PLACEHOLDERS, join_lines
from quoth.extract.fields import Fields, find_renames
from quoth.extract.snapshot import find_source_path, open_snapshot
from quoth.extract.workspace import Workspace
from quoth.io.json import iter_json_values
from quoth.io.tables import find_header, normalize_header, read_table, unescape_formula
from quoth.text.formatting import format_truncated_list

_FILE_HEADERS = ("file", "files", "filename", "file_name", "path", "document")


class ExampleRow(NamedTuple):
    path: Path
    cells: dict[str, Items]


def read_examples(path: Path, fields: Fields, run_paths: Sequence[Path]) -> list[ExampleRow]:
    """Read a table of the user's, or the checked cells of one of Quoth's."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such table of examples")
    entries = _read_checked_cells(path, fields)
    if entries is None:
        entries = _read_plain_table(path, fields)
    paths_by_name = defaultdict(list)
    for run_path in run_paths:
        for name in {run_path.name.casefold(), run_path.stem.casefold()}:
            paths_by_name[name].append(run_path)
    rows = [(source, _find_file(source, path, paths_by_name), cells) for source, cells in entries]
    if missing := [source for source, file_path, _ in rows if not file_path]:
        message = format_truncated_list("these files were not found", missing)
        raise InputError(f"{path}: {message}. Give each one's path from the table's directory.")
    if not rows:
        raise InputError(f"{path}: it has no example rows")
    return [ExampleRow(file_path, cells) for _, file_path, cells in rows if file_path]


def save_examples(workspace: Workspace, examples: Sequence[ExampleRow]) -> None:
    """Save the examples as corrections. One that the user made in the table or in a review stays."""
    files = {file.key: file for file in workspace.store.list_files()}
    cells_by_key: dict[str, dict[str, Items]] = {
        key: {} for key, file in files.items() if file.kind == RowKind.EXAMPLE
    }
    for example in examples:
        cells_by_key.setdefault(workspace.compute_key(example.path), {}).update(example.cells)
    with workspace.store.database.begin_transaction():
        for key, cells in cells_by_key.items():
            _save_row(workspace, files[key], cells)


def _save_row(workspace: Workspace, file: RowFile, example_cells: dict[str, Items]) -> None:
    for name, cell in workspace.build_row(file, with_candidates=True).cells.items():
        previous, items = cell.correction, example_cells.get(name)
        if previous and previous.origin != Origin.EXAMPLES:
            continue
        if items is None:
            if previous and file.kind == RowKind.EXAMPLE:
                save_reset(workspace, file, name, Origin.EXAMPLES)
        elif not previous or [item.text for item in previous.items] != [item.text for item in items]:
            correction = Correction(items, file.content_key, get_original(cell), Origin.EXAMPLES)
            save_correction(workspace, file, name, correction, cell.candidates)


def _read_checked_cells(path: Path, fields: Fields) -> list[tuple[str, dict[str, Items]]] | None:
    with open_snapshot(path) as workspace:
        if not workspace:
            return None
        renames, entries = find_renames(workspace.fields, fields), []
        for file in workspace.list_row_files():
            cells = {
                renames.get(name, name): cell.items
                for name, cell in workspace.build_row(file).cells.items()
                if cell.is_checked and not cell.is_stale and renames.get(name, name) in fields
            }
            entries += [(str(find_source_path(workspace, file)), cells)] if cells else []
    if not entries:
        raise InputError(
            f"{path}: none of its cells for these questions is checked. "
            "Correct them, or write 'all' in the column 'checked' of each row that is right."
        )
    return entries


def _read_plain_table(path: Path, fields: Fields) -> list[tuple[str, dict[str, Items]]]:
    header, *rows = _read_json_rows(path) if path.suffix.lower() in (".jsonl", ".json") else _read_rows(path)
    header = list(map(unescape_formula, header))
    names = list(map(normalize_header, header))
    columns = {}
    for name, question in fields.items():
        matches = [index for index, cell in enumerate(header) if cell.strip() == name]
        matches += [
            names.index(alias) for alias in map(normalize_header, (name, question.text)) if alias in names
        ]
        if matches:
            columns[name] = matches[0]
    if not columns or not _has_file_column(names):
        raise InputError(
            f"{path}: it needs a column 'file', and a column for one or more of: {', '.join(fields)}"
        )
    file_index = next(names.index(name) for name in _FILE_HEADERS if name in names)
    return [
        (
            unescape_formula(row[file_index]).strip(),
            {
                name: tuple(
                    map(ExtractedAnswer, split_items(unescape_formula(row[index]), fields[name].field_type))
                )
                for name, index in columns.items()
                if row[index] not in PLACEHOLDERS.values()
            },
        )
        for row in rows
        if row[file_index].strip() and row != header
    ]


def _has_file_column(names: list[str]) -> bool:
    return not set(names).isdisjoint(_FILE_HEADERS)


def _read_rows(path: Path) -> list[list[str]]:
    rows = read_table(path, _has_file_column)
    return rows[find_header(rows, _has_file_column) or 0 :] or [[]]


def _read_json_rows(path: Path) -> list[list[str]]:
    """Read flat objects. A key that an object lacks is not an example, and null means "not stated"."""
    values = iter_json_values(path.read_bytes(), str(path))
    records: list[Any] = [
        record for value in values for record in (value if isinstance(value, list) else [value])
    ]
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path}: each line must be an object with the key 'file' and a key for each field")
    header = list(dict.fromkeys(key for record in records for key in record))
    absent = next(iter(PLACEHOLDERS.values()))

    def format_value(value: object) -> str:
        return (
            join_lines(map(str, value)) + "\n"
            if isinstance(value, list)
            else ""
            if value is None
            else str(value)
        )

    return [header, *([format_value(record.get(key, absent)) for key in header] for record in records)]


def _find_file(source: str, table_path: Path, paths_by_name: dict[str, list[Path]]) -> Path | None:
    """Look for `source` as a path from the table or the working directory, then by name, in the run first."""
    parts = PurePath(source.replace("\\", "/").casefold()).parts
    run_paths = paths_by_name.get(parts[-1], []) if parts else []
    for path in (table_path.parent / source, Path(source)):
        if os.path.isfile(path):  # noqa: PTH113
            return next(
                (run_path for run_path in run_paths if run_path.exists() and path.samefile(run_path)), path
            )
    if not run_paths and len(parts) == 1:
        run_paths = [path for path in table_path.parent.glob("*/*") if path.name.casefold() == parts[0]]
    elif len(run_paths) > 1:
        suffix = parts[:-1]
        matches = [
            path
            for path in run_paths
            if PurePath(str(path.parent.absolute()).casefold()).parts[-len(suffix) :] == suffix
        ]
        run_paths = matches or run_paths
    if len(run_paths) > 1:
        raise InputError(
            f"{table_path}: '{source}' may be {run_paths[0]} or {run_paths[1]}. Add its directory."
        )
    return run_paths[0] if run_paths else None
