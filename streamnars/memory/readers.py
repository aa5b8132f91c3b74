"""Who read which places in the index, so that a change wakes only the watches it may affect."""

from typing import Final

# A place is a term's spelling and a path. These stand in for a term or a path.
ANY_TERM: Final = ""
ITSELF: Final = 0
CONNECTORS_HELD: Final = -1
PATHS_HELD: Final = -2


class Reader:
    def __init__(self) -> None:
        self.places: set[tuple[str, int]] = set()
        self.stale = False


class Readers:
    def __init__(self) -> None:
        self.by_term: dict[str, dict[int, set[Reader]]] = {}
        self.stale: list[Reader] = []

    def enrol(self, reader: Reader, places: set[tuple[str, int]]) -> None:
        for text, path in places - reader.places:
            self.by_term.setdefault(text, {}).setdefault(path, set()).add(reader)
        for text, path in reader.places - places:
            paths = self.by_term[text]
            paths[path].remove(reader)
            if not paths[path]:
                del paths[path]
                if not paths:
                    del self.by_term[text]
        reader.places = places

    def touch(self, text: str, path: int) -> None:
        if self.by_term:
            paths = self.by_term.get(text)
            if paths is not None and path in paths:
                for reader in paths[path]:
                    self.wake(reader)

    def wake(self, reader: Reader) -> None:
        if not reader.stale:
            reader.stale = True
            self.stale.append(reader)
