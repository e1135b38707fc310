"""The driver's laps and everyone's standing, derived from a drive's frames."""

from msgspec.structs import asdict

from rig.protocol.drive_config import LapTime, Progress, Result, ScoredProgress
from rig.protocol.frame import TAKEN_OVER, Frame, FrameLayout, plain
from rig.text.standings import class_position, outcome_of
from sim.channels import INCIDENTS, PHASES, SESSIONS, STATUSES
from sim.race.mode import RaceSpec
from sim.spec import WorldSpec


class Scoreboard:
    def __init__(self, world: WorldSpec, layout: FrameLayout, laps_to_drive: int | None) -> None:
        self._world, self._layout = world, layout
        self._laps_to_drive = laps_to_drive if world.track.closed else 1
        self._laps: list[LapTime] = []
        self._laps_before, self._distance_before_m = 0, 0.0  # in the log that was taken over

    def count_laps(self, message: bytes) -> None:
        """It needs a take-over's frame, and each one in which the count of laps changes."""
        frame = self._layout.decode(message)
        body = plain(frame.bodies[frame.own])
        if frame.rig["restored_from"] == TAKEN_OVER:
            self._laps_before, self._distance_before_m = body["laps_done"], body["distance_m"]
        count = body["laps_done"] - self._laps_before
        del self._laps[count:]  # A flashback undoes the laps that it goes back past.
        if count > len(self._laps):
            self._laps.append(LapTime(body["last_lap_s"], bool(body["last_lap_valid"])))

    def score(self, progress: Progress) -> ScoredProgress:
        frame, race = self._layout.decode(progress.frame), self._world.race
        own = frame.own_standing()
        return ScoredProgress(
            **asdict(progress),
            distance_m=own["distance_m"] - self._distance_before_m,
            laps=tuple(self._laps),
            first_lap=self._laps_before + 1,
            resets=own["resets"],
            results=self._race_results(race, frame, progress) if race else self._results(frame),
            outcomes=_outcomes(race, frame) if race and race.mode.games and not race.laps else (),
            own=frame.own,
            retired=bool(own["retired"]),
            mode=race.mode if race else None,
            phase=PHASES[own["phase"]] if race else None,
            session=SESSIONS[own["session"]],
        )

    def _results(self, frame: Frame) -> tuple[Result, ...]:
        along = frame.bodies[["laps_done", "station_m"]].tolist()
        return tuple(
            Result(
                1 + sum(other > own for other in along), self._is_enough(own[0] - self._laps_before)
            )
            for own in along
        )

    def _race_results(self, race: RaceSpec, frame: Frame, progress: Progress) -> tuple[Result, ...]:
        results = []
        for index, counts in enumerate(progress.incidents):
            row = plain(frame.bodies[index]) | plain(frame.rule[index])
            drove_its_laps = not race.laps and self._is_enough(row["laps_done"])
            status = "finished" if drove_its_laps else STATUSES[row["race_status"]]
            result = Result(
                position=row["position"],
                finished=status == "finished",
                driver=race.drivers[index].name,
                car=self._world.entries[index].car.name,
                status=status,
                score=row["score"],
                best_lap_s=row["best_lap_s"],
                penalty_s=row["penalty_s"],
                incidents={kind: n for kind, n in zip(INCIDENTS, counts, strict=True) if n},
                laps_down=row["laps_down"] or None,
                class_position=class_position(race, frame, index) or None,
                pit_stops=row["pit_stops"] or None,
            )
            results.append(result)
        return tuple(results)

    def _is_enough(self, laps: int) -> bool:
        return self._laps_to_drive is not None and laps >= self._laps_to_drive


def _outcomes(race: RaceSpec, frame: Frame) -> tuple[str, ...]:
    return tuple(
        outcome_of(race, number, STATUSES[row["race_status"]], plain(row))
        for number, row in enumerate(frame.rule)
    )
