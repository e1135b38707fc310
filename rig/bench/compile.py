"""How long the very first drive takes to start."""

from rig.bench.command import RACE, UNPRESENTED, driving, tell
from rig.bench.figure import Figure, Lengths


def measure(_: Lengths) -> list[Figure]:
    tell("Compiling afresh.")
    with driving("--seconds", 0.1, *RACE, 11, *UNPRESENTED, cold=True) as drive:
        drive.finish()
    method = (
        "Wall time from `rig drive` to the first frame of a 12-car race with an empty cache, so "
        "that both the solver and the race's code are compiled."
    )
    return [Figure("first_compile", drive.first_frame_s, "s", 30.0, method)]
