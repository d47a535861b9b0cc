"""Splitting documents into passages, each titled with its file name and its headings."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from pathlib import PurePath
from typing import NamedTuple

from quoth.documents import Document, Heading
from quoth.text.sentences import PARAGRAPH_BREAK, find_sentence_starts

# The range of the paragraphs that readers are trained on.
MIN_PASSAGE_CHARACTERS = 400
MAX_PASSAGE_CHARACTERS = 1800
MAX_HEADING_CHARACTERS = 200
PLAIN_HEADING_LEVEL = 7  # below every Markdown heading

_PARAGRAPH_END = re.compile(PARAGRAPH_BREAK.pattern + r"|(?<=[.!?\"”)])\r?\n\s*")
# A Markdown heading; a short paragraph of one line that is not a sentence; or such a first line.
_HEADING = re.compile(
    r"^(?P<level>#{1,6}) +\S.{0,200}$"
    r"|(?:\A|(?<=\n\n)|(?<=\n\r\n))(?![a-z]|.{0,80}: )\w.{0,80}(?<![.,;!?。\"”\s])(?=\r?\n\r?\n)"
    r"|\A(?![a-z]|.{0,60}: )\w.{0,60}(?<![.,;!?。\"”\s])(?=\r?\n[A-Z])",
    re.MULTILINE,
)


class Passage(NamedTuple):
    """A character range of one document. Passages under the same heading have the same `section_id`."""

    document_index: int
    start: int
    end: int
    section_id: int = 0
    file_title: str = ""
    headings: str = ""

    @property
    def title(self) -> str:
        return ". ".join(filter(None, (self.file_title, self.headings)))


def split_documents(documents: Sequence[Document], file_titles: Sequence[str] | None = None) -> list[Passage]:
    """Return the non-blank passages of `documents`, in order. `file_titles` defaults to their sources'."""
    file_titles = file_titles or build_file_titles([document.source for document in documents])
    passages = []
    section_id = 0
    for index, (document, title) in enumerate(zip(documents, file_titles, strict=True)):
        for section_start, section_end, headings in _split_sections(document):
            section_id += 1
            boundaries = [*_find_passage_starts(document.text, section_start, section_end), section_end]
            passages += [
                Passage(index, start, end, section_id, title, headings)
                for start, end in pairwise(boundaries)
                if document.text[start:end].strip()
            ]
    return passages


def build_file_titles(sources: Sequence[str | None]) -> list[str]:
    """Return each path as words, without its suffix and the directories common to all paths."""
    paths = [PurePath(source).parts if source else () for source in sources]
    levels = zip(*(parts[:-1] for parts in paths if parts), strict=False)
    common_depth = len(list(takewhile(lambda directories: len(set(directories)) == 1, levels)))
    names = (
        " ".join([*parts[common_depth:-1], PurePath(parts[-1]).stem]) if parts else "" for parts in paths
    )
    return [re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip() for name in names]


def _split_sections(document: Document) -> Iterator[tuple[int, int, str]]:
    """Yield each section's start, its end and its headings, outermost first."""
    text = document.text
    titles_by_level: dict[int, str] = {}
    section_start = body_start = 0
    for heading in document.headings or _detect_headings(text):
        # A heading with an empty body is merged into the next section.
        if text[body_start : heading.start].strip():
            yield section_start, heading.start, ". ".join(titles_by_level.values())
            section_start = heading.start
        titles_by_level = {level: title for level, title in titles_by_level.items() if level < heading.level}
        heading_text = text[heading.start : heading.end][:MAX_HEADING_CHARACTERS]
        titles_by_level[heading.level] = heading_text.strip("# \r\n")
        body_start = heading.end
    yield section_start, len(text), ". ".join(titles_by_level.values())


def _detect_headings(text: str) -> Iterator[Heading]:
    for match in _HEADING.finditer(text) if "\n" in text else ():
        # A plain first line is the title of the whole document, at level 0.
        plain_level = PLAIN_HEADING_LEVEL if match.start() else 0
        yield Heading(match.start(), match.end(), len(match["level"] or "") or plain_level)


def _find_passage_starts(text: str, start: int, end: int) -> Iterator[int]:
    """Split `text[start:end]` at paragraphs, merging short ones and splitting long ones."""
    starts = [start]
    for match in _PARAGRAPH_END.finditer(text, start, end):
        offset = match.end()
        if offset - starts[-1] >= MIN_PASSAGE_CHARACTERS and end - offset >= MIN_PASSAGE_CHARACTERS // 4:
            starts.append(offset)
    for paragraph_start, paragraph_end in pairwise([*starts, end]):
        yield paragraph_start
        if paragraph_end - paragraph_start > MAX_PASSAGE_CHARACTERS:
            yield from _split_long_paragraph(text, paragraph_start, paragraph_end)


def _split_long_paragraph(text: str, start: int, end: int) -> Iterator[int]:
    """Yield split offsets: at a sentence start where possible, else after a space, else anywhere."""
    sentence_starts = find_sentence_starts(text, start, end)
    while end - start > MAX_PASSAGE_CHARACTERS:
        target_offset = start + MAX_PASSAGE_CHARACTERS // 2
        index = bisect_left(sentence_starts, target_offset)
        if index < len(sentence_starts) and sentence_starts[index] < start + MAX_PASSAGE_CHARACTERS:
            start = sentence_starts[index]
        else:
            start = text.find(" ", target_offset, target_offset + MIN_PASSAGE_CHARACTERS) + 1 or target_offset
        yield start
