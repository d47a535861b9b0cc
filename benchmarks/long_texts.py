"""Throughput and accuracy on whole articles and collections."""

import random
import tracemalloc
from dataclasses import replace

from baselines import BaselineProcess
from data import BenchmarkData, sample_examples
from measurement import (
    build_records,
    compute_calibration_error,
    compute_f1,
    create_sequential_runner,
    list_pairs,
    measure_seconds,
    measure_throughputs,
)

from quoth import Collection, Document, Reader
from quoth.calibration.articles import build_article_documents, merge_article_contexts
from quoth.datasets import Example
from quoth.evaluation.records import Record, run_reader

SCORED_QUESTION_COUNT = 400
TIMED_QUESTION_COUNT = 150
LIBRARY_QUESTION_COUNT = 500


def measure_articles(data: BenchmarkData) -> dict[str, dict[str, float]]:
    """Compare the cascade with BM25 plus transformers' pipeline, on the articles of the test split."""
    examples = merge_article_contexts(data.test_split)
    answerable = sample_examples([example for example in examples if example.answers], SCORED_QUESTION_COUNT)
    reader = Reader()
    records = run_reader(reader, examples)
    records_by_id = {record.example.id: record for record in records}
    paragraph_records = run_reader(reader, [example for example in data.test_split if not example.answers])
    one_per_article = list_pairs(list({example.context: example for example in examples}.values()))
    with BaselineProcess("retrieval") as baseline:
        runners = {"peer": baseline.run, "default": create_sequential_runner(reader.ask)}
        timed_pairs = list_pairs(answerable[:TIMED_QUESTION_COUNT])
        throughputs = measure_throughputs(runners, timed_pairs, one_per_article)
        baseline_records = build_records(answerable, baseline.get_answers(list_pairs(answerable)))
    return {
        "questions a second": throughputs,
        "f1, answerable": {
            "peer": compute_f1(baseline_records),
            "default": compute_f1([records_by_id[example.id] for example in answerable]),
        },
        "calibration error": {"default": compute_calibration_error(records)},
        "false answers": {
            "paragraphs": compute_false_positive_percent(paragraph_records, 0),
            "articles": compute_false_positive_percent(records, 0),
        },
        "false answers over 80% confident": {
            "paragraphs": compute_false_positive_percent(paragraph_records, 0.8),
            "articles": compute_false_positive_percent(records, 0.8),
        },
    }


def compute_false_positive_percent(records: list[Record], min_confidence: float) -> float:
    """Return the percentage of unanswerable questions that got an answer with at least `min_confidence`."""
    unanswerable = [record for record in records if not record.example.answers]
    count = sum(bool(record.prediction) and record.confidence >= min_confidence for record in unanswerable)
    return 100 * count / len(unanswerable)


def load_training_articles(data: BenchmarkData) -> list[Document]:
    """Return SQuAD's training articles, which are on other subjects than its dev articles."""
    return list(build_article_documents(data.load_examples("squad-train.json.gz")).values())


def measure_library(data: BenchmarkData) -> dict[str, dict[str, float]]:
    """Ask the test split's questions of all SQuAD articles as one collection, and of it less that split."""
    other_articles = [
        *load_training_articles(data),
        *build_article_documents(data.calibration_split).values(),
    ]
    library = Collection([*other_articles, *build_article_documents(data.test_split).values()])
    answerable = sample_examples([e for e in data.test_split if e.answers], LIBRARY_QUESTION_COUNT)
    near_misses = sample_examples([e for e in data.test_split if not e.answers], LIBRARY_QUESTION_COUNT // 2)
    reader = Reader()

    def ask_collection(examples: list[Example], collection: Collection) -> list[Record]:
        results = reader.ask_many((example.question, collection) for example in examples)
        return [
            Record(example, result.text, result) if result else Record(example, "")
            for example, result in zip(examples, results, strict=True)
        ]

    records = ask_collection(answerable, library)
    absent = [replace(example, answers=()) for example in answerable]
    absent_records = ask_collection(absent, Collection(other_articles))
    return {
        "answerable": {
            "f1": compute_f1(records),
            "unanswered": 100 * sum(not record.prediction for record in records) / len(records),
            "calibration error": compute_calibration_error(records),
        },
        "false answers": {
            "own article removed": compute_false_positive_percent(absent_records, 0),
            "near misses": compute_false_positive_percent(ask_collection(near_misses, library), 0),
        },
    }


def measure_collections(data: BenchmarkData) -> dict[str, dict[str, float]]:
    """Measure search over all COVID-QA papers as one collection, and the indexing of ten times that text."""
    examples = data.load_examples("covid-qa.json.gz")
    papers = [Document(text) for text in dict.fromkeys(example.context for example in examples)]
    single_papers = {paper.text: build_index([paper]) for paper in papers}
    all_papers, reader = build_index(papers), Reader()
    runners = {
        "one paper": create_sequential_runner(
            lambda question, text: reader.ask(question, single_papers[text])
        ),
        "all papers": create_sequential_runner(lambda question, _: reader.ask(question, all_papers)),
    }
    throughputs = measure_throughputs(
        runners, list_pairs(sample_examples(examples, 200)), list_pairs(examples[:3])
    )
    tenfold = [replace(paper, text=perturb_words(paper.text, seed)) for seed in range(10) for paper in papers]
    return {
        "questions a second": throughputs,
        "indexing seconds": {
            "1x": measure_seconds(lambda: build_index(papers)),
            "10x": measure_seconds(lambda: build_index(tenfold)),
        },
        "indexing peak MB": {"1x": measure_index_peak_mb(papers), "10x": measure_index_peak_mb(tenfold)},
    }


def perturb_words(text: str, seed: int) -> str:
    """Change 2% of the words, so that the vocabulary grows with the corpus, as it does in real text."""
    generator = random.Random(seed)
    return " ".join(f"x{seed}{word}" if generator.random() < 0.02 else word for word in text.split(" "))


def build_index(documents: list[Document]) -> Collection:
    """Return a collection whose index is built. That happens on the first retrieval."""
    collection = Collection(documents)
    collection.index.retriever.retrieve(collection.index.build_query("index"), 1)
    return collection


def measure_index_peak_mb(documents: list[Document]) -> float:
    tracemalloc.start()
    build_index(documents)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak_bytes / 1e6
