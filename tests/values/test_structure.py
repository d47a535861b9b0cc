import pytest

from quoth.inference.closest_passages import extend_to_blocks
from quoth.text.terms import extract_terms
from quoth.values.addresses import find_addresses
from quoth.values.clauses import find_clauses
from quoth.values.lists import find_siblings, split_enumeration
from quoth.values.totals import rescore_totals


def locate(text, words):
    return text.index(words), text.index(words) + len(words)


def quote(text, ranges):
    return [text[start:end] for start, end in ranges]


@pytest.mark.parametrize(
    ("text", "item", "question", "expected"),
    [
        (
            "Bring:\n\n- a pen;\n- a map; and\n- two\n  hats.\n\nNo dogs.",
            "map",
            "What?",
            ["a pen", "a map", "two\n  hats"],
        ),
        ("1. Fruit\n   - pear\n   - fig\n2. Nuts\n   - pecan", "fig", "Which fruit?", ["pear", "fig"]),
        ("- Rent: $900\n- Tenant: Ana\n- Pets: none", "Ana", "Who is the tenant?", []),
        (
            "| Item | Qty |\n| Item: Rope, 5 m, Qty: 2 |\n| Item: Oar, Qty: 1 |",
            "Oar",
            "Which item?",
            ["Rope, 5 m", "Oar"],
        ),
        ("| Item: Rope, Qty: 2 |\n| Item: Oar, Qty: 1 |", "1", "How many oars?", []),
        ("| Item | Qty |\n| --- | --- |\n| Rope | 2 |\n| Oar | 1 |", "Oar", "Which items?", ["Rope", "Oar"]),
    ],
)
def test_siblings_are_the_list_unless_the_question_selects_one_item(text, item, question, expected):
    assert quote(text, find_siblings(text, locate(text, item), set(extract_terms(question)))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Visa, PayPal, and cash", ["Visa", "PayPal", "cash"]),
        ("12 Elm Street, Leeds, England", ["12 Elm Street, Leeds, England"]),
        ("Acme, Inc.", ["Acme, Inc."]),
    ],
)
def test_enumeration(text, expected):
    assert quote(text, split_enumeration(text, 0, len(text))) == expected


@pytest.mark.parametrize(
    ("before", "address", "after"),
    [
        ("Tide Marine Ltd\n", "12 Quay Road\nWhitby\nYO21 3PU\nUnited Kingdom", "\nTel: 01947 000000"),
        ("Name: Ana Reis\nAddress: ", "400 Elm St, Suite 5\nAustin, TX 78701", "\nDate: 2024-01-05"),
        ("TIDE STORE\n(REG 862725-U)\n", "NO.1, JALAN 10/5,\n81750 JOHOR", ", TEL: 07-387 3322\nTAX INVOICE"),
    ],
)
def test_address_is_whole_without_its_neighbours(before, address, after):
    text = before + address + after
    assert quote(text, find_addresses(text, 0, len(text))) == [address]


def test_clause_has_its_heading_and_sub_items_across_a_page_number():
    clauses = [
        "6. Notices\n\n6.1 A notice must be in writing.\n6.2 It takes effect on receipt.",
        "7. Non-Solicitation. The Buyer shall not:\n\n(a) hire the Seller's staff; or"
        "\n\n- 3 -\n\n(b) approach them.",
        "8. Law. English law governs.",
    ]
    text = "\n\n".join([*clauses, "SIGNATURES"])
    assert quote(text, find_clauses(text, 0, len(text))) == clauses


@pytest.mark.parametrize(
    ("text", "question", "likelier", "expected"),
    [
        ("Total due 14.90\nTax included in total 0.84", "What is the total?", "0.84", "14.90"),
        ("Net total 85.00\nFee 15.00\nAll spots 100.00", "What is the gross total?", "85.00", "100.00"),
        ("Total 9.98\nRounding 0.02\nPay 10.00", "What is the total?", "9.98", "10.00"),
        ("Total 30.00\nCash 50.00\nChange 20.00", "What is the total?", "30.00", "30.00"),
    ],
)
def test_total_is_neither_a_part_nor_the_cash_tendered(text, question, likelier, expected):
    amounts = [word for word in text.split() if "." in word]
    margins = {locate(text, amount): 4.0 if amount == likelier else 2.0 for amount in amounts}
    scores = rescore_totals(question, text, margins)
    assert max(scores, key=scores.get) == locate(text, expected)


def test_closest_passage_is_extended_to_whole_blocks():
    block = "Install it:\n\n```sh\nmake\n\nmake install\n```\n\n- then restart\n\n- and log in"
    text = f"Earlier words.\n\n{block}\n\nLater words."
    assert quote(text, [extend_to_blocks(text, *locate(text, "make install"))]) == [block]
