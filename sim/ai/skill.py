"""What the AI is given before the start: three lanes, its speeds along each, and the bends."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np

from sim.ai.temperament import AUTOPILOT, TEMPERAMENTS
from sim.compiler.kernel import kernel, records
from sim.maths import GRAVITY_MPS2, blend
from sim.track import curve
from sim.track.line import Line, LineFor, line_between, racing_line, reach_m
from sim.track.road import Road, build_road
from sim.track.spec import TrackSpec
from sim.vehicles.driving import EFFORT_LEVELS, Abilities, GripLimits, Lanes, Skill
from sim.vehicles.kinds import Entry, kind_of
from sim.vehicles.pace import speed_limits_mps

EFFORTS = (0.6, 0.97)  # the share of grip that is used, at the least skill and at the most
THROTTLES = (0.75, 1.0)
FULL_THROTTLE_SKILL = 60.0
REACTIONS_S = (0.6, 0.18)
OFF_LINE_EFFORT = 0.96
LANE_INSET_M = 1.4  # from the centre line, so that cars in the two outer lanes never meet
BEND_PER_M = 1.0 / 260.0


class Briefing(NamedTuple):
    entry: Entry
    skill: float
    temperament: str = AUTOPILOT
    human: bool = False


@kernel
def level_of(skill: Skill) -> float:
    """Return a driver's skill from 0 to 1."""
    return (skill.effort - EFFORTS[0]) / (EFFORTS[1] - EFFORTS[0])


def brief(
    skills: Any, briefings: Sequence[Briefing], track: TrackSpec, weathers: Sequence[str]
) -> Any:
    """Fill in each `Skill`, and return every set of `Lanes` that they name."""
    sets: list[GripLimits] = []
    for skill, (entry, level, temperament, human) in zip(skills, briefings, strict=True):
        abilities = _at_best(entry, weathers)
        limits, skill.drive_mps2, skill.traction_friction, _ = abilities
        sets += [limits] * (limits not in sets)
        habits = msgspec.structs.asdict(TEMPERAMENTS[temperament])
        for name, value in (limits._asdict() | habits).items():
            if name in Skill.__annotations__:
                skill[name] = value
        skill.human, skill.lane_set = human, sets.index(limits)
        skill.effort = effort = blend(*EFFORTS, level / 100.0)
        skill.most_throttle = blend(*THROTTLES, min(level / FULL_THROTTLE_SKILL, 1.0))
        skill.reaction_s = blend(*REACTIONS_S, level / 100.0)
        skill.lap_s = _lap_s(track, abilities, effort, float(skill.most_throttle))
    return np.stack([_lanes(track, limits) for limits in sets])


def estimated_lap_s(entry: Entry, track: TrackSpec, weathers: Sequence[str]) -> float:
    """Return about what a good driver would take from rest, for telling quick cars from slow."""
    return _lap_s(track, _at_best(entry, weathers), EFFORT_LEVELS[1], 1.0)


def _at_best(entry: Entry, weathers: Sequence[str]) -> Abilities:
    """The AI scales its speeds down from those of the weather with the most grip."""
    return max(
        (kind_of(entry).abilities(entry, name) for name in weathers),
        key=lambda each: each.limits.grip,
    )


def _lap_s(track: TrackSpec, abilities: Abilities, effort: float, throttle: float) -> float:
    pushes_mps2 = tuple(
        min(throttle * push, GRAVITY_MPS2 * abilities.traction_friction)
        for push in abilities.drive_mps2
    )
    quick_s, slow_s = (_level_lap_s(track, abilities.limits, pushes_mps2, n) for n in (0, 2))
    high, low = (1.0 / math.sqrt(EFFORT_LEVELS[n]) for n in (0, 2))
    return blend(quick_s, slow_s, (1.0 / math.sqrt(effort) - high) / (low - high))


@lru_cache(maxsize=128)
def _level_lap_s(
    track: TrackSpec, limits: GripLimits, pushes_mps2: tuple[float, ...], level: int
) -> float:
    spacing_m, speed_mps, time_s = build_road(track).spacing_m, 0.0, 0.0
    for slowness in _lanes(track, limits).points[:, 1].slowness[:, level].tolist():
        push_mps2 = pushes_mps2[int(speed_mps)] - limits.drag_per_m * speed_mps * speed_mps
        squared = max(speed_mps * speed_mps + 2.0 * push_mps2 * spacing_m, 0.0)
        speed_mps = max(math.sqrt(min(squared, 1.0 / slowness)), 1.0)
        time_s += spacing_m / speed_mps
    return time_s


@lru_cache(maxsize=4)
def _lines(track: TrackSpec, driver: LineFor) -> tuple[Line, Line, Line]:
    road = build_road(track)
    left_m, right_m = reach_m(road, 1, driver), reach_m(road, -1, driver)
    return (
        line_between(road, -right_m, -np.minimum(right_m, LANE_INSET_M)),
        racing_line(track, driver),
        line_between(road, np.minimum(left_m, LANE_INSET_M), left_m),
    )


def _mark_bends(lanes: Any, road: Road, line: Line) -> None:
    turn = np.sign(line.curvature_per_m) * (np.abs(line.curvature_per_m) > BEND_PER_M)
    count, inside = len(turn), np.flatnonzero(turn)
    if not len(inside):
        lanes.turn_in_m = road.length_m
        return
    numbers = 1 + np.cumsum((turn != np.roll(turn, 1)) & (turn != 0.0))
    first = np.append(inside, inside[0] + count)[np.searchsorted(inside, np.arange(count))]
    exists = (first < count) | road.closed
    lanes.bend, lanes.turn = exists * numbers[first % count], exists * turn[first % count]
    lanes.turn_in_m = (first - np.arange(count)) * road.spacing_m


@lru_cache(maxsize=32)
def _lanes(track: TrackSpec, limits: GripLimits) -> Any:
    road = build_road(track)
    lanes = records(Lanes, len(road.x_m))
    lines = _lines(track, "ai" if limits.takes_kerbs else "ai-off-kerbs")
    for number, line in enumerate(lines):
        x, y, rise = (
            curve.difference(axis, road.closed)
            for axis in (line.x_m, line.y_m, line.z_m - road.ramp_m)
        )
        points, step_m = lanes.points[:, number], curve.norm(x, y)
        points.offset_m, points.curvature_per_m = line.offset_m, line.curvature_per_m
        points.ahead_x, points.ahead_y, lanes.climb = x / step_m, y / step_m, rise / step_m
        share = 1.0 if number == 1 else OFF_LINE_EFFORT
        for level, effort in enumerate(EFFORT_LEVELS):
            speed_mps = np.maximum(speed_limits_mps(road, line, limits, effort * share), 0.01)
            points.slowness[:, level] = 1.0 / (speed_mps * speed_mps)
    _mark_bends(lanes, road, lines[1])
    return lanes
