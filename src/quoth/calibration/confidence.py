"""Fitting a model's null threshold and confidence to labelled questions that it was not trained on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quoth.datasets import Example
from quoth.evaluation.metrics import exact_match, f1
from quoth.findings import Findings
from quoth.inference.confidence import Features
from quoth.models.base import FloatArray
from quoth.models.manifest import Calibration, Feature
from quoth.progress import track_progress
from quoth.reader import Reader

# Both fits are regularized towards the model's own softmax, so that a few labels change little.
L2_STRENGTH = 3.0
THRESHOLD_L2_STRENGTH = 0.05
THRESHOLD_TEMPERATURE = 1.0
THRESHOLD_GRID = np.arange(-15, 15, 0.05)
ITERATION_COUNT = 500
# A wrong answer to an answerable question costs no F1, but is worse than abstaining.
WRONG_ANSWER_COST = 0.5
MIN_MARGIN_WEIGHT = 0.05


class CalibrationSample(NamedTuple):
    """A question's best candidate, whatever its score. Without one, `text` and `features` are empty."""

    example: Example
    text: str
    features: Features

    @property
    def f1_gain(self) -> float:
        """The F1 of answering minus the F1 of abstaining."""
        return f1(self.text, self.example) - f1("", self.example)


def collect_calibration_samples(reader: Reader, examples: Sequence[Example]) -> list[CalibrationSample]:
    pairs = ((example.question, example.context) for example in examples)
    all_findings = track_progress(reader.examine_many(pairs, check_language=False), "Fitting", len(examples))
    return list(map(build_calibration_sample, examples, all_findings, strict=True))


def build_calibration_sample(example: Example, findings: Findings) -> CalibrationSample:
    text = findings.candidates[0].text if findings.candidates else ""
    return CalibrationSample(example, text, findings.features)


def apply_threshold(samples: Sequence[CalibrationSample], calibration: Calibration) -> dict[str, str]:
    """Return the prediction for each example id: the candidate if `calibration` accepts it, or else ""."""
    return {
        example.id: text if text and calibration.accepts(features[Feature.SCORE]) else ""
        for example, text, features in samples
    }


def fit_calibration(
    samples: Sequence[CalibrationSample],
    score_weights: Features | None = None,
    *,
    balance_classes: bool = False,
) -> Calibration:
    """Fit the null threshold to F1, and the confidence to exact match.

    `score_weights` are those with which `samples` were scored. With `balance_classes`, the
    unanswerable questions get the same total weight as the answerable ones.
    """
    samples = [sample for sample in samples if sample.text]
    if not samples:
        return Calibration()
    sample_weights = _compute_balanced_weights(samples) if balance_classes else np.ones(len(samples))
    scores = np.array([sample.features[Feature.SCORE] for sample in samples])
    threshold = fit_threshold(scores, sample_weights * [sample.f1_gain for sample in samples])

    # The margin is a linear combination of the score and the passage features.
    features = sorted(samples[0].features.keys() - {Feature.MARGIN})
    is_correct = np.array([exact_match(sample.text, sample.example) for sample in samples])
    prior = dict.fromkeys(features, 0.0) | Calibration().confidence_weights
    weights = fit_logistic_regression(
        _build_feature_matrix(samples, features), is_correct, sample_weights, np.array([*prior.values()])
    )
    return Calibration(
        null_threshold=threshold,
        score_weights=dict(score_weights or {}),
        confidence_weights=_round_weights(features, weights),
    )


def fit_score_weights(
    samples: Sequence[CalibrationSample], features: Sequence[Feature]
) -> dict[Feature, float]:
    """Fit weights for `features`, in units of logit margin, that predict whether answering gains F1."""
    samples = [sample for sample in samples if sample.text]
    f1_gains = np.array([sample.f1_gain for sample in samples])
    matrix = _build_feature_matrix(samples, [Feature.MARGIN, Feature.BIAS, *features])
    sample_weights = np.where(f1_gains == 0, WRONG_ANSWER_COST, np.abs(f1_gains))
    prior = np.eye(matrix.shape[1])[0]  # the margin alone
    weights = fit_logistic_regression(matrix, (f1_gains > 0).astype(float), sample_weights, prior)
    return _round_weights(features, weights[2:] / max(weights[0], MIN_MARGIN_WEIGHT))


def fit_threshold(scores: FloatArray, f1_gains: FloatArray) -> float:
    """Return the threshold that maximizes the total gain. A soft step smooths out the noise in that curve."""
    acceptance = _compute_sigmoid(2 * (scores - THRESHOLD_GRID[:, None]) / THRESHOLD_TEMPERATURE)
    objective = acceptance @ f1_gains - THRESHOLD_L2_STRENGTH * THRESHOLD_GRID**2
    return round(float(THRESHOLD_GRID[np.argmax(objective)]), 2)


def fit_logistic_regression(
    matrix: FloatArray, targets: FloatArray, sample_weights: FloatArray, prior: FloatArray
) -> FloatArray:
    """Return the weights that minimize the weighted log loss plus an L2 penalty on their distance to `prior`.

    It uses Newton's method with a fixed upper bound on the Hessian, so no step overshoots.
    """
    hessian_bound = (matrix.T * sample_weights) @ matrix / 4 + L2_STRENGTH * np.eye(len(prior))
    weights = prior
    for _ in range(ITERATION_COUNT):
        residuals = _compute_sigmoid(matrix @ weights) - targets
        gradient = matrix.T @ (residuals * sample_weights) + L2_STRENGTH * (weights - prior)
        weights = weights - np.linalg.solve(hessian_bound, gradient)
    return weights


def _compute_sigmoid(logits: FloatArray) -> FloatArray:
    return (1 + np.tanh(logits / 2)) / 2


def _compute_balanced_weights(samples: Sequence[CalibrationSample]) -> FloatArray:
    classes = np.array([bool(sample.example.answers) for sample in samples], int)
    return len(samples) / 2 / np.bincount(classes)[classes]


def _build_feature_matrix(samples: Sequence[CalibrationSample], features: Sequence[Feature]) -> FloatArray:
    rows = [[sample.features[feature] for feature in features] for sample in samples]
    return np.array(rows).reshape(len(samples), len(features))


def _round_weights(features: Sequence[Feature], weights: FloatArray) -> dict[Feature, float]:
    return {feature: round(float(weight), 4) for feature, weight in zip(features, weights, strict=True)}
