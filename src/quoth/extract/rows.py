"""Match the rows of a saved table, the stored rows and the files of a run."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from quoth.extract.cells import RowFile, RowKind, RowStatus
from quoth.extract.edits import import_edits
from quoth.extract.table_file import SavedRow, SavedTable
from quoth.extract.workspace import Workspace


def identify_rows(workspace: Workspace, table: SavedTable, run_files: Iterable[RowFile] = ()) -> None:
    """Set each row's `key`. A later copy of a row is the user's own."""
    aliases = workspace.store.get_aliases()
    keys_by_source = {file.source: file.key for file in (*run_files, *workspace.list_row_files())}
    seen_keys: set[str | None] = set()
    for row in table.rows:
        key = (
            row.baseline.key if row.baseline else keys_by_source.get(row.source) or _infer_key(workspace, row)
        )
        key = aliases.get(key, key) if key else None
        row.key = None if key in seen_keys else key
        seen_keys.add(key)


def merge_rows(
    workspace: Workspace,
    table: SavedTable | None,
    run_files: Sequence[RowFile] | None,
    *,
    keeps_all: bool = False,
) -> None:
    """Store the rows of the next table, and import the edits of `table`.

    The rows are `run_files`, or for None the stored ones, and any others that hold the user's work.
    With `keeps_all`, no row of `table` is dropped.
    """
    store = workspace.store
    with store.database.begin_transaction():
        stored_files = store.list_files()
        if run_files is None:
            run_files = [file for file in stored_files if file.kind != RowKind.ABSENT]
        if table:
            identify_rows(workspace, table, run_files)
        previous = _list_previous_files(
            table, [file for file in stored_files if file.kind != RowKind.EXAMPLE]
        )
        moves = _find_moves(workspace, previous, [file for file in run_files if file.kind == RowKind.LISTED])
        for old_key, key in moves.items():
            store.move_key(old_key, key)
        run_keys = {file.key for file in run_files}
        for old_key in run_keys.intersection(store.get_aliases()):
            store.delete_alias(old_key)
        previous = [replace(file, key=moves.get(file.key, file.key)) for file in previous]
        previous_keys = {file.key for file in previous}
        # An example that already has a row stays in the table.
        files = [
            replace(file, kind=RowKind.ABSENT)
            if file.kind == RowKind.EXAMPLE and file.key in previous_keys
            else file
            for file in run_files
        ]
        absent_files = [replace(file, kind=RowKind.ABSENT) for file in previous if file.key not in run_keys]
        store.set_files([*files, *absent_files])
        if table:
            identify_rows(workspace, table, run_files)
            import_edits(workspace, table)
        annotated_keys = (
            {row.key for row in table.rows if keeps_all or row.user_values or table.has_formulas}
            if table
            else ()
        )
        files += [
            file for file in absent_files if file.key in annotated_keys or store.get_corrections(file.key)
        ]
        store.set_files(_order_files(files, [file.key for file in previous], is_saved=table is not None))


def _infer_key(workspace: Workspace, row: SavedRow) -> str | None:
    """The key of a row of an earlier format, whose `file` is relative to an unknown working directory."""
    if not row.source or "\0" in row.source or row.values.get("status") not in RowStatus:
        return None
    legacy_result = workspace.journal.find_legacy_result(row.source)
    paths = [
        *(legacy_result[:1] if legacy_result else ()),
        Path(row.source),
        workspace.resolve_key(row.source),
    ]
    return workspace.compute_key(next(filter(Path.exists, paths), paths[-1]))


def _list_previous_files(table: SavedTable | None, stored_files: list[RowFile]) -> list[RowFile]:
    if not table:
        return stored_files
    stored = {file.key: file for file in stored_files}
    return [
        stored.get(row.key) or RowFile(row.key, row.source, row.baseline.content_key if row.baseline else "")
        for row in table.rows
        if row.key
    ]


def _find_moves(workspace: Workspace, previous: list[RowFile], run_files: list[RowFile]) -> dict[str, str]:
    """Map the keys of rows whose file or table has moved to the keys of their files in this run."""
    previous_keys, run_keys = {file.key for file in previous}, {file.key for file in run_files}
    orphans = [file for file in previous if file.key not in run_keys]
    new_files = [file for file in run_files if file.key not in previous_keys]
    moves: dict[str, str] = {}

    def list_identities(file: RowFile, *, is_orphan: bool) -> list[object]:
        is_missing = not is_orphan or not workspace.resolve_key(file.key).exists()
        return [
            (file.content_key, file.source),
            (file.content_key, PurePath(file.key).name),
            file.content_key,
            file.source if is_missing else None,
        ]

    if orphans and new_files:
        old_identities = {file.key: list_identities(file, is_orphan=True) for file in orphans}
        new_identities = {file.key: list_identities(file, is_orphan=False) for file in new_files}
        for level in range(len(old_identities[orphans[0].key])):
            keys_by_identity = defaultdict(list)
            for key, identities in reversed(new_identities.items()):
                keys_by_identity[identities[level]].append(key)
            for old_key, identities in old_identities.items():
                if old_key not in moves and (keys := keys_by_identity.get(identities[level])):
                    moves[old_key] = keys.pop()
                    del new_identities[moves[old_key]]
    return moves


def _order_files(files: list[RowFile], previous_keys: list[str], *, is_saved: bool) -> list[RowFile]:
    """Keep the order of a table that its user has sorted, with new files at the end."""
    positions = {key: position for position, key in enumerate(previous_keys)}
    listed = [positions[file.key] for file in files if file.key in positions and file.kind == RowKind.LISTED]
    if not is_saved or listed == sorted(listed):
        return files
    return sorted(files, key=lambda file: positions.get(file.key, len(positions)))
