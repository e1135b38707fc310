"""Makes up for the torque that a gear or belt loses before the hands feel any."""

import math

from calibration.profile.curves import deadband_curve, interpolate
from calibration.profile.schema import Wheel
from drivers.safety.gate import Base

# With all of it, the least demand would set a free rim moving, and it would hunt about centre.
SHARE_MADE_UP = 0.8
# A vibration cannot hunt, and is lost unless all of the deadband is crossed at once.
DETAIL_CROSSES_IN = 1 / 16  # of the deadband
DETAIL_FADES_S = 0.1


class Deadband:
    """A curve in the profile goes before the measured minimum force."""

    def __init__(self, wheel: Wheel, base: Base, wanted: bool | None) -> None:
        self._peak_nm = base.peak_torque_nm
        self._curve: tuple[tuple[float, float], ...] = ()
        self._dead_nm = self._detail_nm = 0.0
        if wanted is False or (wanted is None and base.direct_drive):
            return
        minimum_nm = wheel.at_peak(self._peak_nm).minimum_force_nm
        # A curve that names no wheel may be a gear wheel's, whose deadband would be several Nm.
        if wheel.force_curve and (wheel.usb_id or not base.direct_drive):
            self._curve = wheel.force_curve
            lift = max((y - x for x, y in self._curve if x <= 0.1), default=0.0)
            self._dead_nm = self._peak_nm * max(lift, 0.0)
        elif minimum_nm and minimum_nm < self._peak_nm / 2.0:
            self._curve = deadband_curve(SHARE_MADE_UP * minimum_nm / self._peak_nm)
            self._dead_nm = minimum_nm

    def follow(self, torque_nm: float, detail_nm: float, dt_s: float) -> float:
        """Return what to add to a torque, of which `detail_nm` is the road and the judder."""
        extra_nm, dead_nm = self.extra_nm(torque_nm), self._dead_nm
        if not dead_nm:
            return extra_nm
        self._detail_nm += (abs(detail_nm) - self._detail_nm) * min(dt_s / DETAIL_FADES_S, 1.0)
        knee_nm = DETAIL_CROSSES_IN * dead_nm
        whole_nm = dead_nm * min(abs(torque_nm) / knee_nm, 1.0 - abs(torque_nm) / self._peak_nm)
        more_nm = max(whole_nm - abs(extra_nm), 0.0) * min(self._detail_nm / knee_nm, 1.0)
        return extra_nm + math.copysign(more_nm, torque_nm)

    def extra_nm(self, torque_nm: float) -> float:
        share = abs(torque_nm) / self._peak_nm
        if not (self._curve and share < 1.0):
            return 0.0
        return math.copysign(self._peak_nm, torque_nm) * (interpolate(self._curve, share) - share)
