"""The stored form of a `Document`. Indexes and journals hold it, so its keys are part of their formats."""

import json
import zlib

from quoth.documents.document import Document, Heading, Region

# Increment this when a change to a parser must invalidate the stored documents.
PARSER_VERSION = 1


def serialize_document(document: Document) -> bytes:
    """Return one line of JSON and the word boxes, compressed. `source` is not stored."""
    stored = {
        "text": document.text,
        "page_starts": document.page_starts,
        "headings": [(heading.start, heading.end, heading.level) for heading in document.headings],
        "regions": [(region.start, region.end, region.kind, region.name) for region in document.regions],
        "has_source_lines": document.has_source_lines,
    }
    return zlib.compress(json.dumps(stored).encode() + b"\n" + document.word_boxes, level=1)


def deserialize_document(data: bytes, source: str | None) -> Document:
    line, _, word_boxes = zlib.decompress(data).partition(b"\n")
    stored = json.loads(line)
    return Document(
        text=stored["text"],
        source=source,
        page_starts=tuple(stored["page_starts"]),
        headings=tuple(Heading(*heading) for heading in stored["headings"]),
        regions=tuple(Region(*region) for region in stored["regions"]),
        has_source_lines=stored["has_source_lines"],
        word_boxes=word_boxes,
    )
