"""Split a text into chunks that load separately, and a chunk into headings, paragraphs and tables."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from quoth.documents import Document

CHUNK_CHARACTERS = 8000

type Block = dict[str, Any]

_LINE = re.compile(r"[^\n]+\n?|\n")
_HEADING_TITLE = re.compile(r"(?:#+ +)?(?P<title>.*)")
_HEADING_UNDERLINE = re.compile(r"=+|-+")
_DELIMITER_ROW = re.compile(r"\|[-:| ]*-[-:| ]*")
_CELL = re.compile(r"(?<=\|)(?:\\\||[^|])*+(?=\|)")
_ALIGNED_COLUMNS = re.compile(r"\S(?: {3,}|\t)\S")
_FENCE = "```"
_MAX_HEADER_LOOKAHEAD = 12  # A title and labelled values may precede the header row.


class Run(NamedTuple):
    """A piece of the text, and its offset in the document."""

    start: int
    text: str


def find_chunk_starts(text: str) -> list[int]:
    """Return the offset of each chunk. Where possible, a chunk ends with a paragraph, a line or a word."""
    starts = [0]
    while (end := starts[-1] + CHUNK_CHARACTERS) < len(text):
        boundaries = (
            text.rfind(separator, end - CHUNK_CHARACTERS // 2, end) for separator in ("\n\n", "\n", " ")
        )
        starts.append(next((offset + 1 for offset in boundaries if offset >= 0), end))
    return starts


def build_blocks(document: Document, start: int, end: int) -> list[Block]:
    """Return the blocks of `document.text[start:end]`. Their runs omit only markup and blank lines."""
    blocks = []
    for (kind, level), group in groupby(_classify_lines(document, start, end), key=lambda line: line[:2]):
        lines = [line for _, _, line in group]
        if kind == "heading":
            blocks.append({"kind": kind, "level": level, "runs": list(_find_titles(lines))})
        elif kind == "table":
            blocks.append({"kind": kind, "rows": list(_split_rows(document.text, lines))})
        elif kind != "blank":
            run = Run(lines[0].start, document.text[lines[0].start : lines[-1].start + len(lines[-1].text)])
            blocks.append({"kind": "code" if _ALIGNED_COLUMNS.search(run.text) else kind, "runs": [run]})
    return blocks


def _classify_lines(document: Document, start: int, end: int) -> Iterator[tuple[str, int, Run]]:
    """Yield the kind of each line, its heading level or 0, and the line without its trailing whitespace."""
    text, headings = document.text, document.headings
    is_fenced = bool((text.startswith(_FENCE, 0, start) + text.count(f"\n{_FENCE}", 0, start)) % 2)
    for match in _LINE.finditer(text, start, end):
        line = Run(match.start(), match[0].rstrip())
        index = bisect_right(headings, line.start, key=lambda heading: heading.start) - 1
        if is_fenced or line.text.startswith(_FENCE):
            is_fenced ^= line.text.startswith(_FENCE)
            yield "code", 0, line
        elif not line.text:
            yield "blank", 0, line
        elif index >= 0 and line.start < headings[index].end:
            yield "heading", headings[index].level, line
        else:
            yield "table" if _is_row(line.text) else "paragraph", 0, line


def _is_row(line: str) -> bool:
    return len(line) > 2 and line.startswith("|") and line.endswith("|") and not line.endswith("\\|")


def _find_titles(lines: list[Run]) -> Iterator[Run]:
    """Yield the lines of a heading without Markdown's markers."""
    for line in lines:
        if not _HEADING_UNDERLINE.fullmatch(line.text) and (match := _HEADING_TITLE.match(line.text)):
            yield Run(line.start + match.start("title"), match["title"])


def _split_rows(text: str, lines: list[Run]) -> Iterator[dict[str, Any]]:
    """Yield the cells of each row. This inverts `documents.tables.render_row`."""
    header = _find_header(text, lines[0].start)
    names = [cell.text for cell in _split_cells(header)] if header else []
    for line in lines:
        if not _DELIMITER_ROW.fullmatch(line.text):
            cells = _split_cells(line)
            values = _split_labelled_values(cells[0], names) if len(cells) == 1 else None
            yield {"is_header": line == header, "cells": values or cells}


def _find_header(text: str, offset: int) -> Run | None:
    """Return the row that names the columns of the table at `offset`, which may be in an earlier chunk."""
    previous = None
    matches = _LINE.finditer(text, text.rfind("\n\n", 0, offset + 1) + 1)
    for _, match in zip(range(_MAX_HEADER_LOOKAHEAD), matches, strict=False):
        line = Run(match.start(), match[0].rstrip())
        if not _is_row(line.text):
            if line.start > offset:
                break
            previous = None
            continue
        if previous:
            names, cells = [cell.text for cell in _split_cells(previous)], _split_cells(line)
            if _DELIMITER_ROW.fullmatch(line.text) or (
                len(cells) == 1 and _split_labelled_values(cells[0], names)
            ):
                return previous
        previous = line
    return None


def _split_cells(row: Run) -> list[Run]:
    return [
        Run(row.start + match.end() - len(match[0].lstrip()), match[0].strip())
        for match in _CELL.finditer(row.text)
    ]


def _split_labelled_values(row: Run, names: list[str]) -> list[Run] | None:
    """Split "Name: value, Name: value" into a cell for each of `names`. Return None if it has no name."""
    padded, position = f", {row.text}", 0
    labels = []  # The column of each label, its start and its end in `padded`.
    for column, name in enumerate(names):
        if name and (start := padded.find(label := f", {name}: ", position)) >= 0:
            labels.append((column, start, position := start + len(label)))
    if not labels or len(names) < 2:
        return None
    if labels[0][1]:  # A value without a label precedes the first label, such as "Total".
        if not labels[0][0]:
            return None
        labels.insert(0, (0, 0, 2))
    cells = [Run(row.start, "")] * len(names)
    ends = [*(start for _, start, _ in labels[1:]), len(padded)]
    for (column, _, start), end in zip(labels, ends, strict=True):
        cells[column] = Run(row.start + start - 2, padded[start:end])
    return cells
