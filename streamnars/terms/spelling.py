"""The canonical spelling of atoms and compounds."""

import re
import unicodedata
from typing import Final

from streamnars.terms.term import EXT_SET, INHERITANCE, INT_SET, SYMBOLS, Term

# Any script: `\w` would leave out the combining marks that many of them need.
_UNSEEN: Final = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff"
_LETTER: Final = rf"[^\s!-/:-@\[-^`{{-~{_UNSEEN}]"
NAME: Final = re.compile(rf"{_LETTER}++(?:[-.]++{_LETTER}++)*+")
QUOTED: Final = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_TO_ESCAPE: Final = re.compile(rf'["\\{_UNSEEN}]')
_ESCAPE: Final = re.compile(r'\\(["\\])|\\u\{([0-9a-fA-F]{1,4})\}')


def composed(text: str) -> str:
    """Unicode can write one letter in two ways, which nobody could tell apart."""
    return unicodedata.normalize("NFC", text)


def quote(text: str) -> str:
    """The spelling of the one atom that is named `text`, whatever it holds."""
    text = composed(text)
    if text != "_" and NAME.fullmatch(text):
        return text
    return '"' + _TO_ESCAPE.sub(_escape, text) + '"'


def unquote(body: str) -> str:
    """The text between quotes. A backslash that starts no escape stands for itself."""
    return _ESCAPE.sub(_unescape, body)


def _escape(found: re.Match[str]) -> str:
    return "\\" + found[0] if found[0] in '"\\' else f"\\u{{{ord(found[0]):x}}}"


def _unescape(found: re.Match[str]) -> str:
    return found[1] or chr(int(found[2], 16))


def spell(connector: int, parts: tuple[Term, ...]) -> str:
    if connector == INHERITANCE:
        return f"<{parts[0].text} --> {parts[1].text}>"
    if connector > INHERITANCE:
        return f"<{parts[0].text} {SYMBOLS[connector]} {parts[1].text}>"
    members = ",".join([part.text for part in parts])
    if connector == EXT_SET:
        return "{" + members + "}"
    if connector == INT_SET:
        return f"[{members}]"
    return f"({SYMBOLS[connector]},{members})"
