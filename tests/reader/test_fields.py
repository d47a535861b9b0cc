from datetime import date
from decimal import Decimal

import pytest
from factories import make_paragraphs

from quoth import Document, InputError, Reader

INVOICE = """Tidewater Chandlery Ltd
12 Quay Road
Whitby YO21 3PU
VAT Reg: GB 204 5531 88

Invoice No: INV/2023/03/0008
Invoice Date: 08/03/2023
Due Date: 22/03/2023

| Description | Qty | Amount |
| --- | --- | --- |
| Mooring rope | 2 | 640.00 |
| Brass cleat | 6 | 210.00 |
| Deck varnish | 4 | 400.00 |

Subtotal: £1,250.00
VAT 20%: £250.00
Balance Due: £1,500.00
"""
NON_SOLICIT = (
    "3. Non-Solicitation. For twelve (12) months, neither party shall:\n\n"
    "(a) offer employment to the other's staff; or\n\n(b) induce them to resign."
)
CONTRACT = f"""MUTUAL NON-DISCLOSURE AGREEMENT

This Agreement is made on the 15th day of November, 2018 between Alder Optics, Inc., a Delaware corporation
with offices at 40 Pine Street, Albany ("Alder"), and Brightwell Sensors GmbH ("Brightwell").

1. Purpose. The parties wish to exchange information about a possible transaction.

2. Term. This Agreement remains in force for three (3) years.

{NON_SOLICIT}

4. Counterparts. The parties may sign in separate counterparts before a court of competent jurisdiction.
"""
LETTER = """Harker & Dunn Roofing

Lowfield Estates Ltd\t14 July 2025

For the gutters, which we surveyed on 2 May 2025.
Total\t£640.00
"""
LEASES = [
    Document(
        f"Lease\n\nThe tenant is {tenant}. The rent is $900 a month, due on the first day.", f"{name}.txt"
    )
    for name, tenant in (("a", "Ana Reis"), ("b", "Tomas Brandt"), ("c", "Ana Reis"), ("d", "Mei Tanaka"))
]


@pytest.fixture(scope="module", params=[True, False], ids=["skim", "full"])
def reader(request):
    return Reader(skim=request.param)


@pytest.mark.parametrize(
    ("context", "question", "answer_type", "text", "value"),
    [
        (INVOICE, "What is the invoice number?", "id", "INV/2023/03/0008", "INV/2023/03/0008"),
        (INVOICE, "What is the invoice date?", "date", "08/03/2023", date(2023, 3, 8)),
        (INVOICE, "When is payment due?", "date", "22/03/2023", date(2023, 3, 22)),
        (INVOICE, "How much is the VAT?", "money", "£250.00", Decimal(250)),
        (INVOICE, "What is the total?", "money", "£1,500.00", Decimal(1500)),
        (INVOICE, "What is the VAT rate?", "percent", "20%", Decimal(20)),
        (INVOICE, "What is the seller's address?", "text", "12 Quay Road\nWhitby YO21 3PU", None),
        (LETTER, "Who issued the invoice?", "organization", "Harker & Dunn Roofing", "Harker & Dunn Roofing"),
        (LETTER, "What is the invoice date?", "date", "14 July 2025", date(2025, 7, 14)),
        (CONTRACT, "When was it made?", "date", "15th day of November, 2018", date(2018, 11, 15)),
        (CONTRACT, "How long is the term?", "duration", "three (3) years", "3 years"),
        (CONTRACT, "Is there a non-solicit clause?", "clause", NON_SOLICIT, None),
    ],
    ids=lambda argument: str(argument)[:20],
)
def test_typed_answer_is_an_exact_quote_with_its_value(reader, context, question, answer_type, text, value):
    answer = reader.ask(question, context, answer_type=answer_type)
    assert (answer.text, answer.value) == (text, value)
    assert context[answer.start : answer.end] == text
    best = reader.rank(question, context, answer_type=answer_type)[0]
    assert (best.start, best.confidence) == (answer.start, answer.confidence)


@pytest.mark.parametrize(
    ("context", "question", "answer_type"),
    [
        (INVOICE, "What is the e-mail address?", "email"),
        (CONTRACT, "What is the fee?", "money"),
        (CONTRACT, "Is there a non-compete clause?", "clause"),
        (CONTRACT, "Is there an insurance clause?", "clause"),
        ("", "What is the date?", "date"),
    ],
    ids=lambda argument: str(argument)[:20],
)
def test_absent_field_has_no_answer(reader, context, question, answer_type):
    assert not reader.ask(question, context, answer_type=answer_type)
    assert reader.ask_all(question, context, answer_type=answer_type) == []


@pytest.mark.parametrize(
    ("context", "question", "answer_type", "expected"),
    [
        (CONTRACT, "Who are the parties?", "organization", ["Alder Optics, Inc.", "Brightwell Sensors GmbH"]),
        (INVOICE, "Which items were sold?", None, ["Mooring rope", "Brass cleat", "Deck varnish"]),
        (
            "Visitors must bring the following:\n\n- a helmet\n- a pair of boots\n- two torches"
            "\n\nWe open at ten.",
            "What must visitors bring?",
            None,
            ["a helmet", "a pair of boots", "two torches"],
        ),
        (LEASES, "Who is the tenant?", None, ["Ana Reis", "Tomas Brandt", "Mei Tanaka"]),
    ],
    ids=["parties", "column", "bullets", "documents"],
)
def test_ask_all_lists_distinct_answers_in_document_order(reader, context, question, answer_type, expected):
    answers = reader.ask_all(question, context, answer_type=answer_type)
    assert [answer.text for answer in answers] == expected
    assert all(answer.confidence > 0.4 for answer in answers)


def test_documents_that_disagree_are_conflicts(reader):
    answer = reader.ask("Who is the tenant?", LEASES)
    tenants = [answer.text, *(conflict.text for conflict in answer.conflicts)]
    assert sorted(tenants) == ["Ana Reis", "Mei Tanaka", "Tomas Brandt"]
    assert reader.ask("How much is the rent?", LEASES).conflicts == ()


@pytest.mark.parametrize("position", [0, 40, 80])
def test_field_is_found_anywhere_in_a_long_document(position):
    paragraphs = make_paragraphs(80)
    paragraphs.insert(position, "Amount payable: $4,310.00")
    answer = Reader().ask("What is the total?", "\n\n".join(paragraphs), answer_type="money")
    assert (answer.value, answer.currency) == (Decimal(4310), "USD")


def test_no_answer_has_the_closest_passages(reader):
    sections = {
        "Backups": "To restore a backup:\n\n```sh\nstop\n\nrestore latest\n```",
        "Colours": "The theme is blue.",
        "Fonts": "Headings are bold.",
        "Icons": "Icons are round.",
    }
    text = "\n\n".join(f"# {heading}\n\n{body}" for heading, body in sections.items())
    result = reader.ask("How do I restore a backup?", Document(text, "manual.md"), min_confidence=1)
    assert len(result.passages) == 3
    closest = result.passages[0]
    assert (closest.text, closest.source, closest.line) == (
        f"# Backups\n\n{sections['Backups']}",
        "manual.md",
        1,
    )


def test_ask_all_refuses_too_many_documents(reader):
    with pytest.raises(InputError, match="501 documents match"):
        reader.ask_all("Who is the tenant?", [f"The tenant is number {number}." for number in range(501)])


def test_empty_list_names_the_unread_files(reader, tmp_path):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    answers = reader.ask_all("Who is the tenant?", tmp_path)
    assert (answers, [entry.source for entry in answers.unread]) == ([], [str(tmp_path / "broken.pdf")])


def test_unknown_type_is_an_error(reader):
    with pytest.raises(InputError, match="not 'colour'"):
        reader.ask("What?", INVOICE, answer_type="colour")
