"""The manual's pages, and the examples in them."""

import re
import shlex
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from tests.command import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    language: str
    text: str


def name_of(page: Path):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def blocks(page):
    return [Block(language, dedent(text)) for language, text in FENCED.findall(page.read_text())]


def prose(page):
    return FENCED.sub("", page.read_text())


def commands(block):
    """Return the lines of a shell example that run `rig`, without their comments."""
    if block.language not in ("sh", "console", ""):
        return []
    lines = [line.removeprefix("$ ").partition("  #")[0].strip() for line in block.text.split("\n")]
    return [line for line in lines if re.search(r"(^|\| )rig ", line)]


def arguments(command):
    """Return what `rig` itself is given, less any pipe before it and redirection after."""
    words = shlex.split(command[re.search(r"(^|\| )rig ", command).end() :])
    return words[: words.index(">")] if ">" in words else words


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
