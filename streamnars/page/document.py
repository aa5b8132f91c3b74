"""The one HTML document: as the daemon serves it, and as a report with everything inside."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import Final

import msgspec

LIVE_POLICY: Final = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
MEDIA_TYPES: Final = {"js": "text/javascript", "css": "text/css"}

_IMPORT: Final = re.compile(r'from "\./(\w+\.js)"')


@cache
def assets() -> dict[str, str]:
    folder = files("streamnars.page") / "static"
    return {file.name: file.read_text("utf-8") for file in folder.iterdir() if file.is_file()}


def live() -> str:
    return _document(
        '<link rel="stylesheet" href="page/style.css">',
        '<script type="module" src="page/live.js"></script>',
    )


def report(data: object) -> str:
    """The modules are data URLs, which import each other through an import map."""
    style = assets()["style.css"]
    modules: dict[str, str] = {}
    _gather("report.js", modules)
    import_map = _script_text({"imports": modules})
    policy = (
        f"default-src 'none'; script-src data: {_hash(import_map)}; style-src {_hash(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return _document(
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f"<style>{style}</style>",
        f'<script type="application/json" id="report">{_script_text(data)}</script>',
        f'<script type="importmap">{import_map}</script>',
        f'<script type="module" src="{modules["report.js"]}"></script>',
    )


def _document(*head: str) -> str:
    return assets()["index.html"].replace("<!-- assets -->", "\n".join(head))


def _gather(name: str, modules: dict[str, str]) -> None:
    source = assets()[name]
    text = _IMPORT.sub(r'from "\1"', source)
    modules[name] = f"data:text/javascript;base64,{base64.b64encode(text.encode()).decode()}"
    for imported in _IMPORT.findall(source):
        if imported not in modules:
            _gather(imported, modules)


def _script_text(value: object) -> str:
    """JSON with no `<`, so that nothing in it can end its element."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
