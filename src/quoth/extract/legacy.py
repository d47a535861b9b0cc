"""The baseline of a row that has no token: one from an earlier format, or one that its user added."""

from collections.abc import Sequence
from itertools import combinations

from quoth.extract.baseline import CellBaseline, FieldTexts, Mark, build_cell_baseline
from quoth.extract.cells import ExtractedAnswer
from quoth.extract.columns import PLACEHOLDERS, format_header
from quoth.extract.reformatting import SaveFormat, is_same_cell
from quoth.extract.table_file import SavedRow
from quoth.io.tables import replace_control_characters

_MAX_CONVERTED_WORDS = 4
_UNKNOWN_TEXT = [-1, -1]  # checksums that match no text


def infer_cell_baseline(
    row: SavedRow,
    name: str,
    journaled_answers: Sequence[ExtractedAnswer] | None,
    current_answers: Sequence[ExtractedAnswer],
    save_format: SaveFormat,
) -> CellBaseline:
    """Find the answer that has the row's sentence and confidence. Failing that, any part of the sentence."""
    texts = row.get_texts(name)
    answer, sentence = texts.answer or "", row.values.get(format_header(name, "sentence"), "")
    if not sentence.strip():
        return build_cell_baseline(
            Mark.UNCHECKED, FieldTexts(answer if answer in PLACEHOLDERS.values() else "")
        )
    confidence = row.values.get(format_header(name, "confidence"))
    matches = [
        other.text
        for other in (current_answers if journaled_answers is None else journaled_answers)
        if is_same_cell(replace_control_characters(other.sentence), sentence, save_format)
        and (confidence is None or is_same_cell(str(round(other.confidence, 3)), confidence, save_format))
    ]
    candidates = matches or _list_phrases(sentence, answer)
    unchanged = (text for text in candidates if is_same_cell(text, answer, save_format))
    original = next(unchanged, matches[0] if matches else None)
    baseline = build_cell_baseline(Mark.UNCHECKED, texts._replace(answer=original))
    return baseline._replace(answer=_UNKNOWN_TEXT) if original is None else baseline


def _list_phrases(sentence: str, answer: str) -> list[str]:
    """`answer` if the sentence has it, or else the phrases that a spreadsheet could have converted to it."""
    words = sentence.split()
    if answer.strip() and " ".join(answer.split()) in " ".join(words):
        return [answer]
    phrases = (
        " ".join(words[start:end]).strip(".,;:()")
        for start, end in combinations(range(len(words) + 1), 2)
        if end - start <= _MAX_CONVERTED_WORDS
    )
    return list(filter(None, phrases))
