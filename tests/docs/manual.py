"""The manual's pages, and the examples in them."""

import re
import shlex
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from tests.command import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SHELLS = ("sh", "bash", "shell")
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


def typed_lines(block):
    """Return every line of an example that a reader would type into a shell."""
    lines = [line.partition("  #")[0].strip() for line in block.text.split("\n")]
    if block.language == "console":
        return [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    if block.language == "":  # mostly diagrams
        return [line for line in lines if re.match(r"(\S+=\S+ )*(\S*/)?(rig|make|pytest) ", line)]
    return [line for line in lines if line and line[0] != "#" and block.language in SHELLS]


def arguments(command):
    """Return what `rig` itself is given, less any pipe before it and redirection after."""
    words = shlex.split(command[re.search(r"(^|\| )rig ", command).end() :])
    return words[: words.index(">")] if ">" in words else words


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def example(name, start):
    """Return the text of the one example on a page that starts with these words."""
    (text,) = (each.text for each in blocks(ROOT / "docs" / name) if each.text.startswith(start))
    return text
