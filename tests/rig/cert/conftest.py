"""`rig cert`, run in the test's own process."""

import io
import shlex
import sys

import pytest

from drivers.discovery import sysfs
from rig.cli.main import main


@pytest.fixture
def cert(monkeypatch, capsys, tmp_path):
    """Run the command on a computer with no devices. Return its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sysfs, "ROOT", tmp_path / "sys")

    def run(line, typed=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        monkeypatch.setattr("os.tcgetpgrp", lambda _: -1)
        monkeypatch.setattr(sys, "argv", ["rig", "cert", *shlex.split(line)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return run
