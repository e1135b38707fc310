"""The parts of a file that hover craft and pods share."""

from typing import Annotated, Literal

from sim.formats.schema import Spec, about, versions, within
from sim.maths import RAD_PER_DEG
from sim.vehicles.driving import FASTEST_MPS
from sim.vehicles.parts.settings import AIR_KG_M3
from sim.vehicles.parts.spec import FORMAT_VERSION, DamageTable, EngineSpec, Size, Tune, VehicleSpec

CRAFT_TUNE_KEYS = ("engine_level", "brake_level")


class CraftBody(Size, frozen=True, kw_only=True):
    mass_kg: Annotated[float, within(200, 6000, "kg", "with the pilot")]
    length_m: Annotated[float, within(2.5, 9, "m", "overall")]
    width_m: Annotated[float, within(1.2, 4, "m", "overall")]
    height_m: Annotated[float, within(0.6, 2, "m", "of the hull, from keel to canopy")]
    drag_area_m2: Annotated[float, within(0.3, 8, "m²", "drag coefficient times frontal area")]
    air_brake_area_m2: Annotated[float, within(0, 10, "m²", "that the air brakes add to it")] = 2.0


class Lift(Spec, frozen=True, kw_only=True):
    layout: Annotated[
        Literal["hover", "hover-magnet"], about("a magnet also pulls down, and grips metal best")
    ]
    height_m: Annotated[float, within(1.2, 3, "m", "of the centre of mass, at rest")] = 1.8
    magnet_n_m: Annotated[float, within(2e3, 2e6, "N/m", "lift per metre too low")]
    damping_n_s_m: Annotated[float, within(0, 2e5, "N s/m", "lift per speed towards the road")]
    side_grip: Annotated[float, within(0.5, 4, "", "the most side force per lift")]
    side_rate_per_s: Annotated[
        float, within(1, 15, "1/s", "at which it takes away sideways speed")
    ] = 5.0


class Vanes(Spec, frozen=True, kw_only=True):
    lock_deg: Annotated[float, within(45, 450, "deg", "of the rim, to one side")] = 120.0
    turn_rad_s2: Annotated[float, within(2, 20, "rad/s²", "yaw acceleration at full lock")] = 9.0
    yaw_damping_per_s: Annotated[float, within(3, 20, "1/s", "against the yaw rate")] = 7.0
    weathervane: Annotated[
        float, within(0.2, 3, "rad/(m s)", "yaw acceleration per sideways speed, into the wind")
    ] = 1.1
    bank_deg: Annotated[float, within(0, 30, "deg", "into a turn that takes all its grip")] = 16.0
    rim_torque_nm: Annotated[float, within(0.5, 20, "Nm", "the most that reaches the rim")] = 6.0


class Thrust(Spec, frozen=True, kw_only=True):
    force_n: Annotated[float, within(1e3, 2e5, "N", "of all its engines, at full throttle")]
    reverse_n: Annotated[float, within(1e3, 2e5, "N", "that brakes it, besides the air brakes")]
    spool_s: Annotated[float, within(0.05, 2, "s", "time constant of the thrust")] = 0.25
    redline_rpm: Annotated[float, within(4000, 25000, "rpm", "for its voice and its dial")] = 12000


class CraftSpec(VehicleSpec, frozen=True, kw_only=True):
    version: Annotated[int, versions(FORMAT_VERSION)]
    name: Annotated[str, about("shown in the view and the log", 1, 60)]
    description: Annotated[str, about("one line", 0, 200)] = ""
    body: CraftBody
    lift: Lift
    vanes: Vanes = Vanes()
    thrust: Thrust
    tune: Tune = Tune()
    damage: DamageTable = DamageTable()

    def __post_init__(self) -> None:
        self.check_kind()
        per_kg = 1.0 / self.body.mass_kg
        if not 10.0 <= self.lift.magnet_n_m * per_kg <= 900.0:
            raise ValueError("lift.magnet_n_m must be 10 to 900 times body.mass_kg")
        if self.lift.damping_n_s_m * per_kg > 60.0:
            raise ValueError("lift.damping_n_s_m can be 60 times body.mass_kg at most")
        if max(self.thrust.force_n, self.thrust.reverse_n) * per_kg > 40.0:
            raise ValueError("thrust.force_n and reverse_n can be 40 times body.mass_kg at most")
        if self.thrust.force_n > 0.5 * AIR_KG_M3 * self.body.drag_area_m2 * FASTEST_MPS**2:
            raise ValueError(
                f"it would pass {FASTEST_MPS} m/s. Lower thrust.force_n, or raise body.drag_area_m2"
            )

    def takes_tune_key(self, key: str) -> bool:
        return key in CRAFT_TUNE_KEYS

    @property
    def engine(self) -> EngineSpec:
        """What its voice and its dials go by."""
        redline_rpm = self.thrust.redline_rpm
        return EngineSpec(
            character="anti-grav",
            idle_rpm=0.0,
            peak_torque_rpm=0.5 * redline_rpm,
            redline_rpm=redline_rpm,
            peak_torque_nm=0.0,
        )

    @property
    def layout(self) -> str:
        return self.lift.layout

    @property
    def lock_rad(self) -> float:
        return self.vanes.lock_deg * RAD_PER_DEG

    @property
    def centre_of_mass_m(self) -> tuple[float, float, float]:
        return 0.0, 0.0, self.lift.height_m
