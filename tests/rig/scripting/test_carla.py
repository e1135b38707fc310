"""The CARLA example against a stand-in, and the stand-in against the real client. No server."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest

from tests.command import ROOT
from tests.rig.scripting.carla_stand_in import carla as stand_in
from tests.rig.scripting.driving import EXAMPLES, drive


def test_the_example_turns_carlas_axes_into_ours(tmp_path):
    path = f"{ROOT}:{Path(stand_in.__file__).parent}"
    example = EXAMPLES / "carla_vehicle.py"
    log, _, _ = drive(tmp_path, "--vehicle", example, "--seconds", 25, PYTHONPATH=path)
    turned_rad = np.unwrap(log["yaw_rad"])[-1] - log["yaw_rad"][0]

    assert log["wheels_off"].max() < 4 and turned_rad > 2.0  # The autopilot got round a bend.
    assert log["yaw_rate_rad_s"].sum() / 60 == pytest.approx(turned_rad, rel=0.02)
    assert np.abs(log["velocity_mps"][:, 1]).max() < 0.01


def test_the_real_client_has_each_of_the_stand_ins_members_and_arguments():
    real = pytest.importorskip("carla")
    classes = [each for each in vars(stand_in).values() if inspect.isclass(each)]
    assert len(classes) == 12
    for ours in classes:
        theirs = getattr(real, ours.__name__)
        for name in {*vars(ours), *getattr(ours, "__annotations__", ())}:
            member = getattr(ours, name, None)
            if not name.startswith("_"):
                assert callable(getattr(theirs, name)) == inspect.isfunction(member), name
            if not name.startswith("_") and inspect.isfunction(member):
                # Boost.Python gives each signature in the docstring, with optional ones in [ ].
                signatures = re.findall(rf"{name}\( ([^[\n]*)", getattr(theirs, name).__doc__)
                counts = {each.count(",") + 1 for each in signatures}
                assert len(inspect.signature(member).parameters) in counts, name
    assert real.VehicleControl(throttle=0.5, steer=0.0, brake=0.0, hand_brake=True).hand_brake
