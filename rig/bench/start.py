"""How long commands take to start."""

import subprocess
import time
from statistics import median

from rig.bench.command import RACE, RIG, UNPRESENTED, driving, tell
from rig.bench.figure import Figure, Lengths

QUICK_RUNS, DRIVE_RUNS = 9, 3
QUICK_TARGET_S, WARM_TARGET_S, RACE_TARGET_S = 0.4, 1.5, 3.0


def measure(_: Lengths) -> list[Figure]:
    tell("Starting commands.")
    return [
        _quick("help_time", "--help"),
        _quick("devices_time", "devices"),
        _warm("first_frame", "with view and sound"),
        _warm("first_frame_bare", "with neither view nor sound", *UNPRESENTED),
        _warm("first_frame_race", "of a 12-car race with view and sound", *RACE, "11")._replace(
            limit=RACE_TARGET_S
        ),
    ]


def _quick(name: str, word: str) -> Figure:
    times_s = []
    for _ in range(QUICK_RUNS):
        began_s = time.monotonic()
        done = subprocess.run([*RIG, word], stdin=subprocess.DEVNULL, capture_output=True)
        times_s.append(time.monotonic() - began_s)
        if done.returncode:
            raise OSError(f"`rig {word}` failed: {done.stderr.decode(errors='replace').strip()}")
    method = f"Wall time of `rig {word}`, the median of {QUICK_RUNS} runs."
    return Figure(name, median(times_s), "s", QUICK_TARGET_S, method)


def _warm(name: str, what: str, *options: str) -> Figure:
    times_s = []
    for _ in range(DRIVE_RUNS):
        with driving("--seconds", 0.1, *options) as drive:
            drive.finish()
            times_s.append(drive.first_frame_s)
            if drive.absence:
                return Figure(name, None, "s", WARM_TARGET_S, drive.absence)
    method = (
        f"Wall time from `rig drive` to the loop's first frame {what}, the median of {DRIVE_RUNS} "
        "runs. The loop waits for the window and the sound to open."
    )
    return Figure(name, median(times_s), "s", WARM_TARGET_S, method)
