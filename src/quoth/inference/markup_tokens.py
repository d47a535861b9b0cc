"""Tokenizing a passage without its markup."""

import numpy as np

from quoth.inference.alignment import tokenize_stripped
from quoth.models.base import Preprocessor, TokenizedText
from quoth.text.markup import find_markup, remove_ranges


def tokenize_without_markup(preprocessor: Preprocessor, text: str, start_offset: int) -> TokenizedText:
    """Tokenize `text` as `tokenize_stripped` does, less its markup. Offsets still refer to all of `text`."""
    if not (ranges := find_markup(text)):
        return tokenize_stripped(preprocessor, text, start_offset)
    tokens = tokenize_stripped(preprocessor, remove_ranges(text, ranges))
    is_kept = np.ones(len(text) + 1, bool)
    for start, end in ranges:
        is_kept[start:end] = False
    source_offsets = np.flatnonzero(is_kept) + start_offset
    starts, ends = tokens.offsets.T
    source_starts = source_offsets[starts]
    source_ends = np.where(starts < ends, source_offsets[ends - 1] + 1, source_starts)
    return TokenizedText(tokens.features, np.stack([source_starts, source_ends], axis=1))
