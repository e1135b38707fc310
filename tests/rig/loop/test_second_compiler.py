"""The process that compiles beside the loop."""

import os

import pytest

from rig.loop.second_compiler import SecondCompiler
from sim.options import world_spec
from tests.sweeps import thorough


@thorough
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs a second core")
def test_it_caches_all_but_the_part_that_the_loop_is_compiling(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    compiler = SecondCompiler(world_spec())

    compiler.watch("the solver", 0.0)
    compiler.watch("the solver", 1.0)

    cached = {folder.name.split("-")[0] for folder in (tmp_path / "rig").iterdir()}
    assert cached == {"alone", "drive"}
