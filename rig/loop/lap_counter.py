"""The driver's laps and everyone's standing, followed from frame to frame."""

from rig.protocol.drive_config import LapTime, Result
from sim.channels import INCIDENTS, STATUSES
from sim.race.control import RaceControl
from sim.world import World


class LapCounter:
    def __init__(self, world: World, laps_to_drive: int | None) -> None:
        self.laps: list[LapTime] = []
        self._laps_before, self._distance_before_m = 0, 0.0  # in the log that was taken over
        self._cars, self._laps_to_drive = world.cars, laps_to_drive if world.road.closed else 1
        self._laps_done, self._driver = world.cars["laps_done"].data, world.channels(0)
        self._race = world.race
        self._names = [entry.car.name for entry in world.entries]

    @property
    def resets(self) -> int:
        return int(self._driver["resets"][0])

    @property
    def first_lap(self) -> int:
        return self._laps_before + 1

    @property
    def distance_m(self) -> float:
        return float(self._driver["distance_m"][0]) - self._distance_before_m

    @property
    def placings(self) -> tuple[int, int]:
        """Changes whenever the driver's car is picked up and put down."""
        return self.resets, self._driver["race_round"][0] or 1

    @property
    def is_over(self) -> bool:
        if self._race and self._race.phase == "results":
            return True
        has_own_end = self._race is not None and self._race.spec.laps > 0
        return not has_own_end and (self._has_finished(0) or self.retired)

    @property
    def retired(self) -> bool:
        return bool(self._driver["retired"][0])

    def rewind(self, taken_over: bool) -> None:
        """Follow the world to a restored state: laps that it has not done yet are forgotten."""
        if taken_over:
            self._distance_before_m = self.distance_m
        done = int(self._laps_done[0])
        del self.laps[max(done - self._laps_before, 0) :]
        self._laps_before = done - len(self.laps)

    def follow(self) -> None:
        if self._laps_done[0] > self._laps_before + len(self.laps):
            car = self._cars[0]
            self.laps.append(LapTime(float(car["last_lap_s"]), bool(car["last_lap_valid"])))

    def results(self) -> tuple[Result, ...]:
        if self._race:
            return self._race_results(self._race)
        along = list(zip(self._laps_done.tolist(), self._cars["station_m"].tolist(), strict=True))
        return tuple(
            Result(1 + sum(other > own for other in along), self._has_finished(car))
            for car, own in enumerate(along)
        )

    def _race_results(self, race: RaceControl) -> tuple[Result, ...]:
        columns = ("position", "race_status", "score", "best_lap_s", "penalty_s")
        rows = zip(
            *(self._cars[name].tolist() for name in columns), race.incidents.tolist(), strict=True
        )
        results = []
        for car, (position, number, score, best_s, penalty_s, counts) in enumerate(rows):
            drove_its_laps = not race.spec.laps and self._has_finished(car)
            status = "finished" if drove_its_laps else STATUSES[number]
            incidents = {
                kind: count for kind, count in zip(INCIDENTS, counts, strict=True) if count
            }
            who = (race.spec.drivers[car].name, self._names[car])
            results.append(
                Result(
                    position,
                    status == "finished",
                    *who,
                    status,
                    score,
                    best_s,
                    penalty_s,
                    incidents,
                )
            )
        return tuple(results)

    def _has_finished(self, car: int) -> bool:
        done = int(self._laps_done[car]) - (0 if self._race else self._laps_before)
        return self._laps_to_drive is not None and done >= self._laps_to_drive
