"""Cars on a track, advanced in ticks of 1/480 s. The same controls always give the same bits."""

import hashlib
import struct
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from sim.channels import CAR_DTYPE, TICKS_PER_FRAME
from sim.compiler.build import solver
from sim.compiler.kernel import records
from sim.compiler.views import INPUTS, bytes_of, fields_of
from sim.controls import MAX_GEARS, NO_LEVER, Controls, quantise_pedal, quantise_steer
from sim.formats.schema import Spec
from sim.formats.text import FileError
from sim.race.control import RaceControl
from sim.spec import Entry, WorldSpec
from sim.track.course import course_records, sample_records
from sim.track.road import build_road
from sim.vehicles.car import engine, gearbox, upkeep
from sim.vehicles.car.advice import advise
from sim.vehicles.car.design import design_car
from sim.vehicles.car.limits import reference_torque_nm
from sim.vehicles.car.settings import STOPPED_MPS, Advice, CarDesign
from sim.vehicles.car.spec import Tune
from sim.vehicles.car.state import CarState, SolverInputs
from sim.vehicles.car.tuning import with_tune

GRID_GAP_M = 1.0  # from the first car's nose to the line
GRID_PITCH_M = 4.5  # from one car to the next, which stands on the other side
GRID_OFFSET_M = 2.5


class ColumnForces(NamedTuple):
    """What one tick sends up the steering column. Torques are at the rim, positive to the left."""

    tyre_nm: float
    parking_nm: float
    road_nm: float
    impact_nm: float
    yaw_acceleration_rad_s2: float
    rear_slip_rad: float  # the rear axle's travel from its heading: steer this way to catch a slide
    speed_mps: float


_FEEL = struct.Struct(f"{len(ColumnForces._fields)}d")


class Retune(Spec, frozen=True):
    """A command that a log records, and a replay passes to `World.retune` before the same frame."""

    car_index: int
    tune: Tune
    whole_model: bool = False  # every car with the same name


class Refused(ValueError):
    """The world cannot do that now, and is unchanged."""


def warm_up() -> None:
    """Compile or load the solver. A `World` does so when built, so no tick ever compiles."""
    solver()


class World:
    def __init__(self, spec: WorldSpec) -> None:
        count = len(spec.entries)
        self.spec = spec
        self.road = build_road(spec.track)
        self.entries = list(spec.entries)  # with the tunes now in force
        self.cars: NDArray[np.void] = np.zeros(count, CAR_DTYPE)
        self.designs = records(CarDesign, count)
        self.states = records(CarState, count)
        self._advice = records(Advice, count * len(self.road.x_m)).reshape(count, -1)
        self._inputs = np.asarray(records(SolverInputs, count))
        self._steer_rad: Any = self._inputs["steer_rad"].data
        self._feels = np.zeros((count, len(ColumnForces._fields)))
        self._state_bytes, self._input_bytes = bytes_of(self.states), bytes_of(self._inputs)
        self._feel_bytes, self._ticks = bytes_of(self._feels), 0
        self._tunes = b""  # as a snapshot holds them
        self.car_bytes = bytes_of(self.cars)
        self.driver = fields_of(self.cars)  # the first car's channels
        courses = course_records(spec)
        for index, entry in enumerate(spec.entries):
            self._fit(index, entry)
            self._line_up(index, courses[0].air_c)
        samples = sample_records(spec.track, self.designs)
        arrays = (courses, samples, self.designs, self._advice, self._inputs, self.states)
        self._arrays = (*map(np.asarray, arrays), self._feels, self.cars)
        self._advance = solver()
        self.race = RaceControl(spec, spec.race, self._arrays) if spec.race else None
        if self.race:
            self._arrays = (*self._arrays[:4], self.race.given, *self._arrays[5:])
        self._refresh()

    @property
    def frame(self) -> int:
        """The count of finished frames."""
        return self._ticks // TICKS_PER_FRAME

    def set_controls(self, car_index: int, controls: Controls) -> None:
        """Set the controls that the next frame begins with. They hold until they are set again."""
        gear = controls.gear
        INPUTS.pack_into(
            self._input_bytes,
            car_index * INPUTS.size,
            quantise_steer(controls.steer_rad),
            quantise_pedal(controls.throttle),
            quantise_pedal(controls.brake),
            quantise_pedal(controls.clutch),
            quantise_pedal(controls.handbrake),
            bool(controls.shift_up),
            bool(controls.shift_down),
            NO_LEVER if gear is None else (int(gear) if -1 <= gear <= MAX_GEARS else 0),
            bool(controls.nitrous),
            bool(controls.starter),
            bool(controls.reset),
        )

    def set_steer(self, car_index: int, steer_rad: float) -> float:
        """Set the rim's angle for the next tick, and return it as quantised, for the log."""
        self._steer_rad[car_index] = steer_rad = quantise_steer(steer_rad)
        return steer_rad

    def tick(self) -> None:
        if self.race:
            self.race.before_tick()
        self._advance(*self._arrays, 1)
        self._ticks += 1
        if self.race and self._ticks % TICKS_PER_FRAME == 0 and self.race.after_frame():
            self._refresh()  # A snapshot must not hold a placing, which a restore carries out.

    def step(self) -> None:
        """Run to the end of the frame."""
        ticks = TICKS_PER_FRAME - self._ticks % TICKS_PER_FRAME
        if self.race:
            for _ in range(ticks):
                self.tick()
            return
        self._advance(*self._arrays, ticks)
        self._ticks += ticks

    def feel(self, car_index: int) -> ColumnForces:
        return ColumnForces._make(_FEEL.unpack_from(self._feel_bytes, car_index * _FEEL.size))

    def lock_rad(self, car_index: int) -> float:
        return self.entries[car_index].car.lock_rad

    def reference_torque_nm(self, car_index: int) -> float:
        """Return about the peak of `tyre_nm` on dry asphalt, for scaling to a wheel."""
        return reference_torque_nm(design_car(self.entries[car_index], "clear"))

    def place(
        self,
        car_index: int,
        station_m: float,
        offset_m: float = 0.0,
        *,
        speed_mps: float = 0.0,
        heading_rad: float = 0.0,
        height_m: float = 0.0,
        roll_rad: float = 0.0,
    ) -> None:
        """Put a car down, rolling in a fitting gear. Heading is from the track's direction."""
        pose = (station_m, offset_m, heading_rad, height_m, roll_rad, speed_mps)
        if not all(abs(value) < 1e6 for value in pose):
            raise Refused(f"A car cannot be placed at {pose}. Give finite figures.")
        state = self.states[car_index]
        state.recovery.target, state.recovery.placing, state.lap.valid = pose, 1, 0
        self._refresh()

    def retune(self, change: Retune) -> None:
        """Change a tune between frames, or raise `Refused` if a car that it touches is moving."""
        name = self.entries[change.car_index].car.name
        same_model = [index for index, entry in enumerate(self.entries) if entry.car.name == name]
        indices = same_model if change.whole_model else [change.car_index]
        if any(self.states[index].body.speed_mps > STOPPED_MPS for index in indices):
            raise Refused(f"A tune changes only at {STOPPED_MPS} m/s or less. Stop the car first.")
        try:
            entries = [self._tuned(index, change.tune) for index in indices]
        except ValueError as error:
            raise Refused(f"That tune does not fit {error}") from None
        for index, entry in zip(indices, entries, strict=True):
            self._fit(index, entry)
            self.states[index].tunes += 1
        self._refresh()

    def note_pause(self) -> None:
        """Call between frames when the drive has been paused, in a replay too: it ends any tow."""
        self.states.engine.tow_offered[:] = 0.0
        if self.race:
            self.race.note_pause()

    def snapshot(self) -> bytes:
        """Return all that can change: the cars' states, the race's, then any tunes that have."""
        return b"".join((self._state_bytes, *(self.race.parts if self.race else ()), self._tunes))

    def restore(self, snapshot: bytes) -> None:
        """Go back to a snapshot of a world with the same spec."""
        try:
            tunes = self.tunes_in(snapshot)
            states: Any = np.frombuffer(snapshot, self.states.dtype, len(self.entries))
            self._check_indices(states.view(np.recarray))
            pairs = zip(range(len(self.entries)), tunes, strict=True)
            entries = [self._tuned(index, tune) for index, tune in pairs]
            if self.race:
                self.race.restore(snapshot[self.states.nbytes :])
        except ValueError as error:
            raise FileError(f"This is no snapshot of this world: {error}.") from None
        for index, entry in enumerate(entries):
            if entry != self.entries[index]:
                self._fit(index, entry)
        self.states[:] = states
        self._inputs[:] = states["inputs"]
        self._ticks = int(states["ticks"][0])
        self._refresh()

    def tunes_in(self, snapshot: bytes) -> list[Tune]:
        size = self.states.nbytes + (self.race.size if self.race else 0)
        tunes = msgspec.msgpack.decode(snapshot[size:], type=list[Tune])
        return tunes or [entry.car.tune for entry in self.spec.entries]

    def state_hash(self) -> str:
        return hashlib.sha256(self.snapshot()).hexdigest()[:16]

    def _is_retuned(self) -> bool:
        return any(
            a is not b and a != b for a, b in zip(self.entries, self.spec.entries, strict=True)
        )

    def _check_indices(self, states: Any) -> None:
        """The solver checks no bounds, so a damaged file must not reach it."""
        grounds = (states.body.ground, states.wheels.ground)
        last_sample = len(self.road.x_m) - (1 if self.road.closed else 2)
        ranges = [
            *((ground.sample, 0, last_sample) for ground in grounds),
            *((ground.surface, 0, self.designs.grip.shape[1] - 1) for ground in grounds),
            (states.driveline.gear, -1, self.designs.driveline.top_gear),
            (states.damage.tier, 0, self.designs.damage.power_loss.shape[1] - 1),
            (states.ticks, max(states.ticks[0], 0), states.ticks[0]),
            (states.lap.gates, 0, 1 << 40),
            (states.lap.progress_m, -1e12, (states.lap.gates + 2.0) * self.road.length_m),
            (states.lap.station_m, -1e6, 1e7),
        ]
        if not all(np.all((low <= values) & (values <= high)) for values, low, high in ranges):
            raise ValueError("a value is out of range")

    def _tuned(self, index: int, tune: Tune) -> Entry:
        entry = self.spec.entries[index]
        if tune == entry.car.tune:
            return entry
        return msgspec.structs.replace(entry, car=with_tune(entry.car, tune))

    def _fit(self, index: int, entry: Entry) -> None:
        self.entries[index] = entry
        self.designs[index] = design = design_car(entry, self.spec.weather)
        advise(self._advice[index], self.spec.track, design)
        tunes = [each.car.tune for each in self.entries] if self._is_retuned() else []
        self._tunes = msgspec.msgpack.encode(tunes)

    def _line_up(self, index: int, air_c: float) -> None:
        """Stand a car on the grid, warm, just before the line."""
        state, design, road = self.states[index], self.designs[index], self.road
        pitch_m = max(GRID_PITCH_M, *(0.6 * each.car.body.length_m for each in self.entries))
        station_m = -GRID_GAP_M - design.hull_m[0].x - index * pitch_m
        room_m = 0.5 * road.length_m if road.closed else -road.station_m[0]
        if -station_m - design.hull_m[2].x > room_m:
            raise FileError(
                f"{self.spec.track.name} has room on its grid for {index} cars like these. "
                "Enter fewer, or raise the track's lead_in_m."
            )
        at = road.sample_at(station_m)
        offset_m = min(GRID_OFFSET_M, 0.5 * road.left_m[at], 0.5 * road.right_m[at])
        state.recovery.target.station_m = state.lap.station_m = state.lap.progress_m = station_m
        state.recovery.target.offset_m = (-offset_m if index % 2 else offset_m) * (
            len(self.cars) > 1
        )
        state.recovery.placing = state.engine.running = state.lap.valid = 1
        state.engine.temperature_c, state.engine.power_scale = engine.WARM_C, 1.0
        state.driveline.since_tap_s = gearbox.DOUBLE_TAP_S
        state.driveline.since_shift_s = gearbox.SHIFTS_APART_S
        for wheel in state.wheels:
            wheel.steer_cos, wheel.brake_temperature_c = 1.0, air_c
        upkeep.fit_new_tyres(design, state)
        self.set_controls(index, Controls())
        state.inputs = self._inputs[index]

    def _refresh(self) -> None:
        self._advance(*self._arrays, 0)
        if self.race:
            self.race.report()
