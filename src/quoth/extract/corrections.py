"""The store of a user's decisions, and of the rows and fields that they refer to."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from quoth.extract.cells import Correction, Origin, RowFile, RowKind
from quoth.extract.database import Database
from quoth.extract.migrations import CORRECTIONS_SCHEMA, deserialize_correction, serialize_correction

_FILE_QUERY = "SELECT key, source, content_key, kind, id FROM files"


class Decision(NamedTuple):
    """A saved decision on the field `name` of the row `row_id`."""

    id: int
    row_id: int
    name: str


class CorrectionStore:
    """Decisions are only appended. A cell's correction is its latest decision that is not undone."""

    def __init__(self, path: Path, *, is_temporary: bool = False) -> None:
        remedy = "It is damaged: move it away. The checked cells are then restored from the table."
        self.database = Database(path, CORRECTIONS_SCHEMA, remedy, is_temporary=is_temporary)

    def get_setting(self, name: str) -> Any:
        rows = self.database.execute("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set_setting(self, name: str, value: object) -> None:
        self.database.execute("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def list_files(self) -> list[RowFile]:
        return [_decode_file(*row) for row in self.database.execute(f"{_FILE_QUERY} ORDER BY position")]

    def get_file(self, row_id: int) -> RowFile | None:
        rows = self.database.execute(f"{_FILE_QUERY} WHERE id = ?", row_id)
        return _decode_file(*rows[0]) if rows else None

    def set_files(self, files: Iterable[RowFile]) -> None:
        """Replace the rows. A `key` that is already stored keeps its id."""
        statement = """INSERT INTO files (key, source, content_key, kind, position)
            VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT (key) DO UPDATE SET source = ?2, content_key = ?3, kind = ?4, position = ?5"""
        with self.database.begin_transaction():
            self.database.execute("UPDATE files SET position = NULL")
            for position, file in enumerate(files):
                key, source = os.fsencode(file.key), os.fsencode(file.source)
                self.database.execute(statement, key, source, file.content_key, file.kind, position)
            self.database.execute("DELETE FROM files WHERE position IS NULL")

    def move_key(self, old_key: str, key: str) -> None:
        """Move a row's data to a file's new path. A table that still has `old_key` resolves to `key`."""
        keys = os.fsencode(old_key), os.fsencode(key)
        for table in ("files", "decisions", "baselines", "aliases"):
            self.database.execute(f"UPDATE OR REPLACE {table} SET key = ?2 WHERE key = ?1", *keys)
        self.database.execute("REPLACE INTO aliases VALUES (?, ?)", *keys)

    def get_aliases(self) -> dict[str, str]:
        rows = self.database.execute("SELECT old_key, key FROM aliases")
        return {os.fsdecode(old_key): os.fsdecode(key) for old_key, key in rows}

    def delete_alias(self, old_key: str) -> None:
        self.database.execute("DELETE FROM aliases WHERE old_key = ?", os.fsencode(old_key))

    def get_corrections(self, key: str) -> dict[str, Correction]:
        query = "SELECT name, correction FROM decisions WHERE key = ? AND NOT is_undone ORDER BY id"
        latest = dict(self.database.execute(query, os.fsencode(key)))
        return {name: deserialize_correction(stored) for name, stored in latest.items() if stored}

    def has_decisions(self) -> bool:
        return bool(self.database.execute("SELECT 1 FROM decisions LIMIT 1"))

    def list_decided_keys(self) -> list[str]:
        """The rows that have decisions, most recently decided first."""
        query = "SELECT key FROM decisions WHERE NOT is_undone GROUP BY key ORDER BY max(id) DESC"
        return [os.fsdecode(key) for (key,) in self.database.execute(query)]

    def get_decision_ids(self) -> dict[str, str]:
        """Map a row's key to the ids of its decisions that are not undone, separated by commas."""
        query = "SELECT key, group_concat(id) FROM decisions WHERE NOT is_undone GROUP BY key"
        return {os.fsdecode(key): ids for key, ids in self.database.execute(query)}

    def get_results_revision(self) -> int:
        return int(self.get_setting("results_revision") or 0)

    def compute_revision(self) -> list[int]:
        """A value that changes with the results, with each decision of a review, and with each undo."""
        query = "SELECT count(*) FILTER (WHERE origin = ?), count(*) FILTER (WHERE is_undone) FROM decisions"
        return [self.get_results_revision(), *self.database.execute(query, Origin.REVIEW)[0]]

    def add_decision(self, key: str, name: str, origin: Origin, correction: Correction | None) -> int:
        """Return the decision's id. A `correction` of None makes the cell unchecked."""
        statement = "INSERT INTO decisions (key, name, origin, correction) VALUES (?, ?, ?, ?) RETURNING id"
        stored = serialize_correction(correction) if correction else None
        return int(self.database.execute(statement, os.fsencode(key), name, origin, stored)[0][0])

    def update_correction(self, key: str, name: str, correction: Correction) -> None:
        statement = """UPDATE decisions SET correction = ?
            WHERE id = (SELECT max(id) FROM decisions WHERE key = ? AND name = ? AND NOT is_undone)"""
        self.database.execute(statement, serialize_correction(correction), os.fsencode(key), name)

    def undo_decision(self, decision_id: int | None) -> Decision | None:
        """Undo the decision with this id, or for None the latest one of a review."""
        query = """SELECT decisions.id, files.id, name FROM decisions CROSS JOIN files USING (key)
            WHERE NOT is_undone AND {} = ? ORDER BY decisions.id DESC LIMIT 1"""
        column, value = ("origin", Origin.REVIEW) if decision_id is None else ("decisions.id", decision_id)
        with self.database.begin_transaction():
            if not (rows := self.database.execute(query.format(column), value)):
                return None
            self.database.execute("UPDATE decisions SET is_undone = 1 WHERE id = ?", rows[0][0])
        return Decision(*rows[0])

    def rename_field(self, old_name: str, name: str) -> None:
        self.database.execute("UPDATE decisions SET name = ? WHERE name = ?", name, old_name)

    def get_baseline(self, key: str, token: str | None) -> tuple[str, str] | None:
        """The token and the stored baseline of a row: for a `token` of None, the last that was written."""
        query = """SELECT token, baseline FROM baselines WHERE key = ?1 AND (?2 IS NULL OR token = ?2)
            ORDER BY id DESC LIMIT 1"""
        rows = self.database.execute(query, os.fsencode(key), token)
        return (rows[0][0], rows[0][1]) if rows else None

    def set_baseline(self, key: str, token: str, baseline: str, *, is_written: bool) -> None:
        """Record what a row with `token` held when it was written, or when its edits were imported."""
        statement = "REPLACE INTO baselines (key, token, baseline) VALUES (?1, ?2, ?3)"
        if not is_written:
            statement += " ON CONFLICT (key, token) DO UPDATE SET baseline = ?3"
        self.database.execute(statement, os.fsencode(key), token, baseline)

    def prune_baselines(self) -> None:
        """Delete the baselines, and so the quotes, of files that have neither a row nor a decision."""
        self.database.execute(
            "DELETE FROM baselines WHERE key NOT IN (SELECT key FROM files UNION SELECT key FROM decisions)"
        )

    def has_output(self, digest: str) -> bool:
        """Whether a table with this digest was written, with nothing in it that this store lacks."""
        return bool(self.database.execute("SELECT 1 FROM outputs WHERE digest = ?", digest))

    def add_output(self, digest: str) -> None:
        self.database.execute("REPLACE INTO outputs VALUES (?)", digest)

    def delete_decisions(self) -> None:
        with self.database.begin_transaction():
            for table in ("decisions", "baselines", "aliases", "outputs"):
                self.database.execute(f"DELETE FROM {table}")


def _decode_file(key: bytes, source: bytes, content_key: str, kind: str, row_id: int) -> RowFile:
    return RowFile(os.fsdecode(key), os.fsdecode(source), content_key, RowKind(kind), row_id)
