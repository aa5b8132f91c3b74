"""The garbage collector's settings for a process that is ours. A host program keeps its own."""

import gc


def tune_collector() -> None:
    """Memory is a large graph that lives long, and reasoning leaves no garbage in rings.

    The default thresholds walk that graph again and again. These walk each object about once, in
    short pauses, and all of them only after millions more are held.
    """
    gc.freeze()
    gc.set_threshold(20_000, 1, 100)
