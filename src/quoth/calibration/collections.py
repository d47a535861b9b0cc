"""Asking labelled questions of collections of several sizes, with and without their own document."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from quoth.calibration.articles import build_article_documents
from quoth.calibration.confidence import CalibrationSample, build_calibration_sample
from quoth.collection import Collection
from quoth.datasets import Example
from quoth.documents import Document
from quoth.progress import track_progress
from quoth.reader import Reader


class CollectionSize(NamedTuple):
    distractor_characters: float
    max_article_count: float  # the labelled articles that share one collection, and so one index


# Questions are assigned to these in turn.
COLLECTION_SIZES = (
    CollectionSize(30_000, 1),
    CollectionSize(math.inf, math.inf),
    CollectionSize(300_000, 8),
    CollectionSize(math.inf, math.inf),
)
# A labelled unanswerable question is a near miss. Most that a collection cannot answer are simply absent.
UNANSWERABLE_STRIDE = 4
ABSENT_STRIDE = 2  # every second answerable question is also asked of the distractors alone


class CollectionTask(NamedTuple):
    """Questions to ask of `collection`, which has the labelled `articles` and distractors."""

    examples: list[Example]
    collection: Collection
    articles: dict[str, Document]


def build_collection_tasks(
    examples: Sequence[Example], distractors: Sequence[Document]
) -> list[CollectionTask]:
    """Return the tasks of each size. `distractors` must answer none of the questions."""
    if not distractors:
        return []
    articles = build_article_documents(examples)
    distractors = random.Random(0).sample(distractors, len(distractors))
    answerable = [example for example in examples if example.answers]
    unanswerable = [example for example in examples if not example.answers][::UNANSWERABLE_STRIDE]
    examples_by_size: dict[CollectionSize, list[Example]] = {}
    for index, example in enumerate(answerable + unanswerable):
        examples_by_size.setdefault(COLLECTION_SIZES[index % len(COLLECTION_SIZES)], []).append(example)
    return [
        task
        for size, group in examples_by_size.items()
        for task in _build_tasks(
            group, articles, _limit_characters(distractors, size.distractor_characters), size
        )
    ]


def _build_tasks(
    examples: list[Example], articles: dict[str, Document], distractors: list[Document], size: CollectionSize
) -> Iterator[CollectionTask]:
    names = list(dict.fromkeys(example.article for example in examples))
    # Adjacent articles are often of one kind, so each collection takes them at a stride.
    stride = max(math.ceil(len(names) / size.max_article_count), 1)
    for offset in range(stride):
        batch = {name: articles[name] for name in names[offset::stride]}
        present = [replace(e, id=f"{e.id}-collection") for e in examples if e.article in batch]
        yield CollectionTask(present, Collection([*batch.values(), *distractors]), batch)
    absent = [replace(e, id=f"{e.id}-absent", answers=()) for e in examples if e.answers][::ABSENT_STRIDE]
    yield CollectionTask(absent, Collection(distractors), {})


def _limit_characters(documents: Sequence[Document], character_count: float) -> list[Document]:
    """Return the first documents, up to the one that reaches `character_count`."""
    starts = accumulate((len(document.text) for document in documents), initial=0)
    return [document for document, start in zip(documents, starts, strict=False) if start < character_count]


def collect_collection_samples(reader: Reader, tasks: Sequence[CollectionTask]) -> list[CalibrationSample]:
    """Return each question's sample, unless its candidate is from another labelled article.

    That article may answer the question too, as each invoice answers "What is the total?".
    """
    entries = [(example, task) for task in tasks for example in task.examples]
    pairs = ((example.question, task.collection) for example, task in entries)
    # Abstaining skips the search for conflicts, and leaves the candidates as they are.
    all_findings = reader.examine_many(pairs, min_confidence=1, check_language=False)
    samples = []
    for (example, task), findings in zip(
        entries, track_progress(all_findings, "Fitting", len(entries)), strict=True
    ):
        other_ids = {document.id for name, document in task.articles.items() if name != example.article}
        if not (findings.candidates and findings.candidates[0].document_id in other_ids):
            samples.append(build_calibration_sample(example, findings))
    return samples
