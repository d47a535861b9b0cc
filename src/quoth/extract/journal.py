"""Each file's document and results, stored so that an interrupted job resumes and memory stays constant.

Everything here can be computed again. It is keyed by content, so a renamed file keeps its results.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Set
from functools import cached_property
from pathlib import Path, PurePath
from typing import NamedTuple

from quoth.documents import Document
from quoth.documents.serialization import PARSER_VERSION, deserialize_document
from quoth.extract.cells import CellResult, ExtractedAnswer
from quoth.extract.database import Database
from quoth.extract.migrations import (
    JOURNAL_SCHEMA,
    deserialize_items,
    deserialize_legacy_answers,
    serialize_items,
)
from quoth.extract.tasks import FileResult, FileState, ParsedFile
from quoth.fields import FieldQuestion

# Increment this when a change to inference must invalidate the results of the same model.
RESULT_VERSION = 3

READER_RESULT = ""  # the `learnt_name` of the reader's own result


class Stamps(NamedTuple):
    """The settings that a stored document, and a stored result, are valid for."""

    document: str
    result: str


def build_stamps(parser_settings: str, reader_settings: str) -> Stamps:
    document_stamp = f"{PARSER_VERSION} {parser_settings}"
    return Stamps(document_stamp, f"{RESULT_VERSION} {reader_settings} {document_stamp}")


class StoredCell(NamedTuple):
    result: CellResult
    candidate_confidence: float


def encode_question(question: FieldQuestion) -> str:
    return f"{question.field_type}: {question.text}"


class Journal:
    """The latest result for each `RowFile.journal_key`.

    Only `get_answered` and `get_parsed_file` compare stamps."""

    def __init__(self, path: Path, *, is_temporary: bool = False) -> None:
        remedy = "The journal is damaged: delete it to start again. The corrections are in another file."
        self.database = Database(path, JOURNAL_SCHEMA, remedy, is_temporary=is_temporary)
        self.database.execute("PRAGMA synchronous = NORMAL")

    def get_answered(
        self, journal_key: str, questions: Iterable[FieldQuestion], stamps: Stamps
    ) -> frozenset[FieldQuestion]:
        query = """SELECT question FROM cells JOIN files USING (journal_key)
            WHERE journal_key = ? AND stamp = ? AND is_readable AND learnt_name = ''"""
        stored = {question for (question,) in self.database.execute(query, journal_key, stamps.result)}
        return frozenset(question for question in questions if encode_question(question) in stored)

    def get_parsed_file(self, journal_key: str, stamps: Stamps) -> ParsedFile | None:
        query = "SELECT data, error FROM documents WHERE journal_key = ? AND stamp = ?"
        rows = self.database.execute(query, journal_key, stamps.document)
        return ParsedFile(*rows[0]) if rows else None

    def get_document(self, journal_key: str, source: str) -> Document | None:
        rows = self.database.execute("SELECT data FROM documents WHERE journal_key = ?", journal_key)
        return deserialize_document(rows[0][0], source) if rows else None

    def get_document_stamp(self, journal_key: str) -> str:
        rows = self.database.execute("SELECT stamp FROM documents WHERE journal_key = ?", journal_key)
        return str(rows[0][0]) if rows else ""

    def get_state(self, journal_key: str) -> FileState | None:
        query = "SELECT error, is_readable, is_image FROM files WHERE journal_key = ?"
        rows = self.database.execute(query, journal_key)
        return FileState(rows[0][0], bool(rows[0][1]), bool(rows[0][2])) if rows else None

    def get_cells(self, journal_key: str, *, with_candidates: bool) -> dict[tuple[str, str], StoredCell]:
        """Map an encoded question and a `learnt_name` to its result."""
        query = """SELECT question, learnt_name, candidate_confidence, items, iif(?, candidates, '[]')
            FROM cells WHERE journal_key = ?"""
        rows = self.database.execute(query, with_candidates, journal_key)
        return {
            (question, name): StoredCell(CellResult(*map(deserialize_items, item_lists)), confidence)
            for question, name, confidence, *item_lists in rows
        }

    def add_result(self, key: str, result: FileResult, stamps: Stamps) -> None:
        """Store `result`, beside the results of other questions that have the same stamp."""
        execute = self.database.execute
        with self.database.begin_transaction():
            if not execute("SELECT 1 FROM files WHERE journal_key = ? AND stamp = ?", key, stamps.result):
                execute("DELETE FROM cells WHERE journal_key = ?", key)
            execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", key, stamps.result, *result.state)
            if parsed := result.parsed_file:
                statement = "REPLACE INTO documents VALUES (?, ?, ?, ?)"
                execute(statement, key, stamps.document, parsed.error, parsed.data)
            for question, cell in result.cells.items():
                self.set_cell(key, question, READER_RESULT, cell)

    def set_cell(self, journal_key: str, question: FieldQuestion, learnt_name: str, cell: CellResult) -> None:
        self.database.execute(
            "REPLACE INTO cells VALUES (?, ?, ?, ?, ?, ?)",
            *(journal_key, encode_question(question), learnt_name),
            max((candidate.confidence for candidate in cell.candidates), default=0.0),
            *(serialize_items(cell.items), serialize_items(cell.candidates)),
        )

    def delete_learnt_cell(self, journal_key: str, name: str) -> None:
        self.database.execute(
            "DELETE FROM cells WHERE journal_key = ? AND learnt_name = ?", journal_key, name
        )

    def has_learnt_cells(self) -> bool:
        return bool(self.database.execute("SELECT 1 FROM cells WHERE learnt_name != '' LIMIT 1"))

    def prune(self, journal_keys: Set[str]) -> None:
        """Delete the text and results of all other contents, and the results of earlier formats."""
        with self.database.begin_transaction():
            for (key,) in self.database.execute("SELECT journal_key FROM files"):
                for table in () if key in journal_keys else ("files", "documents", "cells"):
                    self.database.execute(f"DELETE FROM {table} WHERE journal_key = ?", key)
            self.database.execute("DELETE FROM outcomes")
            self.database.execute("DELETE FROM outputs")

    def has_legacy_output(self, digest: str) -> bool:
        return bool(self.database.execute("SELECT 1 FROM outputs WHERE digest = ?", digest))

    def find_legacy_result(self, source: str) -> tuple[Path, list[ExtractedAnswer]] | None:
        """The absolute path and the answers that an earlier format has for a table's `file` cell."""
        parts = PurePath(source).parts
        paths = self._legacy_paths.get(PurePath(source).name, [])
        matches = [path for path in paths if path.parts[-len(parts) :] == parts]
        if not matches:
            return None
        path = min(matches, key=lambda match: len(match.parts))
        [(outcome,)] = self.database.execute("SELECT outcome FROM outcomes WHERE path = ?", os.fsencode(path))
        return path, deserialize_legacy_answers(outcome)

    @cached_property
    def _legacy_paths(self) -> dict[str, list[Path]]:
        paths_by_name = defaultdict(list)
        for (encoded_path,) in self.database.execute("SELECT path FROM outcomes"):
            path = Path(os.fsdecode(encoded_path))
            paths_by_name[path.name].append(path)
        return paths_by_name
