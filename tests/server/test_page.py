"""The page of `quoth serve`, in Chromium."""

# ruff: noqa: F811

import os
import sys

from browser import browser, page  # noqa: F401
from helpers import ROOT
from playwright.sync_api import expect
from server.sample_files import build_pdf
from server.server_process import start_server

from quoth.values.types import AnswerType

expect.set_options(timeout=60_000)
GATE = "What is the gate code?"
GATE_TEXT = "The gate code is 4471 today."
LEASES = sorted((ROOT / "examples/leases").iterdir())


def submit_question(page, question, text=None):
    if text is not None:
        page.get_by_label("Text", exact=True).fill(text)
    page.get_by_role("textbox", name="Question").fill(question)
    page.get_by_role("button", name="Ask", exact=True).click()


def get_open_card(page):
    return page.locator(".card > [open]")


def expect_answer(page, text):
    expect(get_open_card(page).locator(".answer")).to_have_text(text)


def add_files(page, *paths):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add files").click()
    chooser.value.set_files(paths)


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_page_is_operable_by_keyboard(page, server):
    page.goto(server.url)
    for key in ("Tab", "Tab"):
        page.keyboard.press(key)
    page.keyboard.insert_text("The gate code is 4471 today. The shed code is 9000. Ring Bo if it fails.")
    for key in ("Tab", "Tab", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type(f"{GATE}\n")
    expect(page.locator("#answer-status")).to_have_text("4471")
    expect(page.locator("article")).to_contain_text("% confident")
    expect(page.locator("article")).not_to_contain_text("under 1%")
    expect(page.locator(".viewer-text mark")).to_have_text("4471")


def test_markup_is_escaped_and_emoji_do_not_shift_highlight(page, server):
    before, after = "👩‍👩‍👧 🎉 <img src=x> <b>Note</b> &amp; the gate code is ", " today 🎉."
    page.goto(server.url)
    submit_question(page, GATE, f"🎉🎉 Hello.\n\n{before}4471{after}")
    for selector in ("article blockquote", ".viewer-run:has(mark)"):
        parts = page.locator(selector).evaluate("q => [...q.childNodes].map(n => n.textContent)")
        assert parts == [before, "4471", after]
    assert page.locator(":is(#history, #viewer) :is(img, b)").count() == 0


def test_no_answer_and_errors_are_displayed(page, server):
    page.goto(server.url)
    submit_question(page, "Who won the regatta?")
    expect(page.locator("#error")).to_have_text("Paste a text or add a file first.")
    submit_question(page, "Who won the kettle regatta?", "The kettle is new.")
    expect_answer(page, "No answer found")
    expect(page.locator("article")).to_contain_text("Quoth read all of the text.")
    expect(page.locator(".passages blockquote")).to_have_text("The kettle is new.")
    submit_question(page, "why " * 300)
    expect(page.locator("#error")).to_contain_text("too long")
    add_files(page, {"name": "big.txt", "mimeType": "text/plain", "buffer": b"x" * 2_000_000})
    expect(page.locator("#unread")).to_contain_text("big.txt: The request is over the limit of 2 MB")


def test_types_lists_and_conflicts_are_displayed(page, server):
    page.goto(server.url)
    add_files(page, *LEASES)
    submit_question(page, "Who is the tenant?")
    expect(page.locator(".conflicts li")).to_have_count(1)
    page.locator(".conflicts .location").click()
    expect(page.locator(".viewer-text mark")).to_have_text(page.locator(".conflicts .span-text").inner_text())
    page.get_by_label("Answer type").select_option("Money")
    page.get_by_role("checkbox", name="All answers").check()
    submit_question(page, "How much is the deposit?")
    expect(get_open_card(page).locator(".spans .value")).to_have_count(2)


def test_history_and_files_survive_a_reload(page, server):
    page.goto(server.url)
    add_files(page, ROOT / "examples/lease.md")
    submit_question(page, "Who is the tenant?")
    expect_answer(page, "Mara Lindqvist")
    submit_question(page, GATE, GATE_TEXT)
    expect_answer(page, "4471")
    page.reload()
    expect(page.locator("article h2")).to_have_text([GATE, "Who is the tenant?"])
    expect(page.locator(".searched")).to_have_text(
        ["Searched lease.md and the pasted text.", "Searched lease.md."]
    )
    page.locator("article h2").last.click()
    expect(page.locator(".viewer-text mark")).to_have_text("Mara Lindqvist")
    expect(page.locator(".outdated")).to_have_count(0)
    page.get_by_role("button", name="Remove lease.md").click()
    expect(page.locator(".outdated")).to_contain_text("This file was removed.")
    expect(page.locator("#viewer")).to_contain_text("This file was removed.")
    page.get_by_role("button", name="Clear the questions").click()
    page.reload()
    expect(page.locator("article")).to_have_count(0)


def test_edited_file_is_replaced_and_a_namesake_is_numbered(page, server, tmp_path):
    path = write_file(tmp_path / "a/gate.txt", GATE_TEXT)
    page.goto(server.url)
    add_files(page, path)
    submit_question(page, GATE)
    expect_answer(page, "4471")
    os.utime(write_file(path, GATE_TEXT.replace("4471", "5582")), (10**9, 10**9))
    add_files(page, path)
    expect(page.locator(".outdated")).to_contain_text("This file was replaced.")
    add_files(page, write_file(tmp_path / "b/gate.txt", "The tenant is Bo Larsen."))
    submit_question(page, GATE)
    expect_answer(page, "5582")
    expect(get_open_card(page)).to_contain_text("Searched gate.txt and gate (2).txt.")


def test_dropped_directory_is_read_and_unreadable_files_are_one_list(page, server, tmp_path):
    for name, text in {
        "deep/gate.txt": GATE_TEXT,
        ".hidden": "x",
        "<i>a.pdf": "%PDF-",
        "b.pdf": "%PDF-",
    }.items():
        write_file(tmp_path / "site" / name, text)
    page.goto(server.url)
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path / "site")], "dragOperationsMask": 1}
    for event_type in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": event_type, "x": 200, "y": 150, "data": data})
    expect(page.locator("#files li")).to_have_count(3)
    submit_question(page, GATE)
    expect(page.locator(".location")).to_have_text("site/deep/gate.txt, line 1")
    expect(page.locator("article .unread summary")).to_contain_text("2 files could not be read")
    expect(page.locator("#unread")).to_contain_text("site/<i>a.pdf: it is damaged")


def test_expired_upload_is_sent_again(page, server):
    page.goto(server.url)
    with page.expect_response("**/api/uploads") as upload:
        add_files(page, ROOT / "examples/lease.md")
    server.send("DELETE", f"/api/uploads/{upload.value.json()['upload_id']}")
    submit_question(page, "Who is the tenant?")
    expect(page.locator(".viewer-text mark")).to_have_text("Mara Lindqvist")


def test_proxy_error_is_named_and_a_slow_request_is_cancelled(page, server):
    page.goto(server.url)
    page.route("**/api/ask", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"), times=1)
    submit_question(page, GATE, GATE_TEXT)
    expect(page.locator("#error")).to_contain_text("responded with status 502")
    page.route("**/api/ask", lambda route: None)
    with page.expect_request("**/api/ask"):
        submit_question(page, GATE)
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Cancel").click()
    expect(page.locator("article, #error:visible")).to_have_count(0)


def test_narrow_viewport_opens_the_page_in_a_dialog(page, server):
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(server.url)
    add_files(
        page,
        {"name": f"{'w' * 120}.pdf", "mimeType": "application/pdf", "buffer": build_pdf("Cover", GATE_TEXT)},
    )
    submit_question(page, GATE)
    expect(page.locator(".answer")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.locator(".location").first.click()
    expect(page.locator("dialog .viewer-marks mark")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Back to the answers").click()
    expect(page.locator(".location").first).to_be_focused()


def test_api_key_error_clears_and_added_files_join_served_documents(page, authenticated_server):
    page.goto(authenticated_server.url)
    for key, expected in (("wrong", "That API key is wrong."), ("sesame", "")):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.locator("#key-status")).to_have_text(expected)
    expect(page.locator("#key-form")).to_be_hidden()
    add_files(page, {"name": "gate.pdf", "mimeType": "application/pdf", "buffer": build_pdf(GATE_TEXT)})
    submit_question(page, "Who is the tenant of 14 Elm Street?")
    expect_answer(page, "Mara Lindqvist")
    expect(page.locator(".searched")).to_have_text("Searched 3 documents on the server and gate.pdf.")
    submit_question(page, GATE)
    expect(page.locator(".viewer-marks mark")).to_be_visible()
    expect(page.locator("#unread bdi")).to_have_text("scan.png")


def test_type_selector_has_every_answer_type(page, server):
    page.goto(server.url)
    values = page.locator("#answer-type option").evaluate_all(
        "options => options.map(o => o.value || 'text')"
    )
    assert values == list(AnswerType)


def test_api_docs_work_offline(page, server):
    page.goto(server.url)
    page.get_by_role("link", name="API").click()
    expect(page.locator(".opblock-summary-path", has_text="/api/rank")).to_be_visible()


def test_page_loads_when_system_maps_scripts_to_plain_text(page):
    # `mimetypes` gets such entries from the Windows registry.
    code = (
        "import mimetypes; [mimetypes.add_type('text/plain', suffix) for suffix in ('.js', '.css', '.html')];"
        "from quoth.cli.main import main; main()"
    )
    with start_server("--model", "bidaf", program=[sys.executable, "-c", code]) as server:
        page.goto(server.url)
        submit_question(page, GATE)
        expect(page.locator("#error")).to_have_text("Paste a text or add a file first.")
        expect(page.locator("body")).to_have_css("display", "grid")
