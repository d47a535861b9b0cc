"""The viewer in Chromium, in an application that has nothing else."""

# ruff: noqa: F811

import threading

import pytest
import uvicorn
from browser import browser, page  # noqa: F401
from fastapi import FastAPI
from playwright.sync_api import expect
from server.sample_files import build_pdf

from quoth.documents import read_bytes
from quoth.errors import DocumentError
from quoth.server import ServerConfig, ViewedDocument, configure_site, create_listener, create_viewer_router

expect.set_options(timeout=60_000)

PAGE_HTML = """<!doctype html><link rel="stylesheet" href="static/base.css">
<link rel="stylesheet" href="static/viewer/viewer.css"><div id="viewer"></div>"""
CREATE_VIEWER = """async () => {
  const { DocumentViewer } = await import("/static/viewer/viewer.js");
  const container = document.getElementById("viewer");
  container.style.height = "100vh";
  window.viewer = new DocumentViewer(container);
}"""
PDF = build_pdf(
    *(
        f"Berth {'abcdefghij'[n % 10] * 3}{n} is free.\nIts gate code is {1000 + n} today."
        for n in range(1, 501)
    )
)
FILES = {
    "pdf": ("a.pdf", PDF),
    "emoji": (
        "a.md",
        "# 🎉 Notes\n\n👩‍👩‍👧 <b>The</b> gate 😀 code is 4471 today.\n\n| 🎉 | Bo |\n".encode(),
    ),
    "long": ("a.txt", "".join(f"😀 Line {n} is about the harbour.\n" for n in range(150_000)).encode()),
}


def raise_changed():
    raise DocumentError("/private/a.pdf", "it has changed since it was read")


@pytest.fixture(scope="module")
def documents():
    viewed = {
        key: ViewedDocument(read_bytes(data, name)[0], lambda data=data: data)
        for key, (name, data) in FILES.items()
    }
    return viewed | {"changed": ViewedDocument(viewed["pdf"].document, raise_changed)}


@pytest.fixture(scope="module")
def url(documents, tmp_path_factory):
    (page_path := tmp_path_factory.mktemp("site") / "index.html").write_text(PAGE_HTML)
    configure_site(app := FastAPI(), ServerConfig(None, 1, 64, 60), page_path)
    app.include_router(create_viewer_router(documents.get))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))
    with create_listener("127.0.0.1", 0, has_api_key=False) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


class Viewer:
    def __init__(self, page, documents):
        self.page, self._documents = page, documents
        self.mark = page.locator(".viewer-scroller mark")

    def find_span(self, text):
        start = self._documents[self._key].document.text.index(text)
        return {"start": start, "end": start + len(text)}

    def show(self, key, text):
        self._key = key
        self.page.evaluate("([key, span]) => viewer.show(key, { span })", [key, self.find_span(text)])

    def press_keys(self, *keys):
        self.page.evaluate("viewer.focus()")
        for key in keys:
            self.page.keyboard.press(key)

    def expect_selection(self, text):
        expect(self.page.get_by_role("status")).to_have_text(f"Selected: {text}")
        expected = {"documentId": self._key, "text": text} | self.find_span(text)
        assert self.page.evaluate("viewer.selection") == expected


@pytest.fixture
def viewer(page, url, documents):
    page.goto(url)
    page.evaluate(CREATE_VIEWER)
    return Viewer(page, documents)


def test_long_pdf_loads_only_nearby_pages_and_turns_them(viewer, page):
    viewer.show("pdf", "code is 1400")
    expect(viewer.mark).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Page number")).to_have_value("400")
    page.get_by_label("Next page").click()
    expect(page.get_by_alt_text("Page 401")).to_be_in_viewport()
    page.get_by_label("Page number").fill("7")
    page.keyboard.press("Enter")
    expect(page.get_by_alt_text("Page 7", exact=True)).to_be_in_viewport()
    assert page.locator("img").count() < 10
    page.get_by_label("Go to the marked words").click()
    expect(viewer.mark).to_be_in_viewport(ratio=1)
    page.get_by_label("Text view").click()
    expect(viewer.mark).to_have_text("code is 1400")


def test_words_on_a_page_are_selected_by_pointer_and_keyboard(viewer, page):
    viewer.show("pdf", "1002")
    words = page.locator("[data-index='1'] .viewer-words span")
    words.filter(has_text="gate").drag_to(words.filter(has_text="1002"))
    viewer.expect_selection("gate code is 1002")
    viewer.press_keys("Escape", "ArrowRight", "Shift+ArrowRight")
    viewer.expect_selection("1002 today.")
    viewer.show("pdf", "ccc2")
    viewer.press_keys("ArrowRight", "Shift+ArrowDown")
    expect(page.locator(".selected", has_text="Its")).to_have_count(1)


def test_selection_of_text_counts_code_points(viewer, page):
    viewer.show("emoji", "4471")
    expect(page.get_by_role("heading")).to_have_text("🎉 Notes")
    expect(page.locator(".viewer-text p")).to_contain_text("<b>The</b>")
    viewer.mark.dblclick()
    viewer.expect_selection("4471")
    viewer.press_keys("Shift+ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowLeft")
    viewer.expect_selection("😀 code is 4471")
    assert page.evaluate("String(getSelection())") == "😀 code is 4471"
    page.get_by_text("Bo", exact=True).dblclick()
    viewer.expect_selection("Bo")


def test_long_text_loads_only_nearby_chunks(viewer, page):
    viewer.show("long", "Line 140000")
    expect(viewer.mark).to_have_text("Line 140000")
    expect(viewer.mark).to_be_in_viewport()
    viewer.press_keys("Home")
    expect(page.get_by_text("Line 0 is")).to_be_in_viewport()
    assert len(page.locator(".viewer-text").text_content()) < 100_000


def test_changed_file_is_displayed_as_the_text_that_was_read(viewer, page):
    viewer.show("changed", "1003")
    expect(viewer.mark).to_have_text("1003")
    expect(page.locator(".viewer-notice")).to_contain_text("it has changed since it was read")
    assert "private" not in page.content()
