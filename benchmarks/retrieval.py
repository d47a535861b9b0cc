"""The recall of hybrid retrieval and of BM25 alone. The fusion settings were chosen on the tuning splits."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from data import BenchmarkData, sample_examples

from quoth import Collection, Document
from quoth.calibration.articles import merge_article_contexts
from quoth.datasets import Example
from quoth.retrieval.bm25 import Bm25Retriever

RECALL_CUTOFFS = (1, 2, 5)
SAMPLED_QUESTION_COUNT = 1000
MAX_PARAPHRASE_OVERLAP = 1 / 3  # of a question's terms that its passage has


def measure_recall(data: BenchmarkData) -> dict[str, dict[str, dict[str, float]]]:
    """Return the recall on each data set's contexts as one collection, for questions not used in tuning."""
    covid = data.load_examples("covid-qa.json.gz")
    articles = merge_article_contexts(data.test_split)
    reviews = data.load_examples("reviews.json.gz")
    return {
        "COVID-QA": compare_retrievers(covid, split_by_context(covid)[1]),
        "SQuAD": compare_retrievers(articles, sample_answerable(articles)),
        "reviews": compare_retrievers(reviews, sample_answerable(reviews)),
    }


def split_by_context(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Return the questions of every other context, for tuning, and those of the others."""
    contexts = set(list(dict.fromkeys(example.context for example in examples))[::2])
    return [e for e in examples if e.context in contexts], [e for e in examples if e.context not in contexts]


def sample_answerable(examples: Sequence[Example]) -> list[Example]:
    return sample_examples([example for example in examples if example.answers], SAMPLED_QUESTION_COUNT)


def compare_retrievers(corpus: Sequence[Example], examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """A hit is a passage that overlaps a labelled answer. The entity filter is off for both retrievers."""
    document_indices = {text: i for i, text in enumerate(dict.fromkeys(e.context for e in corpus))}
    index = Collection([*map(Document, document_indices)]).index
    store, no_filter = index.store, np.zeros(len(index.store.passages), bool)
    queries = [replace(index.build_query(example.question), filter_mask=no_filter) for example in examples]
    relevant_indices = [
        {
            passage_index
            for passage_index in np.flatnonzero(
                store.document_indices == document_indices[e.context]
            ).tolist()
            for gold in e.answers
            if store.passages[passage_index].start < gold.end
            and gold.start < store.passages[passage_index].end
        }
        for e in examples
    ]
    is_paraphrase = [
        all(
            len(store.match_terms(store.passages[i], query.terms))
            <= MAX_PARAPHRASE_OVERLAP * len(query.terms)
            for i in indices
        )
        for query, indices in zip(queries, relevant_indices, strict=True)
    ]
    results = {"questions": {"all": len(queries), "paraphrases": sum(is_paraphrase)}}
    for name, retriever in {"BM25": Bm25Retriever(store), "hybrid": index.retriever}.items():
        start_time = time.process_time()
        rankings = [retriever.retrieve(query, max(RECALL_CUTOFFS)) for query in queries]
        milliseconds = 1000 * (time.process_time() - start_time) / len(queries)
        pairs = zip(rankings, relevant_indices, strict=True)
        is_hit = np.array([[hit.passage_index in indices for hit in hits] for hits, indices in pairs])
        results[name] = {f"top {k}": 100 * is_hit[:, :k].any(axis=1).mean() for k in RECALL_CUTOFFS} | {
            f"top {max(RECALL_CUTOFFS)}, paraphrases": 100 * is_hit[is_paraphrase].any(axis=1).mean(),
            "CPU ms a question": milliseconds,
        }
    return results
