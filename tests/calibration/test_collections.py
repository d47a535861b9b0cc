"""The collections that a fit asks its questions of."""

from dataclasses import replace

from factories import make_examples, make_paragraphs

from quoth import Collection, Document
from quoth.calibration.collections import CollectionTask, build_collection_tasks, collect_collection_samples

DISTRACTORS = [Document("\n\n".join(make_paragraphs(20)), f"notes-{index}.txt") for index in range(8)]


def test_each_question_is_asked_with_its_article_and_some_without_it():
    examples = make_examples(16, unanswerable=False)
    tasks = build_collection_tasks(examples, DISTRACTORS)
    entries = [(example, task.collection) for task in tasks for example in task.examples]
    for example, collection in entries:
        has_context = any(example.context in document.text for document in collection.documents)
        assert has_context == bool(example.answers)
    assert sorted(e.question for e, _ in entries if e.answers) == sorted(e.question for e in examples)
    assert sum(not example.answers for example, _ in entries) == 8
    assert len({example.id for example, _ in entries}) == len(entries)
    assert len({len(task.collection.documents) for task in tasks if not task.articles}) > 1


def test_no_collections_without_distractors():
    assert build_collection_tasks(make_examples(4), []) == []


def test_candidate_from_another_labelled_article_gives_no_sample(bidaf):
    [example] = make_examples(1)
    articles = {example.article: Document(example.context, "a.txt")}
    examples = [example, replace(example, id="other", article="other")]
    task = CollectionTask(examples, Collection([*articles.values()]), articles)
    assert [sample.example for sample in collect_collection_samples(bidaf, [task])] == [example]
