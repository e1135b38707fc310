"""Race control: a race's records, and the calls that a world makes around its ticks."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from sim.ai.skill import brief
from sim.channels import CAR_DTYPE, INCIDENTS, PHASES
from sim.compiler import build
from sim.compiler.kernel import dtype_of, records
from sim.compiler.views import INPUTS, bytes_of
from sim.controls import NO_LEVER, Controls, controls_from
from sim.race import lifecycle, placement
from sim.race import state as layout
from sim.race import step as direct
from sim.race.grid import grid_slots
from sim.race.mode import SCORINGS, RaceSpec
from sim.race.state import Lanes, Race, Racer, RaceSettings, Skill
from sim.spec import WorldSpec
from sim.track.line import racing_line
from sim.vehicles.car.settings import CarDesign, Course, Sample
from sim.vehicles.car.state import CarState, SolverInputs


class IllegalStep(ValueError):
    """The life cycle has no such step, and the race is unchanged."""


@cache
def _director() -> Callable[..., None]:
    layouts = (
        Course,
        Sample,
        CarDesign,
        CarState,
        SolverInputs,
        SolverInputs,
        RaceSettings,
        Skill,
        Lanes,
        Race,
        Racer,
    )
    arrays = [(dtype_of(each), 2 if each is Lanes else 1) for each in layouts]
    return build.compile_entry("the race", direct.direct, (*arrays, (CAR_DTYPE, 1)))


def _rules(spec: WorldSpec, race: RaceSpec) -> Any:
    mode, rule_sets = race.mode, records(RaceSettings, 1)
    rules, toggles = rule_sets[0], mode.toggles
    rules.scoring, rules.laps, rules.rounds = SCORINGS.index(mode.scoring), race.laps, mode.rounds
    rules.has_lights, rules.keeps_lanes = mode.start == "lights", mode.grid == "abreast"
    rules.perfect_launch, rules.nitrous = toggles.perfect_launch, toggles.nitrous
    rules.tow, rules.warnings = toggles.tow, mode.penalties.warnings
    rules.penalty_s = [getattr(mode.penalties, f"{kind.replace('-', '_')}_s") for kind in INCIDENTS]
    rules.points[: len(mode.points)] = mode.points
    rules.winning_lead_m = mode.winning_lead_m
    for slot, pose in enumerate(grid_slots(mode, spec.track, spec.entries)):
        rules.slot_station_m[slot], rules.slot_offset_m[slot] = pose
    return rule_sets


class RaceControl:
    """Stands between the controls that are asked for and those that the solver is `given`."""

    def __init__(self, spec: WorldSpec, race: RaceSpec, solver_arrays: tuple[Any, ...]) -> None:
        courses, samples, designs, _, asked, states, _, rows = solver_arrays
        count = len(spec.entries)
        self.spec, self.given = race, asked.copy()
        self._rules, self._races = _rules(spec, race), records(Race, 1)
        self.racers, talents = records(Racer, count), records(Skill, count)
        self._races.round_number = 1
        samples["line_offset_m"] = racing_line(spec.track).offset_m
        lanes = []
        for index, (entry, driver) in enumerate(zip(spec.entries, race.drivers, strict=True)):
            racer, talents[index].human = self.racers[index], driver.human
            lanes.append(brief(talents[index], entry, spec.track, spec.weather, driver.skill))
            racer.slot, racer.mind.wish.gear_lever = driver.slot, NO_LEVER
            racer.position = racer.place = driver.slot + 1
            car, state = designs.view(np.recarray)[index], states.view(np.recarray)[index]
            placement.line_up(self._rules[0], car, state, racer)
        own = (self.given, self._rules, talents, np.stack(lanes), self._races, self.racers, rows)
        self._arrays = (courses, samples, designs, states, asked, *map(np.asarray, own))
        wishes = np.asarray(self.racers)["mind"]["wish"]
        self._wishes = [bytes_of(wishes[index : index + 1]) for index in range(count)]
        self._placing = states["recovery"]["placing"].data
        self.incidents = np.asarray(self.racers)["incidents"]  # by car and kind
        self._phase = np.asarray(self._races)["phase"].data
        self._direct = _director()
        self.parts = (bytes_of(self._races), bytes_of(self.racers))  # of a snapshot
        self.size = sum(map(len, self.parts))

    @property
    def phase(self) -> str:
        return PHASES[self._phase[0]]

    def enter(self, phase: str) -> None:
        """Take a step of the life cycle between frames."""
        if not lifecycle.enter(self._rules[0], self._races[0], PHASES.index(phase)):
            raise IllegalStep(f"A race cannot go from {self.phase} to {phase}.")
        self.report()

    def abort(self) -> None:
        """End a race that is still live."""
        if self.phase not in ("results", "aborted"):
            self.enter("aborted")

    def autopilot(self, car_index: int) -> Controls:
        """Return what the AI would do with a human's car in the next frame."""
        return controls_from(*INPUTS.unpack(self._wishes[car_index]))

    def before_tick(self) -> None:
        self._direct(*self._arrays, direct.BEFORE_TICK)

    def after_frame(self) -> bool:
        """Return whether the marshals want a car moved."""
        self._direct(*self._arrays, direct.AFTER_FRAME)
        return any(self._placing)

    def report(self) -> None:
        self._direct(*self._arrays, direct.REPORT)

    def note_pause(self) -> None:
        self.racers.tow_s[:] = 0.0

    def restore(self, snapshot: bytes) -> None:
        """Raise ValueError, and change nothing, if a figure that indexes an array is damaged."""
        count = len(self.racers)
        races: Any = np.frombuffer(snapshot, self._races.dtype, 1)
        racers: Any = np.frombuffer(snapshot, self.racers.dtype, count, self._races.nbytes)
        wish = racers["mind"]["wish"]
        ranges = (
            (races["phase"], 0, layout.ABORTED),
            (races["marks"], 0, 1 << 40),
            (racers["status"], 0, layout.ELIMINATED),
            (racers["last_incident"], 0, len(INCIDENTS) - 1),
            (racers["mind"]["lane"], -1.0, 1.0),
            *((wish[name], 0.0, 1.0) for name in ("throttle", "brake", "clutch", "handbrake")),
            (wish["steer_rad"], -32.0, 32.0),
        )
        in_range = all(np.all((low <= each) & (each <= high)) for each, low, high in ranges)
        if not in_range or sorted(racers["slot"]) != list(range(count)):
            raise ValueError("a value of the race is out of range")
        self._races[:], self.racers[:] = races, racers
