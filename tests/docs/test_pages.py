"""The manual's links lead somewhere, and its commands and examples are well formed."""

import re
import tomllib

import pytest
import typer

from rig.cli.main import app
from tests.docs.manual import PAGES, anchors, arguments, blocks, commands, name_of, prose

each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)
RIG = typer.main.get_command(app)


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def unknown_options(words):
    command = RIG
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    own = words[: words.index("--")] if "--" in words else words
    given = {word.partition("=")[0] for word in own if word.startswith("--")}
    if command is RIG and words and not words[0].startswith("-"):
        return {words[0]}
    return given - known - {"--help"}


@each_page
def test_every_link_leads_to_a_page_and_a_heading(page):
    for path, anchor in links(page):
        assert path.exists(), path
        assert not anchor or anchor in anchors(path), f"{path.name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {path for path, _ in links(PAGES[0])}


@each_page
def test_every_command_and_option_that_it_names_exists(page):
    shown = [arguments(command) for block in blocks(page) for command in commands(block)]
    named = [
        re.sub(r"[][]", "", each).split()
        for each in re.findall("`rig (?!virtual wheel)([^`]+)`", prose(page))
    ]
    assert [words for words in shown + named if unknown_options(words)] == []


@each_page
def test_no_placeholder_is_left_in_it(page):
    assert not re.search(r"@[A-Z]+@|\bTODO\b", page.read_text())


@each_page
def test_its_toml_and_python_parse(page):
    for language, text in blocks(page):
        if language == "toml":
            assert tomllib.loads(text)
        elif language == "python":
            assert compile(text, page.name, "exec").co_names
