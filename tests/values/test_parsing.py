from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth import InputError
from quoth.values.matching import locate_value
from quoth.values.parsing import get_value_type, parse_value
from quoth.values.types import AnswerType, FieldType, parse_field_type


def find_values(type_name, text):
    value_type = get_value_type(AnswerType(type_name))
    return [text[start:end] for start, end in value_type.find_values(text, 0, len(text))]


def align_span(type_name, text, span_text):
    start = text.index(span_text)
    ranges = get_value_type(AnswerType(type_name)).resolve_span(text, start, start + len(span_text))
    return [text[start:end] for start, end in ranges]


@pytest.mark.parametrize(
    ("type_name", "quote", "expected"),
    [
        ("date", "15th day of November, 2018", date(2018, 11, 15)),
        ("date", "first day of May 2020", date(2020, 5, 1)),
        ("date", "Nov. 5, 2020", date(2020, 11, 5)),
        ("date", "10-MAR-18", date(2018, 3, 10)),
        ("date", "3. März 2021", date(2021, 3, 3)),
        ("date", "2023-03-08", date(2023, 3, 8)),
        ("date", "30/06/18", date(2018, 6, 30)),
        ("date", "06/30/1999", date(1999, 6, 30)),
        ("date", "04.06.2018", date(2018, 6, 4)),
        ("money", "$1,500.00", Decimal("1500.00")),
        ("money", "1.234,56 €", Decimal("1234.56")),
        ("money", "1 250 euros", Decimal(1250)),
        ("money", "CHF 1'234.50", Decimal("1234.50")),
        ("money", "Rs. 1,23,456.00", Decimal(123456)),
        ("money", "$2.5 million", Decimal(2_500_000)),
        ("money", "£3k", Decimal(3000)),
        ("money", "Ten Thousand Dollars", Decimal(10_000)),
        ("money", "(1,234.00)", Decimal(-1234)),
        ("money", "12.50-", Decimal("-12.50")),
        ("number", "one hundred and five", Decimal(105)),
        ("number", "−20", Decimal(-20)),
        ("percent", "12,5 %", Decimal("12.5")),
        ("percent", "4.125 per cent", Decimal("4.125")),
        ("duration", "seven (7) years", "7 years"),
        ("duration", "2 years and 6 months", "2 years 6 months"),
        ("duration", "second anniversary", "2 years"),
        ("duration", "ten working days", "10 business days"),
        ("duration", "Net 30", "30 days"),
        ("id", "INV/2023/03/0008", "INV/2023/03/0008"),
        ("email", "Repairs@north-quay.example", "repairs@north-quay.example"),
        ("phone", "+44 (0)20 7946 0958", "+442079460958"),
        ("url", "https://north-quay.example/a?b=1", "https://north-quay.example/a?b=1"),
    ],
)
def test_value_is_found_whole_and_parsed(type_name, quote, expected):
    text = f"It is stated as:  {quote}; see above."
    assert find_values(type_name, text) == [quote]
    assert parse_value(AnswerType(type_name), quote, text).value == expected


@pytest.mark.parametrize(
    ("type_name", "quote", "rest", "expected"),
    [
        ("date", "04/06/2018", "due 30/06/2018", date(2018, 6, 4)),
        ("date", "04/06/2018", "due 06/30/2018", date(2018, 4, 6)),
        ("date", "04/06/2018", "signed on 6 April 2018", date(2018, 4, 6)),
        ("date", "04/06/2018", "Date (DD/MM/YYYY)", date(2018, 6, 4)),
        ("date", "04/06/2018", "", None),
        ("date", "04/06/2018", "30/06/2018 and 06/30/2018", None),
        ("date", "March 2024", "", None),
        ("date", "14 April", "", None),
        ("money", "1.234", "VAT 19,50", Decimal(1234)),
        ("money", "1,234", "VAT 19,50", Decimal("1.234")),
        ("money", "1.234", "VAT 19.50", Decimal("1.234")),
        ("money", "1,234", "", Decimal(1234)),
        ("money", "1.234", "on 01.02.2024", None),
    ],
)
def test_document_settles_ambiguity_or_the_error_names_it(type_name, quote, rest, expected):
    parsed = parse_value(AnswerType(type_name), quote, f"{quote}\n{rest}")
    assert parsed.value == expected
    assert parsed.error is None if expected else quote in parsed.error


@pytest.mark.parametrize(
    ("quote", "rest", "expected"),
    [
        ("£5", "", "GBP"),
        ("5 euros", "", "EUR"),
        ("RM9.50", "", "MYR"),
        ("$5", "", "USD"),
        ("$5", "All prices in CAD.", "CAD"),
        ("$5", "Sydney, Australia", "$"),
        ("5.00", "", None),
    ],
)
def test_currency(quote, rest, expected):
    assert parse_value(AnswerType.MONEY, quote, f"{quote}\n{rest}").currency == expected


@pytest.mark.parametrize(
    ("type_name", "text"),
    [
        ("date", "Balance Due 30 February 2024, host 10.1.2.3"),
        ("money", "6% on 04/06/2018 at 12:30, VAT no GB123456789, 500ml, tel 07700900123"),
        ("id", "Total $14,879 or 45.00 on 04/06/2018"),
        ("organization", "in separate counterparts under this Agreement, by a Delaware company"),
        ("person", "Acme Ltd, the Company"),
    ],
)
def test_other_types_are_not_values(type_name, text):
    assert find_values(type_name, text) == []


@pytest.mark.parametrize(
    ("type_name", "text", "span_text", "expected"),
    [
        ("id", "Invoice No.INV/2023/03/0008 of May", "2023/03", ["INV/2023/03/0008"]),
        ("id", "VAT number GB 123 4567 89.", "number GB 123 4567 89", ["GB 123 4567 89"]),
        ("money", "Ten Dollars ($10) is due", "10", ["$10"]),
        ("organization", "with Kite Pharma,\nInc., a Delaware corporation", "Kite", ["Kite Pharma,\nInc."]),
        ("organization", "CASH SALE\nTIDE CO. (M) BHD\n", "TIDE", ["TIDE CO. (M) BHD"]),
        ("organization", "filed by Wood, Molina & White LLP.", "White", ["Wood, Molina & White LLP."]),
        (
            "organization",
            'Acme Ltd (the "Seller") of 12 Elm Street, Leeds',
            'Ltd (the "Seller") of 12 Elm',
            ["Acme Ltd"],
        ),
        ("person", "Director Ana de Souza's report", "Ana", ["Ana de Souza"]),
    ],
)
def test_span_is_widened_to_the_whole_value(type_name, text, span_text, expected):
    assert align_span(type_name, text, span_text) == expected


@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "%d-%b-%y", "%d.%m.%Y", "%Y/%m/%d", "%b %d %Y"]),
    st.sampled_from([str, str.upper, str.lower]),
)
def test_date_round_trips_and_is_located_in_another_spelling(day, date_format, change_case):
    quote = change_case(day.strftime(date_format))
    text = f"Ref 77, dated {quote}, total 9.50"
    assert parse_value(AnswerType.DATE, quote, text).value == day
    assert [text[start:end] for start, end in locate_value(text, AnswerType.DATE, day.isoformat())] == [quote]


@given(
    st.integers(1, 10**11), st.sampled_from([",.", ".,", "'.", "\u202f,"]), st.sampled_from(["€{}", "{} EUR"])
)
def test_amount_round_trips(cent_count, separators, template):
    amount = Decimal(cent_count) / 100
    quote = template.format(f"{amount:,.2f}".translate(str.maketrans(",.", separators)))
    text = f"Total {quote} due"
    assert find_values("money", text) == [quote]
    assert parse_value(AnswerType.MONEY, quote, text).value == amount


@given(
    st.sampled_from(AnswerType),
    st.lists(
        st.sampled_from([*"019.,-/:()$%@ \n\t|²٣ſİ", "May", "Ltd", "A", "one", "year", "st"]), max_size=25
    ),
)
def test_any_text_gives_nonempty_ranges_that_parse(answer_type, parts):
    text, value_type = "".join(parts), get_value_type(answer_type)
    for start, end in value_type.find_values(text, 0, len(text)) + value_type.resolve_span(
        text, 0, len(text)
    ):
        assert 0 <= start < end <= len(text) or not text
        parsed = parse_value(answer_type, text[start:end], text)
        assert parsed.value is None or parsed.error is None


def test_typed_text_is_located_in_any_case_and_spacing():
    text = "Between KITE PHARMA,\nINC. and Kite Pharmacy."
    ranges = locate_value(text, AnswerType.ORGANIZATION, "Kite Pharma, Inc.")
    assert [text[start:end] for start, end in ranges] == ["KITE PHARMA,\nINC."]
    assert locate_value(text, AnswerType.ORGANIZATION, "Gilead") == []


def test_field_type_names():
    assert parse_field_type(" Organisation  LIST") == FieldType(AnswerType.ORGANIZATION, is_list=True)
    assert parse_field_type("") == FieldType(AnswerType.TEXT, is_list=False)
    with pytest.raises(InputError, match=r"one of text, date.* not 'colour'"):
        parse_field_type("colour")
