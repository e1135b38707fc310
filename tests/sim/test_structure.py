"""What the import rules cannot say about sim's source."""

import ast
from collections import Counter
from pathlib import Path

from sim.race.rules.table import RULES

ROOT = Path(__file__).parents[2]


def nodes(*packages):
    for package in packages:
        for path in (ROOT / package).rglob("*.py"):
            yield from ((path, node) for node in ast.walk(ast.parse(path.read_text())))


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes("sim") if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_table_names_a_scoring_rule():
    naming = {
        path
        for path, node in nodes("sim", "rig")
        if isinstance(node, ast.Constant) and node.value in RULES
    }
    assert naming == {ROOT / "sim" / "race" / "rules" / "table.py"}
