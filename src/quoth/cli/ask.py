"""`quoth ask`."""

import json
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quoth.cli.command import EXIT_ERROR, EXIT_NO_ANSWER
from quoth.cli.console import print_error, print_unread
from quoth.cli.inputs import STDIN_PATH, build_load_options, read_standard_input, suggest_index
from quoth.cli.options import (
    ExcludeOption,
    FullOption,
    IncludeOption,
    MinConfidenceOption,
    ModelOption,
    PrecisionOption,
    ThreadsOption,
)
from quoth.config import Precision
from quoth.errors import InputError
from quoth.values.types import AnswerType, parse_field_type

if TYPE_CHECKING:
    from quoth.collection import Collection
    from quoth.documents import LoadOptions, Source


def ask(
    question: Annotated[str, typer.Argument(help="The question.")],
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Files and directories. Default: standard input.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="Use this text as the context.")] = None,
    answer_type: Annotated[
        str | None, typer.Option("--type", help=f"What the answer must be: {', '.join(AnswerType)}.")
    ] = None,
    find_all: Annotated[
        bool, typer.Option("--all", help="List every answer: a list's items, or each document's.")
    ] = False,
    top_k: Annotated[int, typer.Option(min=1, help="Show this many candidates.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    include: IncludeOption = None,
    exclude: ExcludeOption = None,
    model: ModelOption = None,
    full: FullOption = False,
    precision: PrecisionOption = Precision.INT8,
    threads: ThreadsOption = None,
    min_confidence: MinConfidenceOption = None,
) -> None:
    """Quote the answer to a question. Exits 0 with an answer, 1 with none and 2 on an error."""
    from quoth.answers import serialize_answer
    from quoth.cli.answer_output import print_answers, print_findings
    from quoth.reader import Reader

    parsed_type, is_list = parse_field_type(answer_type) if answer_type else (None, False)
    if (find_all or is_list) and top_k > 1:
        raise InputError("--all lists every answer, so it takes no --top-k.")
    load_options, start_time = build_load_options(include, exclude), time.monotonic()
    collection = _load_inputs(paths or [], text, load_options)
    suggest_index(paths or [], load_options, time.monotonic() - start_time)
    reader = Reader(model, skim=not full, precision=precision, threads=threads)
    collection = reader.load_collection(collection)
    print_unread(collection.unread)
    if not (collection.documents or as_json):
        print_error("quoth: nothing could be read")
        raise typer.Exit(EXIT_ERROR)
    if find_all or is_list:
        answers = reader.ask_all(question, collection, answer_type=parsed_type, min_confidence=min_confidence)
        has_answer = bool(answers)
        if as_json:
            unread = [*map(asdict, collection.unread)]
            print(json.dumps({"answers": [*map(serialize_answer, answers)], "unread": unread}))
        else:
            print_answers(answers)
    else:
        findings = reader.examine(
            question, collection, answer_type=parsed_type, top_k=top_k, min_confidence=min_confidence
        )
        has_answer = bool(findings.result)
        if as_json:
            print(json.dumps(findings.to_dict(with_candidates=top_k > 1)))
        else:
            print_findings(findings, with_candidates=top_k > 1)
    if not has_answer:
        is_fully_read = collection.documents and all(entry.is_image for entry in collection.unread)
        raise typer.Exit(EXIT_NO_ANSWER if is_fully_read else EXIT_ERROR)


def _load_inputs(paths: list[Path], text: str | None, options: LoadOptions) -> Collection:
    """Load the files, the text, and standard input if a path is "-" or there is no other input."""
    from quoth.collection import Collection

    sources: list[Source] = [path for path in paths if path != STDIN_PATH]
    if text is not None:
        sources.append(text)
    if STDIN_PATH in paths or not sources:
        if not paths and sys.stdin.isatty():
            raise InputError("Give a file, a directory or --text, or pipe a text in.")
        sources.append(read_standard_input())
    return Collection(sources, options)
