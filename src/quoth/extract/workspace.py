"""The hidden directory beside a table, which holds its journal, its corrections and its backups."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from quoth.documents import Document
from quoth.errors import InputError
from quoth.extract.cells import Cell, CellStatus, Correction, Row, RowFile, RowKind, RowStatus
from quoth.extract.corrections import CorrectionStore
from quoth.extract.fields import Fields, deserialize_fields, serialize_fields
from quoth.extract.journal import READER_RESULT, Journal, StoredCell, encode_question
from quoth.extract.tasks import FileState

CORRECTIONS_FILE_NAME = "corrections.sqlite"

_MAX_BACKUP_COUNT = 10


def get_workspace_directory(table_path: Path) -> Path:
    """The directory is hidden, so that its files are never read as documents."""
    return table_path.with_name(f".{table_path.name}.quoth")


class Workspace:
    """The state of the table at `table_path`."""

    def __init__(self, table_path: Path, journal: Journal, store: CorrectionStore) -> None:
        self.table_path = table_path
        self.directory = get_workspace_directory(table_path)
        self.journal = journal
        self.store = store
        self._base_directory = table_path.parent.resolve()

    @cached_property
    def fields(self) -> Fields:
        return deserialize_fields(self.store.get_setting("fields") or [])

    def set_fields(self, fields: Fields) -> None:
        self.store.set_setting("fields", serialize_fields(fields))
        self.fields = fields

    def compute_key(self, path: Path) -> str:
        """The path from the table's directory, which stays valid when both are moved together."""
        absolute_path = Path(os.path.realpath(path.parent), path.name)
        with suppress(ValueError):  # They are on different drives.
            return absolute_path.relative_to(self._base_directory, walk_up=True).as_posix()
        return absolute_path.as_posix()

    def resolve_key(self, key: str) -> Path:
        return Path(os.path.normpath(self._base_directory / key))

    def get_document(self, file: RowFile) -> Document | None:
        return self.journal.get_document(file.journal_key, file.source)

    def list_row_files(self) -> list[RowFile]:
        return [file for file in self.store.list_files() if file.kind != RowKind.EXAMPLE]

    def build_row(self, file: RowFile, *, with_candidates: bool = False) -> Row:
        state = self.journal.get_state(file.journal_key)
        stored_cells = self.journal.get_cells(file.journal_key, with_candidates=with_candidates)
        corrections = self.store.get_corrections(file.key)
        cells = {}
        for name, question in self.fields.items():
            learnt = stored_cells.get((encode_question(question), name))
            stored = learnt or stored_cells.get((encode_question(question), READER_RESULT))
            cells[name] = _build_cell(file, state, stored, corrections.get(name), is_learnt=bool(learnt))
        problems = [state.error] if state and state.error else []
        if file.kind == RowKind.ABSENT or state is None:
            status = RowStatus.ABSENT
        elif not state.is_readable:
            status = RowStatus.UNREADABLE
        else:
            status = RowStatus.PARTLY_READ if state.error else RowStatus.READ
        if stale_names := [name for name, cell in cells.items() if cell.is_stale]:
            problems.append(f"the file changed after these were checked: {', '.join(stale_names)}")
        return Row(file, status, "; ".join(problems), cells)

    @contextmanager
    def lock_results(self) -> Iterator[None]:
        """Hold the lock of a job or of learning, or raise `InputError` if another process has it."""
        try:
            lock = FileLock(self.directory / "lock").acquire(blocking=False)
        except Timeout as error:
            raise InputError(f"{self.table_path}: another run is writing it") from error
        with lock:
            yield

    def create_table_lock(self, *, blocking: bool = True) -> FileLock:
        """The lock for importing the table's edits, and for replacing it."""
        return FileLock(self.directory / "table.lock", blocking=blocking)

    def back_up_files(self, *paths: Path, is_permanent: bool = False) -> Path:
        """Copy those of `paths` that exist to a new directory. Unless permanent, it expires."""
        parent = self.directory / ("replaced" if is_permanent else "backups")
        directory = parent / datetime.now(UTC).strftime("%Y-%m-%dT%H-%M-%S.%fZ")
        directory.mkdir(parents=True, exist_ok=True)
        for path in filter(Path.exists, paths):
            shutil.copy(path, directory)
        for old_directory in [] if is_permanent else sorted(parent.iterdir())[:-_MAX_BACKUP_COUNT]:
            shutil.rmtree(old_directory, ignore_errors=True)
        return directory


@contextmanager
def open_workspace(table_path: Path, *, is_read_only: bool = False) -> Iterator[Workspace]:
    """With `is_read_only`, changes go to a private copy of the corrections, and no directory is created."""
    directory = get_workspace_directory(table_path)
    if not is_read_only:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    journal_path = directory / "journal.sqlite"
    journal = Journal(journal_path, is_temporary=is_read_only and not journal_path.exists())
    with closing(journal.database):
        store = CorrectionStore(directory / CORRECTIONS_FILE_NAME, is_temporary=is_read_only)
        with closing(store.database):
            yield Workspace(table_path, journal, store)


def _build_cell(
    file: RowFile,
    state: FileState | None,
    stored: StoredCell | None,
    correction: Correction | None,
    *,
    is_learnt: bool,
) -> Cell:
    items = correction.items if correction else stored.result.items if stored else ()
    if items:
        status = CellStatus.ANSWERED
    elif correction:
        status = CellStatus.NO_ANSWER
    elif state and not state.is_readable:
        status = CellStatus.UNREADABLE
    elif not state or not stored:
        status = CellStatus.NOT_ASKED
    else:
        status = CellStatus.NOT_IN_READABLE_PART if state.error else CellStatus.NO_ANSWER
    is_opened = not file.content_key.startswith("!")
    return Cell(
        items,
        status,
        stored.result.candidates if stored else (),
        stored.candidate_confidence if stored else 0.0,
        correction,
        is_stale=bool(correction and is_opened and correction.content_key != file.content_key),
        is_learnt=is_learnt and not correction,
    )
