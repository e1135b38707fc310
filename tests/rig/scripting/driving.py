"""A drive with the user's own code in it, run as fast as it goes."""

import json

import rig
from tests.command import ROOT, run_rig

EXAMPLES = ROOT / "docs" / "examples"
ON_THE_OVAL = ["drive", "--track", "oval", "--emulate", "direct", "--arm", "--autopilot"]


def drive(folder, *options, code=0, **environment):
    """Return the log, the summary and what was said."""
    path = folder / "drive.mcap"
    ran = run_rig(*ON_THE_OVAL, "--fast", "--json", "--log", path, *options, **environment)
    assert ran.returncode == code, ran.stderr
    return rig.open_log(path), json.loads(ran.stdout), ran.stderr


def written(folder, text, name="mine.py"):
    (folder / name).write_text(text)
    return folder / name
