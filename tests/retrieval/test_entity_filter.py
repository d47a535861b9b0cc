"""Names in questions, their mentions in texts, and the passages that they exclude."""

import pytest
from factories import make_paragraphs
from hypothesis import given
from hypothesis import strategies as st

from quoth import Collection, Document
from quoth.retrieval.mentions import has_mention
from quoth.retrieval.names import find_names

DOCUMENTS = {
    "oak": Document("The tenant is Tomas Brandt. The rent is $1099. A cycle lane is near.", "oak-avenue.txt"),
    "mill": Document("The tenant is Priya Raman. The landlord is Acme Ltd.", "mill-lane.txt"),
    "invoice": Document("Invoice no: INV1099\nBill to: Priya Patel\nTotal: 40.00", "scan.txt"),
    "barn": Document("The tenant is Mara Lindqvist. The rent is $900.", "old_barn.txt"),
}
FILLER = Document("\n\n".join(make_paragraphs(8)), "notes.txt")
LETTER_CASES = [str, str.lower, str.upper, str.title]


def list_kept(question, documents):
    """Return the keys in `DOCUMENTS` of the documents that pass the filter."""
    collection = Collection(documents)
    keep_mask = ~collection.index.build_query(question).filter_mask
    kept = [documents[index] for index in collection.store.document_indices[keep_mask]]
    return [key for key, document in DOCUMENTS.items() if document in kept]


SPECIFIC_QUESTIONS = [
    ("What is the rent at Oak Avenue?", ["oak"]),
    ("What is the rent at 3 Oak Ave?", ["oak"]),
    ("What is the rent at Oak Lane?", []),
    ("What is the rent at Birch Road?", []),
    ("When does the Birch Road lease end?", []),
    ("Who is Priya's landlord?", ["mill", "invoice"]),
    ("Who is Priya Raman's landlord?", ["mill"]),
    ("How much does Zoltan pay?", []),
    ("How much does Zoltan pay to Acme?", []),
    ("What is the rent for Mr Brandt?", ["oak"]),
    ("What is the rent for Mara Lindquist?", ["barn"]),
    ("What is the total of invoice 1099?", ["invoice"]),
    ("What is the total of INV-1099?", ["invoice"]),
    ("What is the total of invoice #1098?", []),
]


@pytest.mark.parametrize("change_case", LETTER_CASES)
@pytest.mark.parametrize(("question", "expected"), SPECIFIC_QUESTIONS)
def test_keeps_the_documents_that_mention_each_name(question, expected, change_case):
    assert list_kept(change_case(question), [*DOCUMENTS.values(), FILLER]) == expected


@given(
    st.sampled_from(SPECIFIC_QUESTIONS),
    st.lists(st.sampled_from([*DOCUMENTS.values(), FILLER]), min_size=1, unique=True),
)
def test_result_for_a_document_does_not_depend_on_the_others(case, documents):
    question, expected = case
    assert list_kept(question, documents) == [key for key in expected if DOCUMENTS[key] in documents]


@pytest.mark.parametrize("change_case", LETTER_CASES)
@pytest.mark.parametrize(
    "question",
    [
        "Who is the tenant?",
        "What is the Basic Rent?",
        "What is the Date of First Payment?",
        "How much must lessees remit?",
        "What is the depoist?",
        "What is the IBAN?",
        "What is the tenant's name?",
        "Who pays for gritting?",
        "Who handles road repairs?",
        "What is the annual road tax?",
        "What was the rent in March 2019, in USD?",
        "What does it cost to order 500 units?",
        "What does clause 2 say?",
        "Is the lease in English?",
    ],
)
def test_ordinary_question_excludes_nothing(question, change_case):
    assert list_kept(change_case(question), [*DOCUMENTS.values()]) == [*DOCUMENTS]


def test_words_of_a_title_select_its_document():
    assert list_kept("who lives in the old barn?", [*DOCUMENTS.values()]) == ["barn"]


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("Who sent invoice 1099?", "Invoice #001099", True),
        ("Who sent invoice 1099?", "Invoice 10990 for 1099.00 or 21,099", False),
        ("Who sent INV-2026-041?", "Ref INV 2026/041", True),
        ("Who sent INV-2026-041?", "INV-2026-042 of 2026, item 041", False),
        ("Who lives at 14 Elm Street?", "a house on Elm St.", True),
        ("Who lives at 14 Elm Street?", "16 Elm Street", False),
        ("Who pays Priya Raman?", "Ms Raman is paid.", True),
        ("Who pays Acme Foods?", "Acme Logistics is paid.", False),
        ("Who pays Mara?", "Maria is paid.", False),
        ("Who pays Herve?", "Hervé is paid.", True),
        ("What is the rule for PTO?", "Paid Time Off", True),
        ("Who sells to United States?", "the U.S. market", True),
        ("What is the time of checkout?", "Check-out is at ten.", True),
    ],
)
def test_mention_allows_another_spelling_but_not_another_name(question, text, expected):
    [name] = find_names(question)
    assert has_mention(text, name) is expected


@given(st.text())
def test_any_question_gives_a_mask(question):
    index = Collection([*DOCUMENTS.values(), FILLER]).index
    assert index.build_query(question).filter_mask.shape == index.store.section_ids.shape
