"""What Quoth wrote in a row, encoded as a token in that row.

A row carries its own baseline, so its edits can be found after it was sorted, copied to another file, or
saved from a window that had an older version open. The token column's header carries the questions.
"""

import base64
import json
import zlib
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from quoth.errors import InputError
from quoth.extract.fields import Fields, deserialize_fields, serialize_fields
from quoth.extract.reformatting import SaveFormat, is_same_cell, normalize_cell, strip_non_ascii
from quoth.io.tables import replace_control_characters

TOKEN_FORMAT_VERSION = 1
TOKEN_HEADER = "quoth (do not edit)"

_MAX_LITERAL_LENGTH = 64  # A longer text is stored as its checksums. No program converts one.
_MAX_TOKEN_LENGTH = 32_000  # the most that a spreadsheet's cell holds
_MAX_DECODED_BYTES = 10**7

type StoredText = str | list[int]


class Mark(IntEnum):
    UNCHECKED = 0
    CHECKED = 1
    STALE = 2


class FieldTexts(NamedTuple):
    """The editable columns of a field. None stands for a column that the table lacks."""

    answer: str | None
    value: str | None = None
    currency: str | None = None


class CellBaseline(NamedTuple):
    mark: Mark
    answer: StoredText
    value: StoredText = ""
    currency: StoredText = ""


@dataclass(frozen=True)
class Baseline:
    key: str
    content_key: str
    cells: dict[str, CellBaseline]


def build_cell_baseline(mark: Mark, texts: FieldTexts) -> CellBaseline:
    return CellBaseline(mark, *(_store_text(text or "") for text in texts))


def is_unchanged(stored: StoredText, current: str, save_format: SaveFormat) -> bool:
    current = replace_control_characters(current)
    if isinstance(stored, str):
        return is_same_cell(stored, current, save_format)
    checksums = _compute_checksums(current)
    return stored[0] == checksums[0] or (not save_format.is_unicode and stored[1] == checksums[1])


def serialize_baseline(baseline: Baseline) -> str:
    return json.dumps([baseline.key, baseline.content_key, baseline.cells])


def deserialize_baseline(text: str) -> Baseline:
    key, content_key, cells = json.loads(text)
    return Baseline(key, content_key, {name: _decode_cell(cell) for name, cell in cells.items()})


def encode_row_token(baseline: Baseline) -> str:
    cells = [cell if cell.value or cell.currency else cell[:2] for cell in baseline.cells.values()]
    return _encode_token([baseline.key, baseline.content_key, _hash_names(list(baseline.cells)), cells])


def decode_row_token(token: str, names: list[str]) -> Baseline | None:
    """Return None for a damaged token. If it was written for other `names`, the baseline has no cells."""
    match _decode_token(token):
        case [str(key), str(content_key), names_hash, list(cells)]:
            pairs = zip(names, cells, strict=False) if names_hash == _hash_names(names) else ()
            return Baseline(key, content_key, {name: _decode_cell(cell) for name, cell in pairs})
    return None


def encode_header_token(fields: Fields) -> str:
    return _encode_token(serialize_fields(fields))


def decode_header_token(token: str) -> Fields:
    return deserialize_fields(_decode_token(token) or [])


def _store_text(text: str) -> StoredText:
    text = replace_control_characters(text)
    return text if len(text) <= _MAX_LITERAL_LENGTH else _compute_checksums(text)


def _compute_checksums(text: str) -> list[int]:
    return [zlib.crc32(part.encode()) for part in (normalize_cell(text), strip_non_ascii(text))]


def _hash_names(names: list[str]) -> int:
    return zlib.crc32(json.dumps(names).encode()) & 0xFFFF


def _decode_cell(stored: list[Any]) -> CellBaseline:
    return CellBaseline(Mark(stored[0]), *stored[1:])


def _encode_token(value: object) -> str:
    """The token begins with a letter, and has nothing that a spreadsheet program converts or escapes."""
    data = zlib.compress(json.dumps(value, separators=(",", ":")).encode())
    token = f"q{TOKEN_FORMAT_VERSION}.{base64.b64encode(data, b'+/').decode().rstrip('=')}"
    return token if len(token) <= _MAX_TOKEN_LENGTH else ""


def _decode_token(token: str) -> Any:
    prefix, _, encoded = token.strip().partition(".")
    version = prefix.removeprefix("q")
    if not encoded or version == prefix or not version.isdecimal():
        return None
    if version != str(TOKEN_FORMAT_VERSION):
        raise InputError(f"The table's format is {version}, which needs a newer Quoth.")
    try:
        decompressor = zlib.decompressobj()
        data = decompressor.decompress(base64.b64decode(encoded + "=="), _MAX_DECODED_BYTES)
        return json.loads(data) if decompressor.eof else None
    except ValueError, zlib.error:
        return None
