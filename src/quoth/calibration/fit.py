"""Fitting all calibrations of a model directory."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from quoth.calibration.articles import merge_article_contexts
from quoth.calibration.collections import build_collection_tasks, collect_collection_samples
from quoth.calibration.confidence import (
    CalibrationSample,
    apply_threshold,
    collect_calibration_samples,
    fit_calibration,
    fit_score_weights,
)
from quoth.calibration.skimming import fit_skimmer
from quoth.datasets import Example
from quoth.documents import Document
from quoth.evaluation.metrics import f1, score
from quoth.models.cache import fetch_model
from quoth.models.directory import ModelDirectory
from quoth.models.export.convert import add_pruned_graph
from quoth.models.manifest import Calibration, CalibrationSet, Feature, SkimConfig
from quoth.reader import Reader, replace_calibrations

logger = logging.getLogger(__name__)

MAX_F1_DROP = 1.0
ARTICLE_EXAMPLE_STRIDE = 3  # every third question is also asked of its whole article
# The skimmer's answerability logit is left out: it adds little, and is unreliable on unfamiliar text.
# So is the size of the corpus, so that unrelated files cost a matching passage nothing.
PASSAGE_FEATURES = (Feature.RETRIEVAL_GAP, Feature.TERM_EVIDENCE, Feature.TERM_MISMATCH)


def fit_model(
    name: str,
    path: Path,
    examples: Sequence[Example],
    calibration_examples: Sequence[Example],
    target_recall: float,
    distractors: Sequence[Document] = (),
) -> None:
    """Write the calibrations of the model directory `path`, which was converted from the model `name`.

    The skimmer's thresholds are fitted to `examples`, and the rest to `calibration_examples`. Those are also
    asked of collections with `distractors`: documents that answer none of them.
    """
    directory = ModelDirectory.read(path)
    skim_config = None
    if directory.traits.supports_cascade:
        skim_config = fit_skimmer(examples, target_recall)
        add_pruned_graph(fetch_model(name), path, name)
    calibrations = fit_calibrations(directory, skim_config, calibration_examples, distractors)
    replace_calibrations(directory, calibrations).manifest.write(path)


def fit_calibrations(
    directory: ModelDirectory,
    skim_config: SkimConfig | None,
    examples: Sequence[Example],
    distractors: Sequence[Document] = (),
) -> CalibrationSet:
    """Calibrate exhaustive search, and the cascade with `skim_config` unless it loses over `MAX_F1_DROP`."""
    calibrations = CalibrationSet(weights_hash=directory.manifest.weights_hash)
    samples = collect_calibration_samples(
        Reader(replace_calibrations(directory, calibrations), skim=False), examples
    )
    calibrations = calibrations.model_copy(update={"exhaustive": fit_calibration(samples)})
    exhaustive_f1 = _compute_f1(examples, samples, calibrations.exhaustive)
    logger.info("Exhaustive search: F1 %.2f", exhaustive_f1)
    if skim_config is None:
        return calibrations

    calibration, samples = fit_cascade(directory, skim_config, examples, distractors)
    cascade_f1 = _compute_f1(examples, samples, calibration)
    logger.info("Cascade search: F1 %.2f", cascade_f1)
    if cascade_f1 >= exhaustive_f1 - MAX_F1_DROP:
        return calibrations.with_skimming(skim_config, calibration)
    _log_disabled_cascade(exhaustive_f1 - cascade_f1)
    return calibrations


def fit_cascade(
    directory: ModelDirectory,
    skim_config: SkimConfig,
    examples: Sequence[Example],
    distractors: Sequence[Document],
) -> tuple[Calibration, list[CalibrationSample]]:
    """Return the cascade's calibration, and the samples that it was fitted to."""
    examples_and_articles = [*examples, *merge_article_contexts(examples)[::ARTICLE_EXAMPLE_STRIDE]]
    tasks = build_collection_tasks(examples, distractors)

    def collect_samples(calibration: Calibration) -> list[CalibrationSample]:
        calibrations = CalibrationSet(weights_hash=directory.manifest.weights_hash)
        reader = Reader(replace_calibrations(directory, calibrations.with_skimming(skim_config, calibration)))
        samples = collect_calibration_samples(reader, examples_and_articles)
        return samples + collect_collection_samples(reader, tasks)

    # The score weights affect which passages are read, so the samples are collected again with them.
    weights = fit_score_weights(collect_samples(Calibration()), PASSAGE_FEATURES)
    samples = collect_samples(Calibration(score_weights=weights))
    return fit_calibration(samples, weights), samples


def transfer_cascade(
    directory: ModelDirectory,
    skim_config: SkimConfig,
    examples: Sequence[Example],
    exhaustive_samples: Sequence[CalibrationSample],
) -> tuple[CalibrationSet, dict[str, str]] | None:
    """Give a tuned model its base model's `skim_config`, with the threshold and the confidence refitted.

    Returns the calibrations and the predictions, or None if skimming loses more than `MAX_F1_DROP` by at
    least two standard errors.
    """
    calibrations = directory.calibrations
    reader = Reader(
        replace_calibrations(directory, calibrations.with_skimming(skim_config, skim_config.calibration))
    )
    samples = collect_calibration_samples(reader, examples)
    calibration = fit_calibration(samples, skim_config.calibration.score_weights)
    exhaustive, cascade = (
        apply_threshold(exhaustive_samples, calibrations.exhaustive),
        apply_threshold(samples, calibration),
    )
    drops = 100 * np.array([f1(exhaustive[e.id], e) - f1(cascade[e.id], e) for e in examples])
    if drops.mean() - 2 * drops.std() / np.sqrt(len(drops)) > MAX_F1_DROP:
        _log_disabled_cascade(drops.mean())
        return None
    return calibrations.with_skimming(skim_config, calibration), cascade


def _log_disabled_cascade(f1_drop: float) -> None:
    logger.warning(
        "Skimming lowers F1 by %.2f, more than the limit of %.2f, and is disabled. "
        "`quoth fit` with a higher target recall skips less.",
        f1_drop,
        MAX_F1_DROP,
    )


def _compute_f1(
    examples: Sequence[Example], samples: Sequence[CalibrationSample], calibration: Calibration
) -> float:
    return score(examples, apply_threshold(samples, calibration))["f1"]
