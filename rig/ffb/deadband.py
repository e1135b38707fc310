"""Makes up for the torque that a gear or belt loses before the hands feel any."""

import math

from calibration.profile.curves import deadband_curve, interpolate
from calibration.profile.schema import Wheel
from drivers.safety.gate import Base

# With all of it, the least demand would set a free rim moving, and it would hunt about centre.
SHARE_MADE_UP = 0.8


class Deadband:
    """A curve in the profile goes before the measured minimum force."""

    def __init__(self, wheel: Wheel, base: Base, wanted: bool | None) -> None:
        self._peak_nm = base.peak_torque_nm
        self._curve: tuple[tuple[float, float], ...] = ()
        if wanted is False or (wanted is None and base.direct_drive):
            return
        minimum_nm = wheel.at_peak(self._peak_nm).minimum_force_nm
        # A curve that names no wheel may be a gear wheel's, whose deadband would be several Nm.
        if wheel.force_curve and (wheel.usb_id or not base.direct_drive):
            self._curve = wheel.force_curve
        elif minimum_nm and minimum_nm < self._peak_nm / 2.0:
            self._curve = deadband_curve(SHARE_MADE_UP * minimum_nm / self._peak_nm)

    def extra_nm(self, torque_nm: float) -> float:
        share = abs(torque_nm) / self._peak_nm
        if not (self._curve and share < 1.0):
            return 0.0
        return math.copysign(self._peak_nm, torque_nm) * (interpolate(self._curve, share) - share)
