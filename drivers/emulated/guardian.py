"""The guardian's watchdog on the virtual clock, where no second process can keep time."""

from drivers.emulated.wheel import EmulatedWheel
from drivers.safety.guardian import Watchdog
from drivers.safety.guardian_link import HEARTBEAT_TIMEOUT_NS


class EmulatedGuardian:
    """A gate's Guard, driven by the wheel's own passing time."""

    ready = True

    def __init__(
        self, wheel: EmulatedWheel, effect_id: int, timeout_ns: int = HEARTBEAT_TIMEOUT_NS
    ) -> None:
        self._wheel = wheel
        self._watchdog = Watchdog(wheel.open_motor(), effect_id, timeout_ns)
        wheel.timers.append(self._watchdog.check)

    def cover(self, effect_id: int) -> None:
        self._watchdog.second_effect_id = effect_id

    def dismiss(self) -> None:
        self._watchdog.dismiss(0)

    def beat(self, now_ns: int) -> str | None:
        self._wheel.advance()  # A silence that has just ended still counts.
        self._watchdog.feed(now_ns)
        return None
