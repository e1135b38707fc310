"""The solver for scripts: one car on one track, with no hardware and no clock."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sim.autopilot import Autopilot
from sim.channels import FRAME_HZ
from sim.controls import Controls
from sim.frame_input import FrameInput, Place
from sim.frame_tables import ROW_CHANNELS
from sim.options import world_spec
from sim.track.spec import DEFAULT_TRACK
from sim.vehicles.car.spec import DEFAULT_CAR
from sim.world import World

_NAMES = [channel.name for channel in ROW_CHANNELS]


class Simulation:
    """Takes the options of `rig drive`, and raises ValueError for a bad one.

    Saved tunes are left out, so that a script gives the same result for everyone.
    """

    def __init__(
        self,
        car: str | Path = DEFAULT_CAR,
        track: str | Path = DEFAULT_TRACK,
        *,
        handling: str | float = "simulation",
        weather: str = "clear",
        assists: str | Iterable[str] | None = None,
        tune: str | Path | Iterable[str | Path] = (),
        gearbox: str = "automatic",
        reverse: bool = False,
        seed: int = 1337,
    ) -> None:
        spec = world_spec(
            car,
            track,
            handling=str(handling),
            weather=weather,
            assists=assists,
            tune=[tune] if isinstance(tune, str | Path) else tune,
            gearbox=gearbox,
            reverse=reverse,
            seed=operator.index(seed),
            saved_tune=False,
        )
        self._world = World(spec)
        self._autopilot: Autopilot | None = None

    @property
    def state(self) -> "State":
        """The channels as they are now."""
        world = self._world
        return State(world.cars.copy()[0], world.frame / FRAME_HZ, world.feel(0).tyre_nm)

    def step(self, controls: Controls = Controls()) -> "State":  # noqa: B008
        """Advance one frame of 1/60 s, and return the new state."""
        self._world.advance(FrameInput((controls,)))
        return self.state

    def autopilot(self) -> Controls:
        """Return what the autopilot would do in the next frame."""
        self._autopilot = self._autopilot or Autopilot(self._world, 0)
        return self._autopilot.controls()

    def place(self, station_m: float, offset_m: float = 0.0, *, speed_mps: float = 0.0) -> None:
        """Put the car on the track, pointing along it. The lap under way no longer counts."""
        self._world.obey(Place(0, station_m, offset_m, speed_mps=speed_mps))

    def snapshot(self) -> bytes:
        return self._world.snapshot()

    def restore(self, snapshot: bytes) -> None:
        """Go back to a snapshot from this version, with the same car, track and options."""
        self._world.restore(snapshot)
        self._autopilot = None


class State(Mapping[str, Any]):
    """One frame's channels, as `state.speed_mps` or `state["speed_mps"]`."""

    def __init__(self, row: np.void, time_s: float, column_torque_nm: float) -> None:
        self._row = row
        self._more = {"time_s": time_s, "column_torque_nm": column_torque_nm}

    def __iter__(self) -> Iterator[str]:
        return iter([*self._more, *_NAMES])

    def __len__(self) -> int:
        return len(self._more) + len(_NAMES)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __contains__(self, name: object) -> bool:
        return name in self._more or name in _NAMES

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._more[name] if name in self._more else self._row[name].tolist()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self:
            raise AttributeError(f"there is no channel named {name!r}", name=name, obj=self)
        return self[name]

    def __repr__(self) -> str:
        return f"State({dict(self)})"
