"""The names that the shell offers for an option's value. With none, it offers files."""

from collections.abc import Callable
from typing import Literal


def shipped(kind: Literal["car", "track", "mode"]) -> Callable[[str], list[str]]:
    def names(incomplete: str) -> list[str]:
        from sim.formats.text import shipped_names

        return [name for name in shipped_names(kind) if name.startswith(incomplete)]

    return names
