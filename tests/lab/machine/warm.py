"""Compiles on the host what would take the guest minutes: Python's bytecode and the solver."""

import os
import subprocess
import sys
import tempfile

from tests.lab.machine.guest import PROJECT
from tests.lab.machine.image import CACHE

# The guest's processor is not the host's. Tests that want a second build use this one too.
GENERIC_BUILD = {
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_BOUNDSCHECK": "0",
    "XDG_CACHE_HOME": str(CACHE),
}
IMPORT_EVERYTHING = """
import contextlib, importlib, pkgutil
import pyudev, rich.live, tests.lab.machine.agent, tests.lab.machine.live_station
for package in ("drivers", "calibration", "rig"):
    for module in pkgutil.walk_packages([package], f"{package}."):
        if not module.name.endswith("__main__"):
            with contextlib.suppress(OSError):
                importlib.import_module(module.name)
"""


def warm_caches():
    """Return the environment in which the guest finds the results."""
    shared = GENERIC_BUILD | {
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONPYCACHEPREFIX": str(CACHE / "bytecode"),
    }
    with tempfile.TemporaryDirectory() as home:
        private = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), home)
        environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(PROJECT)} | private | shared
        drive = ["-m", "rig", "drive", "--emulate", "gear", "--fast", "--seconds", "0.1"]
        for arguments in (["-c", IMPORT_EVERYTHING], drive):
            command = [sys.executable, *arguments]
            done = subprocess.run(command, env=environment, cwd=PROJECT, capture_output=True)
            assert done.returncode == 0, done.stderr.decode()
    return shared
