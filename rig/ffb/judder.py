"""The shudder of a tyre that skids or spins, and the pulse of ABS.

The solver has no tread blocks and no valves, so these are waves whose size follows its slip.
"""

import math

# Each is a share of the tyres' peak, and a frequency that a wheel at 120 updates a second can play.
LOCKING_SHARE, LOCKING_HZ = 0.2, 23.0
SPINNING_SHARE, SPINNING_HZ = 0.16, 34.0
ABS_SHARE, ABS_HZ = 0.16, 12.0
ABS_FULL_AT = 0.15  # of the brake withheld
FOLLOWS_IN_S = 0.02


class Judder:
    def __init__(self) -> None:
        self._locking = self._spinning = self._pulsing = self._time_s = 0.0

    def share(self, locking: float, spinning: float, abs_withheld: float, dt_s: float) -> float:
        """Return the next torque, as a share of the tyres' peak."""
        step = min(dt_s / FOLLOWS_IN_S, 1.0)
        self._locking += (locking - self._locking) * step
        self._spinning += (spinning - self._spinning) * step
        self._pulsing += (min(abs_withheld / ABS_FULL_AT, 1.0) - self._pulsing) * step
        self._time_s = (self._time_s + dt_s) % 1.0
        if self._locking + self._spinning + self._pulsing < 1e-4:
            return 0.0
        turn_rad = math.tau * self._time_s
        return (
            LOCKING_SHARE * self._locking * math.sin(LOCKING_HZ * turn_rad)
            + SPINNING_SHARE * self._spinning * math.sin(SPINNING_HZ * turn_rad)
            + ABS_SHARE * self._pulsing * math.sin(ABS_HZ * turn_rad)
        )
