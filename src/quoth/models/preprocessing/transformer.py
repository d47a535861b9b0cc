"""Input features of a transformer."""

import numpy as np
from tokenizers import Regex, Tokenizer, normalizers

from quoth.models.base import IntArray, TokenizedText
from quoth.models.preprocessing.tokenizer import encode_in_chunks
from quoth.text.casing import restore_case
from quoth.text.words import INVISIBLE_CHARACTERS

# The end of a heading, a form field or a list item that has no final period.
_IMPLICIT_SENTENCE_END = (
    r"\r?\n(?<=[\w%]\n|[\w%]\r\n)(?:[ \t\r]*+\n\s*+(?=\p{Lu})|[ \t]*+(?=\p{Lu}[\w ]{0,30}: |[-*•] ))"
)
_SINGLE_LINE_REPLACEMENTS = ((_IMPLICIT_SENTENCE_END, ". "), (r"\s\s+|[^\S ]", " "))
# Each pattern starts only at the start of a run of white space, which keeps the time linear.
_LAYOUT_REPLACEMENTS = (
    (f"[{INVISIBLE_CHARACTERS}]+", ""),
    (r"(?<!\s)[^\S\n]*+\n[^\S\n]*+\n\s*+", "\n\n "),
    (r"(?<!\s)[^\S\n]*+\n[^\S\n]*+(?!\n)", "\n "),
    (r"(?<!\s)(?:[^\S\n]{3,}+|[^\S\n]?\t[^\S\n]?)", " | "),
    (r"[^\S\n]{2}|[^\S\n ]", " "),
)


class TransformerPreprocessor:
    """One sequence: the question and the window, between the checkpoint's special tokens.

    Checkpoints are trained on single-line paragraphs. `normalize_whitespace` therefore maps a line break to a
    period or a space, whichever it stands for. It also encodes "[SEP]" or "</s>" in a text as plain text.
    With `keep_layout`, line breaks and blank lines stay as tokens instead, and a column gap becomes "|".
    Upper-case text is then recased too.
    """

    def __init__(
        self, tokenizer: Tokenizer, *, normalize_whitespace: bool = True, keep_layout: bool = False
    ) -> None:
        self.tokenizer = tokenizer
        self._keep_layout = keep_layout
        pair = tokenizer.encode("a", "a")
        question, window = (
            np.flatnonzero([sequence_id == index for sequence_id in pair.sequence_ids]) for index in (0, 1)
        )
        ids = np.array(pair.ids, np.int64)
        self._prefix_ids, self._suffix_ids = ids[: question[0]], ids[window[-1] + 1 :]
        self._separator_ids = ids[question[-1] + 1 : window[0]]
        self.special_token_count = len(self._prefix_ids) + len(self._separator_ids) + len(self._suffix_ids)
        if normalize_whitespace:
            replacements = _LAYOUT_REPLACEMENTS if keep_layout else _SINGLE_LINE_REPLACEMENTS
            steps = [
                *(normalizers.Replace(Regex(old), new) for old, new in replacements),
                tokenizer.normalizer,
            ]
            tokenizer.normalizer = normalizers.Sequence([step for step in steps if step is not None])
            tokenizer.encode_special_tokens = True

    def tokenize(self, text: str) -> TokenizedText:
        chunks = encode_in_chunks(self.tokenizer, restore_case(text) if self._keep_layout else text)
        return TokenizedText.concatenate(
            [TokenizedText(np.array(chunk.ids, np.int32), offsets) for chunk, offsets in chunks]
        )

    def build_inputs(self, question: TokenizedText, window: TokenizedText) -> dict[str, IntArray]:
        ids = np.concatenate(
            [self._prefix_ids, question.features, self._separator_ids, window.features, self._suffix_ids]
        )
        segments = np.zeros_like(ids)
        segments[self._get_window_start(question) :] = 1
        return {"ids": ids, "segments": segments}

    def get_logit_indices(self, question: TokenizedText, window: TokenizedText) -> IntArray:
        indices = np.arange(len(window) + 1) + (self._get_window_start(question) - 1)
        indices[0] = 0
        return indices

    def _get_window_start(self, question: TokenizedText) -> int:
        return len(self._prefix_ids) + len(question) + len(self._separator_ids)
