"""Learning one field, and checking by cross-validation that it helps."""

from collections.abc import Sequence
from dataclasses import dataclass

from quoth.answers import Answer, build_answer
from quoth.documents import Document
from quoth.fields import FieldAnswers, FieldQuestion
from quoth.learning.candidates import CandidateSet
from quoth.learning.selector import Example, Selector
from quoth.values.base import Range
from quoth.values.matching import locate_value

MIN_EXAMPLE_COUNT = 3
FOLD_COUNT = 5
CANDIDATE_COUNT = 8


@dataclass(frozen=True)
class CheckedCell:
    """`expected` has the value as a user typed it, or a list's items. It is empty for "not stated"."""

    document: Document
    reader_answers: FieldAnswers
    expected: tuple[str, ...]


@dataclass(frozen=True)
class LearnedField:
    """Of `example_count` cells, the reader alone gets `reader_correct_count` right, and the learned model
    `correct_count` when each is held out. `missing_values` has the source and the text of each value that is
    not in its document.
    """

    question: FieldQuestion
    selector: Selector | None
    example_count: int
    reader_correct_count: int
    correct_count: int
    missing_values: list[tuple[str, str]]

    @property
    def is_helpful(self) -> bool:
        return self.selector is not None

    @property
    def summary(self) -> str:
        if self.example_count < MIN_EXAMPLE_COUNT:
            return f"Not learned: it needs {MIN_EXAMPLE_COUNT} checked cells, and has {self.example_count}."
        return (
            f"{'Learned' if self.is_helpful else 'Not learned'}: in cross-validation {self.correct_count} of "
            f"{self.example_count} checked cells are right with learning, "
            f"and {self.reader_correct_count} without."
        )

    def predict(
        self, document: Document, reader_answers: FieldAnswers, min_confidence: float | None = None
    ) -> FieldAnswers:
        """Return the learned answers, or `reader_answers` if learning does not help."""
        if not self.selector:
            return reader_answers
        ranked, selected = self.selector.select(CandidateSet(self.question, document, reader_answers))
        # A few examples cannot show more than this, by Laplace's rule of succession.
        max_confidence = (self.correct_count + 1) / (self.example_count + 2)

        def build(span: Range) -> Answer:
            confidence = min(ranked[span], max_confidence)
            return build_answer(document, *span, confidence, self.question.field_type.answer_type)

        candidates = [*map(build, list(ranked)[:CANDIDATE_COUNT])]
        if min_confidence is None:
            return FieldAnswers([*map(build, selected)], candidates)
        answers = [*map(build, selected)] if self.selector.is_list and selected else candidates[:1]
        return FieldAnswers([answer for answer in answers if answer.confidence >= min_confidence], candidates)


def learn_field(question: FieldQuestion, cells: Sequence[CheckedCell]) -> LearnedField:
    """Learn from `cells`. A cell with a missing value is left out."""
    answer_type, is_list = question.field_type
    examples, missing_values = [], []
    for cell in cells:
        locations = {text: locate_value(cell.document.text, answer_type, text) for text in cell.expected}
        missing_values += [
            (cell.document.source or "", text) for text, spans in locations.items() if not spans
        ]
        if all(locations.values()):
            candidates = CandidateSet(question, cell.document, cell.reader_answers)
            examples.append(Example(candidates, list(locations.values())))
    reader_count = sum(example.is_matched_by(example.candidates.reader_spans) for example in examples)
    if len(examples) < MIN_EXAMPLE_COUNT:
        return LearnedField(question, None, len(examples), reader_count, 0, missing_values)
    correct_count = _cross_validate(examples, is_list=is_list)
    selector = Selector.fit(examples, is_list=is_list) if correct_count >= max(reader_count, 1) else None
    return LearnedField(question, selector, len(examples), reader_count, correct_count, missing_values)


def _cross_validate(examples: Sequence[Example], *, is_list: bool) -> int:
    """Return the number of `examples` that a selector gets right without having seen them."""
    correct_count, fold_count = 0, min(FOLD_COUNT, len(examples))
    for fold in range(fold_count):
        training = [example for index, example in enumerate(examples) if index % fold_count != fold]
        selector = Selector.fit(training, is_list=is_list)
        for example in examples[fold::fold_count]:
            correct_count += example.is_matched_by(selector.select(example.candidates).selected)
    return correct_count
