import io

import odfdo
import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from quoth.documents import read_bytes
from quoth.documents.parsers import base
from quoth.errors import DocumentError


def find_section(document, text):
    return document.get_section(document.text.index(text))


def test_pptx_reads_visible_slides_in_visual_order():
    deck = pptx.Presentation()
    hidden, slide = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    hidden.shapes.title.text, slide.shapes.title.text = "Draft", "Prices"
    hidden.element.set("show", "0")
    data = CategoryChartData()
    data.categories = ["North"]
    data.add_series("Sales", [0.25], "0%")
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 3_000_000, 9, 9, data)
    table = slide.shapes.add_table(2, 3, 0, 2_000_000, 9, 9).table
    for cell, text in zip(table.iter_cells(), ["Flat", "Keys", "Town", "Elm", "Mara", "Leeds"], strict=True):
        cell.text = text
    paragraph = slide.shapes.add_textbox(0, 1_000_000, 9, 9).text_frame.paragraphs[0]
    for text, attributes in [("$9", {"strike": "sngStrike"}), ("$11", {}), ("2", {"baseline": "30000"})]:
        run = paragraph.add_run()
        run.text = text
        run.font._rPr.attrib.update(attributes)
    slide.notes_slide.notes_text_frame.text = "Mention VAT."
    deck.save(file := io.BytesIO())
    document, unread = read_bytes(file.getvalue(), "download")
    assert [block.splitlines()[-1] for block in document.text.split("\n\n")] == [
        *("Prices", "$11²", "| Flat: Elm, Keys: Mara, Town: Leeds |", "| North, Sales: 25% |", "Mention VAT.")
    ]
    assert [find_section(document, text) for text in ("$11", "VAT")] == [
        "Slide 2 > Prices",
        "Slide 2 > Notes",
    ]
    assert unread == []


def test_odt_reads_visible_text_with_numbers_and_notes(make_zip):
    content = """<document xmlns:text="t" xmlns:style="s"><automatic-styles>
        <style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>
        <style:style style:name="old">
        <style:text-properties style:text-line-through-style="solid"/></style:style>
        <text:list-style style:name="L"><text:level text:level="1" style:num-format="a" style:num-suffix=")"/>
        </text:list-style></automatic-styles><body><text>
        <text:tracked-changes><text:p>Deleted</text:p></text:tracked-changes>
        <text:h text:outline-level="1">Rent</text:h>
        <text:list text:style-name="L"><text:list-item><text:p>Pay<text:s/><text:span
        text:style-name="old">$9</text:span>$11<text:note><text:note-citation>1</text:note-citation>
        <text:p>Monthly.</text:p></text:note></text:p></text:list-item><text:list-item><text:p>10<text:span
        text:style-name="up">6</text:span></text:p></text:list-item></text:list></text></body></document>"""
    document, _ = read_bytes(make_zip({"META-INF/manifest.xml": "<m/>", "content.xml": content}), "a.odt")
    assert document.text.split("\n\n") == ["Rent", "a) Pay $11", "b) 10⁶", "Monthly."]
    assert [find_section(document, text) for text in ("$11", "Monthly")] == ["Rent", "Notes"]


RTF_ROW = r"\trowd{}\cellx10\cellx20\cellx30\intbl {}\cell {}\cell {}\cell\row "


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"Caf\'e9 \u8364?5\par Next\line line", "Café €5\n\nNext\nline"),
        ("Zoë 😀 pays", "Zoë 😀 pays"),
        (r"Pay {\strike $9} $11{\v 0}{\deleted 0} for 10{\super 6}", "Pay $11 for 10⁶"),
        (r"50 {\f1 m}g {\f2 \'c4\'e0} \u-10179?\u-8704?", "50 µg Да 😀"),
        (r"{\*\generator x}{\pict\bin2 }}}{\field{\*\fldinst URL}{\fldrslt Link}}", "Link"),
        (r"{\header Ref 7\par}Body{\footnote Note}.", "Body.\n\nNote\n\nRef 7"),
        (
            RTF_ROW.format("", "Flat", "Job", "Fee")
            + RTF_ROW.format(r"\clvmgf", "Elm", "Roof", "$8")
            + RTF_ROW.format(r"\clvmrg", "", "Gate", "$5")
            + r"\pard End",
            "| Flat | Job | Fee |\n| Flat: Elm, Job: Roof, Fee: $8 |\n"
            "| Flat: Elm, Job: Gate, Fee: $5 |\n\nEnd",
        ),
    ],
)
def test_rtf_reads_visible_text(body, expected):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}{\f2\fcharset204 Arial;}}"
    document, unread = read_bytes(rf"{{\rtf1\ansi\ansicpg1252{fonts}{body}}}".encode(), "letter.doc")
    assert (document.text, unread) == (expected, [])


@settings(derandomize=True)
@given(st.text(st.characters(categories=["L", "N", "P"], max_codepoint=0x7FFF), min_size=1))
def test_rtf_unicode_round_trips(text):
    escaped = "".join(rf"\u{ord(character)}\'3f" for character in text)
    assert read_bytes(rf"{{\rtf1 {escaped}}}".encode(), "a.rtf")[0].text == text


def test_epub_follows_spine_and_applies_style_sheets(make_zip):
    members = {
        "META-INF/container.xml": '<c><rootfile full-path="book/index.opf"/></c>',
        "book/index.opf": '<p><manifest><item id="a" href="a%201.xhtml"/><item id="b" href="b.xhtml"/>'
        '</manifest><spine><itemref idref="b"/><itemref idref="a"/></spine></p>',
        "book/a 1.xhtml": '<link href="s.css"/><title/><h1>Two</h1><p class="x">Hidden</p><p>End</p>',
        "book/b.xhtml": "<title>Book</title><p>Start</p>",
        "book/s.css": ".x {display: none}",
    }
    document, _ = read_bytes(make_zip(members), "a.epub")
    assert document.text == "Start\n\nTwo\n\nEnd"
    assert [find_section(document, text) for text in ("Start", "End")] == ["b.xhtml", "Two"]
    members["META-INF/encryption.xml"] = '<e><CipherReference URI="book/b.xhtml"/></e>'
    with pytest.raises(DocumentError, match="encrypted with DRM"):
        read_bytes(make_zip(members), "a.epub")


def test_zip_reads_members_and_reports_the_rest(make_zip, without_ocr):
    inner = make_zip({"lease.md": "# Rent\nMonthly."})
    members = {"z.txt": "Last.", "a/in.zip": inner, "bad.pdf": "x", "logo.png": "x", "__MACOSX/._z.txt": "x"}
    document, unread = read_bytes(make_zip(members), "all.zip")
    assert [find_section(document, text) for text in ("Monthly", "Last")] == [
        "a/in.zip > lease.md > Rent",
        "z.txt",
    ]
    assert [(part.cause.partition(":")[0], part.is_image) for part in unread] == [
        ("member bad.pdf", False),
        ("member logo.png", True),
    ]


def test_zip_nesting_is_limited(make_zip):
    data = make_zip({"a.txt": "Deep."})
    for _ in range(base.MAX_NESTING_DEPTH - 1):
        data = make_zip({"a.zip": data})
    assert read_bytes(data, "a.zip")[0].text.endswith("Deep.")
    with pytest.raises(DocumentError, match="nested over the limit of 10 levels"):
        read_bytes(make_zip({"a.zip": data}), "a.zip")


def test_zip_size_limit_covers_nested_archives(make_zip, monkeypatch):
    monkeypatch.setattr(base, "MAX_UNPACKED_BYTES", 10**6)
    inner = make_zip({"a.txt": "a" * 600_000})
    _, [unread] = read_bytes(make_zip({"1.zip": inner, "2.zip": inner}), "a.zip")
    assert unread.cause == "member 2.zip: its unpacked size is over the limit of 1 MB"


def test_odp_slides_are_sections(tmp_path):
    presentation = odfdo.Document("presentation")
    presentation.body.clear()
    for index, text in enumerate(["Welcome aboard", "The fare is £12."]):
        slide = odfdo.DrawPage(f"page{index}", name=f"page{index}")
        slide.append(odfdo.Frame.text_frame(text, size=("9cm", "2cm"), position=("1cm", "1cm")))
        presentation.body.append(slide)
    presentation.save(tmp_path / "talk.odp")
    document, unread = read_bytes((tmp_path / "talk.odp").read_bytes(), "talk.odp")
    assert (document.text, unread) == ("Welcome aboard\n\nThe fare is £12.", [])
    assert document.get_section(document.text.index("£12")) == "Slide 2"
