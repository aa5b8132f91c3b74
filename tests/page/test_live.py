import re

import pytest
from playwright.sync_api import expect

from streamnars import load
from streamnars.terms import quote
from tests.daemon.harness import as_bytes, report

pytestmark = [pytest.mark.browser, pytest.mark.once]

MARKUP = "</script><img src=x onerror=document.title='broken'>&amp;"


def send(page, line, source=None):
    if source:
        page.get_by_label("source", exact=True).fill(source)
    page.get_by_label("Sentence").fill(line)
    page.get_by_label("Sentence").press("Enter")
    expect(page.locator("#reply .note code")).to_have_text(line)


def post(daemon, *lines):
    reply = daemon.http().post("/records", content=as_bytes(lines))
    assert reply.status_code == 200, reply.text


def test_confidence_rises_with_evidence_and_falls_when_it_is_retracted(page, serve):
    page.goto(serve().url)
    confidence = page.locator("#questions .c")
    send(page, "<robin --> animal>?")
    expect(page.locator("#questions")).to_contain_text("Nothing is known")
    send(page, "<bird --> animal>.", "atlas")
    send(page, "<robin --> bird>. %1;0.5%", "guide")
    expect(confidence).to_have_text("0.45")
    send(page, "<robin --> bird>. %1;0.75%", "rumour")
    expect(confidence).to_have_text("0.72")

    page.locator("#questions .answer").click()
    expect(page.locator("#proof .rule")).to_have_text(["deduction", "told", "told"])
    expect(page.locator("#proof")).to_contain_text("source guide")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_label("Retract source guide").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Retract source rumour").click()
    expect(confidence).to_have_text("0.45")
    expect(page.locator("#questions .loss.retracted")).to_have_count(1)
    expect(page.locator("#proof .tree")).not_to_contain_text("rumour")
    heights = page.locator("polyline.confidence").evaluate("l => [...l.points].map(p => 1 - p.y)")
    assert heights[-1] == pytest.approx(0.45, abs=0.001)
    assert max(heights) == pytest.approx(0.72, abs=0.001)

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Retract evidence").first.click()
    expect(page.locator("#proof")).to_contain_text("Nothing supports")


def test_the_empty_page_can_be_tried_by_keyboard_alone(page, serve):
    page.goto(serve().url)
    expect(page.locator("#starter")).to_contain_text("Memory is empty")

    def tab_to(target):
        for _ in range(20):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return page.keyboard.press("Enter")
        raise AssertionError("it cannot be reached")

    for starter in page.locator("#starter button").all():
        tab_to(starter)
    answer = page.locator("#questions .answer")
    expect(answer).to_contain_text("c 0.81")
    tab_to(answer)
    expect(page.locator("#why")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#why")).to_be_hidden()
    expect(answer).to_be_focused()


def test_errors_are_shown_at_their_column(page, serve):
    page.goto(serve().url)
    box = page.get_by_label("Sentence")
    for line, column, letter in [
        ("<🐦 -> b>.", 4, "-"),
        ("  <?x --> b>.", 4, "?"),
        ("a. %x", 4, "%"),
    ]:
        box.fill(line)
        box.press("Enter")
        expect(page.locator("#reply pre")).to_have_text(line)
        expect(page.locator("#reply")).to_contain_text(f"Column {column}: ")
        expect(page.locator("#reply mark")).to_have_text(letter)
        expect(box).to_have_value(line)
    assert box.evaluate("input => input.selectionStart") == 3


def test_markup_stays_text_and_a_long_name_fits_a_narrow_screen(page, serve):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(serve().url)
    statement = f"<{quote(MARKUP)} --> {'long' * 50}>"
    send(page, statement + ".", MARKUP)
    send(page, statement + "?")
    page.locator("#questions .answer").click()
    for view in ("#reply", "#questions", "#proof .step", "#proof .chips", "#active", "#graph"):
        expect(page.locator(view)).to_contain_text(MARKUP)
    assert (page.locator("img").count(), page.title()) == (0, "streamnars")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_token_is_asked_for_and_the_page_outlives_a_restart(page, serve):
    token = {"STREAMNARS_TOKEN": "sixteen-letters-or-more"}
    daemon = serve(**token)
    page.goto(daemon.url)
    for attempt in ("wrong ✗", token["STREAMNARS_TOKEN"]):
        page.get_by_label("Token").fill(attempt)
        page.get_by_label("Token").press("Enter")
        expect(page.locator("#login-error")).to_contain_text("refused")
    send(page, "<a --> b>?")
    send(page, "<a --> b>. %1;0.5%")
    daemon.kill()
    expect(page.locator("#status")).to_contain_text("Reconnecting")
    serve(http="{}:{}".format(*daemon.at["http"]), **token)
    expect(page.locator("#status")).to_have_text("Live")
    send(page, "<a --> b>. %1;0.5%")
    expect(page.locator("#questions .c")).to_have_text("0.67")
    page.reload()
    expect(page.locator("#questions .c")).to_have_text("0.67")


def test_forgetting_is_marked_and_counted(page, serve):
    daemon = serve("--set", "evidence.window=1")
    page.goto(daemon.url)
    send(page, "<a --> b>?")
    send(page, "<a --> b>.")
    expect(page.locator("#questions .loss.forgotten")).to_have_count(1)
    expect(page.locator(".tile", has_text="forgotten")).to_contain_text("1 in all")


def test_looking_changes_nothing_in_memory(page, serve, tmp_path):
    daemon = serve()
    pairs = [f"<(*,a{n},b{n}) --> {relation}>." for n in range(3) for relation in ("r", "s")]
    post(daemon, *pairs, "<a0 --> b>.", "<a0 --> b>.", "<b --> c>.")
    page.goto(daemon.url)
    send(page, "<a0 --> c>?")

    def attention():
        memory = load(tmp_path / "s").memory
        return [(concept.belief.statement.text, concept.score) for concept in memory.told.items()]

    before = attention()
    page.reload()
    page.locator("#questions .answer").click()
    expect(page.locator("#proof")).to_contain_text("deduction")
    page.locator("#rules .answer", has_text="(*,$1,$2)").first.click()
    expect(page.locator("#proof")).to_contain_text("<(*,a1,b1) --> r>")
    expect(page.locator("#budget")).to_contain_text("8 told")
    page.locator("#graph").get_by_role("button", name="b", exact=True).click()
    expect(page.locator("#graph .node")).to_have_text(["a0", "b", "c"])
    daemon.stop()
    assert attention() == before


def test_under_load_watches_are_sampled_and_then_stand_again(page, serve):
    daemon = serve()
    page.goto(daemon.url)
    send(page, "<robin --> bird>?")
    http, told = daemon.http(), 0
    while "sampling" not in page.locator("#status").inner_text():
        post(daemon, *[report()] * 50)
        told += 50
    expect(page.locator("#status")).to_have_text("Live")
    expect(page.locator("#questions .answer")).to_contain_text(re.compile(r"f 1\.00"))
    post(daemon, report(positive=0, negative=told))
    expect(page.locator("#questions .f")).to_have_text("0.50")
    assert http.get("/stats").json()["watches"] == 1


def test_the_history_behind_a_chart_is_bounded(page, serve):
    page.goto(serve().url)
    kept = page.evaluate("""async () => {
        const watches = new (await import("./page/watches.js")).Watches(() => {});
        for (let time = 0; time < 2000; time++) {
            const answers = [{ statement: "a", positive: time, negative: 0 }];
            watches.add({}, { question: "a", reason: "asked", time, answers });
        }
        return watches.questions[0].points.map((point) => point.time);
    }""")
    assert kept == list(range(1400, 2000))
