"""Selecting a field's values among the candidates of a document."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple, Self

from quoth.learning.candidates import NULL_FEATURE, READER_FEATURE, CandidateSet
from quoth.learning.choice_model import Choice, compute_score, fit_weights
from quoth.learning.patterns import derive_patterns
from quoth.values.base import Range, overlaps

READER_WEIGHTS = {READER_FEATURE: 0.7}
MAX_NEGATIVE_COUNT = 60  # of a document's wrong candidates, training uses those most like the right ones
MAX_PATTERN_COUNT = 60
MAX_RANKED_COUNT = 200


class Example(NamedTuple):
    """`expected` has the locations of each expected value, and is empty for "not stated"."""

    candidates: CandidateSet
    expected: Sequence[Sequence[Range]]

    def list_keys(self) -> list[set[Hashable]]:
        return [set(map(self.candidates.get_key, spans)) for spans in self.expected]

    def is_matched_by(self, spans: Sequence[Range]) -> bool:
        keys, expected_keys = set(map(self.candidates.get_key, spans)), self.list_keys()
        return all(keys & spellings for spellings in expected_keys) and keys <= set().union(*expected_keys)


class Selection(NamedTuple):
    """`ranked` has each distinct value's best span and its probability, and `selected` the answers."""

    ranked: dict[Range, float]
    selected: list[Range]


@dataclass(frozen=True)
class Selector:
    is_list: bool
    weights: Mapping[str, float]
    patterns: Sequence[str] = ()

    @classmethod
    def fit(cls, examples: Sequence[Example], *, is_list: bool) -> Self:
        patterns = _select_patterns(examples)
        spans = [example.candidates.list_spans(patterns) for example in examples]
        # Only the features of a right value, or of what the reader chose, can tell them apart.
        feature_counts = Counter(
            name
            for example in examples
            for span in (*(s for group in example.expected for s in group), *example.candidates.reader_spans)
            for name in example.candidates.get_features(span)
        )
        names = [NULL_FEATURE, *(name for name in feature_counts if name != READER_FEATURE)]
        similarity_weights = {name: count / len(examples) / 2 for name, count in feature_counts.items()}
        choices = [
            choice
            for example, example_spans in zip(examples, spans, strict=True)
            for choice in _build_choices(example, example_spans, similarity_weights | READER_WEIGHTS, is_list)
            if any(choice.is_correct)
        ]
        return cls(is_list, fit_weights(choices, READER_WEIGHTS, names), patterns)

    def select(self, candidates: CandidateSet) -> Selection:
        def compute_mass(span: Range) -> float:
            return math.exp(min(compute_score(self.weights, candidates.get_features(span)) - null_score, 50))

        null_score = compute_score(self.weights, candidates.get_null_features())
        masses = {span: compute_mass(span) for span in candidates.list_spans(self.patterns)}
        best_spans: dict[Hashable, Range] = {}
        value_masses: dict[Range, float] = defaultdict(float)
        for span in sorted(masses, key=masses.__getitem__, reverse=True):
            value_masses[best_spans.setdefault(candidates.get_key(span), span)] += masses[span]
        total_mass = 1 + sum(masses.values())
        ranked: dict[Range, float] = {}
        for span, mass in nlargest(MAX_RANKED_COUNT, value_masses.items(), key=itemgetter(1)):
            if not any(overlaps(span, other) for other in ranked):
                ranked[span] = mass / (1 + mass if self.is_list else total_mass)
        selected = [span for span in ranked if value_masses[span] > 1]
        return Selection(ranked, sorted(selected) if self.is_list else selected[:1])


def _select_patterns(examples: Sequence[Example]) -> list[str]:
    """Return the commonest patterns of the values that are not candidates by themselves."""
    counts = Counter[str]()
    for example in examples:
        keys = set(map(example.candidates.get_key, example.candidates.list_spans(())))
        for spans in example.expected:
            if example.candidates.get_key(spans[0]) not in keys:
                counts.update(sorted(derive_patterns(example.candidates.document.text, spans[0])))
    return [pattern for pattern, _ in counts.most_common(MAX_PATTERN_COUNT)]


def _build_choices(
    example: Example, spans: Sequence[Range], similarity_weights: Mapping[str, float], is_list: bool
) -> Iterator[Choice]:
    """Yield one choice among all values or, for a list, a choice between each value and "not stated"."""
    candidates, expected_keys = example.candidates, set().union(*example.list_keys())
    positives = [span for span in spans if candidates.get_key(span) in expected_keys]
    negatives = [span for span in spans if candidates.get_key(span) not in expected_keys]
    negatives.sort(key=lambda span: -compute_score(similarity_weights, candidates.get_features(span)))
    groups: dict[Hashable, list[Range]] = {}
    for span in [*positives, *negatives[:MAX_NEGATIVE_COUNT]]:
        groups.setdefault(candidates.get_key(span) if is_list else None, []).append(span)
    for group in groups.values():
        is_correct = [candidates.get_key(span) in expected_keys for span in group]
        is_null_correct = not any(is_correct) if is_list else not example.expected
        alternatives = [*map(candidates.get_features, group), candidates.get_null_features()]
        yield Choice(alternatives, [*is_correct, is_null_correct])
