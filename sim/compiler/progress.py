"""Lets whoever uses the world hear how far a compile has come. Importing this costs nothing."""

from collections.abc import Callable

BAR_WIDTH = 24

# Each is called with what is being compiled and the share done: first 0, and last 1.
watchers: list[Callable[[str, float], None]] = []


def describe(what: str, share: float | None = None) -> str:
    line = f"Compiling {what}. Later runs start at once."
    if share is None:
        return line
    return f"{line} [{'#' * int(share * BAR_WIDTH):.<{BAR_WIDTH}}] {share:.0%}"
