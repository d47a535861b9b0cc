"""Questions on long texts and on several documents."""

import os

import pytest
from checkpoints import DISTILBERT
from factories import make_filler_sentences, make_paragraphs, make_text_with_fact
from helpers import ROOT

from quoth import Collection, Document, DocumentError, Reader
from quoth.collection import CACHE_CAPACITY_CHARACTERS, MAX_CACHE_ENTRIES, CollectionCache
from quoth.config import Precision
from quoth.documents import FileContent, LoadOptions
from quoth.models.cache import load_model_directory
from quoth.models.registry import DEFAULT_MODEL
from quoth.stages import MAX_EXHAUSTIVE_CHARACTERS

GATE = ("What is the gate code?", "The gate code is 4471 today.")
RENTS = {"Elm Street": "$1,450", "Oak Avenue": "$1,120", "Mill Lane": "$1,980"}


def make_lease(rent):
    return f"The landlord keeps the roof in repair. The rent is {rent} a month. The tenant tends the garden."


def test_default_model_has_a_fitted_cascade():
    assert load_model_directory(DEFAULT_MODEL, Precision.INT8, pruned=True).calibrations.cascade


@pytest.mark.parametrize("fact_index", [0, 1234, 1999])
def test_finds_a_fact_in_a_long_text(reader, fact_index):
    text = make_text_with_fact(GATE[1], 2000, fact_index)
    answer = reader.ask(GATE[0], text)
    assert (answer.text, answer.start) == ("4471", text.index("4471"))
    assert answer.line == 2 * fact_index + 1


def test_no_answer_reports_coverage(reader):
    text = "\n\n".join(make_paragraphs(100))
    assert 0.05 < reader.ask(GATE[0], text).share_read < 0.5
    assert reader.examine(GATE[0], text, thorough=True).result.share_read == 1


@pytest.mark.parametrize("fact_index", [0, 7, 15])
def test_answers_without_term_overlap_in_a_short_corpus(reader, fact_index):
    fact = "Halden Pumps was founded in 1962 and makes valves. Its chief executive is Ines Okafor."
    text = (
        make_text_with_fact(fact, 16, fact_index)
        + "\n\n"
        + " ".join(["The ground by the pond is firm.", *make_filler_sentences(10)])
    )
    assert reader.ask("Who runs the firm?", text).text == "Ines Okafor"


def test_one_coincidental_term_match_does_not_hide_the_answer(reader):
    sentences = [
        "A stream runs past the works.",
        *make_filler_sentences(3),
        "Its chief executive is Ines Okafor.",
    ]
    assert (
        reader.ask("Who runs the firm?", " ".join([*sentences, *make_filler_sentences(3)])).text
        == "Ines Okafor"
    )


def write_leases(directory, name_location):
    for index, (address, rent) in enumerate(RENTS.items()):
        lease, filler = make_lease(rent), " ".join(make_filler_sentences(20))
        name, text = {
            "file": (f"{address.lower().replace(' ', '_')}.txt", lease),
            "directory": (f"{address}/lease.txt", lease),
            "heading": ("all.md", f"## {address}\n\n{lease}\n\n"),
            "first line": (f"{index}.txt", f"Lease of {address}\n\n{filler}\n\n{lease}"),
        }[name_location]
        (directory / name).parent.mkdir(exist_ok=True)
        with (directory / name).open("a") as file:
            file.write(text)


@pytest.mark.parametrize(
    ("name_location", "skim", "min_confidence"),
    [
        *((location, skim, None) for location in ("file", "directory", "heading") for skim in (True, False)),
        ("first line", True, None),
        ("first line", False, 0),
        ("first line", False, None),
    ],
)
def test_answer_comes_from_the_named_lease(tmp_path, name_location, skim, min_confidence):
    write_leases(tmp_path, name_location)
    reader, leases = Reader(skim=skim), Collection(tmp_path)
    for address, rent in RENTS.items():
        for spelling in (address, address.lower()):
            answer = reader.ask(f"What is the rent at {spelling}?", leases, min_confidence=min_confidence)
            assert answer
            assert answer.text.startswith(rent)


@pytest.mark.parametrize(
    "question", ["How much is the deposit at Mill Lane?", "What is the rent at Birch Road?"]
)
def test_abstains_when_only_another_lease_has_the_answer(reader, question):
    assert not reader.ask(question, ROOT / "examples/leases")


def test_answer_does_not_cross_form_fields(reader):
    form = "Name: Mara Lindqvist\nRole: Site lead\nManager: Tomas Brandt\nOffice: Leeds"
    assert reader.ask("Who is the manager?", form).text == "Tomas Brandt"


def test_answers_from_one_short_sentence(reader):
    assert reader.ask("Who is the tenant?", "The tenant is Tomas Brandt.").text == "Tomas Brandt"


def test_rank_returns_one_answer_per_document_without_stop_words(reader):
    documents = [Document(make_lease(rent), f"{number}.txt") for number, rent in enumerate(RENTS.values())]
    answers = reader.rank("How much is the rent?", documents, top_k=6)
    assert {answer.source for answer in answers[:3]} == {"0.txt", "1.txt", "2.txt"}
    assert answers[0].confidence < reader.ask("How much is the rent?", documents[0]).confidence
    assert not {answer.text for answer in answers} & {"The", "is", "a", "."}


def test_changed_file_is_read_again(reader, tmp_path):
    path = tmp_path / "notes.txt"
    for code in ("4471", "9182"):
        path.write_text(GATE[1].replace("4471", code))
        os.utime(path, (0, 0))
        assert reader.ask(GATE[0], path).text == reader.ask(GATE[0], tmp_path).text == code


def test_unreadable_files_are_listed_and_a_single_one_raises(reader, tmp_path):
    (tmp_path / "notes.txt").write_text(GATE[1])
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7")
    for question in (GATE[0], "Who won the regatta?"):
        assert [unread.source for unread in reader.ask(question, tmp_path).unread] == [
            str(tmp_path / "broken.pdf")
        ]
    with pytest.raises(DocumentError, match=r"broken\.pdf"):
        reader.ask(GATE[0], tmp_path / "broken.pdf")


def test_collection_takes_load_options_and_file_contents(tmp_path):
    for name in ("notes.txt", "draft.md"):
        (tmp_path / name).write_text(name)
    collection = Collection(
        [tmp_path, FileContent("upload.txt", b"Uploaded.")], LoadOptions(exclude=("*.md",))
    )
    assert [document.text for document in collection.documents] == ["notes.txt", "Uploaded."]


def test_cache_evicts_the_least_recently_used_collection():
    cache = CollectionCache()
    collections = [cache.get_collection(f"Text {index}.") for index in range(MAX_CACHE_ENTRIES)]
    cache.get_collection("Text 0.")
    cache.get_collection("One more text.")
    assert cache.get_collection("Text 0.") is collections[0]
    assert cache.get_collection("Text 1.") is not collections[1]


def test_cache_keeps_only_the_newest_oversized_collection():
    cache = CollectionCache()
    first_text, second_text = (letter * (CACHE_CAPACITY_CHARACTERS + 1) for letter in "ab")
    first, second = cache.get_collection(first_text), cache.get_collection(second_text)
    assert cache.get_collection(second_text) is second
    assert cache.get_collection(first_text) is not first


def test_unfitted_model_uses_exhaustive_search():
    text = make_text_with_fact(GATE[1], 6, 3)
    assert Reader(DISTILBERT).examine(GATE[0], text) == Reader(DISTILBERT, skim=False).examine(GATE[0], text)


def test_model_without_a_cascade_uses_retrieval_on_a_long_text(bidaf):
    text = make_text_with_fact("Mara lives in Leeds.", 500, 321)
    assert len(text) > MAX_EXHAUSTIVE_CHARACTERS
    assert bidaf.rank("Where does Mara live?", text, top_k=1)[0].start == text.index("Leeds")
    assert bidaf.ask("Who won the regatta?", text, min_confidence=1).share_read < 0.05


def test_nll_needs_exhaustive_search_of_one_document(reader, bidaf):
    start = GATE[1].index("4471")
    findings = bidaf.examine(*GATE)
    assert 0 < findings.compute_nll((start, start + 4)) < findings.compute_nll(None)
    assert bidaf.examine(GATE[0], [GATE[1], GATE[1]]).compute_nll(None) is None
    assert reader.examine(*GATE).compute_nll(None) is None
