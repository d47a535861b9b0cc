"""Run a file of cases, and print those that fail. The exit status is 1 if any does.

python benchmarks/cases.py CASES.jsonl [--model MODEL]

A case has a `file`, relative to CASES.jsonl, a `question` and `expected`, which the answer must contain, or
null for no answer. `forbidden` must not be in the answer; with an empty `expected`, no answer passes too.
With `or_unread`, so does a file that is reported as unread. A case with `all` is asked with `ask_all`.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from quoth import DocumentError, Reader


def run_case(case: dict[str, Any], directory: Path, reader: Reader) -> str | None:
    """Return a description of the failure, or None if the case passes."""
    ask = reader.ask_all if case.get("all") else reader.ask
    try:
        result = ask(case["question"], directory / case["file"])
    except DocumentError as error:
        is_accepted = case.get("or_unread") and Path(error.source).exists()
        return None if is_accepted else f"could not be read: {error.cause}"
    answers = result if isinstance(result, list) else filter(None, [result])
    text = "; ".join(" ".join(answer.text.split()) for answer in answers)
    if "forbidden" in case and case["forbidden"] in text:
        return f"{text!r} contains {case['forbidden']!r}"
    if case.get("or_unread") and result.unread:
        return None
    expected = case["expected"]
    if not result:
        is_accepted = expected is None or (not expected and "forbidden" in case)
        return None if is_accepted else f"no answer, expected {expected!r}"
    if expected is None:
        return f"{text!r}, expected no answer"
    return None if expected in text else f"{text!r}, expected {expected!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path, help="a JSON Lines file with one case on each line")
    parser.add_argument("--model", help="the default is Reader's")
    args = parser.parse_args()
    reader = Reader(args.model)
    lines = args.cases.read_text(encoding="utf-8").splitlines()
    cases = {number: json.loads(line) for number, line in enumerate(lines, 1) if line.strip()}
    failure_count = 0
    for number, case in cases.items():
        if failure := run_case(case, args.cases.parent, reader):
            failure_count += 1
            print(f"line {number}: {case['file']}: {case['question']} -> {failure}")
    print(f"{len(cases) - failure_count} of {len(cases)} cases pass.")
    sys.exit(bool(failure_count))


if __name__ == "__main__":
    main()
