"""A world whose one vehicle is simulated by someone else. Track, laps and channels are ours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from numbers import Real
from typing import Any, Protocol, cast

import msgspec
import numpy as np

from sim.channels import FRAME_S, TICK_S, TICKS_PER_FRAME
from sim.compiler.build import compile_entry, signature_of
from sim.compiler.kernel import records
from sim.compiler.views import bytes_of
from sim.controls import MAX_GEARS, Controls, controls_from
from sim.frame_input import Pause, Place, WorldCommand
from sim.maths import RAD_S_PER_RPM
from sim.physics import laps, recovery
from sim.physics.body import to_world
from sim.physics.ground import locate
from sim.physics.state import INPUTS, SolverInputs
from sim.physics.vector import get, length, put
from sim.spec import WorldSpec
from sim.track.course import Course, Samples
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.spec import CarSpec
from sim.vehicles.car.state import CarState
from sim.world import ColumnForces, Refused, World

MOST_FIGURE = 1e7
FEEL_BUILDS_BY_MPS = 3.0  # Many tyre models give wild forces near rest.
PNEUMATIC_SHARE = 0.6  # of a tyre's trail at rest, as it is in a middling corner


@dataclass(frozen=True, kw_only=True)
class VehicleState:
    """Where an outside vehicle is, and what it sends up the column.

    Axes follow ISO 8855: x forward, y left, z up, and angles and torques positive to the left.
    Give `column_torque_nm`, at the rim, or else `front_side_force_n`, of both front tyres.
    Without `z_m`, `pitch_rad` and `roll_rad`, the vehicle follows the ground.
    """

    x_m: float
    y_m: float
    yaw_rad: float
    forward_mps: float
    left_mps: float = 0.0
    yaw_rate_rad_s: float = 0.0
    engine_rpm: float = 0.0
    gear: int = 1
    column_torque_nm: float | None = None
    front_side_force_n: float | None = None
    z_m: float | None = None  # of the centre of mass
    pitch_rad: float | None = None
    roll_rad: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is None and field.default is None:
                continue
            if not isinstance(value, Real):
                raise TypeError(f"{field.name} is {value!r:.40}. Give a number.")
            if not abs(float(value)) < MOST_FIGURE:
                raise ValueError(f"{field.name} is {value}. Give a finite number under 1e7.")
            plain = float(value)
            object.__setattr__(self, field.name, round(plain) if field.name == "gear" else plain)


class VehicleReport(msgspec.Struct, frozen=True, array_like=True):
    tick: int  # that it has been stepped to
    state: VehicleState
    absolute_pose: bool  # on the track's axes, and not from wherever it began


class Exchange(Protocol):
    failure: str

    def exchange(self, tick: int, controls: Controls) -> VehicleReport | None: ...


class OutsidePose:
    """A `VehicleState` on the track's axes. What it leaves out is not a number."""

    x_m: float
    y_m: float
    yaw_rad: float
    forward_mps: float
    left_mps: float
    yaw_rate_rad_s: float
    engine_rpm: float
    gear: float
    z_m: float
    pitch_rad: float
    roll_rad: float


def follow(
    courses: Sequence[Course],
    road: Samples,
    designs: Sequence[CarDesign],
    inputs: Sequence[SolverInputs],
    states: Sequence[CarState],
    poses: Sequence[OutsidePose],
    ticks: int,
) -> None:
    """End a frame with the car put where the outside vehicle is."""
    course, car, state, pose = courses[0], designs[0], states[0], poses[0]
    state.ticks += ticks
    state.inputs, before_mps = inputs[0], get(state.local_mps)
    locate(course, road, state.ground, pose.x_m, pose.y_m)
    pitch_rad, roll_rad = recovery.ground_tilt_rad(state.ground, pose.yaw_rad)
    z_m = state.ground.height_m + car.height_m / state.ground.normal.z
    put(state.position_m, (pose.x_m, pose.y_m, z_m if math.isnan(pose.z_m) else pose.z_m))
    recovery.orient(
        state,
        pose.yaw_rad,
        pitch_rad if math.isnan(pose.pitch_rad) else pose.pitch_rad,
        roll_rad if math.isnan(pose.roll_rad) else pose.roll_rad,
    )
    put(state.local_mps, (pose.forward_mps, pose.left_mps, 0.0))
    put(state.velocity_mps, to_world(state, get(state.local_mps)))
    state.speed_mps, state.spin_rad_s.z = length(get(state.local_mps)), pose.yaw_rate_rad_s
    turned_rad = pose.yaw_rate_rad_s * FRAME_S
    state.frame_change_mps.x = pose.forward_mps - before_mps[0] - turned_rad * pose.left_mps
    state.frame_change_mps.y = pose.left_mps - before_mps[1] + turned_rad * pose.forward_mps
    state.distance_m += state.speed_mps * FRAME_S
    state.engine.speed_rad_s = max(pose.engine_rpm * RAD_S_PER_RPM, car.engine.idle_rad_s)
    state.engine.load, state.driveline.gear = state.inputs.throttle, int(pose.gear)
    state.lap.wheels_off = 0
    for index in range(4):
        design, wheel = car.wheels[index], state.wheels[index]
        east_m, north_m, _ = to_world(state, get(design.hub_m))
        locate(course, road, wheel.ground, pose.x_m + east_m, pose.y_m + north_m)
        state.lap.wheels_off += wheel.ground.off_road
        wheel.spin_rad_s = pose.forward_mps / design.radius_m
        wheel.steer_rad = state.inputs.steer_rad / car.steering_ratio if index < 2 else 0.0
    state.off_track = int(state.lap.wheels_off == 4)
    laps.time_lap(course, state)


class OutsideWorld(World):
    """The spec's car gives the vehicle its body, its voice, its lock and the autopilot's plan."""

    def __init__(self, spec: WorldSpec, vehicle: Exchange) -> None:
        super().__init__(spec)
        self.vehicle = vehicle
        self._report: VehicleReport | None = None
        self._ticks, self._was_resetting = 0, False
        self._shift = (0.0, 0.0, 0.0)  # from its own axes to the track's: x, y and yaw
        self._feel = ColumnForces(*[0.0] * 7)
        poses = np.asarray(records(OutsidePose, 1))
        self._pose: Any = bytes_of(poses).cast("d")
        own = (
            self.scene.courses,
            self.scene.samples,
            self.designs,
            self._inputs,
            self.states,
            poses,
        )
        arrays = tuple(map(np.asarray, own))
        entry = compile_entry("the outside vehicle", follow, signature_of(arrays))
        self._follow = partial(entry, *arrays, TICKS_PER_FRAME)
        car, design = cast(CarSpec, spec.entries[0].car), self.designs[0]
        trail_m = design.mechanical_trail_m + PNEUMATIC_SHARE * car.front.tyre.trail_m
        self._nm_per_n = -float(design.column_gain * trail_m)
        self._rear_m = float(design.wheels[2].hub_m.x)

    def tick(self) -> None:
        self._ticks += 1
        controls = controls_from(*INPUTS.unpack(self._input_bytes))
        if report := self.vehicle.exchange(self._ticks, controls):
            if self._report is None:
                self._anchor(report)
            self._take(report)
        if self._report:
            self.feel_age_s = (self._ticks - self._report.tick) * TICK_S
        self._taken.append(self._input_bytes.tobytes())
        if len(self._taken) == TICKS_PER_FRAME:
            self._move(controls.reset)
            self._end_frame()

    def step(self) -> None:
        for _ in range(TICKS_PER_FRAME - len(self._taken)):
            self.tick()

    def feel(self, car_index: int) -> ColumnForces:
        return self._feel

    def obey(self, command: WorldCommand) -> None:
        if not isinstance(command, Pause):
            raise Refused("An outside vehicle takes no tune.")

    def _take(self, report: VehicleReport) -> None:
        self._report, state = report, report.state
        speed_mps = math.hypot(state.forward_mps, state.left_mps)
        torque_nm = state.column_torque_nm
        if torque_nm is None:
            rolling = min(speed_mps / FEEL_BUILDS_BY_MPS, 1.0)
            torque_nm = rolling * self._nm_per_n * (state.front_side_force_n or 0.0)
        sideways_mps = state.left_mps + state.yaw_rate_rad_s * self._rear_m
        slip_rad = math.atan(sideways_mps / max(abs(state.forward_mps), 2.0))
        self._feel = ColumnForces(torque_nm, 0.0, 0.0, 0.0, 0.0, slip_rad, speed_mps)

    def _anchor(self, report: VehicleReport) -> None:
        """Shift the vehicle's axes, so that it is where the car now stands."""
        if not report.absolute_pose:
            row, state = self.cars[0], report.state
            yaw_rad = float(row["yaw_rad"]) - state.yaw_rad
            x_m, y_m = _turned(state, yaw_rad)
            self._shift = (float(row["x_m"]) - x_m, float(row["y_m"]) - y_m, yaw_rad)

    def _move(self, resetting: bool) -> None:
        report, is_pressed = self._report, resetting and not self._was_resetting
        self._was_resetting = resetting
        if report is None:
            self.states[0].ticks += TICKS_PER_FRAME
            return
        if is_pressed and not report.absolute_pose:
            self._place(Place(0, float(self.cars[0]["station_m"])))
            self.states[0].recovery.resets += 1
            self._anchor(report)
        state, (east_m, north_m, yaw_rad) = report.state, self._shift
        x_m, y_m = _turned(state, yaw_rad)
        figures = (
            east_m + x_m, north_m + y_m, state.yaw_rad + yaw_rad,
            state.forward_mps, state.left_mps, state.yaw_rate_rad_s,
            state.engine_rpm, min(max(state.gear, -1), MAX_GEARS),
            state.z_m if report.absolute_pose else None, state.pitch_rad, state.roll_rad,
        )  # fmt: skip
        for index, figure in enumerate(figures):
            self._pose[index] = math.nan if figure is None else figure
        self._follow()
        self._refresh()


def _turned(state: VehicleState, yaw_rad: float) -> tuple[float, float]:
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    return cos * state.x_m - sin * state.y_m, sin * state.x_m + cos * state.y_m
