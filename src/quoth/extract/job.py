"""One extraction job: find the files, run the tasks that the journal lacks, and write the table."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from quoth.config import DEFAULT_PARSE_TIMEOUT_SECONDS
from quoth.documents import LoadOptions, Unread, find_files, read_file_content
from quoth.documents.index_scope import is_index_path
from quoth.errors import DocumentError, InputError, QuothError
from quoth.extract.cells import RowFile, RowKind
from quoth.extract.checking import relocate_corrections
from quoth.extract.columns import validate_headers
from quoth.extract.edits import validate_marks
from quoth.extract.examples import ExampleRow, read_examples, save_examples
from quoth.extract.fields import Fields, deserialize_fields, find_renames
from quoth.extract.journal import Stamps, build_stamps
from quoth.extract.learning import FieldReport, learn_fields
from quoth.extract.local_executor import run_tasks
from quoth.extract.ray_executor import RayExecutor
from quoth.extract.rows import merge_rows
from quoth.extract.saving import TableVersion, compute_digest, load_version, save_table
from quoth.extract.table_file import OUTPUT_SUFFIXES, is_output_table
from quoth.extract.tasks import (
    FileTask,
    ParsedFile,
    build_parsed_file,
    compute_content_key,
    compute_unopened_key,
)
from quoth.extract.workspace import CORRECTIONS_FILE_NAME, Workspace, open_workspace
from quoth.fields import FieldQuestion
from quoth.io.paths import validate_output_path
from quoth.progress import track_progress
from quoth.reader import Reader


@dataclass(frozen=True)
class ExtractionSummary:
    """The number of `rows` for this run's files, of those reused from an earlier run, and of unreadable ones.

    `unread` has an entry for each file that was unreadable or only partly read. `absent_count` counts the
    rows that were kept for their corrections, and `stale_count` the checked cells whose file has changed.
    `backup_directory` has what `overwrite` replaced, or an edited table of an earlier format.
    """

    rows: int
    reused_count: int
    unreadable_count: int
    unread: list[Unread]
    checked_count: int = 0
    stale_count: int = 0
    absent_count: int = 0
    learned_fields: list[FieldReport] = field(default_factory=list)
    backup_directory: Path | None = None


def extract(
    questions: Mapping[str, str | FieldQuestion],
    paths: Iterable[Path],
    output_path: Path,
    reader: Reader,
    *,
    examples: Path | None = None,
    min_confidence: float | None = None,
    overwrite: bool = False,
    excluded_paths: Iterable[Path] = (),
    executor: RayExecutor | None = None,
    load_options: LoadOptions | None = None,
    parse_timeout_seconds: float = DEFAULT_PARSE_TIMEOUT_SECONDS,
) -> ExtractionSummary:
    """Ask `questions`, a mapping of column name to question, of each file under `paths`, and write a table.

    The corrections of an existing table are kept, unless `overwrite` is set. `examples` is a table of right
    answers. `excluded_paths` are other inputs, such as the questions file: neither read nor overwritten.
    A file that takes longer than `parse_timeout_seconds` to parse is unreadable.
    """
    fields = _validate_questions(questions, reader)
    if not parse_timeout_seconds > 0:
        raise InputError(f"parse_timeout_seconds must be positive, not {parse_timeout_seconds}.")
    if examples and os.path.realpath(examples) == os.path.realpath(output_path) and not overwrite:
        examples = None  # Its checked cells are the default.
    paths, load_options = list(paths), load_options or LoadOptions()
    excluded_paths = [*excluded_paths, *([examples] if examples else [])]
    validate_output_path(output_path, excluded_paths, OUTPUT_SUFFIXES)
    validate_headers(output_path, fields)
    run_paths = _find_documents(paths, [output_path, *excluded_paths], load_options)
    example_rows = read_examples(examples, fields, run_paths) if examples else []
    # The patterns only select files, so they are no part of a result's key. The job has its own progress bar.
    file_options = replace(load_options, include=(), exclude=(), show_progress=False)
    stamps = build_stamps(repr(file_options), f"{reader.fingerprint} {min_confidence}")
    template = FileTask(
        Path(), tuple(dict.fromkeys(fields.values())), file_options, parse_timeout_seconds, ""
    )

    with open_workspace(output_path) as workspace, workspace.lock_results():
        workspace.fields = fields
        # A table that cannot be merged fails here, before the long part of the job.
        version = TableVersion(compute_digest(output_path)) if overwrite else load_version(workspace)
        if version.saved:
            validate_marks(workspace, version.saved)
        files = _list_files(workspace, run_paths, example_rows)
        reused_count = _run_missing_tasks(
            workspace,
            files,
            [*filter(is_index_path, paths)],
            template,
            stamps,
            reader,
            min_confidence,
            executor,
        )

        with workspace.create_table_lock():
            backup_directory = _discard_corrections(workspace) if overwrite else None
            version = (
                TableVersion(compute_digest(output_path)) if overwrite else load_version(workspace, version)
            )
            if version.saved and not version.saved.has_questions:  # An earlier format's edits are inferred.
                backup_directory = workspace.back_up_files(output_path, is_permanent=True)
            with workspace.store.database.begin_transaction():
                _store_settings(workspace, fields, min_confidence)
                merge_rows(workspace, version.saved, list(files.values()))
                save_examples(workspace, example_rows)
                relocate_corrections(workspace)
        learned_fields = learn_fields(workspace, lists_changes=False).fields
        save_table(workspace, version)
        workspace.journal.prune({file.journal_key for file in workspace.store.list_files()})
        summary = _summarize_job(workspace, set(map(str, paths)))
    return replace(
        summary, reused_count=reused_count, learned_fields=learned_fields, backup_directory=backup_directory
    )


def _validate_questions(questions: Mapping[str, str | FieldQuestion], reader: Reader) -> Fields:
    fields = {
        name: question if isinstance(question, FieldQuestion) else FieldQuestion(question)
        for name, question in questions.items()
    }
    if not fields:
        raise InputError("There are no questions to ask.")
    for question in fields.values():
        reader.validate_question(question.text)
    return fields


def _find_documents(paths: Iterable[Path], excluded_paths: list[Path], options: LoadOptions) -> list[Path]:
    """List the files to read, each once even if several of `paths` contain it."""
    excluded = set(map(os.path.realpath, excluded_paths))
    found_files = (file for path in paths for file in find_files(path, options))
    candidates = {os.path.abspath(file): file for file in found_files}  # noqa: PTH100
    files = [
        file
        for file in candidates.values()
        if os.path.realpath(file) not in excluded and not is_output_table(file)
    ]
    if not files:
        raise InputError("There are no documents to read, apart from the questions and Quoth's own tables.")
    return files


def _list_files(
    workspace: Workspace, run_paths: list[Path], examples: list[ExampleRow]
) -> dict[Path, RowFile]:
    entries = [(path, RowKind.LISTED) for path in run_paths] + [
        (row.path, RowKind.EXAMPLE) for row in examples
    ]
    files: dict[Path, RowFile] = {}
    keys: set[str] = set()
    for path, kind in track_progress(entries, "Checking"):
        if (key := workspace.compute_key(path)) not in keys:
            keys.add(key)
            files[path] = RowFile(key, str(path), _hash_document(path), kind)
    return files


def _hash_document(path: Path) -> str:
    """Return the content key. If the file cannot be opened, its task reports the reason."""
    try:
        return compute_content_key(read_file_content(path))
    except DocumentError:
        return compute_unopened_key(path)


def _run_missing_tasks(
    workspace: Workspace,
    files: dict[Path, RowFile],
    index_paths: list[Path],
    template: FileTask,
    stamps: Stamps,
    reader: Reader,
    min_confidence: float | None,
    executor: RayExecutor | None,
) -> int:
    """Journal the results that are missing, update `files`, and return the number of rows that had none."""
    journal = workspace.journal

    def get_answered(path: Path) -> frozenset[FieldQuestion]:
        return journal.get_answered(files[path].journal_key, template.questions, stamps)

    def create_task(path: Path) -> FileTask:
        content_key = files[path].content_key
        parsed_file = journal.get_parsed_file(files[path].journal_key, stamps)
        parsed_file = parsed_file or _read_indexed_file(path, content_key, index_paths, template.load_options)
        return replace(
            template,
            path=path,
            content_key=content_key,
            answered_questions=get_answered(path),
            parsed_file=parsed_file,
        )

    paths = [path for path in files if not get_answered(path).issuperset(template.questions)]
    results = (executor.run_tasks if executor else run_tasks)(map(create_task, paths), reader, min_confidence)
    for path, result in track_progress(results, "Reading", total=len(paths)):
        files[path] = replace(files[path], content_key=result.content_key)  # The file may have been edited.
        journal.add_result(files[path].journal_key, result, stamps)
    return sum(files[path].kind == RowKind.LISTED for path in files.keys() - paths)


def _read_indexed_file(
    path: Path, content_key: str, index_paths: list[Path], options: LoadOptions
) -> ParsedFile | None:
    """Return the document that an index stores for exactly this content, which saves its parse and OCR."""
    if not index_paths:
        return None
    from quoth.indexing.loading import read_stored_document

    with suppress(DocumentError):  # The task reports the reason.
        content = read_file_content(path)
        for index_path in index_paths if compute_content_key(content) == content_key else ():
            if stored := read_stored_document(index_path, content, options):
                return build_parsed_file(*stored)
    return None


def _discard_corrections(workspace: Workspace) -> Path | None:
    """Start again without corrections. Return the directory of a backup, if there was anything to lose."""
    is_pristine = False
    with suppress(QuothError):
        is_pristine = load_version(workspace).is_pristine and not workspace.store.has_decisions()
    if is_pristine:
        return None
    paths = workspace.table_path, workspace.directory / CORRECTIONS_FILE_NAME
    directory = workspace.back_up_files(*paths, is_permanent=True)
    workspace.store.delete_decisions()
    return directory


def _store_settings(workspace: Workspace, fields: Fields, min_confidence: float | None) -> None:
    previous_fields = deserialize_fields(workspace.store.get_setting("fields") or [])
    for old_name, name in find_renames(previous_fields, fields).items():
        workspace.store.rename_field(old_name, name)
    workspace.set_fields(fields)
    workspace.store.set_setting("min_confidence", min_confidence)


def _summarize_job(workspace: Workspace, named_paths: set[str]) -> ExtractionSummary:
    files, decided_keys = workspace.list_row_files(), set(workspace.store.list_decided_keys())
    listed_files = [file for file in files if file.kind == RowKind.LISTED]
    unread, unreadable_count, checked_count, stale_count = [], 0, 0, 0
    for file in listed_files:
        if (state := workspace.journal.get_state(file.journal_key)) and state.error:
            is_image = state.is_image and file.source not in named_paths
            unread.append(Unread(file.source, state.error, is_image=is_image))
            unreadable_count += not state.is_readable
    for file in files:
        for cell in workspace.build_row(file).cells.values() if file.key in decided_keys else ():
            checked_count += cell.is_checked
            stale_count += cell.is_stale
    absent_count = len(files) - len(listed_files)
    return ExtractionSummary(
        len(listed_files), 0, unreadable_count, unread, checked_count, stale_count, absent_count
    )
