"""Vehicles on a track, in ticks of 1/480 s. The same controls always give the same bits."""

import hashlib
import struct
from typing import Any, NamedTuple

import msgspec
import numpy as np

from sim.ai.drivers import Scene
from sim.changing_weather import ChangingWeather
from sim.channels import FRAME_HZ, MAX_CARS, MAX_OBJECTS, SURFACES, TICKS_PER_FRAME
from sim.compiler.kernel import records
from sim.compiler.views import bytes_of, fields_of
from sim.controls import (
    MAX_GEARS,
    NO_LEVER,
    Controls,
    controls_from,
    quantise_pedal,
    quantise_steer,
)
from sim.formats.text import FileError
from sim.frame_input import Adjust, EndSession, FrameInput, Pause, Place, Retune, WorldCommand
from sim.frame_tables import blank_tables, object_rows
from sim.physics.state import INPUTS, STOPPED_MPS, Pose, SolverInputs
from sim.race.control import RaceControl
from sim.spec import Entry, WorldSpec
from sim.track.course import course_records, sample_records
from sim.track.road import build_road
from sim.vehicles.driving import Advice
from sim.vehicles.fleet import Fleet, bound, in_turn
from sim.vehicles.parts.spec import Tune
from sim.vehicles.parts.tuning import with_tune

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
    locking: float = 0.0  # how far the worst tyre is into a skid, from 0 to 1
    spinning: float = 0.0  # and into wheelspin
    abs_withheld: float = 0.0  # the share of the brake that ABS holds back
    slack: float = 0.0  # 1 while a crash or a fall leaves nothing but the impact


_FORCES = struct.Struct(f"{len(ColumnForces._fields)}d")


class Refused(ValueError):
    """The world cannot do that now, and is unchanged."""


class World:
    """Building one compiles or loads all the code that it needs, so no tick ever compiles.

    `advance` takes a frame's input whole. A live loop gives it in parts instead: `obey` and
    `set_controls`, then `set_steer` and `tick` eight times. `last_input` returns it either way.
    """

    def __init__(self, spec: WorldSpec) -> None:
        count = len(spec.entries)
        self.spec, self.humans = spec, spec.humans
        self.road = build_road(spec.track)
        self.entries = list(spec.entries)  # with the tunes now in force
        self.frame_bytes, self.cars, self.objects = blank_tables(count, object_rows(spec))
        self.fleet = fleet = Fleet(spec.entries)
        # As the first vehicle's kind has them. For any other kind, use only a body's fields.
        self.designs, self.states = (
            fleet.designs_as(fleet.kinds[0]),
            fleet.states_as(fleet.kinds[0]),
        )
        self._advice = records(Advice, count * len(self.road.x_m)).reshape(count, -1)
        self._inputs = np.asarray(records(SolverInputs, count))
        self._steer_rad: Any = self._inputs["steer_rad"].data
        forces = np.zeros((count, len(ColumnForces._fields)))
        self._input_bytes, self._force_bytes = bytes_of(self._inputs), bytes_of(forces)
        self.frame = 0  # the count of finished frames
        self.feel_age_s = 0.0  # of what `feel` returns, where that comes from elsewhere
        self._tunes = b""  # as a snapshot holds them
        self._taken: list[bytes] = []  # every car's inputs at each tick of the frame under way
        self._commands: list[WorldCommand] = []
        self._last: tuple[list[bytes], list[WorldCommand]] | None = None
        courses = course_records(spec.track, spec.weather, spec.seed)
        self._weather = ChangingWeather(spec, fleet, self._advice, courses, self.cars)
        for index, entry in enumerate(spec.entries):
            self._fit(index, entry)
            self._line_up(index, courses[0].air_c)
        samples = sample_records(spec.track, bool(spec.race or self.designs.needs_line.any()))
        self.scene = Scene(spec.track, spec.weathers, courses, samples, fleet)
        self._parts, self.race = [fleet.state_bytes], None
        given = self._inputs.copy() if spec.race else self._inputs
        solvers = [
            bound(
                "the solver", kind.advance, courses, samples, designs, self._advice[rows],
                given[rows], states, forces[rows], self.cars[rows],
            )
            for kind, rows, designs, states in fleet.batches
        ]  # fmt: skip
        self._advance = in_turn(solvers)
        if spec.race:
            arrays = (self._inputs, given, self.cars, self.objects)
            self.race = RaceControl(spec.race, spec.entries, self.scene, arrays)
            self._parts += self.race.parts
        self._refresh()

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
            bool(controls.fire),
            bool(controls.next_item),
        )

    def set_steer(self, car_index: int, steer_rad: float) -> float:
        """Set the rim's angle for the next tick, and return it as quantised, for the log."""
        self._steer_rad[car_index] = steer_rad = quantise_steer(steer_rad)
        return steer_rad

    def tick(self) -> None:
        if self.race:
            self.race.before_tick()
        self._advance(1)
        self._taken.append(self._input_bytes.tobytes())
        if len(self._taken) == TICKS_PER_FRAME:
            self._end_frame()

    def step(self) -> None:
        """Run to the end of the frame."""
        ticks = TICKS_PER_FRAME - len(self._taken)
        if self.race:
            for _ in range(ticks):
                self.tick()
            return
        self._advance(ticks)
        self._taken += [self._input_bytes.tobytes()] * ticks
        self._end_frame()

    def advance(self, frame: FrameInput) -> None:
        """Run a whole frame. If a command is refused, those before it stand and no tick runs."""
        humans, steering = self.humans, frame.tick_steer_rad
        shapes: tuple[list[int], ...] = ([], [TICKS_PER_FRAME] * len(humans))
        if self._taken or len(frame.controls) != len(humans) or [*map(len, steering)] not in shapes:
            raise Refused(f"A frame is taken whole, with the controls of {len(humans)} humans.")
        for command in frame.commands:
            self.obey(command)
        for index, controls in zip(humans, frame.controls, strict=True):
            self.set_controls(index, controls)
        if not steering:
            self.step()
        elif len(humans) == 1:  # A replay's check spends its time here.
            index, steer_rad, tick = humans[0], self._steer_rad, self.tick
            for angle_rad in steering[0]:
                steer_rad[index] = quantise_steer(angle_rad)
                tick()
        else:
            for angles_rad in zip(*steering, strict=True):
                for index, angle_rad in zip(humans, angles_rad, strict=True):
                    self.set_steer(index, angle_rad)
                self.tick()

    def last_input(self) -> FrameInput:
        """Return what the last frame took, quantised, whether it came whole or tick by tick."""
        if self._last is None:
            raise Refused("No frame has ended since the world was built or restored.")
        taken, commands = self._last
        rows = [[INPUTS.unpack_from(each, n * INPUTS.size) for each in taken] for n in self.humans]
        return FrameInput(
            tuple(controls_from(*ticks[0]) for ticks in rows),
            tuple(tuple(tick[0] for tick in ticks) for ticks in rows),
            tuple(commands),
        )

    def channels(self, car_index: int) -> dict[str, Any]:
        """Return live views of one car's channels. A single value is at `[0]`."""
        return fields_of(self.cars, car_index)

    def feel(self, car_index: int) -> ColumnForces:
        return ColumnForces._make(_FORCES.unpack_from(self._force_bytes, car_index * _FORCES.size))

    def lock_rad(self, car_index: int) -> float:
        return self.entries[car_index].car.lock_rad

    def reference_torque_nm(self, car_index: int, on_track: bool = False) -> float:
        """Return about the peak of `tyre_nm` on dry asphalt, for scaling to a wheel.

        With `on_track`, this track's banking and the downforce in its corners count too.
        """
        kind = self.fleet.kinds[car_index]
        design = kind.design_of(self.entries[car_index], "clear")
        return kind.reference_torque_nm(design, self.road if on_track else None)

    def obey(self, command: WorldCommand) -> None:
        """Carry out a command at once, as part of the next frame's input, or raise `Refused`."""
        if self._taken:
            raise Refused("A command must come between frames.")
        match command:
            case Pause():
                self.states.tow_offered[:] = 0.0
                if self.race:
                    self.race.note_pause()
            case EndSession():
                if not (self.race and self.race.end_session()):
                    raise Refused("There is no practice or qualifying to end.")
            case Place() | Retune() | Adjust() if not 0 <= command.car_index < len(self.entries):
                raise Refused(f"There is no car {command.car_index}.")
            case Place():
                self._place(command)
            case Retune():
                self._retune(command)
            case Adjust():
                self._adjust(command)
        self._commands.append(command)

    def place(self, car_index: int, station_m: float, offset_m: float = 0.0, **pose: float) -> None:
        self.obey(Place(car_index, station_m, offset_m, **pose))

    def snapshot(self) -> bytes:
        """Return all that can change: the cars' states, the race's, then any tunes that have."""
        return b"".join((*self._parts, self._tunes))

    def restore(self, snapshot: bytes) -> None:
        """Go back to a snapshot of a world with the same spec."""
        before = self.snapshot()
        try:
            pairs = zip(range(len(self.entries)), self.tunes_in(snapshot), strict=True)
            entries = [self._tuned(index, tune) for index, tune in pairs]
            self._load(snapshot)
            self._check_indices()
        except ValueError as error:
            self._load(before)
            raise FileError(f"This is no snapshot of this world: {error}.") from None
        for index, entry in enumerate(entries):
            if entry != self.entries[index]:
                self._fit(index, entry)
        self._inputs[:] = self.states.inputs
        self.frame, ticks = divmod(int(self.states.ticks[0]), TICKS_PER_FRAME)
        self._last, self._taken, self._commands = None, [self._input_bytes.tobytes()] * ticks, []
        self._refresh()

    def tunes_in(self, snapshot: bytes) -> list[Tune]:
        size = sum(map(len, self._parts))
        tunes = msgspec.msgpack.decode(snapshot[size:], type=list[Tune])
        return tunes or [entry.car.tune for entry in self.spec.entries]

    def state_hash(self) -> str:
        return hashlib.sha256(self.snapshot()).hexdigest()[:16]

    def _end_frame(self) -> None:
        self.frame += 1
        self._last, self._taken, self._commands = (self._taken, self._commands), [], []
        if self.frame % FRAME_HZ == 0:
            self._weather.follow(self.frame)
        if self.race and self.race.after_frame():
            self._refresh()  # A snapshot must not hold a placing, which a restore carries out.

    def _place(self, place: Place) -> None:
        pose = tuple(getattr(place, name) for name in Pose.__annotations__)
        for name, value in zip(Pose.__annotations__, pose, strict=True):
            if not abs(value) < 1e6:
                raise Refused(f"{name} is {value:g}. Give a finite figure, under a million.")
        state = self.states[place.car_index]
        state.recovery.target, state.recovery.placing, state.lap.valid = pose, 1, 0
        self._refresh()

    def _retune(self, change: Retune) -> None:
        name = self.entries[change.car_index].car.name
        same_model = [index for index, entry in enumerate(self.entries) if entry.car.name == name]
        indices = same_model if change.whole_model else [change.car_index]
        if any(self.states[index].speed_mps > STOPPED_MPS for index in indices):
            raise Refused(f"A tune changes only at {STOPPED_MPS} m/s or less. Stop the car first.")
        try:
            entries = [self._tuned(index, change.tune) for index in indices]
        except ValueError as error:
            raise Refused(f"That tune does not fit {error}") from None
        for index, entry in zip(indices, entries, strict=True):
            self._fit(index, entry)
            self.states[index].tunes += 1
        self._refresh()

    def _adjust(self, change: Adjust) -> None:
        index, kind = change.car_index, self.fleet.kinds[change.car_index]
        if kind.adjust is None:
            raise Refused("This vehicle has no such dial.")
        design, state = self.fleet.designs_as(kind)[index], self.fleet.states_as(kind)[index]
        kind.adjust(design, state, change.setting, change.steps)
        self._refresh()

    def _is_retuned(self) -> bool:
        return any(
            a is not b and a != b for a, b in zip(self.entries, self.spec.entries, strict=True)
        )

    def _load(self, snapshot: bytes) -> None:
        at = 0
        for part in self._parts:
            part[:] = snapshot[at : at + len(part)]
            at += len(part)

    def _check_indices(self) -> None:
        """The solver checks no bounds, so a damaged file must not reach it."""
        states, last_sample = self.states, len(self.road.x_m) - (1 if self.road.closed else 2)
        ranges = [
            *(
                each
                for batch in self.fleet.batches
                for each in batch.kind.index_ranges(batch.designs, batch.states, last_sample)
            ),
            *(self.race.index_ranges() if self.race else ()),
            (states.number, np.arange(len(states)), np.arange(len(states))),
            (states.damage.rammed_by, 0, MAX_CARS + MAX_OBJECTS),
            (states.ground.sample, 0, last_sample),
            (states.ground.surface, 0, len(SURFACES) - 1),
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
        self._weather.fit(index, entry)
        tunes = [each.car.tune for each in self.entries] if self._is_retuned() else []
        self._tunes = msgspec.msgpack.encode(tunes)

    def _line_up(self, index: int, air_c: float) -> None:
        """Stand a car on the grid, warm, just before the line."""
        kind, design, road = self.fleet.kinds[index], self.designs[index], self.road
        state = self.fleet.states_as(kind)[index]
        pitch_m = max(GRID_PITCH_M, *(0.6 * each.car.body.length_m for each in self.entries))
        station_m = -GRID_GAP_M - design.hull_m[0].x - index * pitch_m
        room_m = 0.5 * road.length_m if road.closed else -road.station_m[0]
        if -station_m - design.hull_m[2].x > room_m and not (
            self.spec.race and self.spec.track.arena
        ):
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
        state.recovery.placing = state.renewing = state.lap.valid = 1
        state.number = index
        kind.prepare(state, air_c)
        self.set_controls(index, Controls())
        state.inputs = self._inputs[index]

    def _refresh(self) -> None:
        self._weather.follow(self.frame)
        self._advance(0)
        if self.race:
            self.race.report()
