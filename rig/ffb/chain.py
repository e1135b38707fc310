"""From the solver's column torque to the torque that is asked of the gate, part by part."""

import math
from typing import NamedTuple, Protocol

from calibration.profile.schema import FeelSettings
from drivers.safety.force_loop import RimState
from rig.ffb.judder import Judder
from rig.ffb.stability import Stability

# At strength 1 the tyres' peak on this track takes this much of the cap. The rest is for kerbs.
TYRE_SHARE_OF_CAP = 0.8
HANDS_ON_DAMPING_LIMIT = 0.49  # Nm s/rad; more would slow a counter-steer
# The rest are tuned on emulated wheels.
PARKED_DAMPING = 0.12
DAMPING_PER_MPS = 0.005
HANDS_OFF_DAMPING = 1.2
HANDS_OFF_FADE_IN_S = 0.25
HANDS_OFF_FADE_OUT_S = 0.04
YAW_SHARE_PER_RAD_S2 = 0.03
SLIDE_SHARE_PER_RAD = 1.0
SLIDE_BEGINS_RAD = 0.07
YAW_CUE_LIMIT = 0.25  # of the tyres' peak
YAW_CUE_SMOOTHING_S = 0.03
YAW_CUE_FULL_MPS = 8.0
# A rim has no seat and no floor to tell of the road, so its share of the bumps is raised.
ROAD_GAIN = 9.0
ROAD_LIMIT = 0.6  # of the tyres' peak
ROAD_SMOOTHING_S = 0.0015  # Anything faster would alias on a wheel that takes 120 updates a second.


class CarFeedback(Protocol):
    """What the solver tells of the driver's car at each tick."""

    @property
    def tyre_nm(self) -> float: ...
    @property
    def parking_nm(self) -> float: ...
    @property
    def road_nm(self) -> float: ...
    @property
    def impact_nm(self) -> float: ...
    @property
    def yaw_acceleration_rad_s2(self) -> float: ...
    @property
    def rear_slip_rad(self) -> float: ...
    @property
    def speed_mps(self) -> float: ...
    @property
    def locking(self) -> float: ...
    @property
    def spinning(self) -> float: ...
    @property
    def abs_withheld(self) -> float: ...
    @property
    def slack(self) -> float: ...


class Parts(NamedTuple):
    """Torques in Nm, each with its own gain and its own channel in the log."""

    tyre: float = 0.0
    yaw: float = 0.0
    road: float = 0.0
    impact: float = 0.0
    parking: float = 0.0
    soft_lock: float = 0.0
    damping: float = 0.0
    deadband: float = 0.0
    slip: float = 0.0

    @property
    def car_nm(self) -> float:
        """The steady parts that follow the strength."""
        return self.tyre + self.yaw + self.road + self.parking + self.slip


class ForceChain:
    def __init__(
        self,
        feel: FeelSettings,
        stability: Stability,
        cap_nm: float,
        reference_nm: float,
        lock_rad: float,
        heaviest_nm: float = 0.0,
    ) -> None:
        self.feel = feel
        self._stability, self._reference_nm, self._lock_rad = stability, reference_nm, lock_rad
        # A strong base gets the car's own torque, never more.
        self._fit = min(1.0, TYRE_SHARE_OF_CAP * cap_nm / reference_nm)
        self._tyre_fit = min(1.0, TYRE_SHARE_OF_CAP * cap_nm / max(heaviest_nm, reference_nm))
        self._judder = Judder()
        self._yaw_cue = self._road = 0.0
        self._hands_off = self._speed_mps = 0.0

    def follow(self, car: CarFeedback, dt_s: float) -> Parts:
        """Take a tick of the world, and return the parts that come from the car."""
        feel, self._speed_mps = self.feel, car.speed_mps
        scale: float = feel.strength * self._fit
        peak_nm = scale * self._reference_nm
        if car.slack:  # Nothing may ring on under the jolt.
            self._judder, self._yaw_cue, self._road = Judder(), 0.0, 0.0
        judder = self._judder.share(car.locking, car.spinning, car.abs_withheld, dt_s)
        return Parts(
            feel.tyre * feel.strength * self._tyre_fit * car.tyre_nm,
            feel.yaw * peak_nm * self._follow_yaw(car, dt_s),
            feel.road * peak_nm * self._follow_road(car, dt_s),
            feel.impact * scale * car.impact_nm,
            feel.parking * scale * car.parking_nm,
            slip=feel.slip * peak_nm * judder,
        )

    def soft_lock(self, rim: RimState) -> tuple[float, float]:
        """Return the centre and the stiffness of the spring at the car's own lock."""
        if abs(rim.angle_rad) <= self._lock_rad:
            return 0.0, 0.0
        stiffness = min(self.feel.soft_lock, 1.0) * self._stability.stiffest_nm_per_rad
        return math.copysign(self._lock_rad, rim.angle_rad), stiffness

    def damping_nm_s_per_rad(self, rim: RimState, dt_s: float) -> float:
        fade_s = HANDS_OFF_FADE_IN_S if rim.hands_off else -HANDS_OFF_FADE_OUT_S
        self._hands_off = min(max(self._hands_off + dt_s / fade_s, 0.0), 1.0)
        damping: float = self.feel.damping * (PARKED_DAMPING + DAMPING_PER_MPS * self._speed_mps)
        if abs(rim.angle_rad) > self._lock_rad and self.feel.soft_lock:
            damping = HANDS_ON_DAMPING_LIMIT  # Its spring is stable only with this.
        damping = min(damping, HANDS_ON_DAMPING_LIMIT)
        damping += self._hands_off * (HANDS_OFF_DAMPING - damping)
        return min(damping, self._stability.most_damping_nm_s_per_rad)

    def _follow_road(self, car: CarFeedback, dt_s: float) -> float:
        """Return the bumps as a share of the tyres' peak. The largest are rounded off."""
        road = ROAD_LIMIT * math.tanh(ROAD_GAIN * car.road_nm / (ROAD_LIMIT * self._reference_nm))
        self._road += (road - self._road) * dt_s / (dt_s + ROAD_SMOOTHING_S)
        return self._road

    def _follow_yaw(self, car: CarFeedback, dt_s: float) -> float:
        """Return a pull toward opposite lock as the tail lets go, as a share of the tyres' peak."""
        slide_rad = max(abs(car.rear_slip_rad) - SLIDE_BEGINS_RAD, 0.0)
        cue = SLIDE_SHARE_PER_RAD * math.copysign(slide_rad, car.rear_slip_rad)
        cue -= YAW_SHARE_PER_RAD_S2 * car.yaw_acceleration_rad_s2
        cue = YAW_CUE_LIMIT * math.tanh(cue / YAW_CUE_LIMIT)
        cue *= min(car.speed_mps / YAW_CUE_FULL_MPS, 1.0)
        self._yaw_cue += (cue - self._yaw_cue) * min(dt_s / YAW_CUE_SMOOTHING_S, 1.0)
        return self._yaw_cue
