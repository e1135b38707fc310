"""Following a device that another program has grabbed.

A grab takes a node's events from every other reader without a word, and leaves its force alone. The
kernel still keeps the device's state, and anyone may ask for that.
"""

from collections.abc import Callable

from drivers.device import Event

LOOK_EVERY_NS = 40_000_000
# One change may only have overtaken its own event.
MISSES_TO_BE_SURE = 2


class GrabWatch:
    def __init__(self, look: Callable[[int], list[Event]]) -> None:
        """`look` takes the time, and returns the changes of state that no event has told of."""
        self._look = look
        self._due_ns = self._misses = 0

    @property
    def grabbed(self) -> bool:
        return self._misses >= MISSES_TO_BE_SURE

    def complete(self, now_ns: int, events: list[Event]) -> list[Event]:
        """Return a poll's events with those that it missed.

        It looks while events flow too, since a grab that has ended may have hidden a pedal's last.
        """
        if events:
            self._misses = 0
        if self._misses or now_ns >= self._due_ns:
            self._due_ns = now_ns + LOOK_EVERY_NS
            if missed := self._look(max(now_ns, events[-1].time_ns) if events else now_ns):
                self._misses += 1
                return events + missed
        return events
