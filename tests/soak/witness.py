"""What a soak measures from outside the program: the wheel's torque, memory and descriptors."""

import re
from pathlib import Path


class Witness:
    """Follows the torque that the wheel's firmware makes."""

    def __init__(self):
        self.torque_nm = self.peak_nm = self.forced_s = 0.0
        self.renewed_s = 0.0  # when the loop last gave a sign of life
        self.unrenewed_s = 0.0  # the longest that any force has outlived one
        self.slack_since_s = 0.0
        self._time_s = 0.0

    def note(self, time_s, torque_nm):
        """From this time on, the torque is this."""
        if time_s > self._time_s:
            if self.torque_nm:
                self.forced_s += time_s - self._time_s
                self.slack_since_s = time_s
                if time_s - self.renewed_s > self.unrenewed_s:
                    self.unrenewed_s = time_s - self.renewed_s
            self._time_s = time_s
        self.torque_nm = torque_nm
        if abs(torque_nm) > self.peak_nm:
            self.peak_nm = abs(torque_nm)


def vitals(pid):
    """Return private memory in MB and the count of descriptors. Mapped files come and go."""
    status = Path(f"/proc/{pid}/status").read_text()
    kilobytes = sum(map(int, re.findall(r"(?:RssAnon|VmSwap):\s+(\d+)", status)))
    return round(kilobytes * 1024 / 1e6, 1), len(list(Path(f"/proc/{pid}/fd").iterdir()))
