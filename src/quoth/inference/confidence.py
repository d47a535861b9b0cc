"""The features of a span, and the linear models of a `Calibration` over them.

- `MARGIN`: the logit margin over the null answer.
- `SCORE`: the margin plus the passage's features, weighted by `score_weights`. Spans are ranked by it.
- `ANSWER_LOG_ODDS`: the span's log-odds in one softmax over the null answer and every competing span.
- `SPAN_LOG_PROBABILITY`: its log-probability in that softmax without the null answer. It is low where the
  location or the boundaries are uncertain.

Confidence is a logistic regression on these and on the passage's features.
"""

import math
from collections.abc import Mapping

import numpy as np

from quoth.errors import ModelError
from quoth.inference.decoding import logsumexp
from quoth.inference.match_features import ARTICLE_CHARACTERS
from quoth.models.base import FloatArray
from quoth.models.manifest import Calibration, Feature

type Features = Mapping[Feature, float]

MAX_LOG_ODDS = 12.0
PAGE_CHARACTERS = 4000


def compute_corpus_features(character_count: int) -> dict[Feature, float]:
    """`LOG_CORPUS_SIZE` is 0 for a page. It ends at an article, the longest text that every fit has seen."""
    size = min(max(character_count, PAGE_CHARACTERS), ARTICLE_CHARACTERS)
    return {Feature.LOG_CORPUS_SIZE: math.log(size / PAGE_CHARACTERS)}


def compute_span_features(margin: float, score: float, window_scores: FloatArray) -> dict[Feature, float]:
    """`window_scores` has the log-sum-exp of the span scores of the span's window and each competing one."""
    log_probability = min(score - logsumexp(np.append(window_scores, 0.0)), -math.exp(-MAX_LOG_ODDS))
    return {
        Feature.BIAS: 1.0,
        Feature.MARGIN: margin,
        Feature.ANSWER_LOG_ODDS: log_probability - math.log(-math.expm1(log_probability)),
        Feature.SCORE: score,
        Feature.SPAN_LOG_PROBABILITY: score - logsumexp(window_scores),
    }


def compute_confidence(calibration: Calibration, features: Features) -> float:
    logit = compute_weighted_sum(calibration.confidence_weights, features)
    return (1 + math.tanh(logit / 2)) / 2  # the logistic function, in a form that cannot overflow


def compute_weighted_sum(weights: Features, features: Features) -> float:
    """Raise `ModelError` if `weights` has a key that `features` lacks."""
    try:
        return sum(weight * features[feature] for feature, weight in weights.items())
    except KeyError as error:
        raise ModelError(
            f"The calibration has a weight for '{error.args[0]}', which is not among the available "
            f"features: {', '.join(features)}."
        ) from None
