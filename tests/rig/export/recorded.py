"""One real drive of two laps, made once for all the tests that only read it."""

import atexit
import tempfile
from functools import cache
from pathlib import Path

from rig.log.arrays import open_log
from tests.command import run_rig


@cache
def two_laps():
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    path = Path(folder.name) / "two-laps.mcap"
    done = run_rig("drive", "--emulate", "direct", "--arm", "--fast", "--laps", 2, "--log", path)
    assert done.returncode == 0, done.stderr
    return open_log(path)
