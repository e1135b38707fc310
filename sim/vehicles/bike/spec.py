"""A bike's file. Places are measured from where the rear tyre meets the ground, at rest."""

from typing import Annotated, ClassVar, Literal

from sim import tables
from sim.formats.schema import Spec, about, versions, within
from sim.maths import RAD_PER_DEG, cos, sin
from sim.vehicles.parts.look import Look
from sim.vehicles.parts.spec import (
    FORMAT_VERSION,
    DamageTable,
    EngineSpec,
    Fuel,
    Gears,
    Nitrous,
    Size,
    Tune,
    WheeledSpec,
)

MOST_LEAN_DEG = 58
TUNE_KEYS = (
    "engine_level", "brake_level", "brake_bias", "compound", "final_drive", "front_spring",
    "rear_spring", "front_damping", "rear_damping", "fuel_kg",
)  # fmt: skip

_Inertia = Annotated[float, within(2, 500, "kg m²", "of the whole, with rider, about its centre")]
_ForkInertia = Annotated[float, within(0.02, 10, "kg m²", "with the wheel, about its own centre")]
_Product = Annotated[float, within(-50, 50, "kg m²", "the tensor's xz entry, with z up")]


class BikeBody(Size, frozen=True, kw_only=True):
    mass_kg: Annotated[float, within(60, 700, "kg", "with rider and a full tank")]
    length_m: Annotated[float, within(1.2, 3.2, "m", "overall; centred between the axles")]
    width_m: Annotated[float, within(0.4, 1.2, "m", "across the handlebar")]
    height_m: Annotated[float, within(1.1, 2.2, "m", "of the rider's head")]
    wheelbase_m: Annotated[float, within(0.9, 2.2, "m", "between the axles")]
    front_weight_share: Annotated[float, within(0.25, 0.65, "", "weight on the front wheel")]
    centre_of_mass_height_m: Annotated[float, within(0.35, 1.05, "m", "with the rider")]
    roll_inertia_kg_m2: _Inertia
    pitch_inertia_kg_m2: _Inertia
    yaw_inertia_kg_m2: _Inertia
    product_of_inertia_kg_m2: _Product = 0.0
    drag_area_m2: Annotated[float, within(0, 2, "m²", "drag coefficient times frontal area")]
    most_lean_deg: Annotated[
        float, within(20, MOST_LEAN_DEG, "deg", "at which the foot pegs touch down")
    ] = MOST_LEAN_DEG


class Fork(Spec, frozen=True, kw_only=True):
    """All that turns with the handlebar."""

    rake_deg: Annotated[float, within(10, 40, "deg", "backward tilt of the steering axis")]
    trail_m: Annotated[float, within(0.04, 0.2, "m", "from that axis back to the tyre's contact")]
    lock_deg: Annotated[float, within(15, 60, "deg", "of the handlebar, to one side")] = 30.0
    mass_kg: Annotated[float, within(2, 80, "kg", "with the wheel")]
    ahead_m: Annotated[float, within(0.7, 2.3, "m", "of its centre of mass")]
    height_m: Annotated[float, within(0.2, 1, "m", "of its centre of mass")]
    roll_inertia_kg_m2: _ForkInertia
    yaw_inertia_kg_m2: _ForkInertia
    product_of_inertia_kg_m2: _Product = 0.0
    damper_nm_s_per_rad: Annotated[float, within(0, 40, "Nm s/rad", "steering damper")] = 10.0


class BikeTyre(Spec, frozen=True, kw_only=True):
    friction: Annotated[float, within(0.3, 2, "", "at the peak, before compound and surface")] = 1.2
    crown_radius_m: Annotated[float, within(0, 0.12, "m", "of its section; 0 is a knife edge")]
    vertical_n_m: Annotated[float, within(5e4, 6e5, "N/m", "radial stiffness")] = 1.8e5
    long_stiffness: Annotated[float, within(5, 40, "", "force per load and slip ratio")] = 22.0
    side_stiffness: Annotated[float, within(5, 250, "1/rad", "force per load and slip angle")] = (
        14.0
    )
    camber_stiffness: Annotated[
        float, within(0, 1.5, "", "thrust per load and tangent of the lean")
    ] = 0.95
    relaxation_m: Annotated[float, within(0.08, 0.6, "m", "rolled before force builds")] = 0.15
    trail_m: Annotated[float, within(0, 0.06, "m", "pneumatic trail")] = 0.02
    twist_m: Annotated[float, within(0, 0.06, "m", "torque into the turn, per load and lean")] = (
        0.02
    )
    rolling_resistance: Annotated[float, within(0, 0.05, "", "drag per load")] = 0.015


class BikeWheelSpec(Spec, frozen=True, kw_only=True):
    radius_m: Annotated[float, within(0.2, 0.45, "m", "rolling radius, upright")]
    inertia_kg_m2: Annotated[float, within(0.1, 3, "kg m²", "about its axle")]
    unsprung_kg: Annotated[float, within(2, 50, "kg", "with all that hops with it")]
    spring_n_m: Annotated[float, within(5e3, 1e6, "N/m", "along the wheel's travel")]
    bump_n_s_m: Annotated[float, within(200, 2e4, "N s/m", "damping in compression")]
    rebound_n_s_m: Annotated[float, within(200, 2e4, "N s/m", "damping in extension")]
    travel_m: Annotated[float, within(0.04, 0.35, "m", "from full extension to the stop")] = 0.12
    sag_m: Annotated[float, within(0.005, 0.12, "m", "of that travel, taken at rest")] = 0.035
    brake_torque_nm: Annotated[float, within(20, 3000, "Nm", "at full pedal")]
    tyre: BikeTyre

    def __post_init__(self) -> None:
        if self.sag_m >= self.travel_m:
            raise ValueError("sag_m must be under travel_m")


class Chain(Gears, frozen=True, kw_only=True):
    layout: Annotated[Literal["chain"], about("to the rear wheel")] = "chain"
    stiffness_nm_per_rad: Annotated[
        float, within(500, 2e4, "Nm/rad", "of chain and cush drive, at the wheel")
    ] = 5000.0
    slack_deg: Annotated[float, within(0, 6, "deg", "of the wheel, from pull to overrun")] = 1.5
    anti_squat: Annotated[
        float, within(0, 1.5, "", "share of the drive's squat that the chain's pull holds off")
    ] = 0.9


class Rider(Spec, frozen=True, kw_only=True):
    ratio: Annotated[float, within(1, 12, "", "rim angle over handlebar angle")] = 3.0
    arm_nm_per_rad: Annotated[
        float, within(0, 400, "Nm/rad", "from dial 88, ties the bar to the rim; 0 is hands off")
    ] = 130.0
    rim_torque_nm: Annotated[float, within(0.5, 20, "Nm", "the most that reaches the rim")] = 6.0
    feet_down_mps: Annotated[
        float, within(0, 15, "m/s", "below this, feet and body weight help to hold it up")
    ] = 9.0


class BikeSpec(WheeledSpec, frozen=True, kw_only=True, tag_field="kind", tag="bike"):
    usual_handling: ClassVar[str] = "bike"

    version: Annotated[int, versions(FORMAT_VERSION)]
    name: Annotated[str, about("shown in the view and the log", 1, 60)]
    description: Annotated[str, about("one line", 0, 200)] = ""
    compound: Annotated[str, about("tyre compound")] = "sport"
    body: BikeBody
    fork: Fork
    front: BikeWheelSpec
    rear: BikeWheelSpec
    rider: Rider = Rider()
    engine: EngineSpec
    drivetrain: Chain
    fuel: Fuel = Fuel()
    nitrous: Nitrous = Nitrous()
    tune: Tune = Tune()
    look: Look = Look(chassis="sport-bike")
    damage: DamageTable = DamageTable()

    def __post_init__(self) -> None:
        self.check_kind()
        self.check_fuel()
        tables.compound(self.compound)
        body = self.body
        if body.wheelbase_m >= body.length_m:
            raise ValueError("body.wheelbase_m must be under body.length_m")
        if self.front.inertia_kg_m2 + self.rear.inertia_kg_m2 > 0.25 * body.pitch_inertia_kg_m2:
            raise ValueError("body.pitch_inertia_kg_m2 must be four times the wheels' or more")
        if max(self.fork.mass_kg, self.front.unsprung_kg, self.rear.unsprung_kg) > body.mass_kg / 5:
            raise ValueError("fork.mass_kg and each unsprung_kg can be a fifth of body.mass_kg")
        roll, yaw, steer, roll_yaw, roll_steer, yaw_steer = self.inertias_kg_m2
        minor = roll * yaw - roll_yaw * roll_yaw
        coupled = yaw * roll_steer * roll_steer + roll * yaw_steer * yaw_steer
        coupled -= 2.0 * roll_yaw * roll_steer * yaw_steer
        if minor < 0.3 * roll * yaw or steer - coupled / minor < 0.05:
            raise ValueError(
                "no real bike has these inertias. Raise the body's or the fork's, or bring the "
                "products of inertia and the fork's centre nearer to those of a shipped bike"
            )

    def takes_tune_key(self, key: str) -> bool:
        return key in TUNE_KEYS

    def wheel_radius_m(self, wheel: int) -> float:
        return (self.front if wheel < 2 else self.rear).radius_m

    def travel_m(self, wheel: int) -> float:
        return (self.front if wheel < 2 else self.rear).travel_m

    @property
    def steering_ratio(self) -> float:
        return self.rider.ratio

    @property
    def layout(self) -> str:
        return self.drivetrain.layout

    @property
    def lock_rad(self) -> float:
        return self.fork.lock_deg * RAD_PER_DEG * self.rider.ratio

    @property
    def centre_of_mass_m(self) -> tuple[float, float, float]:
        """Where it is from the point on the ground midway between the axles, at rest."""
        body = self.body
        return (body.front_weight_share - 0.5) * body.wheelbase_m, 0.0, body.centre_of_mass_height_m

    @property
    def steering_axis(self) -> tuple[float, float, float]:
        rake_rad = self.fork.rake_deg * RAD_PER_DEG
        return -sin(rake_rad), 0.0, cos(rake_rad)

    @property
    def fork_moment_kg_m(self) -> float:
        """The fork's mass times how far ahead of the steering axis its centre lies."""
        fork, (back, _, up) = self.fork, self.steering_axis
        beyond_m = fork.ahead_m - self.body.wheelbase_m - fork.trail_m
        return fork.mass_kg * (beyond_m * up - fork.height_m * back)

    @property
    def inertias_kg_m2(self) -> tuple[float, float, float, float, float, float]:
        """The mass matrix of roll, yaw and steer: its diagonal, then its upper triangle by rows."""
        body, fork, (back, _, up) = self.body, self.fork, self.steering_axis
        moment_kg_m = self.fork_moment_kg_m
        own_x = fork.roll_inertia_kg_m2 * back + fork.product_of_inertia_kg_m2 * up
        own_z = fork.product_of_inertia_kg_m2 * back + fork.yaw_inertia_kg_m2 * up
        swinging = moment_kg_m * moment_kg_m * (1.0 / fork.mass_kg - 1.0 / body.mass_kg)
        return (
            body.roll_inertia_kg_m2,
            body.yaw_inertia_kg_m2,
            own_x * back + own_z * up + swinging,
            body.product_of_inertia_kg_m2,
            own_x - moment_kg_m * (fork.height_m - body.centre_of_mass_height_m),
            own_z + moment_kg_m * (fork.ahead_m - body.front_weight_share * body.wheelbase_m),
        )
