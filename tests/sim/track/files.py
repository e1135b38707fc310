"""Track files for the importer's tests: the samples, and made-up ones of known shape."""

from pathlib import Path

import numpy as np

from sim.track.load import load_track_with_notes
from sim.track.road import build_road
from tests.sim.driving import lap, world

SAMPLES = Path(__file__).parent / "samples"
ELLIPSE_M = 1531.5  # anticlockwise, with half-axes of 300 and 180 m


def imported(path):
    """Return the road, and its notes as one text."""
    track, notes = load_track_with_notes(path)
    return build_road(track), "\n".join(notes)


def written(folder, text, name="track.csv", encoding="utf-8"):
    (folder / name).write_text(text, encoding)
    return folder / name


def table(header, *columns):
    rows = np.stack(np.broadcast_arrays(*columns), axis=1)
    return "\n".join([header, *(",".join(f"{cell:.8f}" for cell in row) for row in rows)])


def ellipse(laps=1.0, count=120):
    angle = np.arange(round(laps * count)) * 2 * np.pi / count
    return 300 * np.cos(angle), 180 * np.sin(angle)


def turning_rad(road):
    """Return 2 pi for an anticlockwise circuit."""
    return road.curvature_per_m.sum() * road.spacing_m


def is_lapped(path, car=None):
    row = lap(world(car, load_track_with_notes(path)[0], assists=None))
    return bool(row["last_lap_valid"]) and not row["resets"]
