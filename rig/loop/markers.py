"""Markers that wait for a frame. Each frame that is logged can carry one."""

from collections import deque

from rig.protocol.assist import MARKER_BYTES
from sim.channels import FRAME_HZ

NO_MARKER = bytes(MARKER_BYTES)


class Markers:
    def __init__(self) -> None:
        self.count = 0  # of those that frames have carried
        self._waiting: deque[str] = deque(maxlen=FRAME_HZ)

    def add(self, text: str = "") -> str:
        """Return its text, which is its number unless one is given."""
        self._waiting.append(text or f"marker {self.count + len(self._waiting) + 1}")
        return self._waiting[-1]

    def take(self) -> bytes:
        """Return the next one as a row holds it."""
        if not self._waiting:
            return NO_MARKER
        self.count += 1
        return self._waiting.popleft().encode().ljust(MARKER_BYTES, b"\0")
