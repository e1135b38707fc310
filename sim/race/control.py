"""Race control: a race's records, and the calls that a world makes around its ticks."""

from functools import partial
from typing import Any

import numpy as np

from sim.ai.skill import brief
from sim.channels import INCIDENTS, PHASES
from sim.compiler.kernel import records
from sim.compiler.views import Ranges, base_view, bytes_of
from sim.controls import MAX_STEER_RAD, NO_LEVER, Controls, controls_from
from sim.physics.state import INPUTS
from sim.race import lifecycle, placement, scoring, step
from sim.race.grid import grid_slots
from sim.race.mode import RaceSpec
from sim.race.rules.table import RULES
from sim.race.state import ABORTED, ELIMINATED, Race, Racer, RaceSettings
from sim.track.spec import TrackSpec
from sim.vehicles.driving import Skill
from sim.vehicles.fleet import Fleet, bound, in_turn
from sim.vehicles.kinds import Entry

_ENTRIES = {name: scoring.entry_of(rule) for name, rule in RULES.items()}


class IllegalStep(ValueError):
    """The life cycle has no such step, and the race is unchanged."""


def _settings(race: RaceSpec, track: TrackSpec, entries: tuple[Entry, ...]) -> Any:
    mode, all_settings = race.mode, records(RaceSettings, 1)
    own, toggles = all_settings[0], mode.toggles
    own.laps, own.rounds, own.winning_lead_m = race.laps, mode.rounds, mode.winning_lead_m
    own.has_lights, own.keeps_lanes = mode.start == "lights", mode.grid == "abreast"
    own.perfect_launch, own.nitrous = toggles.perfect_launch, toggles.nitrous
    own.tow, own.warnings = toggles.tow, mode.penalties.warnings
    own.penalty_s = [getattr(mode.penalties, f"{kind.replace('-', '_')}_s") for kind in INCIDENTS]
    own.points[: len(mode.points)] = mode.points
    # A race without a human goes by its first entry.
    own.awaited[[n for n, driver in enumerate(race.drivers) if driver.human] or 0] = 1
    for slot, pose in enumerate(grid_slots(mode, track, entries)):
        own.slot_station_m[slot], own.slot_offset_m[slot] = pose
    return all_settings


class RaceControl:
    """Stands between the controls that are asked for and those that the solver is `given`."""

    def __init__(
        self,
        race: RaceSpec,
        entries: tuple[Entry, ...],
        track: TrackSpec,
        weather: str,
        fleet: Fleet,
        arrays: tuple[Any, ...],
    ) -> None:
        courses, samples, asked, given, rows = arrays
        count, rule, bodies = len(entries), race.mode.rule, np.asarray(fleet.bodies)
        self.spec, self.given, self._drifts = race, given, int(rule.ai_drifts)
        self._settings, self._races = _settings(race, track, entries), records(Race, 1)
        self.racers, skills = records(rule.state, count), records(Skill, count)
        self._races.round_number = 1
        lane_sets = []
        for index, (entry, driver) in enumerate(zip(entries, race.drivers, strict=True)):
            racer, skills[index].human = self.racers[index], driver.human
            lane_sets.append(brief(skills[index], entry, track, weather, driver.skill))
            racer.slot, racer.mind.wish.gear_lever = driver.slot, NO_LEVER
            racer.position = racer.place = driver.slot + 1
            placement.line_up(self._settings[0], fleet.bodies[index], racer)
        lanes, rooms, racers = (
            np.stack(lane_sets),
            np.zeros((count, 4)),
            base_view(self.racers, Racer),
        )
        minds = racers["mind"]
        self._direct = bound(
            "the race", step.direct, courses, samples, fleet.body_designs, bodies,
            asked, self.given, self._settings, skills, lanes, self._races, racers, rooms, rows,
        )  # fmt: skip
        drivers = [
            bound(
                "the rivals", kind.drive, courses, samples, lanes[own], designs, states,
                skills[own], minds[own], rooms[own],
            )
            for kind, own, designs, states in fleet.batches
        ]  # fmt: skip
        self._drive = in_turn(drivers)
        self._score = bound(
            "the scoring rule", _ENTRIES[race.mode.scoring], courses, self._settings, self._races,
            bodies, self.racers, rows,
        )  # fmt: skip
        self.before_tick = partial(self._direct, step.BEFORE_TICK)
        self._wishes = [bytes_of(minds["wish"][index : index + 1]) for index in range(count)]
        self._placing = bodies["recovery"]["placing"].data
        self.incidents = racers["incidents"]  # by car and kind
        self._phase = np.asarray(self._races)["phase"].data
        self.parts = [bytes_of(self._races), bytes_of(self.racers)]

    @property
    def phase(self) -> str:
        return PHASES[self._phase[0]]

    def enter(self, phase: str) -> None:
        """Take a step of the life cycle between frames."""
        if not lifecycle.enter(self._settings[0], self._races[0], PHASES.index(phase)):
            raise IllegalStep(f"A race cannot go from {self.phase} to {phase}.")
        self.report()

    def abort(self) -> None:
        """End a race that is still live."""
        if self.phase not in ("results", "aborted"):
            self.enter("aborted")

    def autopilot(self, car_index: int) -> Controls:
        """Return what the AI would do with a human's car in the next frame."""
        return controls_from(*INPUTS.unpack(self._wishes[car_index]))

    def after_frame(self) -> bool:
        """Return whether a vehicle is to be moved."""
        self._direct(step.WATCH)
        self._score(scoring.SCORE)
        self._direct(step.PLAN)
        self._drive(self._drifts)
        self.report(step.HOLD)
        return any(self._placing)

    def report(self, stage: int = step.REPORT) -> None:
        self._direct(stage)
        self._score(scoring.REPORT)

    def note_pause(self) -> None:
        self.racers.tow_s[:] = 0.0

    def index_ranges(self) -> Ranges:
        """Return the figures that index an array, or that the solver takes on trust."""
        racers, wish, slots = self.racers, self.racers.mind.wish, np.arange(len(self.racers))
        return [
            (self._races.phase, 0, ABORTED),
            (self._races.marks, 0, 1 << 40),
            (np.sort(racers.slot), slots, slots),
            (racers.status, 0, ELIMINATED),
            (racers.last_incident, 0, len(INCIDENTS) - 1),
            (racers.mind.lane, -1.0, 1.0),
            *((wish[name], 0.0, 1.0) for name in ("throttle", "brake", "clutch", "handbrake")),
            (wish.steer_rad, -MAX_STEER_RAD, MAX_STEER_RAD),
        ]
