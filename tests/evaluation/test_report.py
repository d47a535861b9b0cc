"""The report, in Chromium."""

import pytest
from browser import browser  # noqa: F401
from helpers import run_cli
from playwright.sync_api import expect

from quoth.answers import Answer
from quoth.datasets import Example, Gold, write_squad
from quoth.evaluation.comparison import Comparison
from quoth.evaluation.predictions import write_predictions
from quoth.evaluation.records import Record
from quoth.evaluation.report import write_report
from quoth.evaluation.runs import Run

MARKUP = "</script><!--<img src=x onerror=\"document.title='ran'\"> {{ 7 * 7 }} $\\frac$"
CONTEXT = f"First words. {'Filler. ' * 100}😀😀 {MARKUP} The tank holds 90 litres of oil."
GOLD = Gold("90 litres", CONTEXT.index("90"))


def make_record(key, question, gold_answers, text, confidence):
    start = CONTEXT.index(text)
    best = Answer(text, start, start + len(text), confidence, None, None, 1, text, start)
    return Record(
        Example(key, question, CONTEXT, gold_answers, "a"), text if confidence > 0.2 else "", best, nll=1.5
    )


RECORDS = [
    make_record("correct", "How much?", (GOLD,), "90 litres", 0.9),
    make_record("long", "How much oil?", (GOLD,), "90 litres of oil", 0.8),
    make_record("correct too", "What does it hold?", (GOLD,), "90 litres", 0.7),
    make_record(MARKUP, f"Who {MARKUP}?", (), MARKUP, 0.5),
    make_record("abstained", "What volume?", (GOLD,), "tank", 0.1),
]


def open_report(browser, path):  # noqa: F811
    page, unexpected_events = browser.new_page(), []
    page.on("pageerror", lambda error: unexpected_events.append(error))
    page.on("console", lambda message: unexpected_events.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or unexpected_events.append(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert unexpected_events == []


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    examples = [record.example for record in RECORDS]
    abstaining_run = Run.from_predictions(MARKUP, examples, {example.id: "" for example in examples[1:]})
    write_report(Comparison([Run("model", RECORDS), abstaining_run]), path, title=MARKUP, notes=[MARKUP])
    return path


@pytest.fixture
def page(browser, report):  # noqa: F811
    yield from open_report(browser, report)


def test_scores_differences_and_heat_map(page):
    assert page.locator("#main-table b").all_inner_texts()[:4] == ["40.00", "53.33", "60.00", "1.50"]
    assert page.locator("#differences td span").all_inner_texts() == ["-20.00", "-33.33", "-40.00"]
    by_word = page.locator(".heat").first
    assert by_word.locator("thead th").all_inner_texts()[1:] == ["who\n1", "what\n2", "how\n2"]
    assert by_word.locator("td").all_inner_texts() == ["0.0", "50.0", "83.3", "100.0", "0.0", "0.0"]


def test_both_charts_are_rendered(page):
    assert page.locator("img").evaluate_all("images => images.map(i => i.naturalWidth > 0)") == [True, True]


def test_threshold_follows_target_precision(page):
    assert page.inner_text(".threshold") == "0.900"
    page.fill("#precision", "60")
    assert page.inner_text(".threshold") == "0.700"
    assert page.inner_text(".threshold + td") == "66.7% correct\n60.0% answered"


def test_error_highlights_gold_and_predicted_spans(page):
    page.click("button[data-model='0'][data-kind='too long']")
    assert page.locator("article h3").all_inner_texts() == ["How much oil?"]
    assert page.locator("mark.gold").all_text_contents() == ["90 litres"]
    assert "".join(page.locator("mark.predicted").all_text_contents()) == "90 litres of oil"
    assert "First words" not in page.inner_text(".passage")
    page.click(".expand")
    assert page.text_content(".passage") == CONTEXT


def test_filters_combine(page):
    assert page.inner_text("#count") == "7 of 7"
    page.select_option("#kind", "abstained wrongly")
    assert page.inner_text("#count") == "4 of 4"
    page.fill("#search", "VOLUME")
    assert page.inner_text("#count") == "2 of 2"
    page.select_option("#model", "0")
    assert page.locator(".metadata").all_text_contents() == ["abstained wronglymodel · id abstained"]


def test_back_restores_results_of_filter_and_slider(page):
    page.fill("#precision", "60")
    page.select_option("#kind", "abstained wrongly")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#precision"), page.input_value("#kind")) == ("60", "abstained wrongly")
    expect(page.locator(".threshold")).to_have_text("0.700")
    expect(page.locator("#count")).to_have_text("4 of 4")


def test_every_error_count_is_within_a_narrow_viewport(page):
    page.set_viewport_size({"width": 360, "height": 700})
    right_edges = page.locator("#error-counts button").evaluate_all(
        "buttons => buttons.map(button => button.getBoundingClientRect().right)"
    )
    assert 0 < min(right_edges) <= max(right_edges) <= 360


def test_user_text_is_escaped(page):
    page.select_option("#kind", "answered the unanswerable")
    assert page.title().startswith(MARKUP)
    for selector in ["h1", "#notes p", "#main-table tr + tr th", "mark.predicted", "dd .predicted"]:
        assert page.locator(selector).first.text_content() == MARKUP


@pytest.fixture
def large_page(browser, tmp_path):  # noqa: F811
    examples = [
        Example(str(n), "How much?", f"{CONTEXT} {n // 10}", (GOLD,), str(n // 300)) for n in range(12_000)
    ]
    write_squad(examples, tmp_path / "data.json")
    files = []
    for answer in ("90", "tank", "90 litres"):
        write_predictions({example.id: answer for example in examples}, tmp_path / f"{answer}.json")
        files += ["--predictions", f"{answer}.json"]
    assert run_cli("eval", "data.json", *files, "--report", "out.html", cwd=tmp_path).returncode == 0
    yield from open_report(browser, tmp_path / "out.html")


def test_large_report_paginates_errors(large_page):
    large_page.click("#more")
    assert (large_page.inner_text("#count"), large_page.locator("article").count()) == ("40 of 24,000", 40)
