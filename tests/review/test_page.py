"""The page of `quoth review`, in Chromium."""

# ruff: noqa: F811

import re

import pytest
from browser import browser, page  # noqa: F401
from playwright.sync_api import expect
from review.review_process import read_cell, start_review, wait_until

expect.set_options(timeout=20_000)
MARCH = "alderbrook-march.pdf"
COLUMNS = ["supplier", "invoice number", "date", "due date", "total", "parties"]


@pytest.fixture
def server(page, table_path):
    with start_review(table_path) as process:
        page.goto(process.url)
        expect(page.get_by_role("grid")).to_be_focused()
        yield process


def get_cell(page, file_name, name):
    return page.get_by_role("row").filter(has_text=file_name).get_by_role("gridcell").nth(COLUMNS.index(name))


def select_cell(page, file_name, name):
    (cell := get_cell(page, file_name, name)).click()
    expect(cell).to_have_attribute("aria-selected", "true")
    expect(page.locator(".viewer-scroller")).to_have_attribute("aria-busy", "false")
    return cell


def test_enter_accepts_the_least_confident_cells_and_undo_reverts(page, server):
    def list_cells():
        return [cell for row in server.send("GET", "/api/table")[1]["rows"] for cell in row["cells"]]

    priorities = [cell["priority"] for cell in list_cells()]
    for key in ("Enter", "Enter", "Enter", "Control+z"):
        page.keyboard.press(key)
    expect(page.locator("#status")).to_contain_text("Undid")
    page.reload()
    expect(page.locator("#progress")).to_have_text("2 of 42 cells checked")
    checked = [priorities[index] for index, cell in enumerate(list_cells()) if cell["state"] == "checked"]
    assert sorted(checked) == sorted(priorities)[:2]


def test_each_way_to_correct_a_cell(page, server, table_path):
    cell = select_cell(page, MARCH, "date")
    page.keyboard.press("Space")
    expect(page.locator("#confirm")).to_contain_text("Use candidate")
    page.keyboard.press("Enter")
    expect(cell).to_contain_text("2 April 2026")
    expect(page.get_by_role("columnheader").nth(3)).to_contain_text("0 of 1 right")

    cell = select_cell(page, MARCH, "supplier")
    for key in ("/", "ArrowRight", "Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(cell.locator(".text")).to_have_text("Alderbrook Paper")

    cell = select_cell(page, MARCH, "due date")
    page.keyboard.type("<b>on receipt</b>\n")
    expect(page.locator("#error")).to_contain_text("date")
    page.keyboard.press("Control+Enter")
    expect(cell.locator(".text")).to_have_text("<b>on receipt</b>")

    cell = select_cell(page, MARCH, "invoice number")
    page.keyboard.press("Delete")
    expect(cell).to_contain_text("not stated")

    cell = select_cell(page, "broken.pdf", "total")
    expect(page.locator("#notes")).to_contain_text("could not be read")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("no answer to accept")
    page.keyboard.type("$12.50\n")
    wait_until(lambda: read_cell(table_path, "broken.pdf", "total (value)") == "12.50")


def test_list_items_are_added_and_removed(page, server):
    cell = select_cell(page, MARCH, "parties")
    page.keyboard.press("F2")
    expect(page.get_by_label("Type the value")).to_be_focused()
    page.get_by_label("Type the value").fill("Ash Ltd\nElm Ltd")
    page.keyboard.press("Enter")
    page.keyboard.type("Oak Ltd\n")
    for key in ("Space", "Enter"):
        page.keyboard.press(key)
    expect(cell.locator(".text")).to_have_text("Elm Ltd; Oak Ltd")


def test_second_tab_and_learning_update_the_page(page, server, table_path):
    second_tab = page.context.new_page()
    second_tab.goto(server.url)
    for file_name in (MARCH, "kestrel-april.pdf", "kestrel-may.pdf", "marlow-finch-repair.pdf"):
        cell = select_cell(second_tab, file_name, "supplier")
        second_tab.keyboard.type("Fernhill Architects LLP\n")
        expect(cell).to_have_class(re.compile(r"\bchecked"))
    expect(page.locator("#progress")).to_have_text("4 of 42 cells checked")
    page.get_by_role("button", name="Learn").click()
    expect(page.get_by_role("dialog")).to_contain_text("supplier: ")
    change = page.get_by_role("dialog").get_by_role("row").filter(has_text="alderbrook-may.pdf")
    expect(change.locator("del")).to_have_text("Alderbrook Paper Ltd")
    expect(change.locator("ins")).to_have_text("Fernhill Architects LLP")
    wait_until(lambda: read_cell(table_path, "alderbrook-may.pdf", "supplier") == "Fernhill Architects LLP")


def test_phone_width_has_no_horizontal_overflow(page, server):
    page.set_viewport_size({"width": 360, "height": 740})
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#progress")).to_have_text("1 of 42 cells checked")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
