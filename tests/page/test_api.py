import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.daemon.harness import as_bytes

pytestmark = pytest.mark.once

TOKEN = "sixteen-letters-or-more"


def test_the_page_is_public_and_what_it_shows_is_not(serve):
    http = serve(STREAMNARS_TOKEN=TOKEN).http()
    linked = http.get("/", headers={"sec-fetch-site": "cross-site"})
    assert linked.status_code == 200
    assert "frame-ancestors 'none'" in linked.headers["content-security-policy"]
    assert http.get("/page/live.js").headers["content-type"].startswith("text/javascript")
    for path in ("/page/none.js", "/page/index.html", "/page/..%2Fdocument.py", "/page/..%2Fstats"):
        assert http.get(path).status_code == 404
    bearer = {"authorization": f"Bearer {TOKEN}"}
    for path in ("/survey", "/neighbours?term=a"):
        assert http.get(path).status_code == 401
        assert http.get(path, headers=bearer | {"origin": "null"}).status_code == 403
        assert http.get(path, headers=bearer).status_code == 200


def test_wrong_requests_are_explained_and_change_nothing(serve):
    http = serve().http()
    for reply, message in [
        (http.get("/neighbours"), "give one parameter"),
        (http.post("/parse", content="a.\nb."), "one sentence"),
        (http.post("/parse", content="// nothing"), "one sentence"),
        (http.post("/watch", content="a?\nb."), "watch or subscribe"),
        (http.post("/watch", content=""), "watch or subscribe"),
    ]:
        assert reply.status_code == 400
        assert message in reply.json()["message"]
    assert http.post("/parse", content="a.").json() == {"op": "tell", "statement": "a"}
    assert http.get("/stats").json()["inputs"] == 0


def test_posted_watches_stream_under_their_ids(serve):
    http = serve().http()
    watches = [{"op": "watch", "statement": name, "id": name * 2} for name in "ab"]
    with http.stream("POST", "/watch", content=as_bytes(watches)) as stream:
        events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert [next(events)["id"] for _ in watches] == ["aa", "bb"]
        told = http.post("/records", content="b.")
        assert next(events)["id"] == "bb"
    assert float(told.headers["server-timing"].removeprefix("work;dur=")) > 0


def test_the_manual_s_requests(serve):
    address = "{}:{}".format(*serve().at["http"])
    manual = (Path(__file__).parents[2] / "docs" / "page.md").read_text()
    commands = re.findall(r"^curl .*", manual.replace("127.0.0.1:6278", address), re.MULTILINE)
    script = "\n".join(command + " --noproxy '*'; echo" for command in commands)
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True)
    survey, graph = map(json.loads, filter(None, done.stdout.splitlines()))
    assert survey["active"][0]["terms"] == ["robin", "bird"]
    assert [(each["term"], each["relation"]) for each in graph["before"]] == [("robin", "-->")]
