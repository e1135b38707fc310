"""Home-made pedals, shifters and handbrakes on a serial port, as an input device."""

from collections.abc import Mapping, Set

from drivers.device import AXIS, BUTTON, AxisRange, DeviceGone, Event, Identity
from drivers.input.hid.codes import joystick_button_code
from drivers.input.serial_lines import LineError, LineSplitter, Sample, parse_line
from drivers.serial_port import BAUD, Port

# Even a caller that polls only once a frame then learns of it within 100 ms.
SILENCE_LIMIT_NS = 65_000_000
# Opening the port resets most Arduinos, and their boot loader takes up to two seconds.
START_LIMIT_NS = 4_000_000_000


class SerialPedals:
    """An InputDevice that never writes. Its ranges and buttons are empty until the first line."""

    grabbed = False
    streaming = True  # Once it stops, it is gone.

    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self._port = Port(identity.node)
        self._splitter = LineSplitter()
        self._first: Sample | None = None
        self._ranges: dict[int, AxisRange] = {}
        self._button_codes: list[int] = []
        self._reported: dict[tuple[int, int], int] = {}
        self._unreported: list[Event] = []
        self._deadline_ns: int | None = None
        self._complaint = ""
        self.bad_lines = 0

    @property
    def identity(self) -> Identity:
        return self._identity

    @property
    def ranges(self) -> Mapping[int, AxisRange]:
        return self._ranges

    @property
    def buttons(self) -> Set[int]:
        return set(self._button_codes)

    def poll(self, now_ns: int) -> list[Event]:
        """Raises DeviceGone once good lines stop, since a hung board stays plugged in."""
        self._listen(now_ns)
        events, self._unreported = self._unreported, []
        return events

    def close(self) -> None:
        self._port.close()

    def _listen(self, now_ns: int) -> None:
        if self._deadline_ns is None:
            self._deadline_ns = now_ns + START_LIMIT_NS
        for line in self._splitter.feed(self._port.read()):
            try:
                self._take(parse_line(line), now_ns)
            except LineError as error:
                self.bad_lines += 1
                self._complaint = f"Its last line, {line[-80:]!r}, was refused: {error}."
            else:
                self._deadline_ns = now_ns + SILENCE_LIMIT_NS
                self._complaint = ""
        if now_ns >= self._deadline_ns:
            state = "stopped sending" if self._first else "sent no usable line"
            advice = self._complaint or f"Check its cable, and that it prints lines at {BAUD} baud."
            raise DeviceGone(f"The board on {self._identity.node} {state}. {advice}")

    def _take(self, sample: Sample, now_ns: int) -> None:
        if self._first is None:
            self._first = sample
            self._ranges.update({code: AxisRange(0, top) for code, top in sample.maxima.items()})
            self._button_codes = [joystick_button_code(n + 1) for n in range(len(sample.buttons))]
            self._reported = {(BUTTON, code): 0 for code in self._button_codes}
        if sample.maxima != self._first.maxima or len(sample.buttons) != len(self._button_codes):
            raise LineError("its controls or ranges differ from the first line's")
        held = zip(self._button_codes, map(int, sample.buttons), strict=True)
        for kind, readings in ((AXIS, sample.values.items()), (BUTTON, held)):
            for code, value in readings:
                if self._reported.get((kind, code)) != value:
                    self._reported[kind, code] = value
                    self._unreported.append(Event(now_ns, kind, code, value))
