"""What sets a span apart from the other candidates of its document."""

import re

from quoth.documents import Document
from quoth.learning.patterns import describe_shape
from quoth.text.terms import extract_terms
from quoth.values.base import Range
from quoth.values.labels import find_label
from quoth.values.matching import normalize_text

type SparseFeatures = dict[str, float]

CONTEXT_CHARACTERS = 160
BAG_WEIGHT = 0.35  # of each word of a bag, which has many
POSITION_BUCKET_COUNT = 5

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\n|\S")


def extract_features(document: Document, span: Range) -> SparseFeatures:
    text, (start, end) = document.text, span
    value = text[start:end]
    before, after = text[max(start - CONTEXT_CHARACTERS, 0) : start], text[end : end + CONTEXT_CHARACTERS]
    preceding, following = _tokenize(before[-40:])[::-1], _tokenize(after[:40])
    label_terms = _extract_words(find_label(text, start))[-4:]
    names = [
        f"value={normalize_text(value)}",
        f"shape={describe_shape(value)}",
        f"length={len(value).bit_length()}",
        f"lines={value.count('\n')}",
        f"label={' '.join(label_terms)}",
        *(f"before={' '.join(preceding[:count])}" for count in (1, 2, 3)),
        *(f"after={' '.join(following[:count])}" for count in (1, 2)),
        f"offset={(start // 20).bit_length()}",
        f"position={POSITION_BUCKET_COUNT * start // len(text)}",
        *_describe_box(document, span),
    ]
    bags = {
        "label word": label_terms,
        "own word": _extract_words(value)[:8],
        "line above": _extract_words(before.rpartition("\n")[0].rstrip().rpartition("\n")[2])[:6],
        "line below": _extract_words(after.partition("\n")[2].lstrip().partition("\n")[0])[:6],
        "context": [*_extract_words(before)[1:], *_extract_words(after)[:-1]],
    }
    features = {f"{name}={word}": BAG_WEIGHT for name, words in bags.items() for word in words}
    return features | dict.fromkeys(names, 1.0)


def _describe_box(document: Document, span: Range) -> list[str]:
    """The cell of a coarse grid on the page, which is the same in forms of one template."""
    boxes = document.get_boxes(span[0], span[0] + 1)
    return [f"box={min(box.page, 2)} {int(box.left * 8)} {int(box.top * 12)}" for box in boxes[:1]]


def _tokenize(text: str) -> list[str]:
    return ["9" if token.isdigit() else token for token in _TOKEN.findall(text.lower())]


def _extract_words(text: str) -> list[str]:
    return [term for term in extract_terms(text) if term.isalpha()]
