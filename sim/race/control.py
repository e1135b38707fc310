"""Race control: a race's records, and the calls that a world makes around its ticks."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.ai.drivers import Drivers, Scene
from sim.ai.skill import Briefing
from sim.channels import INCIDENTS, PHASES, STATUSES
from sim.compiler.kernel import records
from sim.compiler.views import Ranges, base_view, bytes_of
from sim.controls import Controls
from sim.race import lifecycle, placement, scoring, step
from sim.race.game_channels import STUNTS
from sim.race.grid import arena_slots, grid_slots
from sim.race.mode import RaceSpec
from sim.race.rules.table import RULES
from sim.race.state import (
    ABORTED,
    OFFICIATING,
    PRACTICE,
    QUALIFYING,
    RACE,
    Race,
    Racer,
    RaceSettings,
)
from sim.track.spec import TrackSpec
from sim.vehicles.fleet import bound
from sim.vehicles.kinds import Entry

if TYPE_CHECKING:
    from sim.race.games.referee import Referee

_ENTRIES = {name: scoring.entry_of(rule) for name, rule in RULES.items()}


class IllegalStep(ValueError):
    """The life cycle has no such step, and the race is unchanged."""


def _settings(race: RaceSpec, track: TrackSpec, entries: tuple[Entry, ...]) -> Any:
    mode, all_settings = race.mode, records(RaceSettings, 1)
    own, toggles = all_settings[0], mode.toggles
    own.laps, own.rounds, own.winning_lead_m = race.laps, mode.rounds, mode.winning_lead_m
    own.has_lights, own.keeps_lanes = mode.start == "lights", mode.grid == "abreast"
    own.perfect_launch, own.nitrous = toggles.perfect_launch, toggles.nitrous
    own.holds_grid = bool(mode.games) and mode.rule.score_unit != "s"
    own.rolling, own.fights = race.rolling, not mode.rule.is_best_lap
    own.flags_lapped = mode.rule.needs_finish and track.closed
    own.session_s[PRACTICE], own.session_s[QUALIFYING] = race.practice_s, race.qualifying_s
    own.vehicle_class[: len(entries)] = [driver.vehicle_class for driver in race.drivers]
    own.tow, own.warnings = toggles.tow, mode.penalties.warnings
    own.time_limit_s, own.is_rough = mode.time_limit_s, bool(mode.games)
    own.has_limits = not mode.games or (mode.rule.needs_finish and STUNTS not in mode.games)
    own.pick_ups, own.guns, own.respawns = toggles.pick_ups, toggles.guns, toggles.respawn
    own.scores_tricks = mode.rule.scores_tricks
    own.penalty_s = [getattr(mode.penalties, f"{kind.replace('-', '_')}_s") for kind in INCIDENTS]
    own.points[: len(mode.points)] = mode.points
    # A race without a human goes by its first entry.
    own.awaited[[n for n, driver in enumerate(race.drivers) if driver.human] or 0] = 1
    for slot, pose in enumerate(grid_slots(mode, track, entries, race.rolling)):
        own.slot_station_m[slot], own.slot_offset_m[slot] = pose
    for slot, (_, _, heading_rad) in enumerate(
        arena_slots(mode, track.arena, len(entries)) if track.arena else ()
    ):
        own.slot_heading_rad[slot] = heading_rad
    return all_settings


class RaceControl:
    """Stands between the controls that are asked for and those that the solver is `given`."""

    def __init__(
        self, race: RaceSpec, entries: tuple[Entry, ...], scene: Scene, arrays: tuple[Any, ...]
    ) -> None:
        (asked, given, rows, object_rows), (track, _, courses, samples, fleet) = arrays, scene
        count, rule, bodies = len(entries), race.mode.rule, np.asarray(fleet.bodies)
        self.spec, self.given, self._drifts = race, given, int(rule.ai_drifts)
        self._settings, self._races = _settings(race, track, entries), records(Race, 1)
        self.racers = records(rule.state, count)
        self._races.round_number = 1
        self._races.session = PRACTICE if race.practice_s else QUALIFYING * bool(race.qualifying_s)
        briefings = []
        for index, (entry, driver) in enumerate(zip(entries, race.drivers, strict=True)):
            briefings.append(Briefing(entry, driver.skill, driver.temperament, driver.human))
            racer = self.racers[index]
            racer.number, racer.slot = index, driver.slot
            racer.tally.team, racer.tally.is_police = (
                driver.team,
                driver.team * race.mode.has_police,
            )
            racer.position = racer.place = driver.slot + 1
            body = fleet.bodies[index]
            placement.line_up(self._settings[0], self._races[0], courses[0], body, racer)
        racers = base_view(self.racers, Racer)
        self.ai = drivers = Drivers(scene, briefings, racers["mind"])
        self._direct = bound(
            "the race", step.direct, courses, samples, fleet.body_designs, bodies, asked, given,
            self._settings, drivers.skills, self._races, racers, drivers.orders, rows,
        )  # fmt: skip
        self._score = bound(
            "the scoring rule", _ENTRIES[race.mode.scoring], courses, self._settings, self._races,
            bodies, self.racers, rows,
        )  # fmt: skip
        self.before_tick: Callable[[], None] = partial(self._direct, step.BEFORE_TICK)
        self._placing = bodies["recovery"]["placing"].data
        self.incidents = racers["incidents"]  # by car and kind
        self._phase = np.asarray(self._races)["phase"].data
        self.parts = [bytes_of(self._races), bytes_of(self.racers)]
        self.referee: Referee | None = None
        if race.mode.games:
            self._add_games(scene, (self._settings, self._races, racers), (rows, object_rows))

    def _add_games(self, scene: Scene, race: tuple[Any, ...], rows: tuple[Any, ...]) -> None:
        """Only a mode that has games loads their code, or that of the objects."""
        from sim.race.games.referee import Referee

        self.referee = referee = Referee(self.spec.mode, scene, self.ai, race, rows)
        direct = self.before_tick

        def before_tick() -> None:
            direct()
            referee.tick()

        self.before_tick = before_tick
        self.parts += referee.parts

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

    def end_session(self) -> bool:
        """End practice or qualifying between frames, and return whether there was one to end."""
        race = self._races[0]
        if race.session == RACE or race.phase >= OFFICIATING:
            return False
        race.phase, race.phase_frames = OFFICIATING, 0
        race.sessions_skipped += 1
        self.report()
        return True

    def autopilot(self, car_index: int) -> Controls:
        """Return what the AI would do with a human's car in the next frame."""
        return self.ai.wish(car_index)

    def after_frame(self) -> bool:
        """Return whether a vehicle is to be moved."""
        referee = self.referee
        self._direct(step.WATCH)
        if referee:
            referee.judge()
        self._score(scoring.SCORE)
        self._direct(step.PLAN)
        if referee:
            referee.plan()
        self.ai.think(self._drifts)
        if referee:
            referee.drive()
        self.report(step.HOLD)
        return any(self._placing)

    def report(self, stage: int = step.REPORT) -> None:
        self._direct(stage)
        self._score(scoring.REPORT)
        if self.referee:
            self.referee.show()

    def note_pause(self) -> None:
        self.racers.tow_s[:] = 0.0

    def index_ranges(self) -> Ranges:
        """Return the figures that index an array, or that the solver takes on trust."""
        racers, slots = self.racers, np.arange(len(self.racers))
        return [
            (self._races.phase, 0, ABORTED),
            (self._races.marks, 0, 1 << 40),
            (np.sort(racers.slot), slots, slots),
            (racers.status, 0, len(STATUSES) - 1),
            (racers.last_incident, 0, len(INCIDENTS) - 1),
            (racers.number, slots, slots),
            (self._races.session, RACE, QUALIFYING),
            (racers.tally.team, 0, 1),
            *self.ai.index_ranges(),
            *(self.referee.index_ranges() if self.referee else ()),
        ]
