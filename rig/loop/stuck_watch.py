"""Notices a car that gets no further, since nobody watches an unpaced drive to end it."""

from sim.channels import FRAME_HZ, PHASES, STATUSES
from sim.world import World

PATIENCE_S = 60  # longer than a pit stop with repairs, or several of the autopilot's resets
HEADWAY_M = 10.0


class StuckWatch:
    def __init__(self, world: World) -> None:
        self.verdict = ""  # says where, once the car is stuck
        self._car = world.channels(0)
        self._in_race = world.race is not None
        self._has_time_limit = bool(world.race and world.race.spec.mode.time_limit_s)
        self._furthest_m, self._frames = float("-inf"), 0

    def follow(self) -> None:
        """Call it after each frame in which the world moved."""
        car = self._car
        is_waiting = self._in_race and (
            PHASES[car["phase"][0]] not in ("racing", "final-lap", "finished")
            or STATUSES[car["race_status"][0]] != "running"
        )
        self._frames += 1
        if (
            is_waiting
            or self._has_time_limit
            or car["progress_m"][0] > self._furthest_m + HEADWAY_M
        ):
            self._furthest_m, self._frames = car["progress_m"][0], 0
        elif self._frames >= PATIENCE_S * FRAME_HZ:
            self.verdict = (
                f"the car is stuck {car['station_m'][0]:.0f} m along the track, at "
                f"x = {car['x_m'][0]:z.0f}, y = {car['y_m'][0]:z.0f}: it got no further in "
                f"{PATIENCE_S} s. Try another car or weather, or ease the track there"
            )
