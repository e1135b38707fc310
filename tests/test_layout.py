"""What the import rules cannot see of the layout."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ["rig", "drivers", "sim", "calibration"]


def trees(package):
    return {path: ast.parse(path.read_text()) for path in (ROOT / package).rglob("*.py")}


@pytest.mark.parametrize("package", PACKAGES)
def test_no_two_classes_of_a_package_share_a_name(package):
    places = defaultdict(list)
    for path, tree in trees(package).items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                places[node.name].append(path.relative_to(ROOT))
    assert places
    assert not {name: paths for name, paths in places.items() if len(paths) > 1}


def test_the_force_loop_alone_ticks_the_gate_and_nothing_outside_assigns_to_it():
    tickers, assigners = set(), set()
    for package in PACKAGES:
        for path, tree in trees(package).items():
            for node in ast.walk(tree):
                if isinstance(node, ast.Attribute) and ast.unparse(node.value).endswith("gate"):
                    if isinstance(node.ctx, ast.Store):
                        assigners.add(path.name)
                    elif node.attr in ("observe", "request"):
                        tickers.add(path.name)
    assert (tickers, assigners) == ({"force_loop.py"}, set())
