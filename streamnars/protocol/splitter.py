"""Bytes, in chunks of any size, to numbered lines of text."""

from typing import Final

from streamnars.errors import InputError
from streamnars.limits import LINE_BYTES

# The number, from 1, and the text without its ending, or the reason why there is no text.
Line = tuple[int, str | InputError]

_ENDINGS: Final = (b"\n", b"\r")


class Splitter:
    """One stream's lines. It holds at most `LINE_BYTES` between calls.

    A line ends at LF, CRLF or CR. A line that is too long is reported as soon as it passes the
    limit, and the rest of it is dropped.
    """

    def __init__(self) -> None:
        self.count = 0
        self._partial = bytearray()
        self._dropping = False
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[Line]:
        """The lines that `chunk` completes."""
        if not chunk:
            return []
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        pieces = chunk.splitlines()
        rest = pieces.pop() if pieces and not chunk.endswith(_ENDINGS) else b""
        if pieces:
            if self._dropping:
                del pieces[0]
                self._dropping = False
            elif self._partial:
                pieces[0] = self._take() + pieces[0]
        lines = [self._line(piece) for piece in pieces]
        if not self._dropping:
            self._partial.extend(rest[: LINE_BYTES + 1])
            if len(self._partial) > LINE_BYTES:
                lines.append(self._line(self._take()))
                self._dropping = True
        return lines

    def close(self) -> list[Line]:
        """The last line, if the stream ended without a line ending."""
        return [self._line(self._take())] if self._partial else []

    def _take(self) -> bytes:
        taken = bytes(self._partial)
        self._partial.clear()
        return taken

    def _line(self, raw: bytes) -> Line:
        self.count += 1
        if len(raw) > LINE_BYTES:
            return self.count, InputError(f"the line is longer than {LINE_BYTES} bytes")
        try:
            # Files joined by `cat` keep their byte order marks, so any line may start with one.
            return self.count, raw.decode().removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            column = len(raw[: error.start].decode()) + 1
            return self.count, InputError("not UTF-8 text; save it as UTF-8", column)
