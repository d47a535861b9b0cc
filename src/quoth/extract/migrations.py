"""The stored formats of the journal and the corrections: their schemas, JSON keys and upgrades.

The key maps go from attribute name to stored key. If an attribute is renamed, change only the left side.
A key that an earlier version did not store takes its attribute's default.
"""

import json
import sqlite3
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from quoth.extract.cells import Correction, ExtractedAnswer, Items, Origin
from quoth.values.types import Value, format_value


class Schema(NamedTuple):
    """`script` creates the tables of format `version`, in an empty database or in an earlier format."""

    version: int
    script: str


# Formats 1 and 2 have only `outcomes` and `outputs`. Those tell which cells of their tables were edited, and
# are emptied once the table has been rewritten.
JOURNAL_SCHEMA = Schema(
    3,
    """
    CREATE TABLE IF NOT EXISTS outcomes (path BLOB PRIMARY KEY, stamp TEXT, outcome TEXT);
    CREATE TABLE IF NOT EXISTS outputs (digest TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS files (
        journal_key TEXT PRIMARY KEY, stamp TEXT, error TEXT, is_readable INTEGER, is_image INTEGER
    );
    CREATE TABLE IF NOT EXISTS documents (journal_key TEXT PRIMARY KEY, stamp TEXT, error TEXT, data BLOB);
    CREATE TABLE IF NOT EXISTS cells (
        journal_key TEXT, question TEXT, learnt_name TEXT, candidate_confidence REAL, items TEXT,
        candidates TEXT, PRIMARY KEY (journal_key, question, learnt_name)
    );
    """,
)
CORRECTIONS_SCHEMA = Schema(
    1,
    """
    CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB UNIQUE, source BLOB, content_key TEXT, kind TEXT,
        position INTEGER
    );
    CREATE TABLE IF NOT EXISTS decisions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB, name TEXT, origin TEXT, is_undone INTEGER DEFAULT 0,
        correction TEXT
    );
    CREATE INDEX IF NOT EXISTS decisions_by_cell ON decisions (key, name);
    CREATE TABLE IF NOT EXISTS baselines (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB, token TEXT, baseline TEXT, UNIQUE (key, token)
    );
    CREATE TABLE IF NOT EXISTS aliases (old_key BLOB PRIMARY KEY, key BLOB);
    CREATE TABLE IF NOT EXISTS outputs (digest TEXT PRIMARY KEY);
    """,
)

# These are also the keys of an answer in a JSON Lines table.
ANSWER_KEYS = {
    "text": "answer",
    "sentence": "sentence",
    "confidence": "confidence",
    "page": "page",
    "line": "line",
    "start": "start",
    "end": "end",
    "section": "section",
    "is_ocr": "is_ocr",
    "has_source_lines": "has_source_lines",
    "value": "value",
    "currency": "currency",
    "value_error": "value_error",
}
_VALUE_PARSERS: dict[str, Callable[[str], Value]] = {
    "date": date.fromisoformat,
    "Decimal": Decimal,
    "str": str,
}


def migrate_database(database: sqlite3.Connection, schema: Schema) -> None:
    """Create the tables of an empty database, or upgrade an earlier format in place."""
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > schema.version:
        raise sqlite3.NotSupportedError(f"its format is {version}, which needs a newer Quoth")
    if version < schema.version:
        database.executescript(
            f"BEGIN IMMEDIATE; {schema.script} PRAGMA user_version = {schema.version}; COMMIT;"
        )


def serialize_answer(answer: ExtractedAnswer) -> dict[str, Any]:
    stored = {key: getattr(answer, attribute) for attribute, key in ANSWER_KEYS.items()}
    return stored if answer.value is None else stored | {"value": format_value(answer.value)}


def serialize_items(items: Items | None) -> str:
    return json.dumps(items, default=_serialize_with_value_class)


def deserialize_items(text: str) -> Items:
    return tuple(map(_deserialize_answer, json.loads(text)))


def serialize_correction(correction: Correction) -> str:
    stored = {
        "items": correction.items,
        "content_key": correction.content_key,
        "original": correction.original,
        "origin": correction.origin,
        "location_key": correction.location_key,
    }
    return json.dumps(stored, default=_serialize_with_value_class)


def deserialize_correction(text: str) -> Correction:
    stored = json.loads(text)
    return Correction(
        items=tuple(map(_deserialize_answer, stored["items"])),
        content_key=stored["content_key"],
        original=None if stored["original"] is None else tuple(map(_deserialize_answer, stored["original"])),
        origin=Origin(stored["origin"]),
        location_key=stored["location_key"],
    )


def deserialize_legacy_answers(outcome: str) -> list[ExtractedAnswer]:
    """The answers in an `outcomes` row of format 1 or 2."""
    return [_deserialize_answer(stored) for stored in json.loads(outcome)["quotes"].values() if stored]


def _serialize_with_value_class(answer: ExtractedAnswer) -> dict[str, Any]:
    stored = serialize_answer(answer)
    return stored if answer.value is None else stored | {"value_class": type(answer.value).__name__}


def _deserialize_answer(stored: dict[str, Any]) -> ExtractedAnswer:
    attributes = {attribute: stored[key] for attribute, key in ANSWER_KEYS.items() if key in stored}
    if value_class := stored.get("value_class"):
        attributes["value"] = _VALUE_PARSERS[value_class](stored["value"])
    return ExtractedAnswer(**attributes)
