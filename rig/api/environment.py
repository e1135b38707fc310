"""A `Simulation` as a Gymnasium environment. Importing it needs Gymnasium."""

import math
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from rig.api.simulation import Simulation
from rig.scripting.state import State
from sim.controls import Controls
from sim.track.road import Road

Floats = NDArray[np.float32]
AHEAD_M = np.array([0.0, 10.0, 20.0, 35.0, 50.0, 75.0, 100.0, 150.0])
MOST_OBSERVED = 5.0
STUCK_S, HEADWAY_M = 10.0, 5.0


class DrivingEnv(gymnasium.Env[Floats, Floats]):
    """See `rig.make_env`. `simulation` is the one underneath, for its autopilot or its log."""

    _progress_m: float
    _laps: int
    _furthest: tuple[float, float]  # metres made good, and when

    def __init__(
        self, simulation: Simulation, road: Road, lock_rad: float, frames: int, random_start: bool
    ) -> None:
        self.simulation = simulation
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (2,), np.float32)
        size = 6 + len(AHEAD_M)
        self.observation_space = gymnasium.spaces.Box(
            -MOST_OBSERVED, MOST_OBSERVED, (size,), np.float32
        )
        self._road, self._lock_rad = road, lock_rad
        self._frames, self._random_start = frames, random_start
        self._on_the_grid = simulation.snapshot()
        self._begin(simulation.state)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """`options` are the arguments of `Simulation.place`."""
        super().reset(seed=seed)
        self.simulation.restore(self._on_the_grid)
        if options:
            self.simulation.place(**options)
        elif self._random_start:
            self.simulation.place(self.np_random.uniform(0.0, 0.9 * self._road.length_m))
        state = self._begin(self.simulation.state)
        return self._observe(state), _info(state)

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        figures = np.asarray(action, float)
        if figures.shape != (2,) or not np.isfinite(figures).all():
            raise ValueError(f"The action is {action!r:.60}. Give two numbers: steering and pedal.")
        steer, pedal = figures.clip(-1.0, 1.0).tolist()
        controls = Controls(steer * self._lock_rad, max(pedal, 0.0), max(-pedal, 0.0))
        for _ in range(self._frames):
            state = self.simulation.step(controls)
        reward, self._progress_m = state.progress_m - self._progress_m, state.progress_m
        if state.progress_m > self._furthest[0] + HEADWAY_M:
            self._furthest = (state.progress_m, state.time_s)
        is_over = state.wheels_off == 4 or state.retired or state.laps_done > self._laps
        is_stuck = state.time_s > self._furthest[1] + STUCK_S
        return self._observe(state), reward, bool(is_over), is_stuck, _info(state)

    def close(self) -> None:
        self.simulation.close()

    def _begin(self, state: State) -> State:
        self._progress_m, self._laps = state.progress_m, state.laps_done
        self._furthest = (state.progress_m, state.time_s)
        return state

    def _observe(self, state: State) -> Floats:
        road = self._road
        ahead = [road.sample_at(state.station_m + distance_m) for distance_m in AHEAD_M]
        at = ahead[0]
        edge_m = road.left_m[at] if state.offset_m > 0.0 else road.right_m[at]
        along_rad = math.atan2(-road.normal_x[at], road.normal_y[at])
        figures = (
            state.velocity_mps[0] / 50.0,
            state.velocity_mps[1] / 10.0,
            state.yaw_rate_rad_s,
            state.offset_m / edge_m,
            math.remainder(state.yaw_rad - along_rad, math.tau),
            state.steer_rad / self._lock_rad,
            *(50.0 * road.curvature_per_m[ahead]),
        )
        return np.array(figures, np.float32).clip(-MOST_OBSERVED, MOST_OBSERVED)


def _info(state: State) -> dict[str, Any]:
    names = ("time_s", "station_m", "speed_mps", "last_lap_s", "last_lap_valid", "wheels_off")
    return {name: state[name] for name in names}
