"""BM25 retrieval and the entity filter."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth import Collection, Document

LEASES = [
    Document("The rent is $1,450. The rent is due monthly, and rent is paid by transfer.", "elm_street.txt"),
    Document("The rent is $1,120. The garden is shared with the neighbours.", "oak_avenue.txt"),
    Document("No pets are allowed. The view is of Oak Avenue.", "rules.txt"),
]
PHRASES = st.lists(st.sampled_from(["rent", "garden", "pets", "roof", "the"]), min_size=1, max_size=5).map(
    " ".join
)


def retrieve(context, question, top_k):
    index = Collection(context).index
    return index.retriever.retrieve(index.build_query(question), top_k)


def test_ranks_by_term_frequency_relative_to_the_first_hit():
    hits = retrieve(LEASES, "What is rented?", 3)
    assert [hit.passage_index for hit in hits] == [0, 1, 2]
    assert 0 == hits[0].retrieval_gap < hits[1].retrieval_gap < hits[2].retrieval_gap == 1


def test_matches_the_title():
    assert retrieve(LEASES, "Which rules?", 1)[0].passage_index == 2


@pytest.mark.parametrize("question", ["Who is it?", "Any zebras?"])
def test_keeps_document_order_when_no_term_matches(question):
    assert retrieve(LEASES, question, 2) == [(0, 1.0), (1, 1.0)]


def test_empty_collection_has_no_hits():
    assert retrieve([], "What is the rent?", 3) == []


def test_filtered_passage_ranks_last_despite_its_score():
    hits = retrieve(LEASES, "Is rent due monthly and paid by transfer at Oak Avenue?", 3)
    assert [hit.passage_index for hit in hits] == [1, 2, 0]
    assert hits[2].relative_score == 1
    assert hits[2].retrieval_gap == 0


@given(st.lists(PHRASES, min_size=1, max_size=8), PHRASES, st.integers(1, 10))
def test_top_k_is_a_prefix_of_the_sorted_ranking(texts, question, top_k):
    ranking = retrieve(texts, question, len(texts))
    assert sorted(hit.passage_index for hit in ranking) == list(range(len(texts)))
    assert ranking == sorted(ranking, key=lambda hit: (-hit.relative_score, hit.passage_index))
    assert retrieve(texts, question, top_k) == ranking[:top_k]


@pytest.mark.parametrize(
    ("question", "entities", "filter_mask"),
    [
        ("What is the rent?", set(), [False, False, False]),
        ("What is the rent at Elm Street?", {"elm", "street"}, [False, True, True]),
        ("what is the rent at elm street?", {"elm", "street"}, [False, True, True]),
        ("What is the rent at Oak?", {"oak"}, [True, False, False]),
        ("What is the rent at Birch Road?", {"birch", "road"}, [True, True, True]),
    ],
)
def test_filters_documents_that_never_mention_the_entity(question, entities, filter_mask):
    query = Collection(LEASES).index.build_query(question)
    assert (query.entities, query.filter_mask.tolist()) == (entities, filter_mask)


@pytest.mark.parametrize(
    ("name", "filter_mask"), [("Oak Avenue", [True, False]), ("Mara Brandt", [False, False])]
)
def test_filters_sections_only_for_an_entity_in_a_heading(name, filter_mask):
    text = "## Elm Street\n\nThe tenant is Mara Brandt.\n\n## Oak Avenue\n\nThe rent is $1,120."
    assert Collection(text).index.build_query(f"What of {name}?").filter_mask.tolist() == filter_mask
