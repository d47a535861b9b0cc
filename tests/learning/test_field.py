import random

import pytest

from quoth import Document, Reader
from quoth.fields import FieldQuestion
from quoth.learning import CheckedCell, learn_field
from quoth.values.types import parse_field_type

TOWNS = ["Leeds", "Whitby", "Ripon", "Selby", "Filey", "Otley", "Malton", "Thirsk"]


def make_docket(seed):
    """A document, and its values under labels that share no word with the questions."""
    generator = random.Random(seed)
    total, levy = (f"{generator.randint(1000, 99999) / 100:.2f}" for _ in range(2))
    day, town = (
        generator.randint(13, 28),
        generator.choice(TOWNS) + generator.choice(["", " Bridge", " Moor"]),
    )
    crew = generator.sample(
        ["Ana Reis", "Tomas Brandt", "Mei Tanaka", "Olu Bello", "Ivo Marsh", "Una Vogel"], 3
    )
    lines = [
        f"Total: {total}",
        f"Clerk: {crew[2]}",
        "Date: 01/02/2020",
        *(f"Hand: {name}" for name in crew[:2]),
    ]
    lines += [f"Route via {town}, by road", f"Stamped: {day}/03/2024", *[f"HRB: {levy}"] * bool(seed % 4)]
    generator.shuffle(lines)
    values = {
        "money": (levy,) * bool(seed % 4),
        "date": (f"2024-03-{day}",),
        "text": (town,),
        "person list": tuple(sorted(crew[:2])),
    }
    return Document("DOCKET\n" + "\n".join(lines), f"{seed}.txt"), values


@pytest.fixture(scope="module")
def reader():
    return Reader()


def read_cells(reader, question, seeds):
    dockets = [*map(make_docket, seeds)]
    results = reader.examine_fields((question, document) for document, _ in dockets)
    return [
        CheckedCell(document, result, values[str(question.field_type)])
        for (document, values), result in zip(dockets, results, strict=True)
    ]


@pytest.mark.parametrize(
    ("text", "type_name"),
    [
        ("What is the fee?", "money"),
        ("What is the date?", "date"),
        ("Depot?", "text"),
        ("Who?", "person list"),
    ],
)
def test_ten_cells_teach_a_field_that_the_reader_gets_wrong(reader, text, type_name):
    question = FieldQuestion(text, parse_field_type(type_name))
    cells = read_cells(reader, question, range(18))
    learned = learn_field(question, cells[:10])
    assert learned.correct_count > learned.reader_correct_count
    assert f"{learned.correct_count} of 10" in learned.summary
    for cell in cells[10:]:
        answers = learned.predict(cell.document, cell.reader_answers).answers
        assert tuple(sorted(str(answer.value or answer.text) for answer in answers)) == cell.expected


def test_missing_values_are_reported_and_not_learned(reader):
    question = FieldQuestion("What is the total?", parse_field_type("money"))
    cells = [
        CheckedCell(c.document, c.reader_answers, ("0.07",)) for c in read_cells(reader, question, range(4))
    ]
    learned = learn_field(question, cells)
    assert learned.missing_values == [(f"{seed}.txt", "0.07") for seed in range(4)]
    assert learned.predict(cells[0].document, cells[0].reader_answers) == cells[0].reader_answers
