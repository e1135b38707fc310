"""Picks the lap of a recording that is to be raced as a ghost."""

from pathlib import Path

import numpy as np

from rig.log.compact_log import open_recording
from rig.log.reader import LogError
from rig.log.recording import Recording
from rig.protocol.drive_config import GhostLap
from sim.track.road import build_road
from sim.track.spec import TrackSpec

SAME_LENGTH_M = 1.0


def load_ghost(path: Path, track: TrackSpec) -> GhostLap:
    """Return the best valid lap that is whole in the file. It needs poses alone, not the solver."""
    recording = open_recording(path)
    theirs, length_m = recording.world.track, build_road(track).length_m
    if (theirs.name, theirs.reverse) != (track.name, track.reverse) or (
        abs(build_road(theirs).length_m - length_m) > SAME_LENGTH_M
    ):
        raise LogError(
            f"{path} was driven on {theirs.name}{' in reverse' * theirs.reverse}, which is not "
            "this drive's track. Choose that track, or another ghost."
        )
    laps = whole_valid_laps(recording, recording.own)
    if not laps:
        raise LogError(f"{path} has no whole, valid lap to race against. Choose another ghost.")
    return ghost_of_lap(recording, recording.own, *min(laps, key=lambda lap: lap[0]))


def ghost_of_lap(recording: Recording, vehicle: int, time_s: float, rows: slice) -> GhostLap:
    car, track = recording.cars[vehicle][rows], recording.world.track
    length_m = build_road(track).length_m
    times_s, attitudes = car["lap_time_s"].astype("f8"), car["attitude"].astype("f8")
    # Progress starts again in each round of a tournament, while the count of laps runs on.
    along_m = car["progress_m"] - round(float(car["progress_m"][0]) / length_m) * length_m
    times_s[-1] = time_s + car["lap_time_s"][-1] * track.closed  # That row is past the line.
    columns = (times_s, np.maximum.accumulate(along_m), car["x_m"], car["y_m"], car["z_m"])
    return GhostLap(time_s, np.column_stack([*columns, attitudes]).tobytes())


def whole_valid_laps(recording: Recording, vehicle: int) -> list[tuple[float, slice]]:
    """Return each one's time and rows."""
    car, rig = recording.cars[vehicle], recording.rig
    broken = (np.diff(rig["frame"], prepend=0) != 1) | (rig["restored_from"] != 0)
    steps = np.diff(car["laps_done"], prepend=0)
    starts = np.flatnonzero((steps != 0) | (np.diff(car["lap_time_s"] > 0, prepend=False)))
    laps = []
    for end in np.flatnonzero((steps == 1) & (car["last_lap_valid"] == 1)).tolist():
        rows = slice(int(starts[starts < end].max(initial=0)), end + 1)
        if not broken[rows].any():
            laps.append((float(car["last_lap_s"][end]), rows))
    return laps
