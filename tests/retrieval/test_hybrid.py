"""Retrieval by meaning, in a corpus that is long enough for it."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth import Collection
from quoth.indexing.build import build_index
from quoth.retrieval.bm25 import Bm25Retriever
from quoth.retrieval.hybrid import HybridRetriever

FACTS = [
    "The physician purchased an automobile in Leeds.",
    "Wages rose by four percent last winter.",
    "No canines may enter the kitchen.",
]
FILLER_TEXT = (
    "river stone window yellow music garden paper mountain bridge silver evening forest letter island"
)


def build_filler(seed):
    generator = random.Random(seed)
    return " ".join(f"The {' '.join(generator.sample(FILLER_TEXT.split(), 5))}." for _ in range(12))


PARAGRAPHS = [*map(build_filler, range(100)), *(f"{build_filler(fact)} {fact}" for fact in FACTS)]
INDEX = Collection("\n\n".join(PARAGRAPHS)).index


@pytest.mark.parametrize(
    ("question", "fact_index"),
    [
        ("Where did the doctor buy a car?", 0),
        ("How much did salaries increase?", 1),
        ("Are dogs allowed?", 2),
    ],
)
def test_finds_a_paraphrase_without_a_shared_term(question, fact_index):
    query = INDEX.build_query(question)
    assert not Bm25Retriever(INDEX.store).score_passages(query.terms).any()
    first, second = INDEX.retriever.retrieve(query, 2)
    assert FACTS[fact_index] in INDEX.store.get_text(INDEX.store.passages[first.passage_index])
    assert first.retrieval_gap == 0 < second.retrieval_gap


def test_paraphrase_is_answered_from_a_text_and_from_its_index(reader, tmp_path):
    (path := tmp_path / "notes.txt").write_text("\n\n".join(PARAGRAPHS))
    build_index([path], index_path := tmp_path / "notes.quoth")
    for context in (path, index_path):
        assert reader.ask("Where did the doctor buy a car?", context, min_confidence=0).text == "Leeds"


def test_only_a_long_corpus_uses_the_word_vectors():
    assert isinstance(INDEX.retriever, HybridRetriever)
    assert isinstance(Collection(FACTS).index.retriever, Bm25Retriever)


@given(
    st.lists(st.sampled_from(["river", "doctor", "wages", "who", "the", "?", "☃", "zzqx", "東"]), max_size=4),
    st.integers(1, 110),
    st.sampled_from([0, 0.5, 0.9, 1]),
)
def test_ranking_is_complete_and_top_k_is_its_prefix(words, top_k, filtered_fraction):
    filter_mask = np.random.default_rng(0).random(len(PARAGRAPHS)) < filtered_fraction
    query = replace(INDEX.build_query(" ".join(words)), filter_mask=filter_mask)
    ranking = INDEX.retriever.retrieve(query, len(PARAGRAPHS))
    indices, scores = map(list, zip(*ranking, strict=True))
    assert sorted(indices) == list(range(len(PARAGRAPHS)))
    assert filter_mask[indices].tolist() == sorted(filter_mask)
    assert scores == sorted(scores, reverse=True)
    assert scores[0] == 1
    assert scores[-1] >= 0
    assert INDEX.retriever.retrieve(query, top_k) == ranking[:top_k]
