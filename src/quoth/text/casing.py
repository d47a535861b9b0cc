"""Restoring the letter case of upper-case text, which a cased model reads badly and in more tokens."""

import re

from quoth.text.terms import STOP_WORDS

MIN_PROSE_STOP_WORD_COUNT = 2
MIN_RUN_WORD_COUNT = 4  # a shorter run inside a line of mixed case is an acronym or a name

_RUN = re.compile(r"(?<![^\W\d])[A-Z][^a-z\u00df-\u00ff]*(?![^\W\d])")
_WORD = re.compile(r"(?<![\w/-])[A-Z]+(?:['\u2019-][A-Z]+)*(?!\w|[/-]\d)")
_SENTENCE_START = re.compile(r"(?:^|[.!?] |\n)\Z")


def restore_case(text: str) -> str:
    """Return `text` with its upper-case runs in sentence case or title case. Offsets do not change."""
    return _RUN.sub(_recase_run, text)


def _recase_run(run: re.Match[str]) -> str:
    is_whole_text = run.start() == 0 and run.string.isupper()  # such as the question "INVOICE DATE?"
    if len(_WORD.findall(run[0])) < (2 if is_whole_text else MIN_RUN_WORD_COUNT):
        return run[0]
    return "\n".join(map(_recase_line, run[0].split("\n")))


def _recase_line(line: str) -> str:
    stop_word_count = sum(len(word) > 1 and word.lower() in STOP_WORDS for word in _WORD.findall(line))
    is_prose = stop_word_count >= MIN_PROSE_STOP_WORD_COUNT

    def recase_word(word: re.Match[str]) -> str:
        is_first = _SENTENCE_START.search(line[max(word.start() - 2, 0) : word.start()])
        return word[0].lower() if is_prose and not is_first else word[0].capitalize()

    return _WORD.sub(recase_word, line)
