"""The viewer's server side: text blocks, page images, and which documents a client can see."""

import io
from pathlib import Path

import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from server.sample_files import build_pdf, wait_for_signature
from starlette.exceptions import HTTPException

from quoth.collection import Collection
from quoth.documents import Document, LoadOptions, read_bytes
from quoth.errors import DocumentError
from quoth.server import uploads
from quoth.server.served import ServedDocuments, collect_file_signatures
from quoth.server.viewer.page_images import MAX_IMAGE_HEIGHT, MAX_PIXEL_COUNT, render_page_image
from quoth.server.viewer.text_blocks import CHUNK_CHARACTERS, build_blocks, find_chunk_starts

GATE_TEXT = "The gate code is 4471 today."


def parse_blocks(text, name):
    document, _ = read_bytes(text.encode(), name)
    return build_blocks(document, 0, len(document.text))


def list_cell_texts(table):
    return [[cell.text for cell in row["cells"]] for row in table["rows"]]


def render_image(data, page_number=1, width=400):
    return Image.open(io.BytesIO(render_page_image(data, "a", page_number, width))).convert("L")


def test_markdown_has_headings_tables_and_code():
    text = "# Rent\n\nDue:\nmonthly\n\n| A | B |\n|---|---|\n| 1 | 2 \\| 3 |\n\n```\n| x |\n\n# y\n```"
    heading, paragraph, table, code = parse_blocks(text, "a.md")
    assert heading == {"kind": "heading", "level": 1, "runs": [(2, "Rent")]}
    assert paragraph["runs"] == [(8, "Due:\nmonthly")]
    assert list_cell_texts(table) == [["A", "B"], ["1", "2 \\| 3"]]
    assert (code["kind"], code["runs"][0].text) == ("code", "```\n| x |\n\n# y\n```")


def test_labelled_rows_return_to_their_columns_in_every_chunk():
    rows = [["Item", "Note", "Price"], *([f"Rope {n}", "red, dry" * (n % 2), f"{n}.50"] for n in range(400))]
    document, _ = read_bytes("\n".join(map("\t".join, rows)).encode(), "a.tsv")
    starts = find_chunk_starts(document.text)
    spans = zip(starts, [*starts[1:], len(document.text)], strict=True)
    tables = [block for span in spans for block in build_blocks(document, *span)]
    assert len(tables) > 1
    assert [row for table in tables for row in list_cell_texts(table)] == rows


@given(
    st.lists(st.sampled_from(["# ", "| ", " |", "\n", "\n\n", "a: ", ", ", "a", "😀", "```", "---", "\\"]))
)
def test_every_run_is_the_text_at_its_offset(pieces):
    document, _ = read_bytes(f"b{''.join(pieces)}".encode(), "a.md")
    for block in build_blocks(document, 0, len(document.text)):
        runs = block.get("runs") or [cell for row in block.get("rows", ()) for cell in row["cells"]]
        assert all(document.text.startswith(run.text, run.start) for run in runs)


def test_text_without_whitespace_has_bounded_chunks():
    assert find_chunk_starts("x" * (2 * CHUNK_CHARACTERS + 1)) == [0, CHUNK_CHARACTERS, 2 * CHUNK_CHARACTERS]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_box_covers_the_ink_of_a_rotated_and_cropped_page(rotation):
    pdf = pdfium.PdfDocument(build_pdf("Harbour"))
    pdf[0].set_rotation(rotation)
    pdf[0].set_cropbox(20, 600, 300, 820)
    pdf.save(file := io.BytesIO())
    [box] = read_bytes(file.getvalue(), "a.pdf")[0].get_boxes(0, 7)
    image = render_image(file.getvalue())
    ink = image.point(lambda level: level < 128).getbbox()
    assert [edge / side for edge, side in zip(ink, image.size * 2, strict=True)] == pytest.approx(
        box[1:], abs=0.025
    )


@pytest.mark.parametrize("image_format", ["JPEG", "TIFF", "PNG"])
def test_photo_is_rendered_in_its_exif_orientation(image_format):
    photo = Image.new("L", (1600, 800), 255)
    photo.paste(0, (0, 0, 400, 400))
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    photo.save(file := io.BytesIO(), image_format, exif=exif)
    image = render_image(file.getvalue(), width=200)
    assert image.size == (200, 400)
    assert image.point(lambda level: level < 128).getbbox() == (100, 0, 200, 100)


def test_tiff_page_is_selected_by_number():
    first, second = Image.new("L", (40, 40), 255), Image.new("I;16", (40, 60), 0x8000)
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=[second])
    image = render_image(file.getvalue(), 2)
    assert (image.size, image.getpixel((0, 0))) == ((40, 60), 128)
    with pytest.raises(DocumentError, match="page 3 cannot be rendered"):
        render_image(file.getvalue(), 3)


@pytest.mark.parametrize("size", [(14_400, 14_400), (100, 14_400)])
def test_huge_page_has_a_bounded_image(size):
    image = render_image(build_pdf("Plan", size=size), width=4000)
    assert image.width * image.height <= 1.01 * MAX_PIXEL_COUNT
    assert image.height <= MAX_IMAGE_HEIGHT


@pytest.mark.parametrize(
    "change_file",
    [lambda path: path.write_bytes(build_pdf("Other words")), Path.unlink],
)
def test_file_that_changed_after_parsing_is_not_read(tmp_path, change_file):
    (path := tmp_path / "a.pdf").write_bytes(build_pdf(GATE_TEXT))
    wait_for_signature(path)
    signatures = collect_file_signatures([tmp_path], LoadOptions())
    collection = Collection(tmp_path)
    viewed = ServedDocuments(collection, signatures).find_document(collection.documents[0].id)
    assert viewed.read_file() == path.read_bytes()
    change_file(path)
    wait_for_signature(path)
    with pytest.raises(DocumentError, match="changed or deleted"):
        viewed.read_file()


def test_upload_is_visible_only_by_its_secret_id_until_deleted(server):
    _, upload = server.store_upload("gate.pdf", build_pdf("Cover", GATE_TEXT))
    question = {"question": "What is the gate code?", "upload_ids": [upload["upload_id"]]}
    _, answer = server.post("/api/ask", question)
    assert (answer["text"], answer["page"], answer["document_id"]) == ("4471", 2, upload["document_id"])
    path = f"/api/viewer/{upload['upload_id']}"
    assert [word["text"] for word in server.send("GET", f"{path}/pages/2/words")[1]] == GATE_TEXT.split()
    for other_id in (upload["document_id"], "gate.pdf", "examples%2Flease.md"):
        assert server.send("GET", f"/api/viewer/{other_id}")[0] == 404
        assert server.post("/api/ask", question | {"upload_ids": [other_id]})[0] == 410
    assert server.send("GET", "/api/documents")[1]["documents"] == []
    server.send("DELETE", f"/api/uploads/{upload['upload_id']}")
    assert (server.send("GET", path)[0], server.post("/api/ask", question)[0]) == (404, 410)


@pytest.mark.parametrize(
    ("suffix", "expected_status"),
    [
        ("span?start=-1&end=2", 422),
        ("blocks?start=0&end=99", 422),
        ("pages/0/words", 404),
        ("pages/1/image?width=99999", 422),
    ],
)
def test_viewer_rejects_invalid_range(server, suffix, expected_status):
    _, upload = server.store_upload("gate.pdf", build_pdf(GATE_TEXT))
    assert server.send("GET", f"/api/viewer/{upload['upload_id']}/{suffix}")[0] == expected_status


def test_full_store_evicts_least_recently_used_upload(monkeypatch):
    monkeypatch.setattr(uploads, "UPLOAD_CAPACITY_BYTES", 250_000)
    store, upload = uploads.UploadStore(), uploads.Upload(Document("a"), (), bytes(100_000))
    first_id, second_id = store.add_upload(upload), store.add_upload(upload)
    store.get_upload(first_id)
    store.add_upload(upload)
    assert store.get_upload(first_id) is upload
    with pytest.raises(HTTPException, match="expired"):
        store.get_upload(second_id)
