"""After a race: the server verifies its own log, judges each driver, and keeps what counts."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from rig.log.compact_log import POSE_EVERY_ROWS
from rig.log.ghost_lap import ghost_of_lap, whole_valid_laps
from rig.log.recording import Recording, read_log
from rig.net.keys import ServerKey
from rig.net.ladder import BestLap, Ladder, Placing
from rig.net.receipt import Receipt, receipt_for, receipt_path, save_receipt
from rig.protocol.drive_config import SAMPLE_COLUMNS, GhostLap
from rig.racing.record_checks import has_jumped, impossible_sector
from sim.channels import MAX_CARS
from sim.formats.schema import content_hash
from sim.race.state import FINISHED, RACE, RACING, RUNNING
from sim.spec import PHYSICS_VERSION, WorldSpec

MOST_ABSENT_SHARE = 0.25


def course_of(world: WorldSpec, vehicle: int) -> tuple[str, str]:
    """Return a hash of what makes two laps comparable, and the same in words. Tunes may differ."""
    entry, weather = world.entries[vehicle], "/".join(world.weathers)
    games = world.race.mode.games if world.race else ()
    handling = entry.handling if entry.dial is None else f"{entry.handling}:{entry.dial:g}"
    facts = (world.track, entry.car.content_hashes()["base"], handling, weather, games)
    track = world.track.name + " in reverse" * world.track.reverse
    return content_hash(
        (*facts, PHYSICS_VERSION)
    ), f"{track}, {entry.car.name}, {handling}, {weather}"


def officiate(log: Path, ending: str, key: ServerKey, ladder: Ladder) -> Receipt:
    """Write the receipt and enter the race in the ladder. Raise Unverified if the log fails."""
    recording = read_log(log, scratch=log.parent)
    receipt = receipt_for(recording, ending)
    drivers = [
        replace(driver, remark=_remark(recording, vehicle))
        for vehicle, driver in enumerate(receipt.drivers)
    ]
    receipt = replace(receipt, drivers=tuple(drivers)).signed(key)
    save_receipt(receipt, receipt_path(log))
    placings = [
        Placing(driver.key, result.driver or "", MAX_CARS + 1 if driver.remark else result.position)
        for driver, result in zip(drivers, receipt.results, strict=False)
    ]
    laps = [_best_lap(recording, vehicle, driver.key) for vehicle, driver in enumerate(drivers)]
    ladder.enter_race(
        receipt.hashes.replay,
        receipt.encode(),
        placings,
        [*filter(None, laps)],
        is_rated=len(drivers) > 1 and ending in ("finished", "out of time"),
    )
    return receipt


def _by_ai(recording: Recording, vehicle: int) -> NDArray[np.bool_]:
    return (recording.rig, *recording.other_rigs)[vehicle]["autopilot"].astype(np.bool_)


def _impossible(recording: Recording, vehicle: int, rows: slice) -> str:
    world = recording.world
    if world.race and world.race.mode.games:  # Its boosts and blasts are beyond the bound.
        return ""
    return impossible_sector([world.entries[vehicle]], world, recording.cars[vehicle][rows])


def _remark(recording: Recording, vehicle: int) -> str:
    car = recording.cars[vehicle]
    is_green = (car["phase"] >= RACING) & (car["phase"] <= FINISHED) & (car["session"] == RACE)
    racing = is_green & (car["race_status"] == RUNNING)
    if racing.any() and (share := _by_ai(recording, vehicle)[racing].mean()) > MOST_ABSENT_SHARE:
        return f"the AI drove {share:.0%} of the race in their absence"
    laps = whole_valid_laps(recording, vehicle)
    return _impossible(recording, vehicle, min(laps, key=lambda lap: lap[0])[1]) if laps else ""


def _best_lap(recording: Recording, vehicle: int, key: str) -> BestLap | None:
    is_void = _by_ai(recording, vehicle) | has_jumped(recording.cars[vehicle])
    laps = [lap for lap in whole_valid_laps(recording, vehicle) if not is_void[lap[1]].any()]
    if not laps:
        return None
    time_s, rows = min(laps, key=lambda lap: lap[0])
    if _impossible(recording, vehicle, rows):
        return None
    course, title = course_of(recording.world, vehicle)
    return BestLap(course, key, title, _thinned(ghost_of_lap(recording, vehicle, time_s, rows)))


def _thinned(ghost: GhostLap) -> GhostLap:
    """Keep as many poses as a replay-only copy does, since each driver is sent them."""
    poses = np.frombuffer(ghost.samples).reshape(-1, SAMPLE_COLUMNS)
    return GhostLap(ghost.time_s, poses[:-1:POSE_EVERY_ROWS].tobytes() + poses[-1].tobytes())
