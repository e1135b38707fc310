"""Dials turned and sessions ended in a drive are told from its log, and from a copy of that."""

from msgspec.structs import replace

from rig.log.compact_log import encode, open_recording
from rig.log.verify import verify
from sim.frame_input import Adjust, EndSession
from sim.race_setup import Weekend
from sim.sky import Change, Sky
from tests.rig.log.logged import LoggedDrive
from tests.sim.race.fields import race_spec


def test_a_weekend_with_dials_turned_in_changing_weather_verifies(tmp_path):
    spec = race_spec("circuit", rivals=2, weekend=Weekend(qualifying_s=600.0))
    spec = replace(spec, sky=Sky(time_scale=60.0, changes=(Change(2.0, "storm"),)))
    drive = LoggedDrive(tmp_path / "a.mcap", emulate=None, world=spec)
    commands = [
        Adjust(0, "traction", -2),
        Adjust(0, "brake-bias", 7),
        EndSession(),
        Adjust(0, "abs", 9),
    ]
    for command in commands:
        drive.run(4.0)
        drive.world.obey(command)
    recording = open_recording(drive.run(4.0).close())
    (tmp_path / "a.replay").write_bytes(encode(recording))

    last = recording.cars[0][-1]
    assert last[["traction_level", "brake_bias_steps", "abs_level", "session"]].item() == (
        1,
        7,
        5,
        0,
    )
    assert verify(recording).ok and verify(tmp_path / "a.replay").ok
