"""Starting a mode: an ordered plan that either gives a whole race or fails with the reason."""

import hashlib
import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np
from msgspec.structs import replace

from sim.ai.skill import estimated_lap_s
from sim.ai.temperament import NAMES, OF_RIVALS
from sim.formats.text import FileError
from sim.race.game_channels import COMBAT, STUNTS
from sim.race.grid import grid_slots
from sim.race.mode import Driver, Mode, RaceSpec
from sim.race.sides import is_police_car, take_sides
from sim.spec import Entry, WorldSpec
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.car.spec import DEFAULT_CAR
from sim.vehicles.customizing import with_customization
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.look import Customization, Livery, Wheels
from sim.vehicles.parts.spec import Tune, VehicleSpec

DEFAULT_SKILL = 70.0
AUTOPILOT_SKILL = 75.0  # leaves a margin for the lag of an emulated rim
SKILL_SPREAD = 15.0
CLASS_SPREAD = 0.06  # the share of lap time within which models race as one class
STRAIGHT_PER_M = 1e-3
QUEUE_M = 7.0  # of run-out for each car that stops behind another
ALIKE_PAINT = 60.0  # apart in red, green and blue: no rival looks like the driver's car
PAINTS = (
    (205, 45, 35), (240, 190, 30), (40, 150, 75), (235, 235, 235), (240, 120, 25), (125, 60, 170),
    (30, 175, 190), (45, 45, 50), (230, 110, 165), (150, 200, 50), (125, 80, 45),
)  # fmt: skip


class Weekend(NamedTuple):
    practice_s: float = 0.0
    qualifying_s: float = 0.0
    rolling: bool = False


def start_race(
    solo: WorldSpec,
    mode: Mode,
    *,
    rivals: int | None = None,
    laps: int | None = None,
    skill: float = DEFAULT_SKILL,
    grid: int | None = None,
    rival_cars: Sequence[VehicleSpec] = (),
    weekend: Weekend = Weekend(),  # noqa: B008
    on_a_server: bool = False,
) -> WorldSpec:
    """Race the entries of `solo`, each with a human. They line up from `grid`, or else last."""
    humans = len(solo.entries)
    try:
        _check_network(mode, humans, on_a_server)
        _check_track(mode, solo.track)
        check_vehicles(mode, [*(entry.car for entry in solo.entries), *rival_cars])
        _check_weekend(mode, solo.track, weekend)
        count = _field_size(mode, humans, rivals)
        entries = _entries(mode, solo.entries, count, rival_cars)
        grid_slots(mode, solo.track, entries, weekend.rolling)
        _check_run_out(solo.track, count)
        grid = 1 if grid is None and mode.grid == "teams" else grid
        entries, drivers = take_sides(mode, entries, _drivers(solo, entries, grid, skill))
    except FileError as error:
        raise FileError(f"The {mode.id} mode cannot start. {error}") from None
    laps = _laps(mode, solo.track, count, laps)
    race = RaceSpec(mode=mode, laps=laps, drivers=drivers, **weekend._asdict())
    return replace(solo, entries=entries, race=race)


def _check_network(mode: Mode, humans: int, on_a_server: bool) -> None:
    if mode.network == "client-server" and not on_a_server:
        raise FileError(
            "It needs a server, and there is none. Start one with `rig serve`, and drive with "
            "--join."
        )
    if mode.network == "split-screen" and humans < 2 and not on_a_server:
        raise FileError("It needs a second seat, and there is none. Add --second-player.")


def _check_track(mode: Mode, track: TrackSpec) -> None:
    road = build_road(track)
    is_straight = not road.closed and np.abs(road.curvature_per_m).max() < STRAIGHT_PER_M
    if track.arena and mode.course != "arena":
        raise FileError(f"It needs a road, and {track.name} is an arena. Choose another track.")
    if not {"closed": road.closed, "straight": is_straight}.get(mode.course, True):
        raise FileError(f"It needs a {mode.course} track, and {track.name} is not. Choose another.")
    if lack := _lack(mode, track):
        raise FileError(f"It needs {lack}, and {track.name} is not one. Choose another track.")


def _lack(mode: Mode, track: TrackSpec) -> str:
    """Say what kind of track a mode's games need, if this one will not do."""
    if mode.grid == "teams" and not (track.arena and track.arena.goal_width_m):
        return "an arena with goals"
    if mode.course == "arena" and not track.arena:
        return "an arena"
    if mode.course == "junction" and (track.closed or not track.junctions):
        return "a point-to-point track with a junction"
    if STUNTS in mode.games and not track.ramps:
        return "a track with ramps"
    if mode.has_police and track.for_kinds and "car" not in track.for_kinds:
        return "a track that police cars can drive"
    return ""


def suits(mode: Mode, track: TrackSpec) -> bool:
    try:
        _check_track(mode, track)
    except FileError:
        return False
    return True


def check_vehicles(mode: Mode, cars: Sequence[VehicleSpec]) -> None:
    for car in cars:
        if mode.vehicles and car.kind not in mode.vehicles:
            remedy = f", such as {mode.car}" * bool(
                mode.car and mode.car.lower() not in car.name.lower()
            )
            raise FileError(
                f"It permits only a {' or a '.join(mode.vehicles)}, and {car.name} is a "
                f"{car.kind}. Choose another vehicle{remedy}."
            )


def _check_weekend(mode: Mode, track: TrackSpec, weekend: Weekend) -> None:
    if weekend == Weekend():
        return
    what = "A rolling start needs" if weekend.rolling else "Practice and qualifying need"
    if mode.start != "lights" or mode.grid == "abreast" or mode.games:
        raise FileError(f"{what} a plain race from a grid, such as --mode circuit.")
    if not track.closed:
        raise FileError(f"{what} a closed track, and {track.name} is not. Choose another.")


def _check_run_out(track: TrackSpec, count: int) -> None:
    road, needed_m = build_road(track), QUEUE_M * count
    if not (road.closed or track.arena) and road.station_m[-1] - road.length_m < needed_m:
        raise FileError(
            f"{count} cars need {needed_m:g} m past the finish of {track.name} to stop in. "
            "Enter fewer, or raise the track's run_out_m."
        )


def _field_size(mode: Mode, humans: int, rivals: int | None) -> int:
    band = mode.drivers
    if humans > band.most:
        raise FileError(f"It takes at most {band.most} drivers, not {humans}.")
    if rivals is None:
        return max(band.usual, humans)
    fewest, most = max(band.fewest - humans, 0), band.most - humans
    if not fewest <= rivals <= most:
        raise FileError(f"It takes {f'{fewest} to ' * (fewest < most)}{most} rivals, not {rivals}.")
    return rivals + humans


def _entries(
    mode: Mode, humans: Sequence[Entry], count: int, cars: Sequence[VehicleSpec]
) -> tuple[Entry, ...]:
    entries = [each if mode.toggles.damage else replace(each, damage="cosmetic") for each in humans]
    if COMBAT in mode.games:  # Arcade handling would make its damage cosmetic.
        entries = [replace(each, damage="full") for each in entries]
    own, taken = entries[0], [each.car.look.paint for each in humans]  # Rivals follow the first.
    if mode.has_police and is_police_car(own.car):
        cars = cars or [load_vehicle(DEFAULT_CAR)]
    cars = cars or [replace(own.car, tune=Tune())]
    paints = paints_unlike(taken)
    numbers = [n for n in range(2, 100) if all(n != each.car.look.number for each in humans)]
    for index in range(count - len(humans)):
        car = cars[index % len(cars)]
        car = with_customization(car, _rival_look(index, paints, numbers[index]))
        entries.append(
            Entry(car, *_rival_handling(car, own), gearbox="sequential", damage=own.damage)
        )
    return tuple(entries)


def paints_unlike(taken: Sequence[tuple[int, ...]]) -> list[tuple[int, int, int]]:
    """Return the paints that nobody would mistake for one of these, or else all of them."""
    unlike = [p for p in PAINTS if all(math.dist(p, each) > ALIKE_PAINT for each in taken)]
    return unlike or [*PAINTS]


def _rival_look(index: int, paints: Sequence[tuple[int, ...]], number: int) -> Customization:
    paint, liveries, wheels = paints[index % len(paints)], get_args(Livery), get_args(Wheels)
    return Customization(
        paint=paint,
        livery=liveries[(index + 1) % len(liveries)],
        livery_paint=(45, 45, 50) if sum(paint) > 450 else (235, 235, 235),
        number=number,
        wheels=wheels[index % len(wheels)],
    )


def _rival_handling(car: VehicleSpec, own: Entry) -> tuple[str, float | None]:
    """Cars handle as the first human's does. Any other rival has the profile made for its kind."""
    if car.usual_handling or own.car.usual_handling:
        return car.usual_handling or "simcade", None
    return own.handling, own.dial


def _drivers(
    solo: WorldSpec, entries: tuple[Entry, ...], grid: int | None, skill: float
) -> tuple[Driver, ...]:
    count, humans = len(entries), len(solo.entries)
    classes = _classes(solo, entries)
    last = count - humans + 1
    grid = last if grid is None else grid
    if not 1 <= grid <= last:
        raise FileError(f"Its grid has places 1 to {last}, and no place {grid}.")
    taken = range(grid - 1, grid - 1 + humans)
    drivers = [
        Driver(
            name=f"Player {n}" if humans > 1 else "You",
            slot=slot,
            skill=AUTOPILOT_SKILL,
            human=True,
            vehicle_class=classes[n - 1],
        )
        for n, slot in enumerate(taken, 1)
    ]
    rivals = range(count - humans)
    digests = [hashlib.sha256(f"{solo.seed} {n}".encode()).digest() for n in rivals]
    draws = [digest[0] / 255.0 for digest in digests]
    free = [slot for slot in range(count) if slot not in taken]
    slots = dict(
        zip(sorted(rivals, key=lambda n: (classes[humans + n], digests[n][1])), free, strict=True)
    )
    for n in rivals:
        drivers.append(
            Driver(
                name=NAMES[n],
                slot=slots[n],
                skill=float(max(round(skill - SKILL_SPREAD * (draws[n] - min(draws))), 0)),
                temperament=[*OF_RIVALS][n % len(OF_RIVALS)],
                vehicle_class=classes[humans + n],
            )
        )
    return tuple(drivers)


def _classes(solo: WorldSpec, entries: Sequence[Entry]) -> list[int]:
    """Number each entry's class from the quickest, by its model's pace here without a tune."""
    models = {entry.car.name: replace(entry.car, tune=Tune()) for entry in entries}
    if len(models) < 2:
        return [0] * len(entries)
    laps_s = {
        name: estimated_lap_s(
            Entry(model, *_rival_handling(model, entries[0])), solo.track, solo.weathers
        )
        for name, model in models.items()
    }
    quickest_s: list[float] = []  # of each class
    for lap_s in sorted(laps_s.values()):
        if not quickest_s or lap_s > (1.0 + CLASS_SPREAD) * quickest_s[-1]:
            quickest_s.append(lap_s)
    return [bisect_right(quickest_s, laps_s[entry.car.name]) - 1 for entry in entries]


def _laps(mode: Mode, track: TrackSpec, count: int, asked: int | None) -> int:
    if mode.games and not mode.laps and not mode.rule.is_best_lap:
        return 0
    if not track.closed:
        return 1
    if mode.rule.one_lap_a_rival:
        return min(asked or mode.laps or count - 1, count - 1)
    return asked or mode.laps
