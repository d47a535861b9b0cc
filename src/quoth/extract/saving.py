"""Load a table file, and replace it without losing an edit that was saved meanwhile."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from quoth.errors import InputError, QuothError
from quoth.extract.baseline import encode_row_token, serialize_baseline
from quoth.extract.columns import build_baseline
from quoth.extract.fields import Fields, deserialize_fields, serialize_fields
from quoth.extract.rows import merge_rows
from quoth.extract.table_file import SavedTable, parse_saved_table
from quoth.extract.workspace import Workspace
from quoth.extract.writers import Output, OutputRow, write_json_lines, write_text_table
from quoth.io.atomic import replace_path
from quoth.io.hashing import hash_files

_MAX_WRITE_ATTEMPTS = 5


class TableVersion(NamedTuple):
    """The table file at one moment. `digest` is empty if it is missing.

    `is_pristine` is set if it holds nothing that the stores lack. It is then parsed only for removed fields.
    """

    digest: str = ""
    saved: SavedTable | None = None
    data: bytes = b""
    is_pristine: bool = True


def load_version(workspace: Workspace, known: TableVersion | None = None) -> TableVersion:
    """Read the table, or return `known` if it has not changed. Raise `InputError` if it is not Quoth's."""
    path, store = workspace.table_path, workspace.store
    digest = compute_digest(path)
    if known and digest == known.digest:
        return known
    written_fields = deserialize_fields(store.get_setting("written_fields") or [])
    is_pristine = not digest or store.has_output(digest)
    if not digest or workspace.journal.has_legacy_output(digest):
        return TableVersion(digest)
    if is_pristine and (written_fields.keys() <= workspace.fields.keys() or not store.has_decisions()):
        return TableVersion(digest)
    data = path.read_bytes()
    if not (saved := parse_saved_table(data, path, workspace.fields, written_fields)):
        raise InputError(
            f"{path}: Quoth did not write this file, or its header was removed. Move it, or pass --overwrite."
        )
    return TableVersion(hashlib.sha256(data).hexdigest(), saved, data, is_pristine)


def compute_digest(path: Path) -> str:
    return hash_files([path]) if path.exists() and path.stat().st_size else ""


def compute_signature(path: Path) -> list[int]:
    """A cheap sign that a file has changed. A rename keeps it."""
    status = path.stat() if path.exists() else None
    return [status.st_ino, status.st_size, status.st_mtime_ns] if status else []


def has_outdated_rows(workspace: Workspace, saved: SavedTable) -> bool:
    """Whether `saved` is from before the last write, as when a spreadsheet saves the version it opened."""
    baselines = ((row, workspace.store.get_baseline(row.key, None)) for row in saved.rows if row.key)
    return any(row.token and baseline and baseline[0] != row.token for row, baseline in baselines)


def save_table(workspace: Workspace, imported: TableVersion | None = None) -> None:
    """Import the table's edits, unless it is still the version `imported`, and then replace it."""
    path = workspace.table_path
    staged_path = workspace.directory / f"staged{path.suffix}"
    with workspace.create_table_lock():
        for _ in range(_MAX_WRITE_ATTEMPTS):
            version = load_version(workspace, imported)
            if version is not imported and version.saved:
                merge_rows(workspace, version.saved, None)
            revision = workspace.store.compute_revision()
            try:
                with TemporaryFile("w+", dir=workspace.directory) as baselines:
                    has_removed_fields = _stage_table(workspace, version, staged_path, baselines)
                    if not version.is_pristine:
                        workspace.back_up_files(path)
                    digest = hash_files([staged_path])
                    if compute_digest(path) != version.digest:
                        continue
                    signature = compute_signature(staged_path)
                    replace_path(staged_path, path)
                    is_pristine = version.is_pristine and not has_removed_fields
                    _record_table(workspace, baselines, digest if is_pristine else None)
                    workspace.store.set_setting("imported_signature", signature)
                    workspace.store.set_setting("written_revision", revision)
                    return
            except OSError as error:
                hint = "Close it in other programs, then" if isinstance(error, PermissionError) else "Then"
                raise QuothError(
                    f"{path}: it cannot be written ({error.strerror}). "
                    f"The answers and corrections are saved. {hint} run the same command to resume."
                ) from error
    raise QuothError(f"{path}: another program keeps changing it. Close it, then run the same command.")


def _stage_table(workspace: Workspace, version: TableVersion, path: Path, baselines: IO[str]) -> bool:
    """Write the table to `path`, and each row's baseline to `baselines`. Return if it has removed fields."""
    saved, suffix, files = version.saved, path.suffix.lower(), workspace.list_row_files()
    saved_rows = {row.key: row for row in saved.rows} if saved else {}
    removed_fields = _find_removed_fields(workspace, saved)

    def generate_rows() -> Iterator[OutputRow]:
        for file in files:
            row = workspace.build_row(file)
            baseline = build_baseline(row, workspace.fields, suffix)
            token = encode_row_token(baseline)
            print(json.dumps([file.key, token, serialize_baseline(baseline)]), file=baselines)
            corrections = workspace.store.get_corrections(file.key) if removed_fields else {}
            removed = {name: correction.items for name, correction in corrections.items()}
            yield OutputRow(row, token, saved_rows.get(file.key), removed)

    output = Output(workspace.fields, removed_fields, generate_rows(), saved)
    path.unlink(missing_ok=True)
    if suffix == ".xlsx":
        from quoth.extract.workbook import update_workbook, write_workbook

        if saved and saved.sheet_name and not version.is_pristine:
            update_workbook(path, output, saved, version.data)
        else:
            write_workbook(path, output, len(files))
    else:
        (write_json_lines if suffix == ".jsonl" else write_text_table)(path, output)
    baselines.flush()
    return bool(removed_fields)


def _find_removed_fields(workspace: Workspace, saved: SavedTable | None) -> Fields:
    """The table's fields that are no longer asked but have corrections. They become user columns."""
    if not saved or saved.fields.keys() <= workspace.fields.keys():
        return {}
    store = workspace.store
    corrected = {name for key in store.list_decided_keys() for name in store.get_corrections(key)}
    return {name: saved.fields[name] for name in saved.fields if name in corrected - workspace.fields.keys()}


def _record_table(workspace: Workspace, baselines: IO[str], pristine_digest: str | None) -> None:
    """Record a table after its rename. After a kill before this, its tokens alone describe it."""
    store = workspace.store
    baselines.seek(0)
    with store.database.begin_transaction():
        for line in baselines:
            store.set_baseline(*json.loads(line), is_written=True)
        store.prune_baselines()
        store.set_setting("written_fields", serialize_fields(workspace.fields))
        if pristine_digest:
            store.add_output(pristine_digest)
