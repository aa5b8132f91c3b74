"""Links, surprises and decisions from real runs, on the live page and in a report."""

import pytest
from playwright.sync_api import expect

from tests.page.test_live import post, send
from tests.page.test_report import open_report
from tests.replay.running import as_log

pytestmark = [pytest.mark.browser, pytest.mark.once]

LINK = "<<$1 --> [crash]> =/> <$1 --> [restart]>>"
PLAN = [
    {"op": "operation", "name": "^reboot", "timeout": 0},
    "<(&/,<db7 --> [stuck]>,^reboot) =/> <db7 --> [up]>>.",
    {"op": "want", "statement": "<db7 --> [up]>", "context": "db7"},
]


def event(host, alert, **fields):
    statement = f"<{host} --> [{alert}]>"
    return {"op": "tell", "statement": statement, "event": True, "context": host, **fields}


def expect_all_three(page):
    expect(page.locator("#links .answer", has_text=LINK)).to_contain_text("after about")
    missing = page.locator("#surprises .notice", has_text="<db7 --> [restart]>")
    expect(missing).to_contain_text("missing in db7")
    expect(missing).to_contain_text("<db7 --> [restart]> did not follow <db7 --> [crash]>")
    expect(page.locator("#decisions")).to_contain_text("^reboot for <db7 --> [up]>")
    expect(page.locator("#budget")).to_contain_text("contexts")
    missing.locator(".answer").click()
    expect(page.locator("#proof .step").first).to_contain_text(LINK)


def test_a_page_opened_later_shows_what_happened(page, serve):
    daemon = serve("--set", "temporal.horizon=3", "--set", "temporal.unlikely=0")
    hosts = [f"h{n}" for n in range(30)]
    post(daemon, *[event(host, "crash") for host in [*hosts, "db7"]])
    page.wait_for_timeout(20)  # or the two would be at once
    post(daemon, *[event(host, "restart") for host in hosts])
    post(daemon, *PLAN, event("db7", "stuck"))
    page.goto(daemon.url)
    expect_all_three(page)
    page.get_by_label("context").fill("h99")
    send(page, "<h99 --> [crash]>? :|:")
    send(page, "<h99 --> [crash]>. :|:")
    expect(page.locator("#questions .answer")).to_contain_text("f 1.00")
    page.get_by_label("Sentence").fill('{"op": "predict"}')
    page.get_by_label("Sentence").press("Enter")
    expect(page.locator("#reply .answer").first).to_contain_text("<h99 --> [restart]>")


def test_a_report_shows_them_too(page, tmp_path):
    log = []
    for n in range(30):
        log += [event(f"h{n}", "crash", time=100 * n), event(f"h{n}", "restart", time=100 * n + 9)]
    log += [event("db7", "crash", time=5_000), *PLAN, event("db7", "stuck", time=5_100)]
    log += [event("h99", "crash", time=5_101)]
    open_report(page, tmp_path, "-", "--predict", "h99", stdin=as_log(log))
    expect_all_three(page)
    expect(page.locator("#links")).to_contain_text("after about 9 s")
    page.locator(".question", has_text="What comes next?").locator(".answer").first.click()
    expect(page.locator("#proof .step").first).to_contain_text("<h99 --> [restart]>")
