"""Markers that wait for a frame. Each frame that is logged can carry one."""

from collections import deque

from sim.channels import FRAME_HZ


class Markers:
    def __init__(self) -> None:
        self.count = 0  # of those that frames have carried
        self._waiting: deque[str] = deque(maxlen=FRAME_HZ)

    def add(self, text: str = "") -> str:
        """Return its text, which is its number unless one is given."""
        self._waiting.append(text or f"marker {self.count + len(self._waiting) + 1}")
        return self._waiting[-1]

    def take(self) -> bytes:
        self.count += bool(self._waiting)
        return self._waiting.popleft().encode() if self._waiting else b""
