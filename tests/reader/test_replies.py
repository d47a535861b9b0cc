import io
from dataclasses import replace
from zipfile import ZipFile

import pytest

from quoth import Reader
from quoth.config import Precision
from quoth.documents import FileContent, read_bytes
from quoth.models.cache import load_model_directory
from quoth.models.manifest import Calibration, CalibrationSet

QUESTION = "What is the gate code?"
QUOTE = "On Monday Ivo wrote:\n> The gate code is 4471 today.\n"
CORRECTION = "Our new code is 9000."


def build_email(reply):
    return f"Subject: Re: Access\nContent-Type: text/plain\n\n{reply}\n\n{QUOTE}".encode()


def set_null_threshold(reader, threshold):
    weights_hash = load_model_directory(reader.name, Precision.INT8).manifest.weights_hash
    calibration = Calibration(null_threshold=threshold)
    return reader.with_calibrations(CalibrationSet(weights_hash=weights_hash, exhaustive=calibration))


@pytest.fixture(scope="module")
def lenient_reader(bidaf):
    """A reader whose threshold accepts `CORRECTION`, which scores between -1 and 0."""
    return set_null_threshold(bidaf, -2)


@pytest.mark.parametrize("top_k", [1, 3])
def test_accepted_reply_outranks_a_quote_with_a_higher_score(lenient_reader, top_k):
    document, _ = read_bytes(build_email(CORRECTION), "reply.eml")
    assert lenient_reader.ask(QUESTION, replace(document, regions=())).text == "4471"
    findings = lenient_reader.examine(QUESTION, document, top_k=top_k)
    assert findings.result.text == "9000"
    assert [answer.text for answer in findings.candidates[:2]] == ["9000", "4471"][:top_k]


def test_reply_below_the_threshold_outranks_a_quote_with_a_lower_score(bidaf):
    document, _ = read_bytes(build_email("The gate code is now 9000."), "reply.eml")
    assert bidaf.rank(QUESTION, replace(document, regions=()))[0].text == "4471"
    assert "9000" in bidaf.rank(QUESTION, document)[0].text


@pytest.mark.parametrize("min_confidence", [None, 0])
def test_quote_answers_if_the_reply_does_not(bidaf, min_confidence):
    email = FileContent("reply.eml", build_email("Thanks, noted."))
    answer = bidaf.ask(QUESTION, email, min_confidence=min_confidence)
    assert (answer.text, answer.section) == ("4471", "Re: Access > Quoted message")


def test_other_member_of_an_archive_is_not_a_reply(lenient_reader):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.eml", build_email("Thanks, noted."))
        archive.writestr("b.txt", CORRECTION)
    assert lenient_reader.ask(QUESTION, FileContent("mail.zip", file.getvalue())).text == "4471"


def test_date_of_a_reply_does_not_outrank_a_quoted_date():
    mail = (
        "Subject: Re: Delivery\nFrom: Ana Reis <ana@example.org>\nTo: Ivo Marsh <ivo@example.org>\n"
        "Date: Tue, 3 Mar 2026 10:00:00 +0000\n\nThanks, noted.\n\n"
        "On Monday Ivo Marsh wrote:\n> The sofa will be delivered on 9 May.\n"
    )
    reader = set_null_threshold(Reader(skim=False), -8)  # accepts the header's date too
    assert reader.ask("When will the sofa be delivered?", FileContent("a.eml", mail.encode())).text == "9 May"
