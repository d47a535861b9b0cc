"""The passages to show in place of an answer."""

import re

from quoth.retrieval.chunking import Passage
from quoth.retrieval.index import PassageIndex
from quoth.text.sentences import PARAGRAPH_BREAK

CLOSEST_PASSAGE_COUNT = 3
MAX_EXTENSION_CHARACTERS = 3000

_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*", re.MULTILINE)
# A list item, a table row, a code fence, a directive or an indented block.
_BLOCK_START = re.compile(r"[ \t]*(?:[-*+•] |\d+[.)] |\||```|~~~|\.\. )|[ \t]{2}|\t")


def find_closest_passages(question: str, index: PassageIndex) -> list[Passage]:
    """Return the top hits, each extended to whole lists and code blocks.

    None is from a document that the entity filter excludes in full.
    """
    query = index.build_query(question)
    closest: list[Passage] = []
    for hit in index.retriever.retrieve(query, 2 * CLOSEST_PASSAGE_COUNT):
        passage = index.store.passages[hit.passage_index]
        is_shown = any(
            other.document_index == passage.document_index and other.start <= passage.start < other.end
            for other in closest
        )
        is_excluded = query.filter_mask[index.store.document_indices == passage.document_index].all()
        if not (is_shown or is_excluded):
            start, end = extend_to_blocks(index.store.get_document_text(passage), passage.start, passage.end)
            closest.append(passage._replace(start=start, end=end))
    return closest[:CLOSEST_PASSAGE_COUNT]


def extend_to_blocks(text: str, start: int, end: int) -> tuple[int, int]:
    """Extend a range to the introduction of a block that it begins in, and to the blocks that follow it."""
    min_start, max_end = max(start - MAX_EXTENSION_CHARACTERS, 0), end + MAX_EXTENSION_CHARACTERS
    fences = [fence.span() for fence in _FENCE.finditer(text, 0, max_end)]
    code_blocks = list(zip(fences[::2], fences[1::2], strict=False))
    # The start of each paragraph's first line, with its indentation.
    line_starts = (
        text.rfind("\n", 0, match.end()) + 1 for match in PARAGRAPH_BREAK.finditer(text, min_start, max_end)
    )
    boundaries = [
        offset
        for offset in line_starts
        if not _BLOCK_START.match(text, offset)
        and not any(opening[0] < offset < closing[1] for opening, closing in code_blocks)
    ]
    start = max((offset for offset in boundaries if offset <= start), default=start if min_start else 0)
    last_end = len(text) if max_end >= len(text) else end
    end = min((offset for offset in boundaries if offset >= end), default=last_end)
    return end - len(text[start:end].lstrip("\r\n")), start + len(text[start:end].rstrip())
