"""Spelling a name with the wheel: the rim picks a letter, and the throttle adds it."""

import string
from collections.abc import Callable

from rig.menu.pages import Item, beside

LETTERS = f"{string.ascii_lowercase} {string.digits}-"
LONGEST = 24


class Naming:
    def __init__(self, suggestion: str) -> None:
        spelt = "".join(letter for letter in suggestion.lower() if letter in LETTERS)
        self._text, self._letter = spelt[:LONGEST], LETTERS[0]

    @property
    def name(self) -> str:
        return self._text.strip()

    def items(self) -> list[Item]:
        note = f"The name so far: {self._text}_"
        letter = "space" if self._letter == " " else self._letter
        return [
            Item("Add a letter", letter, note, step=self._pick, choose=self._add),
            Item("Take one off", note=note, choose=self._cut(-1)),
            Item("Clear the name", note=note, choose=self._cut(0)),
        ]

    def _pick(self, way: int) -> None:
        self._letter = beside(LETTERS, self._letter, way)

    def _add(self) -> None:
        self._text = (self._text + self._letter)[:LONGEST]

    def _cut(self, end: int) -> Callable[[], None]:
        def cut() -> None:
            self._text = self._text[:end]

        return cut
