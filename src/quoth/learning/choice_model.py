"""A conditional logit model over sparse features."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from quoth.learning.features import SparseFeatures

L2_STRENGTH = 0.2
ITERATION_COUNT = 80
LEARNING_RATE = 0.5


class Choice(NamedTuple):
    """Alternatives, of which any one with `is_correct` is a right choice."""

    alternatives: Sequence[SparseFeatures]
    is_correct: Sequence[bool]


def compute_score(weights: Mapping[str, float], features: SparseFeatures) -> float:
    return sum(weights[name] * value for name, value in features.items() if name in weights)


def fit_weights(
    choices: Sequence[Choice], fixed_weights: Mapping[str, float], names: Sequence[str]
) -> dict[str, float]:
    """Return `fixed_weights` and a weight for each of `names`, by Adagrad on the L2-regularized log loss."""
    columns = {name: column for column, name in enumerate(names)}
    alternatives = [features for choice in choices for features in choice.alternatives]
    entries = [
        (row, columns[name], value)
        for row, features in enumerate(alternatives)
        for name, value in features.items()
        if name in columns
    ]
    if not entries:
        return dict(fixed_weights)
    rows, column_indices, values = map(np.array, zip(*entries, strict=True))
    offsets = np.array([compute_score(fixed_weights, features) for features in alternatives])
    choice_indices = np.repeat(np.arange(len(choices)), [len(choice.alternatives) for choice in choices])
    is_correct = np.concatenate([choice.is_correct for choice in choices])
    weights, squared_gradients = np.zeros(len(names)), np.full(len(names), 1.0)
    for _ in range(ITERATION_COUNT):
        scores = offsets + np.bincount(rows, values * weights[column_indices], len(alternatives))
        masses = np.exp(np.clip(scores, -50, 50))
        probabilities = masses / np.bincount(choice_indices, masses)[choice_indices]
        targets = masses * is_correct / np.bincount(choice_indices, masses * is_correct)[choice_indices]
        gradient = np.bincount(column_indices, values * (probabilities - targets)[rows], len(names))
        gradient += L2_STRENGTH * weights
        squared_gradients += gradient**2
        weights -= LEARNING_RATE * gradient / np.sqrt(squared_gradients)
    return dict(zip(names, weights.tolist(), strict=True)) | dict(fixed_weights)
