"""Linearize a table from any format, so that each cell keeps its row and its column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from quoth.documents.blocks import Block, concatenate_blocks
from quoth.documents.document import Region
from quoth.io.limits import check_cell_count

_MAX_COLUMN_NAME_LENGTH = 80
_MAX_HEADER_ROW_COUNT = 4
_MAX_PREAMBLE_ROW_COUNT = 10
_SAMPLE_ROW_COUNT = 50
_MAX_COLUMN_SPAN = 1000
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\W*(?:[A-Z]{1,3} ?)?\W?\d[\d.,' ]*\W*(?:[A-Z]{3})?")
_PERIOD = re.compile(r"(?:[A-Za-z]+\.? ?|[QH]\d )?(?:19|20)\d\d|[QH]\d")
# A number that is a word of its own, unlike that in "CO2" or "Address 2".
_VALUE = re.compile(r"^\W*\d|\d\W\d|\d{3}")


@dataclass(eq=False, slots=True)
class Cell:
    """A cell's content. In a grid, a merged cell is one object at each position that it covers."""

    blocks: Sequence[Block] = ()
    is_header: bool = False
    column_span: int = 1
    row_span: int = 1

    @property
    def text(self) -> str:
        return " ".join([word for block in self.blocks for word in block.text.split()])


type Grid = list[list[Cell]]


def render_row(values: Sequence[Block], column_names: Sequence[Block] | None) -> Block:
    """Write one row as one line. This function alone decides what a table looks like to a model.

    `column_names` has a name, possibly empty, for each value. It is None for a header, or if there is none.
    """
    if column_names is None:
        content = concatenate_blocks(values, " | ")
    else:
        # A model quotes the wrong cell of a wide table unless each cell has its column's name.
        pieces: list[Block | str] = []
        for name, value in zip(column_names, values, strict=True):
            if value.text:
                pieces += (", ", name, ": ", value) if name.text else (", ", value)
        content = concatenate_blocks(pieces[1:])
    return concatenate_blocks(("| ", content, " |"))


def expand_spans(rows: Iterable[Iterable[Cell]]) -> Grid:
    """Build a grid from rows that omit the positions covered by a merged cell, as in HTML."""
    grid: Grid = []
    spanning: dict[int, tuple[Cell, int]] = {}  # The cell that covers a column, and its last row.
    cell_count = 0
    for row_index, cells in enumerate(rows):
        row: list[Cell] = []
        for cell in cells:
            while len(row) in spanning:
                row.append(spanning[len(row)][0])
            for _ in range(min(max(cell.column_span, 1), _MAX_COLUMN_SPAN)):
                if cell.row_span > 1:
                    spanning[len(row)] = (cell, row_index + cell.row_span - 1)
                row.append(cell)
        for column in range(len(row), max(spanning, default=-1) + 1):
            row.append(spanning[column][0] if column in spanning else Cell())
        spanning = {column: span for column, span in spanning.items() if span[1] > row_index}
        grid.append(row)
        check_cell_count(cell_count := cell_count + len(row))
    return grid


def linearize_table(grid: Grid, row_names: Sequence[str] = (), expects_header: bool = False) -> list[Block]:
    """Write each row on a line. A table that only frames headings or other tables is unwrapped.

    `row_names` locate the rows for `Document.get_section`. With `expects_header`, as for a spreadsheet, a
    first row of distinct words is a header even if nothing marks it.
    """
    is_frame = any(block.level or block.is_table for row in grid for cell in row for block in cell.blocks)
    if is_frame or (not row_names and all(len(set(row)) < 2 for row in grid)):
        cells = dict.fromkeys(cell for row in grid for cell in row)
        return [block for cell in cells for block in cell.blocks]
    row_indices = [index for index, row in enumerate(grid) if any(cell.text for cell in row)]
    rows = [grid[index] for index in row_indices]
    lines = _render_rows(rows, *find_header_rows(rows, expects_header))
    if row_names:
        lines = (
            line._replace(regions=(Region(0, len(line.text), "part", row_names[index]),))
            for line, index in zip(lines, row_indices, strict=True)
        )
    return [concatenate_blocks(lines, "\n")._replace(is_table=True)] if rows else []


def find_header_rows(rows: Grid, expects_header: bool = False) -> tuple[int, int]:
    """The start and end of the rows that name the columns, after any title. They are equal if none do."""
    rows = rows[:_SAMPLE_ROW_COUNT]
    width = max((sum(bool(cell.text) for cell in row) for row in rows), default=0)
    start = len(list(takewhile(lambda row: _is_preamble(row, width), rows[:_MAX_PREAMBLE_ROW_COUNT])))
    if start + 1 >= len(rows):
        return 0, 0
    end = start + len(list(takewhile(_is_marked_header, rows[start:])))
    if not start < end < len(rows) or end - start > _MAX_HEADER_ROW_COUNT:
        end = start + 1
    is_marked = _is_marked_header(rows[start]) and not _is_marked_header(rows[end])
    # A cell that spans columns names a group, whose columns are named in the next row.
    while end + 1 < len(rows) and _has_column_group(rows[end - 1], rows[end]):
        end += 1
    names = [cell.text for row in rows[start:end] for cell in dict.fromkeys(row)]
    body = rows[end:]
    # Two columns are a list of labels and values, unless one row of values stands under its labels.
    if max(map(len, names)) > _MAX_COLUMN_NAME_LENGTH or (width < 3 and len(body) > 1):
        return 0, 0
    is_stacked = end - start > 1
    is_header = is_marked or (
        are_column_names(names)
        and (is_stacked or (expects_header and width > 2) or _has_numeric_columns(rows[start], body))
    )
    return (start, end) if is_header else (0, 0)


def are_column_names(texts: Sequence[str]) -> bool:
    """Whether a row has words, or a series of periods such as years, and no values or form labels."""
    values = [text for text in texts if _VALUE.search(text) or ":" in text]
    return not values or (len(values) > 1 and all(map(_PERIOD.fullmatch, values)))


def _is_preamble(row: list[Cell], width: int) -> bool:
    """Whether a row is a title, or a label and its value above a wider table."""
    cells = {cell for cell in row if cell.text}
    return bool(row[0].text) and (len(cells) == 1 or (sum(cell in cells for cell in row) == 2 and width > 3))


def _is_marked_header(row: list[Cell]) -> bool:
    return all(cell.is_header for cell in row if cell.text)


def _has_column_group(row: list[Cell], next_row: list[Cell]) -> bool:
    columns = zip(row, row[1:], next_row, next_row[1:], strict=False)
    return are_column_names([cell.text for cell in next_row]) and any(
        left is right and left.text and below_left is not below_right and below_right.text
        for left, right, below_left, below_right in columns
    )


def _has_numeric_columns(header: list[Cell], body: Grid) -> bool:
    """Whether `header` stands above a column of numbers, in a table that is not a form."""
    is_numeric = []
    for index, name in enumerate(header):
        texts = [text for row in body if index < len(row) and (text := row[index].text)]
        numeric_count = sum(bool(_DIGIT.search(text)) for text in texts)
        is_numeric.append(bool(name.text) and numeric_count > 0.7 * len(texts))
    # A form's columns alternate between label and value, but it does not have a number in every value.
    is_form_shaped = len(header) % 2 == 0 and (len(body) < 3 or len(header) == 2)
    return any(is_numeric[::2] if is_form_shaped else is_numeric)


def _render_rows(rows: Grid, header_start: int, header_end: int) -> Iterator[Block]:
    header = rows[header_start:header_end]
    column_names = [
        _join_cells(dict.fromkeys(row[index] for row in header if index < len(row)))
        for index in range(max(map(len, header), default=0))
    ]
    for row_index, row in enumerate(rows):
        values, names = [], []
        is_labelled = bool(header) and row_index >= header_end
        if is_labelled and (summary := _find_summary_cells(row, rows[header_end])):
            yield render_row([_join_cells(summary[1:])], [_join_cells(summary[:1])])
            continue
        column = 0
        for cell, positions in groupby(row):
            span = len(list(positions))
            values.append(_join_cells([cell]))
            if is_labelled:
                # A merged cell at the start of a row is the row's label, such as "Total".
                covered = column_names[column : column + span] if column or span == 1 else []
                names.append(
                    covered[0] if len(covered) == 1 else concatenate_blocks(dict.fromkeys(covered), " / ")
                )
            column += span
        while not is_labelled and not values[-1].text:
            values.pop()
        yield render_row(values, names if is_labelled else None)


def _find_summary_cells(row: list[Cell], first_row: list[Cell]) -> list[Cell]:
    """The label and the amount of a row such as "Subtotal", whose label stands in a column of numbers."""
    cells = [cell for cell in dict.fromkeys(row) if cell.text]
    if len(cells) != 2 or row[0].text or (column := row.index(cells[0])) >= len(first_row):
        return []
    is_number = [bool(_NUMBER.fullmatch(cell.text)) for cell in (first_row[column], *cells)]
    return cells if is_number == [True, False, True] and cells[0].text[0].isalpha() else []


def _join_cells(cells: Iterable[Cell]) -> Block:
    """The text of cells on one line. Text that has boxes is on one line already."""
    pieces: list[Block] = []
    for cell in cells:
        if any(block.boxes for block in cell.blocks):
            pieces += cell.blocks
        elif text := cell.text:
            pieces.append(Block(text))
    return pieces[0] if len(pieces) == 1 else concatenate_blocks(pieces, " ")
