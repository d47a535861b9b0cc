import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth import Reader
from quoth.text.casing import restore_case


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("WHAT IS THE RATE", "What is the rate"),
        ("TIDE MARINE LTD\nINVOICE INV-2023 TOTAL RM9.50", "Tide Marine Ltd\nInvoice INV-2023 Total RM9.50"),
        ("NASA and the BBC WORLD SERVICE agreed.", "NASA and the BBC WORLD SERVICE agreed."),
        ("VAT?", "VAT?"),
    ],
)
def test_upper_case_runs_are_recased_but_not_acronyms_or_codes(text, expected):
    assert restore_case(text) == expected


@given(
    st.lists(st.sampled_from(["THE", "ß", "İ", "OF", "A", "x", "É", " ", "\n", ". ", "-", "7"]), max_size=30)
)
def test_only_letter_case_changes(parts):
    text = "".join(parts)
    assert [character.lower() for character in restore_case(text)] == [
        character.lower() for character in text
    ]


@pytest.mark.parametrize("change_question", [str, str.upper])
@pytest.mark.parametrize("change_text", [str, str.upper])
def test_letter_case_does_not_change_the_answer(change_question, change_text):
    text = (
        "The fee shall not exceed $4,000. A claim must be made in a year. Interest accrues at 2.5% a month."
    )
    answer = Reader().ask(change_question("What is the interest rate?"), change_text(text))
    assert answer.text.lower() == "2.5% a month"
