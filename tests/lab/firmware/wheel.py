"""What the wheels share: a motor, a rim, and a hand that may hold it. Left is positive."""

import math
from dataclasses import dataclass
from functools import partial

from tests.lab.firmware.usb import UsbDevice

STEP_S = 0.0005
HAND_STIFFNESS_NM_PER_RAD, HAND_DAMPING_NM_S_PER_RAD = 15.0, 0.8
HAND_SPEED_RAD_S = 3.0


@dataclass
class Rim:
    """The figures are estimates: no maker publishes inertia or friction."""

    peak_torque_nm: float
    inertia_kg_m2: float
    friction_nm: float
    damping_nm_s_per_rad: float
    speed_limit_rad_s: float
    polarity: int = 1
    stop_rad: float = math.inf
    angle_rad: float = 0.0
    speed_rad_s: float = 0.0
    _hand_rad: float | None = None
    _goal_rad: float | None = None
    _sways: bool = False

    @property
    def angle_deg(self):
        return math.degrees(self.angle_rad)

    def hold(self, angle_deg):
        """Take the rim where it is, and steer to an angle. The hand yields a little to force."""
        self._goal_rad, self._sways = math.radians(angle_deg), False

    def sway(self, angle_deg):
        """Steer to and fro between this angle and its opposite."""
        self._goal_rad, self._sways = math.radians(angle_deg), True

    def release(self):
        self._goal_rad = None

    def advance(self, duration_s, force):
        steps = math.ceil(duration_s / STEP_S)
        for _ in range(steps):
            self._step(duration_s / steps, self.polarity * force)

    def _step(self, step_s, drive):
        # Back EMF leaves the motor less torque the faster it already turns that way.
        headroom = 1.0 - math.copysign(1.0, drive) * self.speed_rad_s / self.speed_limit_rad_s
        torque_nm = math.copysign(self.peak_torque_nm * max(min(abs(drive), headroom), 0), drive)
        torque_nm += self._hand_torque_nm(step_s) - self.damping_nm_s_per_rad * self.speed_rad_s
        speed = self.speed_rad_s + torque_nm / self.inertia_kg_m2 * step_s
        braking = self.friction_nm / self.inertia_kg_m2 * step_s
        self.speed_rad_s = math.copysign(max(abs(speed) - braking, 0.0), speed)
        self.angle_rad += self.speed_rad_s * step_s
        if abs(self.angle_rad) > self.stop_rad:
            self.angle_rad, self.speed_rad_s = math.copysign(self.stop_rad, self.angle_rad), 0.0

    def _hand_torque_nm(self, step_s):
        goal_rad = self._goal_rad
        if goal_rad is None:
            self._hand_rad = None
            return 0.0
        hand_rad = self.angle_rad if self._hand_rad is None else self._hand_rad
        reach_rad = HAND_SPEED_RAD_S * step_s
        self._hand_rad = hand_rad + min(max(goal_rad - hand_rad, -reach_rad), reach_rad)
        if self._sways and abs(goal_rad - hand_rad) <= reach_rad:
            self._goal_rad = -goal_rad
        spring_nm = HAND_STIFFNESS_NM_PER_RAD * (self._hand_rad - self.angle_rad)
        return spring_nm - HAND_DAMPING_NM_S_PER_RAD * self.speed_rad_s


gear_rim = partial(
    Rim,
    peak_torque_nm=2.2,
    inertia_kg_m2=0.02,
    friction_nm=0.25,
    damping_nm_s_per_rad=0.0,
    speed_limit_rad_s=16.0,
    stop_rad=math.radians(450),
)
direct_rim = partial(
    Rim,
    peak_torque_nm=5.5,
    inertia_kg_m2=0.04,
    friction_nm=0.1,
    damping_nm_s_per_rad=0.03,
    speed_limit_rad_s=50.0,
)


class Wheel(UsbDevice):
    """Models constant forces. With `ignores_lengths`, an effect plays until it is stopped."""

    def __init__(self, rim=None, ignores_lengths=False, **options):
        super().__init__(**options)
        self.rim = rim or self.default_rim()
        self.ignores_lengths = ignores_lengths
        self.range_deg = 900

    @property
    def steering(self):
        """The axis, from 0 at full left to 1 at full right."""
        return 0.5 - self.rim.angle_deg / self.range_deg

    @property
    def torque_nm(self):
        return self.force * self.rim.polarity * self.rim.peak_torque_nm

    def advance(self, now_s):
        self.rim.advance(now_s - self.now_s, self.force)
        super().advance(now_s)
        if not self.ignores_lengths:
            self.expire_effects()

    def expire_effects(self):
        """Only firmware that is told effect lengths has anything to do here."""

    def slack_since_s(self):
        """Return when the force last went to zero, or None if there is force now."""
        since_s = None
        for record in reversed(self.records):
            if record.force:
                break
            since_s = record.time_s
        return since_s
