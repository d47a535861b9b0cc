"""Printing answers in a terminal."""

import re
from collections.abc import Sequence
from textwrap import indent

from rich.console import Console
from rich.text import Text

from quoth.answers import Answer, ClosestPassage, NoAnswer
from quoth.cli.console import sanitize_text
from quoth.findings import Findings
from quoth.text.location import format_location
from quoth.values.types import format_value


def print_findings(findings: Findings, *, with_candidates: bool) -> None:
    result = findings.result
    if isinstance(result, Answer):
        print_answers(findings.candidates)
        if result.conflicts:
            print("\nOther documents disagree. --all lists each answer.\n")
            print_answers(result.conflicts)
        return
    print(_describe_no_answer(result))
    if with_candidates and findings.candidates:
        print("\nThe nearest candidates:\n")
        print_answers(findings.candidates)
    # The one passage of a text that was typed or piped in would only repeat it.
    elif len(result.passages) > 1 or any(passage.source for passage in result.passages):
        print(f"\nThe closest {'passages' if len(result.passages) > 1 else 'passage'}:")
        for passage in result.passages:
            _print_passage(passage)


def print_answers(answers: Sequence[Answer]) -> None:
    if not answers:
        print("No answer found.")
    for index, answer in enumerate(answers):
        if index:
            print()
        _print_answer(answer)


def _print_answer(answer: Answer) -> None:
    start, end = answer.start - answer.sentence_start, answer.end - answer.sentence_start
    prefix, text, suffix = map(_format_line, (answer.sentence[:start], answer.text, answer.sentence[end:]))
    _print_text(Text(text, "bold"))
    if answer.value is not None:
        value = " ".join(filter(None, (format_value(answer.value), answer.currency)))
        if value != text:
            print(_format_line(f"  = {value}"))
    elif answer.value_error:
        print(_format_line(f"  No value: {answer.value_error}"))
    _print_text(Text.assemble("  ", prefix, (f"[{text}]", "bold green"), suffix))
    location = format_location(answer, answer.source)
    _print_text(Text(_format_line(f"  {location} ({answer.confidence:.0%} confident)"), "dim"))


def _print_passage(passage: ClosestPassage) -> None:
    print()
    _print_text(Text(_format_line(format_location(passage, passage.source)), "dim"))
    print(indent("\n".join(sanitize_text(line.expandtabs(4)) for line in passage.text.splitlines()), "  "))


def _describe_no_answer(result: NoAnswer) -> str:
    subject = "what could be read" if result.unread else "the text"
    if result.share_read >= 1:
        return f"No answer found in all of {subject}."
    coverage = f"{min(result.share_read, 0.99):.0%}" if result.share_read >= 0.01 else "under 1%"
    part = f"the part of {subject} that best fits the question ({coverage})"
    return f"No answer found in {part}. --full reads it all."


def _print_text(text: Text) -> None:
    Console(highlight=False, soft_wrap=True).print(text)


def _format_line(text: str) -> str:
    """Collapse line breaks and runs of white space, and sanitize the result."""
    return sanitize_text(re.sub(r"(?<=\S)\s+|^\s*\n\s*", " ", text))
