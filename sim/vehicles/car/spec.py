"""A car file: a base spec, a tune, a look and a damage table."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from sim import tables
from sim.formats.schema import Spec, SpecT, about, convert, versions, within
from sim.formats.text import FileError, find, read_toml
from sim.maths import GRAVITY_MPS2, RAD_PER_DEG
from sim.vehicles.car.tir import read_tir
from sim.vehicles.parts.look import Look
from sim.vehicles.parts.spec import (
    FORMAT_VERSION,
    Ackermann,
    Camber,
    CamberGain,
    Caster,
    Compliance,
    DamageTable,
    EngineSpec,
    Fuel,
    Gears,
    Inertia,
    Nitrous,
    Pressure,
    ScrubRadius,
    Size,
    Toe,
    Tune,
    Unsprung,
    WheeledSpec,
)
from sim.vehicles.parts.tyre_spec import TyreSpec

DEFAULT_CAR = "marlin"
UNSPRUNG_SHARE, MOST_UNSPRUNG_SHARE = 0.11, 0.35  # of the mass that a wheel carries


class BodySpec(Size, frozen=True, kw_only=True):
    mass_kg: Annotated[float, within(100, 12000, "kg", "with driver and a full tank")]
    length_m: Annotated[float, within(1.5, 9, "m", "overall; centred between the axles")]
    width_m: Annotated[float, within(0.8, 4, "m", "overall")]
    height_m: Annotated[float, within(0.6, 4.5, "m", "of the roof above the ground")]
    clearance_m: Annotated[float, within(0.02, 1.5, "m", "under the floor")] = 0.14
    wheelbase_m: Annotated[float, within(0.9, 6, "m", "between the axles")]
    front_weight_share: Annotated[float, within(0.25, 0.75, "", "weight on the front axle")]
    centre_of_mass_height_m: Annotated[float, within(0.15, 2, "m", "above the ground, at rest")]
    roll_inertia_kg_m2: Inertia | None = None
    pitch_inertia_kg_m2: Inertia | None = None
    yaw_inertia_kg_m2: Inertia | None = None
    drag_area_m2: Annotated[float, within(0, 8, "m²", "drag coefficient times frontal area")]


class Axle(Spec, frozen=True, kw_only=True):
    track_m: Annotated[float, within(0.8, 3.5, "m", "between the tyres' centres")]
    wheel_radius_m: Annotated[float, within(0.12, 1, "m", "rolling radius")]
    tyre_width_m: Annotated[float, within(0.1, 1.2, "m", "of the tread")] = 0.225
    wheel_inertia_kg_m2: Annotated[float, within(0.03, 150, "kg m²", "of one wheel")] = 1.4
    unsprung_kg: Unsprung | None = None
    spring_n_m: Annotated[float, within(3e3, 5e5, "N/m", "at one wheel")]
    bump_n_s_m: Annotated[float, within(200, 5e4, "N s/m", "damping in compression")]
    rebound_n_s_m: Annotated[float, within(200, 5e4, "N s/m", "damping in extension")]
    anti_roll_n_m: Annotated[float, within(0, 3e5, "N/m", "per difference in compression")] = 0.0
    rest_length_m: Annotated[float, within(0.1, 1.6, "m", "of the spring, unloaded")] = 0.4
    min_length_m: Annotated[float, within(0.02, 1.2, "m", "of the spring, on its stop")] = 0.18
    roll_centre_m: Annotated[float, within(0, 0.6, "m", "height above the ground")] = 0.06
    camber_deg: Camber = -1.0
    camber_gain: CamberGain = 0.6
    toe_deg: Toe = 0.0
    pressure_kpa: Pressure | None = None
    brake_torque_nm: Annotated[float, within(20, 1e5, "Nm", "of the axle, at full pedal")]
    downforce_area_m2: Annotated[float, within(-0.5, 4, "m²", "coefficient times area")] = 0.0
    differential: Annotated[Literal["open", "limited-slip"], about("if driven")] = "open"
    differential_preload_nm: Annotated[float, within(0, 2000, "Nm", "limited slip")] = 40.0
    differential_lock: Annotated[float, within(0, 1, "", "share of torque that locks")] = 0.3
    tyre: TyreSpec = TyreSpec()


class Steering(Spec, frozen=True, kw_only=True):
    ratio: Annotated[float, within(3, 30, "", "rim angle over road-wheel angle")] = 14.0
    lock_deg: Annotated[float, within(10, 65, "deg", "of the road wheels, to one side")] = 32.0
    ackermann: Ackermann = 0.5
    caster_deg: Caster = 3.5
    mechanical_trail_m: (
        Annotated[float, within(0, 0.15, "m", "if left out, what the caster gives")] | None
    ) = None
    kingpin_deg: Annotated[float, within(0, 20, "deg", "inward tilt of the steering axis")] = 10.0
    scrub_radius_m: ScrubRadius = 0.02
    compliance_deg_per_g: Compliance = 0.15
    bump_isolation: Annotated[
        float, within(0, 1, "", "share of the road's bumps that bushes and damper absorb")
    ] = 0.0
    power_assist: Annotated[float, within(0, 0.98, "", "share of torque taken off")] = 0.55
    parking_torque_nm: Annotated[float, within(0, 30, "Nm", "to turn the rim at rest")] = 3.0


class Drivetrain(Gears, frozen=True, kw_only=True):
    layout: Annotated[Literal["front", "rear", "all", "locked-4x4"], about("driven wheels")]
    front_torque_share: Annotated[float, within(0.1, 0.9, "", "with all-wheel drive")] = 0.4
    centre_lock: Annotated[float, within(0, 1, "", "of the centre differential; 0 is open")] = 0.3
    handbrake_torque_nm: Annotated[float, within(0, 1e5, "Nm", "of the rear axle")] = 3500.0


class CarSpec(WheeledSpec, frozen=True, kw_only=True):
    version: Annotated[int, versions(FORMAT_VERSION)]
    name: Annotated[str, about("shown in the view and the log", 1, 60)]
    description: Annotated[str, about("one line", 0, 200)] = ""
    compound: Annotated[str, about("tyre compound")] = "sport"
    body: BodySpec
    front: Axle
    rear: Axle
    steering: Steering = Steering()
    engine: EngineSpec
    drivetrain: Drivetrain
    fuel: Fuel = Fuel()
    nitrous: Nitrous = Nitrous()
    tune: Tune = Tune()
    look: Look = Look()
    damage: DamageTable = DamageTable()

    def __post_init__(self) -> None:
        self.check_kind()
        tables.compound(self.compound)
        body = self.body
        if body.wheelbase_m >= body.length_m:
            raise ValueError("body.wheelbase_m must be under body.length_m")
        if not body.clearance_m < body.centre_of_mass_height_m < body.height_m:
            raise ValueError("body.centre_of_mass_height_m must be between floor and roof")
        for wheel, name, axle in ((0, "front", self.front), (2, "rear", self.rear)):
            if axle.min_length_m >= axle.rest_length_m:
                raise ValueError(f"{name}.min_length_m must be under {name}.rest_length_m")
            if self.static_compression_m(wheel) >= self.travel_m(wheel):
                raise ValueError(
                    f"the {name} springs rest on their stops: the car's weight takes "
                    f"{self.static_compression_m(wheel):.3f} m of {self.travel_m(wheel):.3f} m. "
                    "Make them stiffer or longer"
                )
            most_kg = MOST_UNSPRUNG_SHARE * self.static_load_n(wheel) / GRAVITY_MPS2
            if self.unsprung_kg(wheel) > most_kg:
                raise ValueError(
                    f"the {name} unsprung mass is {self.unsprung_kg(wheel):g} kg a wheel. It can "
                    f"be {most_kg:.0f} kg at most, {MOST_UNSPRUNG_SHARE:.0%} of that wheel's load"
                )
        self.check_fuel()

    @property
    def steering_ratio(self) -> float:
        return self.steering.ratio

    @property
    def layout(self) -> str:
        return self.drivetrain.layout

    @property
    def tuned_steering(self) -> Steering:
        keys = ("caster_deg", "scrub_radius_m", "ackermann", "compliance_deg_per_g")
        return _tuned(self.steering, self.tune, "", keys)

    def tuned_axle(self, wheel: int) -> Axle:
        """Return the wheel's axle, with the figures that the tune replaces."""
        keys = ("camber_deg", "camber_gain", "toe_deg", "pressure_kpa", "unsprung_kg")
        prefix, axle = "front_" if wheel < 2 else "rear_", self.axle(wheel)
        changes = getattr(self.tune, f"{prefix}tyre")
        axle = msgspec.structs.replace(
            axle, tyre=_tuned(axle.tyre, changes, "", changes.__struct_fields__)
        )
        return _tuned(axle, self.tune, prefix, keys)

    def unsprung_kg(self, wheel: int) -> float:
        carried_kg = self.static_load_n(wheel) / GRAVITY_MPS2
        return self.tuned_axle(wheel).unsprung_kg or UNSPRUNG_SHARE * carried_kg

    @property
    def lock_rad(self) -> float:
        """Rim angle at full lock, to one side."""
        return self.steering.lock_deg * RAD_PER_DEG * self.steering.ratio

    @property
    def centre_of_mass_m(self) -> tuple[float, float, float]:
        """Where it is from the point on the ground midway between the axles, at rest."""
        body = self.body
        height_m = body.centre_of_mass_height_m + self.tune.ride_height_offset_m
        return (body.front_weight_share - 0.5) * body.wheelbase_m, 0.0, height_m

    def axle(self, wheel: int) -> Axle:
        return self.front if wheel < 2 else self.rear

    def wheel_radius_m(self, wheel: int) -> float:
        return self.axle(wheel).wheel_radius_m

    def static_load_n(self, wheel: int) -> float:
        share = self.body.front_weight_share
        return 0.5 * self.body.mass_kg * GRAVITY_MPS2 * (share if wheel < 2 else 1.0 - share)

    def spring_n_m(self, wheel: int) -> float:
        scale = self.tune.front_spring if wheel < 2 else self.tune.rear_spring
        return self.axle(wheel).spring_n_m * scale

    def static_compression_m(self, wheel: int) -> float:
        return self.static_load_n(wheel) / self.spring_n_m(wheel)

    def travel_m(self, wheel: int) -> float:
        """Compression at which the spring meets its stop."""
        axle = self.axle(wheel)
        return axle.rest_length_m - axle.min_length_m + self.tune.ride_height_offset_m

    def hub_m(self, wheel: int) -> tuple[float, float, float]:
        """A wheel's centre from the centre of mass, in body axes; add its compression to z."""
        axle, (ahead_m, _, height_m) = self.axle(wheel), self.centre_of_mass_m
        return (
            (0.5 if wheel < 2 else -0.5) * self.body.wheelbase_m - ahead_m,
            (-0.5 if wheel % 2 else 0.5) * axle.track_m,
            axle.wheel_radius_m - height_m - self.static_compression_m(wheel),
        )


def _tuned(own: SpecT, tune: Spec, prefix: str, keys: tuple[str, ...]) -> SpecT:
    given = {key: getattr(tune, prefix + key) for key in keys}
    return msgspec.structs.replace(own, **{k: v for k, v in given.items() if v is not None})


def load_car(name_or_path: str | Path = DEFAULT_CAR) -> CarSpec:
    """Load a shipped car by name, or a car file. An axle's `tyre` may name a .tir file."""
    path = find("car", name_or_path)
    return car_from(read_toml(path), path)


def car_from(table: dict[str, Any], path: Path) -> CarSpec:
    for axle, key in _named_tyres(table):
        try:
            axle[key] = msgspec.to_builtins(read_tir(path.parent / axle[key]).tyre)
        except FileError as error:
            raise FileError(f"{path}: its {key} file cannot be used: {error}") from None
    return convert(table, CarSpec, path)


def tyre_files(name_or_path: str | Path) -> list[Path]:
    """Return the .tir files that a car file names."""
    path = find("car", name_or_path)
    return sorted({path.parent / axle[key] for axle, key in _named_tyres(read_toml(path))})


def _named_tyres(table: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    return [
        (axle, key)
        for name, axle in table.items()
        if name.lower() in ("front", "rear") and isinstance(axle, dict)
        for key, tyre in axle.items()
        if key.lower() == "tyre" and isinstance(tyre, str) and tyre.isprintable()
    ]
