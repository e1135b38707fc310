"""The solver for scripts: one car on one track, with no hardware and no clock."""

import os
import weakref
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, Self

import msgspec

from rig.api.arguments import new_log, text
from rig.api.simulation_log import SimulationLog
from rig.log.meta import meta_text
from rig.protocol.assist import check_marker, finite
from rig.scripting.dotted import dotted
from rig.scripting.state import State
from sim.autopilot import Autopilot
from sim.channels import FRAME_HZ
from sim.controls import Controls
from sim.formats.schema import content_hash
from sim.frame_input import FrameInput, Place
from sim.options import world_spec
from sim.spec import PHYSICS_VERSION, WorldSpec
from sim.track.spec import DEFAULT_TRACK
from sim.vehicles.car.spec import DEFAULT_CAR
from sim.world import World

NameOrFile = str | os.PathLike[str]
FASTEST_MPS, FASTEST_RAD_S = 200.0, 20.0


class _Snapshot(msgspec.Struct, array_like=True):
    made_for: str
    world: bytes
    autopilot: bytes


class Simulation:
    """Takes the options of `rig drive`, and raises ValueError for a bad one.

    Saved tunes are left out, so that a script gives the same result for everyone. `tune` may also
    be a dict of keys. With `log`, every step is recorded until `close`. It can be pickled and
    copied; the copy goes on from the same state, without a log.
    """

    _autopilot: Autopilot | None
    _log: SimulationLog | None

    def __init__(
        self,
        car: NameOrFile = DEFAULT_CAR,
        track: NameOrFile = DEFAULT_TRACK,
        *,
        handling: str | float | None = None,
        weather: str = "clear",
        assists: str | Iterable[str] | None = None,
        tune: NameOrFile | Iterable[NameOrFile] | Mapping[str, object] = (),
        gearbox: str = "automatic",
        reverse: bool = False,
        seed: int = 1337,
        log: NameOrFile | None = None,
        meta: Mapping[str, str] | None = None,
    ) -> None:
        if isinstance(car, Mapping) or isinstance(track, Mapping):
            raise ValueError(
                "A car or a track is given by its name or its file, and not as a dict. To change a "
                "car, give tune={...}, or start a file with `rig car show marlin`."
            )
        if not isinstance(seed, Integral):
            raise TypeError(f"seed is {seed!r:.40}. Give a whole number.")
        if isinstance(tune, Mapping):
            tune = [f"{key}={value}" for key, value in dotted(tune).items()]
        spec = world_spec(
            text("car", car),
            text("track", track),
            handling=None if handling is None else str(handling),
            weather=text("weather", weather),
            assists=None if assists is None else ",".join(_texts("assists", assists)),
            tune=_texts("tune", tune),
            gearbox=text("gearbox", gearbox),
            reverse=bool(reverse),
            seed=int(seed),
            saved_tune=False,
        )
        self._build(spec)
        meta_json = meta_text(meta or {})
        if log is not None:
            self._log = SimulationLog(new_log(log), self._world, meta_json)
            self._finish: Callable[[], object] = weakref.finalize(self, self._log.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[bytes, bytes]:
        return msgspec.msgpack.encode(self._world.spec), self.snapshot()

    def __setstate__(self, state: tuple[bytes, bytes]) -> None:
        self._build(msgspec.msgpack.decode(state[0], type=WorldSpec))
        self.restore(state[1])

    @property
    def state(self) -> State:
        """The channels as they are now."""
        world = self._world
        time_s, torque_nm = world.frame / FRAME_HZ, world.feel(0).tyre_nm
        return State(world.cars.copy()[0], time_s=time_s, column_torque_nm=torque_nm)

    def step(self, controls: Controls = Controls()) -> State:  # noqa: B008
        """Advance one frame of 1/60 s, and return the new state."""
        if not isinstance(controls, Controls):
            raise TypeError(f"controls is {controls!r:.40}. Give a rig.Controls.")
        try:
            self._world.advance(FrameInput((controls,)))
        except TypeError:
            raise TypeError(f"{controls!r:.200} holds a wrong value. Give numbers.") from None
        if self._log:
            self._log.add_frame()
        return self.state

    def autopilot(self) -> Controls:
        """Return what the autopilot would do in the next frame."""
        return self._pilot().controls()

    def place(
        self,
        station_m: float,
        offset_m: float = 0.0,
        speed_mps: float = 0.0,
        *,
        heading_rad: float = 0.0,
        yaw_rate_rad_s: float = 0.0,
        side_speed_mps: float = 0.0,
    ) -> None:
        """Put the car on the track. The lap under way no longer counts.

        `heading_rad` is from the track's direction. The speeds are along the car and to its left.
        """
        road = self._world.road
        first_m, last_m = (
            (-road.length_m, road.length_m) if road.closed else road.station_m[[0, -1]]
        )
        station_m = _within("station_m", station_m, first_m, last_m * (1 + 99 * road.closed))
        at = road.sample_at(station_m)
        place = Place(
            0,
            station_m,
            _within("offset_m", offset_m, -road.barrier_right_m[at], road.barrier_left_m[at]),
            heading_rad=finite("heading_rad", heading_rad),
            speed_mps=_within("speed_mps", speed_mps, -FASTEST_MPS, FASTEST_MPS),
            side_speed_mps=_within("side_speed_mps", side_speed_mps, -FASTEST_MPS, FASTEST_MPS),
            yaw_rate_rad_s=_within("yaw_rate_rad_s", yaw_rate_rad_s, -FASTEST_RAD_S, FASTEST_RAD_S),
        )
        self._world.obey(place)
        self._note_move()

    def mark(self, text: str = "") -> None:
        """Set a marker in the log, on the next step. Without a text it gets its number."""
        check_marker(text)
        if self._log:
            self._log.markers.add(text)

    def snapshot(self) -> bytes:
        """Return the exact state, the autopilot's included, for `restore`."""
        mind = bytes(self._autopilot.mind) if self._autopilot else b""
        return msgspec.msgpack.encode(_Snapshot(self._made_for, self._world.snapshot(), mind))

    def restore(self, snapshot: bytes) -> None:
        """Go back to a snapshot from this version, with the same car, track and options."""
        if not isinstance(snapshot, bytes | bytearray | memoryview):
            raise TypeError(f"snapshot is {snapshot!r:.40}. Give the bytes that snapshot() gave.")
        try:
            saved = msgspec.msgpack.decode(snapshot, type=_Snapshot)
        except msgspec.DecodeError:
            raise ValueError("This is no snapshot. Give the bytes that snapshot() gave.") from None
        if saved.made_for != self._made_for:
            raise ValueError(
                "This snapshot is of another car, track, set of options or version of rig. "
                "Restore it in a Simulation that was made as its own was."
            )
        self._world.restore(saved.world)
        if saved.autopilot or self._autopilot:
            mind = self._pilot().mind
            mind[:] = saved.autopilot or bytes(len(mind))
        self._note_move()

    def close(self) -> None:
        """Finish the log, if there is one. Later steps are not recorded."""
        if self._log:
            self._finish()
            self._log = None

    def _build(self, spec: WorldSpec) -> None:
        self._world = World(spec)
        self._made_for = content_hash((PHYSICS_VERSION, spec))
        self._autopilot = self._log = None

    def _pilot(self) -> Autopilot:
        self._autopilot = self._autopilot or Autopilot(self._world, 0)
        return self._autopilot

    def _note_move(self) -> None:
        if self._log:
            self._log.was_moved = True


def _texts(name: str, given: Any) -> list[str]:
    is_one = isinstance(given, str | os.PathLike) or not isinstance(given, Iterable)
    return [text(name, each) for each in ([given] if is_one else given)]


def _within(name: str, value: float, low: float, high: float) -> float:
    if not low <= finite(name, value) <= high:
        raise ValueError(f"{name} is {value:g}. Here it takes {low:.0f} to {high:.0f}.")
    return float(value)
