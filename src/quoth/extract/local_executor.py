"""Run tasks in this process, with only a few files in memory at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from quoth.collection import Collection
from quoth.documents import read_file_content
from quoth.documents.isolation import IsolatedParser
from quoth.documents.parsers.base import ImageError
from quoth.documents.serialization import deserialize_document
from quoth.errors import DocumentError
from quoth.extract.tasks import (
    FileResult,
    FileState,
    FileTask,
    build_cell_result,
    build_parsed_file,
    compute_content_key,
    compute_unopened_key,
)
from quoth.fields import FieldQuestion
from quoth.reader import Reader


def run_tasks(
    tasks: Iterable[FileTask], reader: Reader, min_confidence: float | None
) -> Iterator[tuple[Path, FileResult]]:
    """Yield each task's path with its result, in order."""
    # The reader consumes pairs ahead of its results, which keeps the CPUs busy across files.
    pending: deque[tuple[Path, FileResult, list[FieldQuestion]]] = deque()

    def generate_pairs(parser: IsolatedParser) -> Iterator[tuple[FieldQuestion, Collection]]:
        for task in tasks:
            result, collection = _load_file(task, parser, reader)
            if collection is None:
                pending.append((task.path, result, []))
                continue
            questions = task.select_questions(result.content_key)
            pending.append((task.path, result, questions))
            yield from ((question, collection) for question in questions)

    def pop_completed() -> Iterator[tuple[Path, FileResult]]:
        while pending and len(pending[0][1].cells) == len(pending[0][2]):
            yield pending.popleft()[:2]

    with IsolatedParser() as parser:
        for field_answers in reader.examine_fields(generate_pairs(parser), min_confidence=min_confidence):
            yield from pop_completed()
            _, result, questions = pending[0]
            result.cells[questions[len(result.cells)]] = build_cell_result(field_answers)
            yield from pop_completed()
    yield from pop_completed()


def _load_file(
    task: FileTask, parser: IsolatedParser, reader: Reader
) -> tuple[FileResult, Collection | None]:
    """Return a result with no cells yet, and the file as a collection unless it is unreadable."""
    if task.parsed_file:
        content_key, parsed_file = task.content_key, task.parsed_file
        document = deserialize_document(parsed_file.data, str(task.path))
    else:
        content_key = compute_unopened_key(task.path)
        try:
            content = read_file_content(task.path)
            content_key = compute_content_key(content)
            document, unread = parser.parse_file(content, task.load_options, task.parse_timeout_seconds)
        except DocumentError as error:
            state = FileState(error.cause, is_readable=False, is_image=isinstance(error, ImageError))
            return FileResult(content_key, state), None
        parsed_file = build_parsed_file(document, unread)
    collection = reader.load_collection(Collection(document))
    causes = "; ".join(filter(None, [*(part.cause for part in collection.unread), parsed_file.error]))
    state = FileState(causes, is_readable=bool(collection.documents))
    return FileResult(content_key, state, parsed_file), collection if state.is_readable else None
