"""The checked cells of a table as labelled questions, for evaluation and training."""

from collections.abc import Iterator
from pathlib import Path

from quoth.datasets import Dataset, ValidationIssue
from quoth.datasets.dataset import build_dataset
from quoth.datasets.raw_example import RawAnswer, RawExample
from quoth.documents import Document, read_bytes, read_file_content
from quoth.errors import DocumentError, InputError
from quoth.extract.cells import Cell, RowFile
from quoth.extract.checking import locate_item
from quoth.extract.snapshot import find_source_path, open_snapshot
from quoth.extract.tasks import compute_content_key
from quoth.extract.workspace import Workspace
from quoth.fields import FieldQuestion


def load_table_dataset(path: Path, *, labelled: bool = True, keep_unlabelled: bool = False) -> Dataset | None:
    """Return a question for each checked cell, or None if Quoth did not write the table.

    With `labelled=False` or `keep_unlabelled`, the unchecked cells are included too, without labels.
    """
    with open_snapshot(path) as workspace:
        if not workspace:
            return None
        if workspace.store.get_setting("lacks_questions"):
            raise InputError(
                f"{path}: it does not hold its questions. Run 'quoth extract' on it again first."
            )
        notes: list[ValidationIssue] = []
        raw_examples = _iter_raw_examples(workspace, notes, with_unchecked=keep_unlabelled or not labelled)
        dataset = build_dataset(raw_examples, labelled=labelled, keep_unlabelled=keep_unlabelled)
    dataset = Dataset(dataset.examples, notes + dataset.notes)
    if not dataset.examples:
        hint = "Correct some cells, or write 'all' in the column 'checked' of each row that is right"
        raise DocumentError(str(path), ". ".join(["it has no usable checked cell", *dataset.report(2), hint]))
    return dataset


def _iter_raw_examples(
    workspace: Workspace, notes: list[ValidationIssue], *, with_unchecked: bool
) -> Iterator[RawExample]:
    for file in workspace.list_row_files():
        cells = {}
        for name, cell in workspace.build_row(file).cells.items():
            if cell.is_stale:
                notes.append(
                    ValidationIssue(f"{file.source}: {name}", "Skipped, as its file has changed", "")
                )
            elif cell.is_checked or with_unchecked:
                cells[name] = cell
            else:
                notes.append(ValidationIssue(f"{file.source}: {name}", "Skipped, as it is not checked", ""))
        try:
            document = _load_document(workspace, file) if cells else Document("")
        except DocumentError as error:
            notes.append(ValidationIssue(file.source, "Skipped, as the file could not be read", error.cause))
            continue
        for name, cell in cells.items():
            yield _build_raw_example(file, name, workspace.fields[name], cell, document)


def _load_document(workspace: Workspace, file: RowFile) -> Document:
    if document := workspace.get_document(file):
        return document
    content = read_file_content(find_source_path(workspace, file))
    if file.content_key and compute_content_key(content) != file.content_key:
        raise DocumentError(file.source, "it has changed since the table was written")
    return read_bytes(content.data, file.source)[0]


def _build_raw_example(
    file: RowFile, name: str, question: FieldQuestion, cell: Cell, document: Document
) -> RawExample:
    items = (locate_item(item, question.field_type.answer_type, document) for item in cell.items)
    answers = (
        RawAnswer(item.text if item.start is None else document.text[item.start : item.end], item.start)
        for item in items
    )
    return RawExample(
        id=f"{file.source}: {name}",
        title=file.source,
        question=question.text,
        context=document.text,
        answers=tuple(answers) if cell.is_checked else None,
        is_impossible=False,
        all_required=question.field_type.is_list,
        use_teacher=not cell.is_checked,
    )
