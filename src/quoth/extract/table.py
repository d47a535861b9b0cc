"""`Table`, through which a review reads and corrects the output of `extract`."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import Timeout

from quoth.answers import build_answer
from quoth.documents import Document, read_file_content
from quoth.errors import DocumentError, InputError, QuothError
from quoth.extract.cells import (
    Cell,
    CellStatus,
    Correction,
    ExtractedAnswer,
    Items,
    Origin,
    Row,
    RowFile,
    RowKind,
)
from quoth.extract.checking import (
    Entry,
    UnparsedValueError,
    get_original,
    locate_item,
    save_correction,
    save_reset,
    split_items,
)
from quoth.extract.corrections import Decision
from quoth.extract.fields import Fields
from quoth.extract.learning import LearningResult, learn_fields
from quoth.extract.rows import merge_rows
from quoth.extract.saving import compute_signature, has_outdated_rows, load_version, save_table
from quoth.extract.snapshot import find_source_path
from quoth.extract.tasks import compute_content_key
from quoth.extract.workspace import CORRECTIONS_FILE_NAME, Workspace, get_workspace_directory, open_workspace
from quoth.values.types import FieldType

MAX_TYPED_CHARACTERS = 30_000


class RowRevision(NamedTuple):
    """It changes whenever its row does. `results` is incremented by each `extract`, and by learning."""

    file: RowFile
    results: int
    decision_ids: str


class Table:
    """The rows of the table at `path`, with their candidates, documents and corrections.

    Each call opens the stores, so threads, processes and a running `extract` may share a table. A decision
    is durable when its method returns, and reaches the file at the next `write_file` or `extract`.
    """

    def __init__(self, path: Path) -> None:
        self.path = Path(path).absolute()
        self._imported_signature: object = None
        has_stores = (get_workspace_directory(self.path) / CORRECTIONS_FILE_NAME).exists()
        if not has_stores or not self.get_fields():
            cause = "it has no journal of this release" if self.path.exists() else "there is no such file"
            raise InputError(
                f"{path}: {cause}. Run 'quoth extract' with '-o {path}' first; any edits are kept."
            )
        self.import_edits()

    def get_fields(self) -> Fields:
        """Map each column's name to its question and type."""
        with open_workspace(self.path) as workspace:
            return workspace.fields

    def iter_rows(self, row_ids: Container[int] | None = None) -> Iterator[Row]:
        """Yield every row, or those of `row_ids`, in the table's order and without `candidates`."""
        with open_workspace(self.path) as workspace:
            files = (file for file in workspace.list_row_files() if row_ids is None or file.id in row_ids)
            yield from map(workspace.build_row, files)

    def list_revisions(self) -> dict[int, RowRevision]:
        """Map each row's id to its revision, in the table's order. It is much faster than `iter_rows`."""
        with open_workspace(self.path) as workspace:
            results, decision_ids = workspace.store.get_results_revision(), workspace.store.get_decision_ids()
            return {
                file.id: RowRevision(file, results, decision_ids.get(file.key, ""))
                for file in workspace.list_row_files()
            }

    def get_row(self, row_id: int) -> Row:
        """Return the row whose `file.id` is `row_id`, with its cells' `candidates`."""
        with open_workspace(self.path) as workspace:
            return workspace.build_row(_get_file(workspace, row_id), with_candidates=True)

    def get_document(self, row_id: int) -> Document | None:
        """Return the document that the row's offsets refer to, or None if its file could not be parsed."""
        with open_workspace(self.path) as workspace:
            return workspace.get_document(_get_file(workspace, row_id))

    def read_source(self, row_id: int) -> bytes | None:
        """Return the bytes of the row's file, or None if it has vanished or changed since it was parsed."""
        with open_workspace(self.path) as workspace, suppress(DocumentError):
            file = _get_file(workspace, row_id)
            content = read_file_content(find_source_path(workspace, file))
            return content.data if compute_content_key(content) == file.content_key else None
        return None

    def accept_cell(self, row_id: int, name: str) -> Decision:
        """Mark a cell as checked, as it is."""

        def get_items(workspace: Workspace, file: RowFile, cell: Cell) -> Items:
            if cell.status == CellStatus.UNREADABLE or cell.status == CellStatus.NOT_ASKED:
                raise InputError(f"'{name}' has no answer to accept: the file is marked '{cell.status}'.")
            return cell.items

        return self._save_decision(row_id, name, get_items)

    def set_spans(self, row_id: int, name: str, spans: list[tuple[int, int]]) -> Decision:
        """Set a cell to ranges of the document's text: one, several for a list, or none for "not stated"."""
        return self.set_items(row_id, name, sorted(spans))

    def set_text(self, row_id: int, name: str, text: str) -> Decision:
        """Set a cell to typed text, with a list's items on separate lines. Blank text is "not stated"."""
        return self.set_items(row_id, name, [text])

    def set_items(
        self, row_id: int, name: str, entries: Sequence[Entry], *, requires_values: bool = False
    ) -> Decision:
        """Set a cell to any mix of its items, typed texts and spans.

        With `requires_values`, a text or span that is not of the field's type raises `UnparsedValueError`.
        """

        def get_items(workspace: Workspace, file: RowFile, cell: Cell) -> Items:
            field_type, document = workspace.fields[name].field_type, workspace.get_document(file)
            items = dict.fromkeys(
                item for entry in entries for item in _build_items(entry, field_type, document)
            )
            if len(items) > 1 and not field_type.is_list:
                raise InputError(f"'{name}' is not a list, so it takes one span, not {len(items)}.")
            for item in items if requires_values else ():
                error = locate_item(item, field_type.answer_type, document).value_error
                if error and item not in entries:
                    raise UnparsedValueError(error)
            return tuple(items)

        return self._save_decision(row_id, name, get_items)

    def set_not_stated(self, row_id: int, name: str) -> Decision:
        return self._save_decision(row_id, name, lambda *_: ())

    def reset_cell(self, row_id: int, name: str) -> Decision:
        """Make a cell unchecked, so that it has Quoth's answer again."""
        return self._save_decision(row_id, name, lambda *_: None)

    def undo_decision(self, decision_id: int | None = None) -> Decision | None:
        """Undo a decision, by default the latest of any review. Return it, or None if there is none."""
        with open_workspace(self.path) as workspace:
            return workspace.store.undo_decision(decision_id)

    def import_edits(self) -> bool:
        """Import what was edited in the file. Return whether the file has changed since the last call."""
        return self._import_edits(blocking=True)

    def try_import_edits(self) -> None:
        """Import the file's edits, unless it is being written or cannot be parsed."""
        with suppress(QuothError, OSError, Timeout):
            self._import_edits(blocking=False)

    def is_file_current(self) -> bool:
        """Whether the file has every decision and result."""
        with open_workspace(self.path) as workspace:
            written_revision = workspace.store.get_setting("written_revision")
            return self.path.exists() and written_revision == workspace.store.compute_revision()

    def learn_fields(self) -> LearningResult:
        """Learn from the checked cells and refresh the others. It raises `InputError` during an `extract`."""
        self.import_edits()
        with open_workspace(self.path) as workspace, workspace.lock_results():
            return learn_fields(workspace, lists_changes=True)

    def write_file(self) -> None:
        """Write the decisions to the file, along with any edits that were made there."""
        with open_workspace(self.path) as workspace:
            save_table(workspace)

    def _import_edits(self, *, blocking: bool) -> bool:
        signature = compute_signature(self.path)
        if signature == self._imported_signature:
            return False
        with open_workspace(self.path) as workspace:
            if signature != workspace.store.get_setting("imported_signature"):
                with workspace.create_table_lock(blocking=blocking):
                    if saved := load_version(workspace).saved:
                        merge_rows(workspace, saved, None)
                        if has_outdated_rows(workspace, saved):
                            workspace.store.set_setting("written_revision", None)
                    workspace.store.set_setting("imported_signature", signature)
        self._imported_signature = signature
        return True

    def _save_decision(
        self, row_id: int, name: str, get_items: Callable[[Workspace, RowFile, Cell], Items | None]
    ) -> Decision:
        # An earlier edit of the file must not override this decision, and a broken file must not block it.
        self.try_import_edits()
        with open_workspace(self.path) as workspace, workspace.store.database.begin_transaction():
            file = _get_file(workspace, row_id)
            if name not in workspace.fields:
                raise InputError(f"The table has no field '{name}'.")
            cell = workspace.build_row(file, with_candidates=True).cells[name]
            if (items := get_items(workspace, file, cell)) is None:
                return Decision(save_reset(workspace, file, name, Origin.REVIEW), row_id, name)
            correction = Correction(items, file.content_key, get_original(cell), Origin.REVIEW)
            return Decision(save_correction(workspace, file, name, correction, cell.candidates), row_id, name)


def _get_file(workspace: Workspace, row_id: int) -> RowFile:
    file = workspace.store.get_file(row_id) if 0 <= row_id < 2**63 else None
    if not file or file.kind == RowKind.EXAMPLE:
        raise InputError(f"The table has no row with the id {row_id}.")
    return file


def _build_items(entry: Entry, field_type: FieldType, document: Document | None) -> list[ExtractedAnswer]:
    if isinstance(entry, ExtractedAnswer):
        return [entry]
    if isinstance(entry, str):
        if len(entry) > MAX_TYPED_CHARACTERS:
            raise InputError(f"A cell holds at most {MAX_TYPED_CHARACTERS:,} characters, not {len(entry):,}.")
        return [*map(ExtractedAnswer, split_items(entry, field_type))]
    document = document or Document("")
    start, end = _trim_span(document.text, *entry)
    return [ExtractedAnswer.from_answer(build_answer(document, start, end, 1.0, field_type.answer_type))]


def _trim_span(text: str, start: int, end: int) -> tuple[int, int]:
    span = text[start:end]
    if not 0 <= start < end <= len(text) or not span.strip() or len(span) > MAX_TYPED_CHARACTERS:
        raise InputError(
            f"The span {start} to {end} must have 1 to {MAX_TYPED_CHARACTERS:,} characters of the document."
        )
    return end - len(span.lstrip()), start + len(span.rstrip())
