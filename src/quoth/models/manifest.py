"""`quoth.json`, the file with which a model directory describes itself."""

import operator
from enum import StrEnum
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from quoth.errors import ModelError
from quoth.io.atomic import atomic_write
from quoth.io.schema import FrozenConfig, format_validation_error
from quoth.models.migrations import get_stored_key

MANIFEST = "quoth.json"
TOKENIZER = "tokenizer.json"
FORMAT = 1
MAX_SPECIAL_TOKENS = 4

type Family = Literal["transformer", "bidaf"]


class _StoredConfig(FrozenConfig):
    model_config = ConfigDict(alias_generator=get_stored_key, validate_by_name=True, serialize_by_alias=True)


class SequenceLimits(_StoredConfig):
    """Lengths in tokens. `max_seq_length` includes the question, and `doc_stride` is the windows' overlap."""

    max_position_embeddings: PositiveInt = 512
    max_seq_length: PositiveInt = 384
    doc_stride: int = 128
    max_question_length: PositiveInt = 128
    max_answer_length: PositiveInt = 64

    @model_validator(mode="after")
    def _validate_windows(self) -> Self:
        if self.max_seq_length > self.max_position_embeddings:
            raise ValueError(
                f"window is {self.max_seq_length} tokens, which exceeds "
                f"the model's limit of {self.max_position_embeddings}"
            )
        context_length = self.max_seq_length - self.max_question_length - MAX_SPECIAL_TOKENS
        if not 0 <= self.doc_stride < context_length:
            raise ValueError(
                f"overlap is {self.doc_stride} tokens, and must be under the {context_length} "
                "context tokens that remain in a window after longest_question"
            )
        return self


class Feature(StrEnum):
    """The inputs of a `Calibration`. The values are stored keys, and any other key is rejected."""

    BIAS = "bias"
    MARGIN = "lead"
    SCORE = "score"
    ANSWER_LOG_ODDS = "odds"
    SPAN_LOG_PROBABILITY = "clarity"
    LOG_CORPUS_SIZE = "size"
    RETRIEVAL_GAP = "shortfall"
    CORPUS_SCALE = "scale"
    TERM_EVIDENCE = "evidence"
    TERM_MISMATCH = "mismatch"


class Calibration(_StoredConfig):
    """From features to a decision and a confidence. The defaults are the model's own softmax."""

    null_threshold: float = 0.0
    score_weights: dict[Feature, float] = Field(default={})
    confidence_weights: dict[Feature, float] = Field(default={Feature.ANSWER_LOG_ODDS: 1.0})

    def accepts(self, score: float) -> bool:
        """Whether a candidate with this score is returned as the answer."""
        return score >= self.null_threshold


class SkimConfig(_StoredConfig):
    """The cascade's fitted parameters."""

    calibration: Calibration = Calibration()
    skimmer_hash: str  # of the bundled model that these were fitted with
    sentence_top_p: float = 0.97  # the skimmer's probability mass in the sentences that the reader gets
    skip_threshold: float = -4.0  # a passage with a lower answerability logit is not passed to the reader
    early_exit_margin: float = 4.0  # a score this far over `null_threshold` ends the search


class CalibrationSet(_StoredConfig):
    """The calibrations of the weights with `weights_hash`. They apply to no other weights."""

    weights_hash: str
    exhaustive: Calibration = Calibration()
    cascade: SkimConfig | None = None

    def with_skimming(self, config: SkimConfig, calibration: Calibration) -> Self:
        return self.model_copy(update={"cascade": config.model_copy(update={"calibration": calibration})})


class Manifest(_StoredConfig):
    format: int = FORMAT
    family: Family
    weights_hash: str
    limits: SequenceLimits = SequenceLimits()
    supports_no_answer: bool = True
    max_word_characters: int = 0  # the input length of a BiDAF's character CNN
    # Whether a transformer takes line breaks and column gaps as tokens. It is omitted if false, so that the
    # fingerprints of existing models, and the journals keyed by them, stay valid.
    keep_layout: bool = Field(default=False, exclude_if=operator.not_)
    calibrations: CalibrationSet | None = None

    @classmethod
    def read(cls, directory: Path) -> Self:
        path = directory / MANIFEST
        try:
            version = _FormatHeader.model_validate_json(path.read_bytes()).format
            if version > FORMAT:
                raise ModelError(
                    f"{directory} has format {version}; this Quoth reads up to {FORMAT}. Upgrade it."
                )
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise ModelError(f"{path} cannot be used: {format_validation_error(error)}") from None

    def write(self, directory: Path) -> None:
        with atomic_write(directory / MANIFEST) as temporary_path:
            temporary_path.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


class _FormatHeader(BaseModel):
    format: int
