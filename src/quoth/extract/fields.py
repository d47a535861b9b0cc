"""The fields to extract, read from a text file of questions or a table of names, questions and types."""

from collections.abc import Iterable
from pathlib import Path

from quoth.errors import InputError
from quoth.fields import FieldQuestion
from quoth.io.charset import decode_text
from quoth.io.tables import TABLE_SUFFIXES, Row, find_header, normalize_header, read_table
from quoth.values.types import parse_field_type

type Fields = dict[str, FieldQuestion]
type _Entry = tuple[str, str, str]  # a name, a question and a type

_QUESTION_HEADERS = ("question", "questions", "query")
_NAME_HEADERS = ("name", "column", "column_name", "field", "field_name", "label", "key", "id")
_TYPE_HEADERS = ("type", "types", "answer_type", "field_type")
_HEADER_HINT = "Add a header row with the columns 'name' and 'question'."


def read_questions(path: Path) -> Fields:
    """Map the name of each answer column to its question. The default name is the question."""
    if not path.exists() or path.is_dir():
        raise InputError(f"{path}: there is no such file. The first argument is a file of questions.")
    questions: Fields = {}
    for entry in _read_entries(path):
        name, text, type_name = (" ".join(cell.split()) for cell in entry)
        if not text:
            raise InputError(f"{path}: '{name}' has no question")
        name = name or text
        try:
            question = FieldQuestion(text, parse_field_type(type_name))
        except InputError as error:
            raise InputError(f"{path}: '{name}': {error} Add 'list' for several answers.") from None
        if questions.setdefault(name, question) != question:
            raise InputError(f"{path}: two questions are named '{name}'")
    if not questions:
        raise InputError(f"{path}: it has no questions")
    return questions


def find_renames(old_fields: Fields, fields: Fields) -> dict[str, str]:
    """Map each name that is gone to the new name that has the same question."""
    new_names = {question.text: name for name, question in fields.items() if name not in old_fields}
    return {
        name: new_names.pop(question.text)
        for name, question in old_fields.items()
        if name not in fields and question.text in new_names
    }


def serialize_fields(fields: Fields) -> list[_Entry]:
    return [(name, question.text, str(question.field_type)) for name, question in fields.items()]


def deserialize_fields(entries: Iterable[_Entry]) -> Fields:
    return {name: FieldQuestion(text, parse_field_type(type_name)) for name, text, type_name in entries}


def _read_entries(path: Path) -> list[_Entry]:
    is_table = path.suffix.lower() in TABLE_SUFFIXES
    rows = read_table(path, _has_question_column) if path.is_file() else []  # A pipe can be read only once.
    # Excel saves a table as .txt too. A single "Questions" cell may be a title above the header.
    header_index = find_header(rows, lambda names: _has_question_column(names) and sum(map(bool, names)) > 1)
    if header_index is None and is_table:
        header_index = find_header(rows, _has_question_column)
    if header_index is not None:
        return _parse_with_header(rows[header_index], rows[header_index + 1 :], path)
    if is_table:
        return [(name, question, "") for name, question in _parse_without_header(rows, path)]
    lines = [line for line in decode_text(path.read_bytes(), str(path)).splitlines() if line.strip()]
    return [("", line, "") for line in lines if not line.startswith("# ") and not _is_question_header(line)]


def _parse_with_header(header: Row, rows: list[Row], path: Path) -> list[_Entry]:
    names = [normalize_header(cell) for cell in header]
    question_index = next(index for index, cell in enumerate(header) if _is_question_header(cell))
    for row in rows:
        if "".join(row[question_index + 1 :]).strip() and not any(names[question_index + 1 :]):
            raise InputError(
                f"{path}: '{row[question_index]}' continues past the last column. Put it in double quotes."
            )
    type_index = next((names.index(name) for name in _TYPE_HEADERS if name in names), None)
    filled_indices = [
        index
        for index in range(question_index)
        if index != type_index and any(row[index].strip() for row in rows)
    ]
    name_indices = [names.index(name) for name in _NAME_HEADERS if name in names]
    name_index = next(iter(name_indices or filled_indices[-1:]), None)

    def get_cell(row: Row, index: int | None) -> str:
        return "" if index is None else row[index]

    return [
        (get_cell(row, name_index), row[question_index], get_cell(row, type_index))
        for row in rows
        if row != header
    ]


def _parse_without_header(rows: list[Row], path: Path) -> list[tuple[str, str]]:
    """Parse one column of questions, or two columns or rows, of which one ends in question marks."""
    columns = [column for column in zip(*rows, strict=True) if "".join(column).strip()]
    if len(columns) < 2:
        return [("", cell) for column in columns for cell in column]
    for lines in (columns, list(zip(*columns, strict=True))):
        question_flags = [{cell.rstrip().endswith("?") for cell in line} for line in lines]
        if question_flags == [{False}, {True}]:
            return list(zip(lines[0], lines[1], strict=True))
    raise InputError(f"{path}: it is not clear which column holds the questions. {_HEADER_HINT}")


def _has_question_column(names: Row) -> bool:
    return any(map(_is_question_header, names))


def _is_question_header(cell: str) -> bool:
    return normalize_header(cell) in _QUESTION_HEADERS
