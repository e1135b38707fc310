"""What the assists tell a driver at each sample of the road."""

from typing import Any

import numpy as np

from sim.track.line import racing_line
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.driving import Abilities
from sim.vehicles.pace import next_corners, speed_limits_mps
from sim.vehicles.parts.limits import top_speed_mps

ADVISED_EFFORT = 0.85


def advise(advice: Any, track: TrackSpec, abilities: Abilities) -> None:
    """Fill in one vehicle's advice at every sample."""
    road, line, limits = build_road(track), racing_line(track), abilities.limits
    speed_mps = speed_limits_mps(road, line, limits, ADVISED_EFFORT)
    top_mps = top_speed_mps(abilities.drive_mps2, limits.drag_per_m)
    corner = next_corners(road, speed_mps, top_mps)
    found, count = corner >= 0, len(corner)
    advice["speed_mps"] = speed_mps
    advice["corner_distance_m"] = found * ((corner - np.arange(count)) % count) * road.spacing_m
    advice["corner_speed_mps"] = found * speed_mps[corner]
    advice["corner_turn"] = found * np.where(line.curvature_per_m[corner] < 0.0, -1, 1)
