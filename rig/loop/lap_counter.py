"""Counts the driver's laps, to know when the drive is over. The supervisor keeps their times."""

from sim.world import World


class LapCounter:
    def __init__(self, world: World, laps_to_drive: int | None, vehicle_index: int = 0) -> None:
        self.has_changed = False  # in the last frame
        self._laps_to_drive = laps_to_drive if world.road.closed else 1
        self._driver, self._race = world.channels(vehicle_index), world.race
        self._done = self._laps_before = 0  # Those before are in the log that was taken over.

    @property
    def is_over(self) -> bool:
        if self._race and self._race.phase == "results":
            return True
        if self._race and (self._race.spec.laps or self._race.spec.mode.games):
            return False
        laps = self._laps_to_drive
        has_finished = laps is not None and self._done - self._laps_before >= laps
        return has_finished or bool(self._driver["retired"][0])

    def rewind(self, taken_over: bool) -> None:
        if taken_over:
            self._laps_before = 0 if self._race else self._driver["laps_done"][0]
            self._done = -1  # so that this frame counts as a change

    def follow(self) -> None:
        done = self._driver["laps_done"][0]
        self.has_changed, self._done = done != self._done, done
