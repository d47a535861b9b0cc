"""Markup is hidden from models, and offsets still refer to the text as typed."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.inference.markup_tokens import tokenize_without_markup
from quoth.text.markup import balance_markup, find_markup, remove_markup

PIECES = st.sampled_from(["*", "**", "`", "``", "_", "[", "](a.md)", ":ref:", "## ", "\n", " ", "rent", "é"])
MARKED_UP_TEXTS = st.lists(PIECES, max_size=20).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## The **bold** and _slanted_ `code`", "The bold and slanted code"),
        ("See [**the** `guide`](../guide.md#top) or [this][ref].", "See the guide or this."),
        ("[Home](https://example.org)", "Home(https://example.org)"),
        ("Run:\n```sh\nmake\n```", "Run:\n\nmake\n"),
        (
            "Title\n=====\n\n.. note:: Use :func:`~os.stat` or ``a*b*``.",
            "Title\n\nnote: Use os.stat or a*b*.",
        ),
        (":ref:`the guide <guide>` and `Flask`_", "the guide and Flask"),
    ],
)
def test_markup_is_removed(text, expected):
    assert remove_markup(text) == expected


@pytest.mark.parametrize(
    "text",
    ["2 * 3 * 4", "a*b*c", "MAX_COOKIE_SIZE", "__init__", "Sign: ____", "x[0][1]", "*** PAID ***", "#4 bolt"],
)
def test_plain_text_has_no_markup(text):
    assert find_markup(text) == []


@given(MARKED_UP_TEXTS)
def test_ranges_are_disjoint(text):
    assert all(first[1] <= second[0] for first, second in pairwise(find_markup(text)))


@given(text=MARKED_UP_TEXTS)
def test_token_offsets_refer_to_the_typed_text(bidaf, text):
    offsets = tokenize_without_markup(bidaf.model.preprocessor, text, 7).offsets - 7
    hidden = {offset for start, end in find_markup(text) for offset in range(start, end)}
    visible = [text[offset] for start, end in offsets for offset in range(start, end) if offset not in hidden]
    assert "".join(visible) == "".join(remove_markup(text).split())
    assert not hidden & {*offsets[:, 0], *(offsets[:, 1] - 1)}


@pytest.mark.parametrize(
    ("span_text", "expected"),
    [("sixty", "sixty"), ("sixty** days", "**sixty** days"), ("days in `a.txt", "days in `a.txt`")],
)
def test_span_is_extended_to_balance_its_markup(span_text, expected):
    text = "Give **sixty** days in `a.txt`."
    start = text.index(span_text)
    assert text[slice(*balance_markup(text, start, start + len(span_text)))] == expected
