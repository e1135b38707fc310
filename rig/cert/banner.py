"""A verdict in letters that can be read from across a workshop."""

from rich.console import Console
from rich.text import Text

from calibration.cert.results import Verdict

COLOURS = {"pass": "green", "fail": "red", "error": "yellow", "skip": "yellow"}
LETTERS = {
    "A": ".###. #...# ##### #...# #...#",
    "E": "##### #.... ####. #.... #####",
    "F": "##### #.... ####. #.... #....",
    "I": "##### ..#.. ..#.. ..#.. #####",
    "K": "#...# #..#. ###.. #..#. #...#",
    "L": "#.... #.... #.... #.... #####",
    "O": ".###. #...# #...# #...# .###.",
    "P": "####. #...# ####. #.... #....",
    "R": "####. #...# ####. #..#. #...#",
    "S": ".#### #.... .###. ....# ####.",
}


def show_verdict(console: Console, verdict: Verdict) -> None:
    width = 2 if console.width >= 12 * len(verdict) + 2 else 1
    ink = width * ("█" if console.encoding.startswith("utf") else "#")
    rows = zip(*(LETTERS[letter].split() for letter in verdict.upper()), strict=True)
    lines = [".".join(["", *row]).replace("#", ink).replace(".", " " * width) for row in rows]
    console.print(Text("\n".join(["", *lines, ""]), f"bold {COLOURS[verdict]}"), no_wrap=True)
