import pytest
from playwright.sync_api import expect

from streamnars.page.report import QUESTIONS
from streamnars.terms import quote
from tests.page.test_live import MARKUP
from tests.replay.running import as_log, run

pytestmark = [pytest.mark.browser, pytest.mark.once]


def open_report(page, folder, *arguments, stdin=b""):
    done = run(folder, "replay", *arguments, "--report", "run.html", stdin=stdin)
    assert (done.returncode, done.stderr) == (0, "")
    page.goto((folder / "run.html").as_uri())
    return done


def test_a_report_has_the_history_the_proof_and_the_graph(page, tmp_path):
    name = quote(MARKUP + "<!--<script>")
    log = [
        f"<{name} --> animal>?",
        "<bird --> animal>.",
        {"op": "tell", "statement": f"<{name} --> bird>", "source": MARKUP, "time": 1e9},
        {"op": "tell", "statement": f"<{name} --> bird>", "source": "rumour", "time": 1e9 + 60},
        {"op": "retract", "source": "rumour", "time": 1e9 + 90},
        *[{"op": "ask", "statement": f"other{n}"} for n in range(2 * QUESTIONS)],
    ]
    done = open_report(page, tmp_path, "-", stdin=as_log(log))
    assert done.stdout == run(tmp_path, "replay", "-", stdin=as_log(log)).stdout
    expect(page.locator(".question")).to_have_count(QUESTIONS)
    expect(page.locator("#status")).to_contain_text("earlier questions are left out")
    expect(page.locator("figcaption")).to_contain_text("2001-09-09 01:46:40Z")
    expect(page.locator(".loss.retracted")).to_have_count(1)
    page.locator("#questions .answer", has_text="c 0.81").click()
    expect(page.locator("#proof .chip")).to_have_text(f"source {MARKUP}")
    page.locator("#graph").get_by_role("button", name="bird", exact=True).click()
    expect(page.locator("#graph .node")).to_have_text([name, "bird", "animal"])
    page.locator("#graph .after .edge").click()
    expect(page.locator("#proof .step")).to_contain_text("<bird --> animal>")
    expect(page.get_by_label("Sentence")).to_be_hidden()
    assert page.locator("img").count() == 0


def test_a_report_of_nothing_says_so(page, tmp_path):
    open_report(page, tmp_path, "-")
    expect(page.locator("#questions")).to_contain_text("--ask")
    expect(page.locator("#budget")).to_contain_text("0 of 100,000")
