import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.extract.reformatting import SaveFormat, detect_day_order, is_same_cell
from quoth.io.tables import escape_formula, unescape_formula

CSV = SaveFormat(converts_numbers=True, converts_dates=True)


@pytest.mark.parametrize(
    ("original", "saved"),
    [
        *[("00123", "123"), ("12.50", "12.5"), ("12.50", "12,5"), ("1,980.00", "1980"), ("5%", "5.00%")],
        *[("$1,980", "$1,980.00 "), ("(500)", "-500"), ("1234567890123456", "1.23457E+15"), ("true", "TRUE")],
        *[("12345678901234567", "12345678901234500"), ("0.123456789012", "0.123456789"), ("1.500", "1.5")],
        *[("15 March 2024", "15-Mar-24"), ("March 15, 2024", "15/03/2024"), ("2024-03-15", "3/15/2024")],
        *[("03/04/2024", "3/4/24"), ("March 2024", "Mar-24"), ("3-4", "04-Mar"), ("12.50", "Dez 50")],
        ("19/10/2018", "43392"),
        *[("10:30", "10:30:00 AM"), ("2024-03-15", "2024-03-15 00:00:00"), ("a\r\nb ", "a\nb")],
    ],
)
def test_spreadsheet_conversion_is_no_edit(original, saved):
    assert is_same_cell(original, saved, CSV)


@pytest.mark.parametrize(
    ("original", "edited"),
    [
        *[("123", "0123"), ("12.50", "12.5 kg"), ("$900", "€900"), ("$900", "900"), ("500", "-500")],
        *[("1.234", "1234"), ("12.49", "12.5"), ("1234567890123456", "1234567890123457"), ("0", "")],
        *[("03/04/2024", "04/03/2024"), ("03/04/2024", "2024-04-03"), ("15 March 2024", "15-Mar-25")],
        *[("March 2024", "15/03/2024"), ("15 March", "15 March 2024"), ("15 May", "15/05/2024")],
        *[("Zoë", "Zoé"), ("mara", "Mara"), ("10:30", "10:30 PM"), ("12.05", "5.12"), ("1.10", "10.1")],
        *[("12 Market", "12 Mar"), ("INV-0012", "INV-12"), ("2024-03-15", "1924-03-15")],
    ],
)
def test_edit_is_no_conversion(original, edited):
    assert not is_same_cell(original, edited, CSV)


def test_code_page_losses_are_no_edits():
    save_format = SaveFormat(is_unicode=False)
    assert is_same_cell("Łódź 東京", "Lódz ??", save_format)
    assert not is_same_cell("€5", "£5", save_format)


def test_other_rows_reveal_a_swapped_day_and_month():
    pairs = [("2024-03-15", "15/03/2024"), ("2024-03-04", "03/04/2024"), ("2024-05-06", "06/05/2024")]
    day_order = detect_day_order(pairs)
    save_format = SaveFormat(converts_dates=True, day_order=day_order)
    assert is_same_cell("2024-05-06", "06/05/2024", save_format)
    assert not is_same_cell("2024-03-04", "03/04/2024", save_format)


@given(st.text('a;=+-"\n\t ', max_size=10))
def test_escape_is_inverted(text):
    assert unescape_formula(escape_formula(text)) == text


@given(*[st.text("0123456789.,-/ :eE%$(Mar", max_size=12)] * 2)
def test_comparison_never_raises_and_is_reflexive(original, current):
    assert is_same_cell(original, original, CSV)
    assert is_same_cell(original, current, CSV) in (True, False)
