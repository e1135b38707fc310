"""The parts of a vehicle's file that every kind has: engine, tune, look and damage table."""

from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import msgspec
from msgspec.structs import force_setattr

from sim import tables
from sim.formats.schema import VERSION, Spec, about, content_hash, versions, within
from sim.vehicles.parts.look import Look
from sim.vehicles.parts.settings import MAX_TORQUE_POINTS
from sim.vehicles.parts.tyre_spec import TyreChanges

FORMAT_VERSION = 2  # of cars and tunes
TANK_SHARE, MOST_TANK_SHARE = 0.04, 0.25  # of the car's mass
Character = Literal[
    "inline-4-turbo", "inline-6", "v8", "v12", "rotary", "v-twin", "boxer",
    "two-stroke", "flat-6", "v6-turbo", "v10", "high-revving-4", "electric", "anti-grav",
]  # fmt: skip
Inertia = Annotated[float, within(5, 1e5, "kg m²", "if left out, estimated from the size")]
Share = Annotated[float, within(0, 1, "", "a share")]
Scale = Annotated[float, within(0.5, 2, "", "times the baseline")]
Unsprung = Annotated[float, within(2, 1000, "kg", "of one wheel, with all that hops with it")]
Camber = Annotated[float, within(-8, 4, "deg", "at rest; negative leans the tops inwards")]
CamberGain = Annotated[
    float, within(0, 1.5, "", "in roll: 0 leans the wheels with the body, 1 keeps them upright")
]
Toe = Annotated[float, within(-2, 2, "deg", "of each wheel; positive is toe-in")]
Pressure = Annotated[float, within(40, 1000, "kPa", "in the warm tyre, as it leaves the pits")]
Caster = Annotated[float, within(0, 20, "deg", "backward tilt of the steering axis")]
ScrubRadius = Annotated[
    float,
    within(-0.05, 0.25, "m", "from the steering axis out to the tyre's centre, on the ground"),
]
Ackermann = Annotated[float, within(0, 1, "", "0 parallel, 1 true at walking pace")]
Compliance = Annotated[
    float, within(0, 2, "deg/g", "steering that the linkage gives up in a corner")
]
_TYRE_KEYS = "any figure of a car's tyre, as in front_tyre.side_peak=1.2"


class TorquePoint(Spec, frozen=True, kw_only=True):
    rpm: Annotated[float, within(0, 25000, "rpm", "engine speed")]
    share: Annotated[float, within(0, 1, "", "of peak torque")]


class EngineSpec(Spec, frozen=True, kw_only=True):
    character: Annotated[Character, about("its voice; the last two are motors with no idle")]
    idle_rpm: Annotated[float, within(0, 3000, "rpm", "0 for a motor")]
    peak_torque_rpm: Annotated[float, within(500, 20000, "rpm", "top of the default curve")]
    redline_rpm: Annotated[float, within(2000, 25000, "rpm", "where the limiter cuts")]
    peak_torque_nm: Annotated[float, within(5, 4000, "Nm", "before boost")]
    torque_curve: Annotated[
        tuple[TorquePoint, ...], about("replaces the default curve", 0, MAX_TORQUE_POINTS)
    ] = ()
    boost_kpa: Annotated[float, within(0, 300, "kPa", "220 doubles the torque")] = 0.0
    turbo_lag_s: Annotated[float, within(0.02, 4, "s", "time constant of the boost")] = 0.5
    inertia_kg_m2: Annotated[float, within(0.002, 3, "kg m²", "with the flywheel")] = 0.2
    braking_share: Annotated[float, within(0, 0.5, "", "of peak torque, at the redline")] = 0.16
    cooling: Annotated[float, within(0.2, 4, "", "1 just copes with full power at speed")] = 1.3
    governor_mps: Annotated[float, within(5, 170, "m/s", "target top speed")] | None = None

    @property
    def is_motor(self) -> bool:
        return self.character in ("electric", "anti-grav")

    def __post_init__(self) -> None:
        if not self.idle_rpm < self.peak_torque_rpm < self.redline_rpm:
            raise ValueError("idle_rpm, peak_torque_rpm and redline_rpm must rise in that order")
        if not self.is_motor and self.idle_rpm < 400:
            raise ValueError("idle_rpm must be at least 400 for a combustion engine")
        speeds = [point.rpm for point in self.torque_curve]
        if len(speeds) == 1 or any(low >= high for low, high in pairwise(speeds)):
            raise ValueError("torque_curve needs two or more points, in rising order of rpm")


class Nitrous(Spec, frozen=True, kw_only=True):
    charge_s: Annotated[float, within(0, 120, "s", "of use; 0 if none is fitted")] = 0.0
    power_scale: Annotated[float, within(1, 1.38, "", "at the height of a burst")] = 1.22
    rise_s: Annotated[float, within(0.05, 5, "s", "to reach that")] = 0.5


class Fuel(Spec, frozen=True, kw_only=True):
    """A motor has none."""

    tank_kg: Annotated[float, within(0.5, 1000, "kg", "if left out, 4 % of the mass")] | None = None
    consumption_g_per_kwh: Annotated[
        float, within(0, 1500, "g/kWh", "of the engine's work, its own friction included")
    ] = 240.0


class Tune(Spec, frozen=True, kw_only=True):
    """Changes to the baseline. They are applied afresh each time, so they never compound."""

    version: Annotated[int, versions(FORMAT_VERSION)] = FORMAT_VERSION
    engine_level: Annotated[int, within(0, 4, "", "each adds 10 % torque and target speed")] = 0
    brake_level: Annotated[int, within(0, 4, "", "each adds 10 % torque and heat capacity")] = 0
    ride_height_offset_m: Annotated[float, within(-0.04, 0.1, "m", "from the baseline")] = 0.0
    brake_bias: Annotated[float, within(0.3, 0.9, "", "front share of torque")] | None = None
    compound: Annotated[str, about("replaces the car's own")] | None = None
    differential_lock: Share | None = None
    final_drive: Scale = 1.0
    front_spring: Scale = 1.0
    rear_spring: Scale = 1.0
    front_damping: Scale = 1.0
    rear_damping: Scale = 1.0
    front_anti_roll: Scale = 1.0
    rear_anti_roll: Scale = 1.0
    downforce: Scale = 1.0
    slide_helper: Scale = 1.0
    # Each of these replaces the car's own figure.
    front_tyre: Annotated[TyreChanges, about(_TYRE_KEYS)] = TyreChanges()
    rear_tyre: Annotated[TyreChanges, about(_TYRE_KEYS)] = TyreChanges()
    front_camber_deg: Camber | None = None
    rear_camber_deg: Camber | None = None
    front_camber_gain: CamberGain | None = None
    rear_camber_gain: CamberGain | None = None
    front_toe_deg: Toe | None = None
    rear_toe_deg: Toe | None = None
    front_pressure_kpa: Pressure | None = None
    rear_pressure_kpa: Pressure | None = None
    front_unsprung_kg: Unsprung | None = None
    rear_unsprung_kg: Unsprung | None = None
    caster_deg: Caster | None = None
    scrub_radius_m: ScrubRadius | None = None
    ackermann: Ackermann | None = None
    compliance_deg_per_g: Compliance | None = None
    fuel_kg: Annotated[float, within(0.1, 1000, "kg", "at the start; else a full tank")] | None = (
        None
    )

    def __post_init__(self) -> None:
        force_setattr(self, "version", FORMAT_VERSION)  # An earlier one only lacks some keys.
        if self.compound is not None:
            tables.compound(self.compound)


class DamageTable(Spec, frozen=True, kw_only=True):
    version: Annotated[int, VERSION] = 1
    harmless_mps: Annotated[float, within(0, 20, "m/s", "closing speed that leaves no mark")] = 2.0
    totalling_mps: Annotated[float, within(21, 200, "m/s", "one such impact totals it")] = 45.0
    thresholds: Annotated[
        tuple[Share, ...], about("damage at which it is scuffed, damaged, wrecked", 3, 3)
    ] = (0.005, 0.2, 0.6)
    power_loss: Annotated[tuple[Share, ...], about("of each tier, from clean", 5, 5)] = (
        0.0, 0.0, 0.12, 0.35, 1.0,
    )  # fmt: skip

    def __post_init__(self) -> None:
        if any(low >= high for low, high in pairwise((0.0, *self.thresholds, 1.0))):
            raise ValueError("thresholds must rise, from above 0 to below 1")


class Size(Spec, frozen=True, kw_only=True):
    """Each kind gives these its own ranges."""

    mass_kg: float
    length_m: float
    width_m: float
    height_m: float
    drag_area_m2: float


class Gears(Spec, frozen=True, kw_only=True):
    ratios: Annotated[
        tuple[Annotated[float, within(0.2, 12, "", "ratio")], ...], about("first gear first", 1, 8)
    ]
    reverse_ratio: Annotated[float, within(0.2, 12, "", "of reverse gear")] = 3.2
    final_drive: Annotated[float, within(1, 25, "", "ratio")]
    efficiency: Annotated[float, within(0.5, 1, "", "share of torque that arrives")] = 0.9
    shift_time_s: Annotated[float, within(0.02, 0.35, "s", "without drive")] = 0.14

    def __post_init__(self) -> None:
        if any(low <= high for low, high in pairwise(self.ratios)):
            raise ValueError("ratios must fall from first gear to the top one")


class VehicleSpec(Spec, frozen=True, kw_only=True):
    """What the file of any kind of vehicle gives, as a key or as a property."""

    usual_handling: ClassVar[str] = ""  # the profile made for its kind; cars have several

    if TYPE_CHECKING:
        name: str
        description: str
        tune: Tune
        look: Look
        damage: DamageTable

        @property
        def body(self) -> Size: ...
        @property
        def engine(self) -> EngineSpec: ...
        @property
        def layout(self) -> str: ...
        @property
        def lock_rad(self) -> float: ...
        @property
        def centre_of_mass_m(self) -> tuple[float, float, float]: ...

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag or "car")

    @property
    def tank_kg(self) -> float:
        return 0.0

    @property
    def steering_ratio(self) -> float:
        """The rim's angle over that of what it turns."""
        return 1.0

    def takes_tune_key(self, key: str) -> bool:
        return True

    def check_kind(self) -> None:
        """Refuse a chassis type, or a key of the tune, that is another kind's."""
        force_setattr(self, "version", FORMAT_VERSION)
        if tables.chassis(self.look.chassis).kind != self.kind:
            own = (name for name, row in tables.CHASSIS.items() if row.kind == self.kind)
            raise ValueError(
                f"look.chassis is {self.look.chassis}, which is no {self.kind}. "
                f"Choose from: {', '.join(own)}"
            )
        stock, keys = Tune(), Tune.__struct_fields__[1:]
        for key in keys:
            if not self.takes_tune_key(key) and getattr(self.tune, key) != getattr(stock, key):
                raise ValueError(
                    f"a {self.kind} has no {key} to tune. "
                    f"It takes: {', '.join(filter(self.takes_tune_key, keys))}"
                )

    def content_hashes(self) -> dict[str, str]:
        base = msgspec.structs.asdict(self)
        parts = {part: content_hash(base.pop(part)) for part in ("tune", "look", "damage")}
        return {"base": content_hash(base), **parts}


class WheeledSpec(VehicleSpec, frozen=True, kw_only=True):
    """A vehicle with tyres, an engine and a gearbox."""

    if TYPE_CHECKING:
        compound: str
        fuel: Fuel
        nitrous: Nitrous

        @property
        def drivetrain(self) -> Gears: ...
        # By the place among a car's four wheels.
        def wheel_radius_m(self, wheel: int) -> float: ...
        def travel_m(self, wheel: int) -> float: ...

    @property
    def tank_kg(self) -> float:
        if self.engine.is_motor:
            return 0.0
        return self.fuel.tank_kg or round(TANK_SHARE * self.body.mass_kg, 1)

    def check_fuel(self) -> None:
        if self.tank_kg > MOST_TANK_SHARE * self.body.mass_kg:
            raise ValueError(f"fuel.tank_kg must be at most {MOST_TANK_SHARE:.0%} of body.mass_kg")
        if (self.tune.fuel_kg or 0.0) > self.tank_kg:
            room = f"its tank holds {self.tank_kg:g} kg" if self.tank_kg else "a motor burns none"
            raise ValueError(f"fuel_kg is {self.tune.fuel_kg:g}, but {room}")
