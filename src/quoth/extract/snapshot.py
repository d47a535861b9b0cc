"""Read the checked cells of any table of Quoth's, without changing it or its stores."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quoth.extract.cells import RowFile
from quoth.extract.fields import deserialize_fields
from quoth.extract.rows import merge_rows
from quoth.extract.table_file import parse_saved_table
from quoth.extract.workspace import Workspace, open_workspace


@contextmanager
def open_snapshot(table_path: Path) -> Iterator[Workspace | None]:
    """Yield a private workspace that has the table's edits, or None if Quoth did not write the table."""
    data = table_path.read_bytes()
    with open_workspace(table_path, is_read_only=True) as workspace:
        written_fields = deserialize_fields(workspace.store.get_setting("written_fields") or [])
        saved = parse_saved_table(data, table_path, workspace.fields, written_fields)
        if saved and not workspace.fields:
            # The fields are needed to parse the `checked` column, so a copy with no stores is parsed twice.
            workspace.set_fields(saved.fields)
            workspace.store.set_setting("lacks_questions", not saved.has_questions)
            saved = parse_saved_table(data, table_path, workspace.fields, written_fields)
        if saved:
            merge_rows(workspace, saved, None, keeps_all=True)
        yield workspace if saved else None


def find_source_path(workspace: Workspace, file: RowFile) -> Path:
    """A row's file: relative to the table, or if the table was moved, as its `file` column has it."""
    path = workspace.resolve_key(file.key)
    return path if path.exists() else Path(file.source)
