"""Fixtures for every test: private XDG folders, seeds for sweeps, and reference data."""

import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings
from msgspec.structs import replace

from drivers.emulated.model import driver_models, wheel_models
from tests.sweeps import ACCEPTANCE

# Every test, and every process that one starts, shares a solver that checks its bounds.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "rig", derandomize=True, deadline=None, database=None, max_examples=1000 if ACCEPTANCE else 60
)
settings.load_profile("rig")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep tests away from the user's profiles and logs. The compile cache stays shared."""
    home = tmp_path_factory.mktemp("xdg")
    for name in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))


def _use_driver(name, monkeypatch):
    driver = driver_models()[name]
    for kind, model in wheel_models().items():
        monkeypatch.setitem(wheel_models(), kind, replace(model, driver=driver))
    return driver


@pytest.fixture(params=driver_models())
def each_driver(request, monkeypatch):
    """Run a test with every emulated wheel behind each emulated kernel driver in turn."""
    return _use_driver(request.param, monkeypatch)


@pytest.fixture(params=[name for name, driver in driver_models().items() if not driver.grabbed])
def each_usable_driver(request, monkeypatch):
    """For cert, which does not run at all under a grab. That has a test of its own."""
    return _use_driver(request.param, monkeypatch)


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("RIG_REFERENCE_DATA")
    if not folder:
        pytest.skip("RIG_REFERENCE_DATA does not name a folder of reference files")
    return Path(folder)
