import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quoth.documents import read_bytes
from quoth.errors import DocumentError


def read_html(markup, encoding="utf-8"):
    return read_bytes(markup.encode(encoding), "page.HTML")[0]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>The <b>re</b>nt\n  is &pound;950.<p>Due<br> now.", "The rent is £950.\n\nDue\nnow."),
        ("<div>One<ul><li>two<li>three</ul>four</div>", "One\n\ntwo\n\nthree\n\nfour"),
        ("<style>p{}</style>A<script>x='<p>no'</script><!-- no -->B<template><p>no</p></template>", "AB"),
        ("<p>A<span hidden>no</span><i style='DISPLAY: none'>no<b>no</b></i>B", "AB"),
        ("<p>A<svg><title>icon</title></svg>B", "AB"),
        ("<pre>a  b\n  c</pre>", "a  b\n  c"),
        (
            "<table><tr><th>Rent<td><p>£950<p>a month<tr><td><td>x</table>End",
            "| Rent | £950 a month |\n|  | x |\n\nEnd",
        ),
        ("<table><tr><td>Menu<td><h1>Lease</h1><p>Terms</table>", "Menu\n\nLease\n\nTerms"),
        (
            "<table><tr><td>Menu<td><table><tr><td>a<td>b<tr><td>c<td>d</table></table>",
            "Menu\n\n| a | b |\n| c | d |",
        ),
        ("<table><tr><th>a<th>b<th>c<tr><td>x<td><td>z</table>", "| a | b | c |\n| a: x, c: z |"),
        ("<html><body>In</body></html><p>After", "In\n\nAfter"),
        ("<?xml version='1.0' encoding='utf-8'?><html><p>café</p></html>", "café"),
        ("1974<sup>2</sup>, H<sub>2</sub>O, 2<sup>n</sup>, 1<sup>st</sup>", "1974², H₂O, 2^n, 1st"),
        ("Pay <del>$9</del> $11<s>0</s><i style='text-decoration:line-through'>0<sup>1</sup></i>", "Pay $11"),
        (
            "<style>div .a{display:none} #b{display:inline}</style><div><i class=a>no</i><i class=a id=b>B",
            "B",
        ),
        ("<style>@media print{p{display:none}} p::after,body{display:none}</style><p>Seen", "Seen"),
        ("<style>.old{text-decoration:line-through}</style><i class=old>$9</i>$11", "$11"),
        ("can&shy;cel&#8203;led&nbsp;now", "cancelled now"),
        ("<ol start=2 type=a><li>One<li><p>Two</ol>", "b. One\n\nc. Two"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mn>3</mn></mfrac></math> cups", "2 1/3 cups"),
        ("<input type=checkbox checked>Pets <input value=Mara>", "☒ Pets Mara"),
        ("<script src='a.js'/><p>XHTML", "XHTML"),
        (
            "<table><tr><th rowspan=2>Ferry<th colspan=2>Adult<tr><th>Single<th>Return"
            "<tr><td>Holm<td>$1<td>$2",
            "| Ferry | Adult |\n| Ferry | Single | Return |\n"
            "| Ferry: Holm, Adult Single: $1, Adult Return: $2 |",
        ),
    ],
)
def test_reads_visible_text(markup, expected):
    assert read_html(markup).text == expected


def test_finds_headings():
    document = read_html("<title>Lease</title><p>Text<h2><a>Rent</a> due</h2>More")
    assert [(document.text[h.start : h.end], h.level) for h in document.headings] == [
        ("Lease", 1),
        ("Rent due", 2),
    ]


@pytest.mark.parametrize(
    ("charset", "text"), [("koi8-r", "Да"), ("iso-8859-2", "Łódź"), ("shift_jis", "家"), ("utf-16", "é")]
)
def test_uses_declared_charset(charset, text):
    assert read_html(f'<meta charset="{charset}"><p>{text}', charset).text == text


def test_unclosed_tags_lose_no_text():
    assert read_html("<div><font>word" * 5000).text.split() == ["word"] * 5000


def test_refuses_page_built_by_scripts():
    with pytest.raises(DocumentError, match="scripts, frames or pictures but no text"):
        read_html("<title>App</title><div id=root></div><script src=app.js></script>")


TAGS = [
    f"<{end}{tag}>" for tag in ("table", "tr", "td", "th", "p", "h1", "b", "caption") for end in ("", "/")
]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*TAGS, "word", "word"]), max_size=40).filter(lambda pieces: "word" in pieces)
)
def test_tag_soup_loses_no_word(pieces):
    words = [f" w{number} " if piece == "word" else piece for number, piece in enumerate(pieces)]
    assert set(re.findall(r"w\d+", read_html("".join(words)).text)) == set(
        re.findall(r"w\d+", "".join(words))
    )


def test_deeply_nested_tables_lose_no_text():
    markup = "<style>p{display:none}</style>" + "<table><tr><td>word<td>" * 20_000
    assert read_html(markup).text.count("word") == 20_000


def test_summary_row_is_not_named_after_the_column_of_its_label():
    rows = [
        ["Item", "Qty", "Price", "Amount"],
        ["Rope", "2", "£4.00", "£8.00"],
        ["", "", "VAT at 20%", "£1.60"],
    ]
    markup = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    document, _ = read_bytes(f"<table>{markup}</table>".encode(), "bill.html")
    assert document.text.splitlines()[1:] == [
        "| Item: Rope, Qty: 2, Price: £4.00, Amount: £8.00 |",
        "| VAT at 20%: £1.60 |",
    ]
