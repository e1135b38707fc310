"""Every command and example in the manual is run, a page at a time and in the page's order."""

import ast
import re
import shutil
import tempfile
import tomllib
from pathlib import Path

import pytest
import tomlkit

from tests.command import ROOT
from tests.docs.examples import EXIT_CODES, RUN_ELSEWHERE, RUN_IN_THE_LAB, USES
from tests.docs.manual import PAGES, SHELLS, blocks, name_of, typed_lines
from tests.docs.props import provide
from tests.docs.reader import Reader
from tests.docs.stand_ins import stand_in
from tests.drivers.fake_sysfs import FakeSysfs
from tests.sweeps import thorough

CODE = ("toml", "python")
WITH_EXAMPLES = [
    page for page in PAGES if any(typed_lines(one) or one.language in CODE for one in blocks(page))
]
each_page = pytest.mark.parametrize("page", WITH_EXAMPLES, ids=name_of)


def entry(table, page, block):
    found = [
        value
        for (name, start), value in table.items()
        if name == name_of(page) and block.text.startswith(start)
    ]
    return found[0] if found else None


@pytest.fixture
def reader(monkeypatch):
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="rig-manual-") as folder:
        (home := Path(folder, "home")).mkdir()
        with Reader(home, FakeSysfs(Path(folder), monkeypatch)) as reader:
            yield reader


def run(reader, typed):
    line, needs, waits_after = stand_in(typed)
    codes = next((codes for words, codes in EXIT_CODES.items() if words in typed), (0,))
    if "--join" not in line:
        reader.interrupt()
    provide(reader, line)
    if "rig serve" in line and not (reader.home / "race.mcap").exists():
        line += " --log race.mcap"  # the name by which the page knows it later
    if waits_after:
        reader.leave_running(line, waits_after, codes, needs)
        return ""
    return reader.run(line, codes, needs)


def merged(whole, part):
    both = {
        key: merged(whole[key], value)
        for key, value in part.items()
        if isinstance(value, dict) and isinstance(whole.get(key), dict)
    }
    return whole | part | both


def use_example(reader, use, text):
    if use.added_to:
        whole = tomllib.loads((ROOT / use.added_to).read_text())
        text = tomlkit.dumps(merged(whole, tomllib.loads(text)))
        for tyre in ("245-40-18.tir", *re.findall(r"[\w-]+\.tir", str(whole))):
            shutil.copy(ROOT / "tests/sim/samples/tyre.tir", reader.home / tyre)
    (path := reader.home / use.file).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if use.command:
        run(reader, use.command)


@thorough
@each_page
def test_a_reader_can_follow_the_page(page, reader):
    for block in blocks(page):
        lines = [line for line in typed_lines(block) if line not in RUN_IN_THE_LAB]
        said = "".join(run(reader, line) for line in lines)
        if block.language == "console":
            shown = [line for line in block.text.splitlines() if not line.startswith("$ ")]
            assert [line for line in shown if line not in said.splitlines()] == [], said
        if block.language not in CODE or entry(RUN_ELSEWHERE, page, block):
            continue
        if use := entry(USES, page, block):
            use_example(reader, use, block.text)
        else:
            (reader.home / "example.py").write_text(block.text)
            run(reader, "python example.py")


@each_page
def test_no_example_is_left_unused(page):
    typed = " ".join(line for block in blocks(page) for line in typed_lines(block))
    for block in blocks(page):
        assert block.language in (*CODE, *SHELLS, "console", "text", "json", ""), block
        if block.language not in CODE or entry(RUN_ELSEWHERE, page, block):
            continue
        if use := entry(USES, page, block):
            users = typed + "".join(each.text for each in blocks(page) if each.language == "toml")
            assert use.command or use.file in users, f"nothing uses {use.file}"
        else:
            is_script = block.language == "python" and not isinstance(
                ast.parse(block.text).body[-1], ast.FunctionDef | ast.ClassDef
            )
            assert is_script, f"Say in tests/docs/examples.py how this is used:\n{block.text}"


def test_the_tables_name_only_examples_and_tests_that_exist():
    shown = [(name_of(page), block) for page in PAGES for block in blocks(page)]
    for name, start in (*USES, *RUN_ELSEWHERE):
        texts = [one.text for page, one in shown if page == name and one.language in CODE]
        assert sum(text.startswith(start) for text in texts) == 1, (name, start)
    assert set(RUN_IN_THE_LAB) <= {line for _, block in shown for line in typed_lines(block)}
    for test in (*RUN_ELSEWHERE.values(), *RUN_IN_THE_LAB.values()):
        path, _, function = test.partition("::")
        assert f"def {function}" in (ROOT / path).read_text(), test
