"""The contract that every preset keeps. `test_formulas.py` has its part on the layers."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from factories import make_examples, make_filler_sentences
from helpers import ROOT

from quoth import Reader
from quoth.models.directory import ModelDirectory
from quoth.models.manifest import Feature
from quoth.training.bidaf.trainable import TrainableBidaf
from quoth.training.config_loading import list_configs, load_config
from quoth.training.features import FeatureBuilder, compute_window_logits
from quoth.training.train import TrainingArguments, train
from quoth.training.validation import Evaluator

CPU = torch.device("cpu")
TINY = [replace(example, id=f"{example.id}-back-translated") for example in make_examples(8)]
CASES = [(preset, []) for preset in list_configs("preset")] + [("baseline", ["network.cell=gru"])]


@pytest.fixture(scope="module", params=CASES, ids=lambda case: "-".join([case[0], *case[1]]))
def model_directory(request, vectors, tmp_path_factory):
    preset, overrides = request.param
    defaults = [
        f"vectors={vectors}",
        "recipe.epochs=3",
        "recipe.batch_size=8",
        "recipe.sorted_batches=1",
        "recipe.bf16=false",
    ]
    output_directory = tmp_path_factory.mktemp("run")
    train(
        TrainingArguments(
            TINY * 40, output_directory, dev=TINY, preset=preset, overrides=[*defaults, *overrides]
        ),
    )
    return output_directory


@pytest.fixture
def trainable(model_directory):
    loaded = TrainableBidaf.load(ModelDirectory.read(model_directory))
    loaded.network.eval()
    return loaded


def test_each_preset_resolves_to_a_distinct_documented_config():
    presets = list_configs("preset")
    assert len({load_config(preset, "fast") for preset in presets}) == len(presets) == 15
    manual = (ROOT / "docs/training.md").read_text().partition("## Presets")[2]
    assert [preset for preset in presets if f"`{preset}`" not in manual] == []


def test_preset_overfits_a_tiny_set(model_directory):
    answers = Reader(model_directory).ask_many((example.question, example.context) for example in TINY)
    assert [answer.text if answer else None for answer in answers] == [
        example.answers[0].text if example.answers else None for example in TINY
    ]


def test_padding_does_not_change_a_prediction(trainable):
    builder = FeatureBuilder(trainable.preprocessor, trainable.limits)
    long = replace(
        TINY[3],
        question="Where in the low hills does Mara live now?",
        context=" ".join(make_filler_sentences(9)),
    )
    short, long = (builder.build_features(example)[0] for example in (TINY[0], long))
    with torch.no_grad():
        alone, padded = (
            compute_window_logits(trainable.network, builder.collate_batch(batch, CPU))[0]
            for batch in ([short], [short, long])
        )
    torch.testing.assert_close(padded[:, : alone.shape[1]], alone, atol=1e-4, rtol=1e-4)


def test_the_exported_model_matches_torch_on_unseen_texts(model_directory, trainable):
    unseen = [
        replace(e, context=f"Zoë Ångström wrote this. {e.context}", answers=())
        for e in make_examples(10, seed=1)
    ]
    builder, model = (
        FeatureBuilder(trainable.preprocessor, trainable.limits),
        ModelDirectory.read(model_directory).load("fp32", 1),
    )
    int8, int8_errors = ModelDirectory.read(model_directory).load("int8", 1), []
    for feature in (builder.build_features(example)[0] for example in unseen):
        with torch.no_grad():
            expected = compute_window_logits(trainable.network, builder.collate_batch([feature], CPU))[0]
        expected = expected[:, : 1 + len(feature.window_tokens)]
        np.testing.assert_allclose(
            model.compute_logits(feature.question, feature.window_tokens), expected, atol=2e-3
        )
        error = np.abs(int8.compute_logits(feature.question, feature.window_tokens) - expected.numpy()).mean()
        int8_errors.append(error / expected.std().item())
    # Each processor trains slightly different weights, so one text's error varies too much to bound.
    assert np.mean(int8_errors) < 0.06
    reader = Reader(model_directory, precision="fp32")
    findings = {e.id: reader.examine(e.question, e.context) for e in unseen}
    # The score includes the entity filter, which is no part of the network.
    exported = {
        key: prediction.candidates[0].text if prediction.features[Feature.MARGIN] >= 0 else ""
        for key, prediction in findings.items()
    }
    assert exported == Evaluator(unseen, builder, 4).evaluate(trainable.network).predictions


def test_the_baseline_has_the_courses_parameters(vectors):
    trainable = TrainableBidaf.create(load_config("baseline", "paper").network, str(vectors), ["Mara"])
    assert sum(weights.numel() for weights in trainable.network.parameters()) == 1_439_405
