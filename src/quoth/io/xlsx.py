"""Read the visible sheets of an XLSX workbook.

The XML is streamed here because one pass of a library omits number formats, merged ranges or the
formulas that have no cached value.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.utils.escape import unescape

from quoth.io.limits import ParseError, check_cell_count
from quoth.io.package import Package
from quoth.io.xml import Element, get_attribute, get_integer, is_enabled

# The date formats that depend on an East Asian locale, which have an id but no code.
_LOCALE_DATE_FORMATS = dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd")


class Font(NamedTuple):
    """`script` is "superscript", "subscript" or "baseline"."""

    name: str = ""
    is_bold: bool = False
    is_struck: bool = False
    script: str = "baseline"


class CellStyle(NamedTuple):
    number_format: str = "General"
    font: Font = Font()


# Runs of text, each with its own font or with that of its cell.
type RichText = tuple[tuple[str, Font | None], ...]


class SheetCell(NamedTuple):
    value: RichText | float
    style: CellStyle


@dataclass
class Sheet:
    """The non-empty cells by row and column index. Ranges are (top, left, bottom, right), inclusive."""

    name: str
    is_1904: bool
    rows: dict[int, dict[int, SheetCell]] = field(default_factory=dict)
    merged_ranges: list[tuple[int, int, int, int]] = field(default_factory=list)
    uncached_formulas: list[str] = field(default_factory=list)
    has_formulas: bool = False

    def describe_uncached_formulas(self) -> str:
        first, *others = self.uncached_formulas
        subject = f"cell {first} of sheet {self.name!r}"
        subject += f" and {len(others):,} more have formulas" if others else " has a formula"
        return f"{subject} with no saved value; open the workbook in a spreadsheet program and save it"


def read_xlsx(data: bytes) -> Iterator[Sheet]:
    package = Package(data)
    workbook_name = package.find_related("", "officeDocument") or "xl/workbook.xml"
    if not workbook_name.endswith(".xml"):
        raise ParseError("it is a binary workbook; save it as XLSX")
    workbook = package.read_xml(workbook_name)
    is_1904 = get_attribute(workbook.find("{*}workbookPr"), "date1904") in ("1", "true")
    strings_name = package.find_related(workbook_name, "sharedStrings")
    strings = list(map(_read_rich_text, package.stream_xml(strings_name, "si"))) if strings_name else []
    styles_name = package.find_related(workbook_name, "styles")
    styles = _read_styles(package.read_xml(styles_name)) if styles_name else {}
    for entry in workbook.iterfind("{*}sheets/{*}sheet"):
        if entry.get("state", "visible") == "visible":
            sheet = Sheet(entry.get("name", ""), is_1904)
            part_name = package.resolve_link(workbook_name, entry) or f"of sheet {sheet.name!r}"
            _read_sheet(package.stream_xml(part_name, "row", "mergeCell"), sheet, strings, styles)
            yield sheet


def _read_sheet(
    elements: Iterator[Element], sheet: Sheet, strings: list[RichText], styles: dict[str, CellStyle]
) -> None:
    row_number = cell_count = 0
    default_style = CellStyle()
    for element in elements:
        if merged_range := element.get("ref"):
            left, top, right, bottom = range_boundaries(merged_range)
            sheet.merged_ranges.append((top - 1, left - 1, bottom - 1, right - 1))
            continue
        row_number = int(element.get("r") or row_number + 1)
        column_number = 0
        row = {}
        sheet.has_formulas = sheet.has_formulas or element.find("{*}c/{*}f") is not None
        for cell in element.iterchildren("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            column_number = column_index_from_string(letters) if letters else column_number + 1
            value = _read_value(cell, strings) if len(cell) else ()
            if value is None:
                sheet.uncached_formulas.append(f"{get_column_letter(column_number)}{row_number}")
            elif value != ():
                row[column_number - 1] = SheetCell(value, styles.get(cell.get("s", "0"), default_style))
        if row:
            sheet.rows[row_number - 1] = row
            check_cell_count(cell_count := cell_count + len(row))


def _read_value(cell: Element, strings: list[RichText]) -> RichText | float | None:
    """The cell's value, which is () if it is empty and None if its formula has no cached value."""
    children = {child.tag.rpartition("}")[2]: child for child in cell}
    if "is" in children:
        return _read_rich_text(children["is"])
    cell_type = cell.get("t", "n")
    text = children["v"].text if "v" in children else None
    if not text:
        return None if "f" in children and not (cell_type == "str" and "v" in children) else ()
    match cell_type:
        case "n":
            return float(text)
        case "s":
            return strings[int(text)]
        case "b":
            text = "TRUE" if text in ("1", "true") else "FALSE"
        case "d":
            text = re.sub(r"T00:00:00(\.0+)?Z?$", "", text)
    return ((unescape(text), None),)


def _read_rich_text(element: Element) -> RichText:
    runs = []
    for child in element.iterchildren("{*}t", "{*}r"):
        properties = child.find("{*}rPr") if len(child) else None
        if text := child.findtext("{*}t") if len(child) else child.text:
            runs.append((unescape(text), None if properties is None else _read_font(properties)))
    return tuple(runs)


def _read_font(element: Element) -> Font:
    return Font(
        get_attribute(element.find("{*}name")) or get_attribute(element.find("{*}rFont")),
        is_enabled(element.find("{*}b")),
        is_enabled(element.find("{*}strike")),
        get_attribute(element.find("{*}vertAlign")) or "baseline",
    )


def _read_styles(root: Element) -> dict[str, CellStyle]:
    formats = BUILTIN_FORMATS | _LOCALE_DATE_FORMATS
    for entry in root.iterfind("{*}numFmts/{*}numFmt"):
        formats[get_integer(entry, "numFmtId")] = entry.get("formatCode", "")
    fonts = dict(enumerate(map(_read_font, root.iterfind("{*}fonts/{*}font"))))
    return {
        str(index): CellStyle(
            formats.get(get_integer(entry, "numFmtId"), "General"),
            fonts.get(get_integer(entry, "fontId"), Font()),
        )
        for index, entry in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    }
