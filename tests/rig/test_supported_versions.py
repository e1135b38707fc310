"""The wheel file works at both ends of what pyproject.toml allows."""

import json
import re
import shutil

import pytest

from tests.pulse import null_sink
from tests.rig.test_install import PROJECT, attempt, built_wheel, copied_source, run
from tests.sweeps import thorough
from tests.xvfb import private_screen

pytestmark = [thorough, pytest.mark.realtime]
OLDEST_PYTHON, NEWEST_PYTHON = PROJECT["project"]["requires-python"].removeprefix(">="), "3.14"
COMMANDS = [
    "--version",
    "--help",
    "drive --help",
    "devices",
    "udev",
    "modes",
    "records",
    "logs",
    "logs repair lap.mcap",
    "replay lap.mcap --verify",
    "replay lap.mcap --copy lap.replay",
    "replay lap.replay --verify",
    *(f"export lap.mcap lap.{ending}" for ending in ("csv", "parquet", "ld", "html")),
    "export paced.mcap paced.wav",
    "calibrate --emulate belt --profile belt",
    "profile list",
    "profile show belt --emulate belt",
    "profile export belt.toml --profile belt",
    "profile import belt.toml",
    "cert --emulate gear --out report",
    "car list",
    "car show wren",
    "car schema track",
    "car tune wren stage-2 --save",
    "car test wren --plot wren.png",
]
# With no device to open, this is as far as raw HID goes: hidapi has all that we call.
RAW_HID = """
import hidraw
from drivers.input.hid.device import Handle
print([name for name in vars(Handle) if name[0] != "_" and not hasattr(hidraw.device, name)])
"""


def python_of(version, folder):
    """Return the one on the path, or else conda-forge's."""
    found = shutil.which(f"python{version}")
    if found and attempt(found, "-m", "ensurepip", "--version", cwd=folder).returncode == 0:
        return found
    if not shutil.which("micromamba"):
        pytest.skip(f"neither python{version} nor micromamba is on the path")
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", folder / "python"]
    run(*create, "--channel", "conda-forge", f"python={version}", cwd=folder)
    return folder / "python/bin/python"


def lower_bounds():
    project = PROJECT["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["parquet"]
    return ["==".join(re.match(r"([\w-]+)>=([^,]+)", each).groups()) for each in wanted]


@pytest.mark.parametrize(
    ("version", "pins"),
    [(OLDEST_PYTHON, lower_bounds()), (NEWEST_PYTHON, [])],
    ids=["oldest", "newest"],
)
def test_the_wheel_file_installs_and_every_command_runs(version, pins, tmp_path):
    venv = tmp_path / "venv"
    run(python_of(version, tmp_path), "-m", "venv", venv, cwd=tmp_path)
    wheel = built_wheel(copied_source(tmp_path), venv / "bin/python")
    run(venv / "bin/pip", "install", f"{wheel}[parquet]", *pins, cwd=tmp_path)

    def rig(line, codes=(0,), **extra):
        done = attempt(venv / "bin/rig", *line.split(), cwd=tmp_path, **extra)
        assert done.returncode in codes, f"rig {line}: {done.stdout}{done.stderr}"
        assert not re.search(r"Traceback|\wWarning", done.stderr), f"rig {line}: {done.stderr}"
        return done

    lap = rig("drive --emulate direct --arm --fast --laps 1 --log lap.mcap --json")
    assert [each["valid"] for each in json.loads(lap.stdout)["laps"]] == [True]
    with private_screen(320, 180) as screen, null_sink() as sink:
        paced = rig(
            "drive --emulate direct --autopilot --arm --seconds 3 --log paced.mcap --json "
            "--window 320x180 --detail low",
            **screen.environment | sink.environment,
        )
    assert json.loads(paced.stdout)["frames"] == 180 and "Motor armed" in paced.stderr
    assert not re.search("view|audio|sound", paced.stderr, re.IGNORECASE), paced.stderr
    for line in COMMANDS:
        rig(line)
    rig("doctor", codes=(0, 1))  # It judges this computer.
    rig("drive --laps none", codes=(2,))
    assert run(venv / "bin/python", "-c", RAW_HID, cwd=tmp_path) == "[]\n"
