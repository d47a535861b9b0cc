from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth import Reader
from quoth.text.terms import extract_terms
from quoth.text.words import align_to_word_boundaries, extend_to_identifiers, strip_trailing_punctuation


@pytest.mark.parametrize(
    ("text", "fragment", "expected"),
    [
        ("an unbelievable tale", "believ", "unbelievable"),
        ("pay $1,450.50 now", "450", "1,450.50"),
        ("go to  Leeds now", "  Leeds ", "Leeds"),
        ("a cafe\u0301 here", "cafe", "cafe\u0301"),
        ("首都は東京です", "東京", "東京"),
        ("家賃は80,000円です", "80", "80,000"),
        ("他用iPhone拍照", "Phone", "iPhone"),
        ("well-known", "known", "known"),
        ("a \n b", " \n ", ""),
    ],
)
def test_aligns_a_span_to_whole_words(text, fragment, expected):
    start, end = align_to_word_boundaries(text, text.index(fragment), text.index(fragment) + len(fragment))
    assert text[start:end] == expected


@pytest.mark.parametrize(
    "text",
    [
        "日本の首都は東京です。大阪は大きい町です。",
        "中国的首都是北京，上海是最大的城市",
        "コーヒーを飲む人々",
    ],
)
def test_span_of_unspaced_text_is_never_widened(text):
    spans = list(combinations(range(len(text) + 1), 2))
    assert [align_to_word_boundaries(text, *span) for span in spans] == spans


@given(st.text("ab1,. \n東\u0301", max_size=30), st.data())
def test_alignment_keeps_the_content_and_is_idempotent(text, data):
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    aligned = align_to_word_boundaries(text, start, end)
    assert text[start:end].strip() in text[slice(*aligned)]
    if " \u0301" not in text.replace("\n", " "):  # a combining mark extends a span over the space before it
        assert align_to_word_boundaries(text, *aligned) == aligned


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Leeds.", "Leeds"), ("Mara,", "Mara"), ("40%.", "40%"), ("Ltd.", "Ltd."), ("U.S.", "U.S."), (".", ".")],
)
def test_strips_trailing_punctuation_except_from_abbreviations(text, expected):
    assert text[slice(*strip_trailing_punctuation(text, 0, len(text)))] == expected


def test_terms_are_lowercase_stems_without_stop_words():
    assert extract_terms("Who RENTED the tenant's 2 flats in 東京?") == [
        "rent",
        "tenant",
        "2",
        "flat",
        "東",
        "京",
    ]


@pytest.mark.parametrize(
    ("whole", "part"),
    [
        ("repairs@north-quay.example", "repairs@north-quay"),
        ("https://north-quay.example/a?b=1", "north-quay"),
        ("INV/2023/03/0008", "2023/03"),
    ],
)
def test_span_is_extended_to_a_whole_identifier(whole, part):
    text = f"Quote {whole}. Or 1914-1918."
    start, end = extend_to_identifiers(text, text.index(part), text.index(part) + len(part))
    assert text[start:end] == whole
    year_start = text.index("1918")
    assert extend_to_identifiers(text, year_start, year_start + 4) == (year_start, year_start + 4)


def test_invisible_characters_change_neither_the_terms_nor_the_answer():
    clean = "The deposit is 300 euros. The administration charge is 1 250 euros, payable on signing."
    text = clean.replace("administration", "ad\u00admin\u00adis\u200btration")
    assert extract_terms(text) == extract_terms(clean)
    expected, answer = Reader().ask_many(("What is the administration charge?", t) for t in (clean, text))
    assert (answer.text, answer.confidence) == (expected.text, expected.confidence)
