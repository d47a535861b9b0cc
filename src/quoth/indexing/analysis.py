"""From a file to the rows that an index stores for it."""

import json
import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from quoth.documents import Document, LoadOptions, detect_language, read_bytes, read_file_content
from quoth.documents.isolation import IsolatedParser, ParserFaultError
from quoth.documents.loading import FileContent, describe_unread
from quoth.documents.serialization import PARSER_VERSION, serialize_document
from quoth.errors import DocumentError
from quoth.indexing.records import (
    FIELD_PREFIXES,
    PASSAGE_ARRAY_TYPE,
    FileRecord,
    hash_content,
    serialize_unread,
)
from quoth.io.file_signatures import read_signature
from quoth.retrieval.postings import Field
from quoth.retrieval.store import PassageStore


class IndexTask(NamedTuple):
    key: str
    path: str
    title: str


class PassageRow(NamedTuple):
    start: int
    end: int
    headings: str  # JSON, since SQLite rejects lone surrogates
    token_ids: bytes
    terms: str


@dataclass(frozen=True)
class AnalyzedFile:
    record: FileRecord
    serialized_document: bytes | None = None
    passages: list[PassageRow] = field(default_factory=list)


def analyze_file(
    task: IndexTask, parser: IsolatedParser, options: LoadOptions, timeout_seconds: float
) -> AnalyzedFile:
    """Parse and analyze a file. If it is unreadable, the result has the reason."""
    signature = read_signature(task.path)  # before the content, so that an edit during the read is detected
    record = FileRecord(os.fsencode(task.key), signature, None, PARSER_VERSION, options.ocr, "", task.title)
    try:
        content = FileContent(task.key, read_file_content(Path(task.path)).data)
        record = record._replace(content_hash=hash_content(content.data))
        return parser.run_parser(partial(_analyze_content, record, options), content, timeout_seconds)
    except DocumentError as error:
        unread = serialize_unread([describe_unread(error)], error.source)
        return AnalyzedFile(
            record._replace(unread=unread, has_parser_fault=isinstance(error, ParserFaultError))
        )


def analyze_document(record: FileRecord, document: Document) -> AnalyzedFile:
    """Split `document` into passages under `record.title`, and complete `record`."""
    store = PassageStore([document], [record.title])
    rows, term_counts = [], []
    for index, passage in enumerate(store.passages):
        terms = {name: store.extract_field_terms(passage, name) for name in get_args(Field.__value__)}
        joined_terms = " ".join(FIELD_PREFIXES[name] + term for name in terms for term in terms[name])
        headings = json.dumps(passage.headings)
        rows.append(
            PassageRow(passage.start, passage.end, headings, store.get_token_ids(index), joined_terms)
        )
        term_counts.append(len(terms["content"]))
    record = record._replace(
        document_id=document.id,
        may_be_foreign=detect_language(document.text) not in (None, "English"),
        character_count=len(document.text),
        passage_array=np.column_stack([store.section_ids, term_counts]).astype(PASSAGE_ARRAY_TYPE).tobytes(),
    )
    return AnalyzedFile(record, serialize_document(document), rows)


def _analyze_content(record: FileRecord, options: LoadOptions, data: bytes, key: str) -> AnalyzedFile:
    document, unread = read_bytes(data, key, options)
    return analyze_document(record._replace(unread=serialize_unread(unread, key)), document)
