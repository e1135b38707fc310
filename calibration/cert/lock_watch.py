"""What must hold at every tick while a locked shaft is under torque."""

import math
from collections import deque

SLIPPING_RAD_S = 1.0
SENSOR_SILENT_S = 0.1
OVER_RATING = 1.15
SENSOR_LAG_S = 0.3  # at most, with the wheel's own delay
ASTRAY_SHARE, ASTRAY_NM = 0.35, 0.5
HYSTERESIS_SHARE = 0.025  # of the rating: what a sound motor may leave behind at no torque


class LockWatch:
    def __init__(self, locked_rad: float, most_movement_rad: float, rating_nm: float) -> None:
        self.gain: float | None = None  # the sensor's reading for each Nm sent, once known
        self._locked_rad, self._most_rad, self._rating_nm = locked_rad, most_movement_rad, rating_nm
        self._sent: deque[tuple[float, float]] = deque()

    def check(
        self, time_s: float, angle_rad: float, speed_rad_s: float, sent_nm: float, read_nm: float
    ) -> str:
        """Return why the motor must stop, if it must. Each test is so put that a NaN fails it."""
        self._sent.append((time_s, sent_nm))
        while len(self._sent) > 1 and time_s - self._sent[1][0] > SENSOR_LAG_S:
            self._sent.popleft()
        moved_rad = abs(angle_rad - self._locked_rad)
        if not (moved_rad <= self._most_rad and abs(speed_rad_s) <= SLIPPING_RAD_S):
            return (
                f"the shaft moved by {math.degrees(moved_rad):.2g} degrees under "
                f"{abs(sent_nm):.3g} Nm. Tighten the fixture"
            )
        if not abs(read_nm) <= OVER_RATING * self._rating_nm:
            return f"the sensor read {abs(read_nm):.3g} Nm, over the fixture's {self._rating_nm:g}"
        if self.gain is None:
            return ""
        recent_nm = [torque_nm for _, torque_nm in self._sent]
        least_nm, most_nm = min(recent_nm), max(recent_nm)
        at_rest_nm = ASTRAY_NM + HYSTERESIS_SHARE * self._rating_nm
        slack_nm = max(at_rest_nm, ASTRAY_NM + ASTRAY_SHARE * max(-least_nm, most_nm))
        if not least_nm - slack_nm <= read_nm / self.gain <= most_nm + slack_nm:
            return (
                f"the sensor read {abs(read_nm):.3g} Nm under {abs(sent_nm):.3g} Nm. It is stuck, "
                "the coupling is loose, or the motor has cut out"
            )
        return ""
