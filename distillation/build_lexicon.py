"""Count the terms of a training split, and write the lexicon that `quoth.text.lexicon` reads."""

import argparse
import gzip
import json
import math
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from quoth.text.lexicon import LEXICON_PATH
from quoth.text.terms import extract_terms

MIN_CONTEXT_COUNT = 4
MIN_LOWERCASE_FRACTION = 0.15

# After a lowercase word, a capital letter is not that of a sentence, a heading or a label.
_MID_SENTENCE_WORD = re.compile(r"(?<=[a-z,] )[A-Za-z][a-z]+\b")


def read_contexts(path: Path) -> set[str]:
    """Return the distinct contexts that were written by people, and have both letter cases."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return {
            record["context"]
            for record in map(json.loads, lines)
            if not record["title"].startswith("generated") and not record["context"].islower()
        }


def build_lexicon(contexts: Iterable[str]) -> dict[int, list[str]]:
    """Return the terms by their rounded IDF. A term that is usually a proper noun is capitalized."""
    context_counts, capitalized_counts, lowercase_counts = Counter[str](), Counter[str](), Counter[str]()
    total_count = 0
    for context in contexts:
        total_count += 1
        context_counts.update(set(extract_terms(context)))
        words = set(_MID_SENTENCE_WORD.findall(context))
        lowercase_counts.update(extract_terms(" ".join(filter(str.islower, words))))
        capitalized_counts.update(extract_terms(" ".join(filter(str.istitle, words))))
    lexicon: dict[int, list[str]] = {}
    for term, count in sorted(context_counts.items()):
        mid_sentence_count = lowercase_counts[term] + capitalized_counts[term]
        if count >= MIN_CONTEXT_COUNT and mid_sentence_count:
            is_proper = lowercase_counts[term] < MIN_LOWERCASE_FRACTION * mid_sentence_count
            idf = round(math.log(total_count / count))
            lexicon.setdefault(idf, []).append(term.capitalize() if is_proper else term)
    return lexicon


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input_path", type=Path, help="the training split that build_mixture wrote")
    lexicon = build_lexicon(read_contexts(parser.parse_args().input_path))
    lines = (f"{idf} {' '.join(terms)}\n" for idf, terms in sorted(lexicon.items()))
    LEXICON_PATH.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
