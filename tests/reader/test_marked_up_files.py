"""Answers and sections in Markdown and reStructuredText files."""

from quoth.documents import FileContent, read_bytes

RST = """\
=======
 Kiosk
=======

Settings
--------

.. py:data:: IDLE_LIMIT

    The :attr:`~kiosk.Kiosk.idle` attribute maps to this key. It is set with the ``KIOSK_IDLE``
    environment variable.

Limits
------

See `the guide <guide.html>`_.
"""


def test_rst_has_sections_and_definitions():
    document, _ = read_bytes(RST.encode(), "kiosk.rst")
    assert document.text == RST
    sections = [document.get_section(RST.index(word)) for word in ("KIOSK_IDLE", "guide")]
    assert sections == ["Kiosk > Settings > IDLE_LIMIT", "Kiosk > Limits"]


def test_front_matter_gives_a_title_and_is_not_a_heading():
    document, _ = read_bytes(b'---\ntitle: "Kiosk"\ntags:\n- a\n---\n\n## Limits\n\nTen.', "kiosk.md")
    assert document.get_section(document.text.index("Ten")) == "Kiosk > Limits"


def test_answer_inside_markup_has_the_offsets_of_the_file(reader):
    answer = reader.ask(
        "Which environment variable sets the idle limit?", FileContent("kiosk.rst", RST.encode())
    )
    assert (answer.text, answer.start) == ("KIOSK_IDLE", RST.index("KIOSK_IDLE"))
