"""A table under review: its rows' summaries, kept current, and the decisions on its cells."""

import secrets
from collections.abc import Iterable
from functools import partial
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached
from starlette.exceptions import HTTPException

from quoth.errors import DocumentError, InputError
from quoth.extract import Cell, Decision, Row, RowRevision, Table
from quoth.extract.checking import Entry
from quoth.extract.columns import PLACEHOLDERS
from quoth.review.schemas import DecisionRequest, KeptEntry, SpanEntry, TypedEntry
from quoth.review.serialization import (
    Json,
    compute_cell_tag,
    compute_tag,
    serialize_fields,
    serialize_row,
    summarize_row,
)
from quoth.server import ViewedDocument

_CACHED_DOCUMENT_COUNT = 8


class _CachedRow(NamedTuple):
    revision: RowRevision
    version: int
    summary: Json


class ReviewSession:
    """Its methods are thread-safe. Other processes may change `table` at any time."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._cache_lock, self._decision_lock = Lock(), Lock()
        self._rows: dict[int, _CachedRow] = {}
        self._fields: list[Json] = []
        self._row_ids_by_document: dict[str, int] = {}
        # A client with another epoch has other fields or rows, so it needs the whole table.
        self._epoch, self._version = "", 0
        self._load_document = cached(LRUCache(_CACHED_DOCUMENT_COUNT), lock=Lock())(self._read_document)

    def list_changes(self, epoch: str = "", version: int = 0) -> Json:
        """Return the rows that have changed since the result with `epoch` and `version`, or else all rows."""
        with self._cache_lock:
            self._refresh_rows()
            since = version if epoch == self._epoch else 0
            return {
                "name": self.table.path.name,
                "epoch": self._epoch,
                "version": self._version,
                "fields": self._fields,
                "rows": [row.summary for row in self._rows.values() if row.version > since],
            }

    def describe_row(self, row_id: int) -> Json:
        row = self.table.get_row(row_id)
        cached_row = self._rows.get(row_id)
        results_revision = cached_row.revision.results if cached_row else 0
        return serialize_row(row, self._register_document(row, results_revision))

    def save_decision(self, request: DecisionRequest) -> Json:
        """Raise `HTTPException` with status 409 if the cell is no longer what the user saw."""
        with self._decision_lock:
            self.table.try_import_edits()
            row, name = self.table.get_row(request.row_id), request.name
            if name not in row.cells or compute_cell_tag(row, name) != request.tag:
                raise HTTPException(
                    409, "This cell was changed elsewhere, so nothing was saved. Check it again."
                )
            if request.action == "reset":
                decision = self.table.reset_cell(request.row_id, name)
            elif request.action == "set":
                entries = _resolve_entries(request.entries, row.cells[name])
                decision = self.table.set_items(
                    request.row_id, name, entries, requires_values=request.requires_values
                )
            elif row.cells[name].status in PLACEHOLDERS:
                raise InputError("There is no answer to accept. Type the value, or mark it as not stated.")
            else:
                decision = self.table.accept_cell(request.row_id, name)
            return self._describe_decision(decision)

    def undo_decision(self, decision_id: int | None) -> Json:
        with self._decision_lock:
            if not (decision := self.table.undo_decision(decision_id)):
                raise InputError(
                    "There is nothing to undo." if decision_id is None else "That is already undone."
                )
            return self._describe_decision(decision)

    def find_document(self, document_id: str) -> ViewedDocument | None:
        """Only a row's document has an id, so no other file can be requested."""
        return self._load_document(document_id) if document_id in self._row_ids_by_document else None

    def _describe_decision(self, decision: Decision) -> Json:
        return {"id": decision.id, "name": decision.name, "row": self.describe_row(decision.row_id)}

    def _refresh_rows(self) -> None:
        # The revisions are read first, so a row that changes meanwhile is read again by the next call.
        revisions = self.table.list_revisions()
        fields = serialize_fields(self.table.get_fields())
        is_new_epoch = fields != self._fields or [*revisions] != [*self._rows]
        rows = dict(self._rows) if fields == self._fields else {}
        changed_ids = {
            row_id for row_id in revisions if row_id not in rows or rows[row_id].revision != revisions[row_id]
        }
        if not (changed_ids or is_new_epoch):
            return
        self._version += 1
        for row in self.table.iter_rows(changed_ids):
            revision = revisions[row.file.id]
            summary = summarize_row(row, self._register_document(row, revision.results))
            rows[row.file.id] = _CachedRow(revision, self._version, summary)
        self._rows = {row_id: rows[row_id] for row_id in revisions if row_id in rows}
        if is_new_epoch:
            self._epoch, self._fields = secrets.token_hex(8), fields

    def _register_document(self, row: Row, results_revision: int) -> str:
        """Return the document's id. It changes with the results, because a run may parse a file again."""
        document_id = f"{row.file.id}-{compute_tag(row.file.content_key, results_revision)}"
        self._row_ids_by_document[document_id] = row.file.id
        return document_id

    def _read_document(self, document_id: str) -> ViewedDocument | None:
        row_id = self._row_ids_by_document[document_id]
        document = self.table.get_document(row_id)
        return ViewedDocument(document, partial(self._read_source, row_id)) if document else None

    def _read_source(self, row_id: int) -> bytes:
        if (data := self.table.read_source(row_id)) is None:
            raise DocumentError(f"row {row_id}", "it has been moved or changed since it was read")
        return data


def _resolve_entries(entries: Iterable[TypedEntry | SpanEntry | KeptEntry], cell: Cell) -> list[Entry]:
    def resolve_entry(entry: TypedEntry | SpanEntry | KeptEntry) -> Entry:
        match entry:
            case TypedEntry():
                return entry.text
            case SpanEntry():
                return entry.start, entry.end
            case KeptEntry() if entry.index < len(cell.items):
                return cell.items[entry.index]
        raise InputError(f"The cell has no item with the index {entry.index}.")

    return [*map(resolve_entry, entries)]
