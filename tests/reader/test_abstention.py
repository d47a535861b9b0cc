"""The size of a corpus is no reason to abstain, and a document about something else is."""

import pytest
from factories import make_paragraphs
from helpers import ROOT

from quoth import Collection, Document
from quoth.inference.confidence import compute_corpus_features
from quoth.inference.match_features import ARTICLE_CHARACTERS, LIBRARY_CHARACTERS, compute_corpus_scale

LEASE = ROOT / "examples/lease.md"
ANSWERS = {
    "Who repairs the boiler?": "landlord",
    "What is the rent?": "$1,450",
    "How much is the deposit?": "$2,900",
    "Who is the landlord?": "Harbour Homes",
    "When does the lease start?": "1 March 2026",
    "What is the late fee?": "$40",
}


@pytest.fixture(scope="module", params=[0, 1, 40])
def library(request):
    """The lease among this many unrelated files."""
    text = "\n\n".join(make_paragraphs(60))
    return Collection([LEASE, *(Document(text, f"notes-{index}.txt") for index in range(request.param))])


@pytest.mark.parametrize(("question", "expected"), ANSWERS.items())
def test_unrelated_files_do_not_hide_an_answer(reader, library, question, expected):
    assert expected in reader.ask(question, library).text


@pytest.mark.parametrize(
    "question",
    ["What is the wifi password?", "what is the rent at birch road?", "How much is Priya's deposit?"],
)
def test_absent_answer_is_not_found_at_any_size(reader, library, question):
    assert not reader.ask(question, library)


def test_size_features_are_bounded():
    assert (compute_corpus_scale(ARTICLE_CHARACTERS), compute_corpus_scale(1)) == (0, 0)
    assert compute_corpus_scale(LIBRARY_CHARACTERS) == compute_corpus_scale(10**9) == 1
    assert compute_corpus_features(10**9) == compute_corpus_features(ARTICLE_CHARACTERS)
