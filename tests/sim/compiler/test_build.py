"""Compiling kernels, and the cache that keeps the result."""

import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement

from sim import maths
from sim.compiler import build as compiled
from sim.compiler import progress as compile_progress
from sim.compiler.kernel import kernel
from sim.physics import collision
from sim.vehicles.car import tyre
from sim.vehicles.car.step import advance

NUMBERS = ((np.float64, 1),)


@kernel
def half(value):
    return 0.5 * value


@kernel
def quarter(value):
    return half(half(value))


def turn(values, times):
    values[0] = quarter(values[0] * times)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def build():
    """Go to the disk, as a new process would."""
    return compiled.compile_entry.__wrapped__("a turn", turn, NUMBERS)


def test_the_cache_folder_follows_every_kernels_source(monkeypatch):
    kernels, read = compiled.kernels_of(advance), Path.read_bytes
    assert {tyre.shape, collision.strike, maths.atan} < set(kernels)
    sources = {Path(each.__code__.co_filename) for each in kernels}
    folders = {compiled.cache_folder(advance, ())}
    for edited in sources:
        monkeypatch.setattr(Path, "read_bytes", lambda p, e=edited: read(p) + b"#" * (p == e))
        folders.add(compiled.cache_folder(advance, ()))

    assert len(folders) == len(sources) + 1 > 15


def test_the_cache_folder_follows_imported_constants_and_the_arguments(monkeypatch):
    before = compiled.cache_folder(advance, ())
    assert before == compiled.cache_folder(advance, ()) != compiled.cache_folder(advance, NUMBERS)
    monkeypatch.setattr(tyre, "STEP_S", 0.001)
    assert compiled.cache_folder(advance, ()) != before


def test_a_compile_reports_its_progress_and_a_load_does_not(empty_cache, tmp_path, monkeypatch):
    heard = []
    monkeypatch.setattr(compile_progress, "watchers", [lambda *news: heard.append(news)])

    for _ in range(2):
        build()

    assert [what for what, _ in heard] == ["a turn"] * 4
    assert [share for _, share in heard] == [0.0, 0.4, 0.8, 1.0]  # half, then quarter
    assert any(tmp_path.glob("rig/turn-*/*.nbc"))


def test_a_missing_cache_is_no_error(tmp_path):
    (tmp_path / "file").write_text("")
    cache = compiled._cache(tmp_path / "file" / "below", turn)
    context = sys.modules["numba"].core.registry.cpu_target.target_context

    assert cache.load_overload((), context) is None


def test_numba_is_bounded_because_the_cache_extends_its_private_classes():
    """Its own cache watches one file and fails on a folder that it cannot write.

    Raise the bound once this file's tests pass with the newer numba.
    """
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    numba = next(each for each in map(Requirement, project["dependencies"]) if each.name == "numba")

    assert any(clause.operator == "<" for clause in numba.specifier)
    assert version("numba") in numba.specifier
