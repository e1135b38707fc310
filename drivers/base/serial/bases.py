"""A wheel base's settings over serial: read first, changed, checked, and put back on close.

Each conversation is a generator that yields a question and is resumed with the answer, so it
reads in order although `poll` never waits.
"""

from collections import deque
from collections.abc import Callable, Generator
from typing import Literal, NamedTuple, TypeVar

from drivers.base.serial.dialect import Dialect, Setting
from drivers.base.serial.moza import Moza
from drivers.base.serial.openffboard import OpenFFBoard
from drivers.base.setting_result import SettingResult, judge_read_back
from drivers.clock import Clock, RealClock
from drivers.device import DeviceError, DeviceGone, Identity
from drivers.discovery import user_tables
from drivers.serial_port import Port

STOP = "stop"
REPLY_TIMEOUT_NS = 100_000_000
REFRESH_INTERVAL_NS = 500_000_000
LED_INTERVAL_NS = 33_000_000
_MISSES_ALLOWED = 3
_WRITE_ATTEMPTS = 2
_CLOSE_POLL_NS = 1_000_000

DIALECTS: dict[str, Callable[[], Dialect]] = {
    "moza": Moza,
    "moza-old-rim": lambda: Moza("old-rim"),
    "moza-dash": lambda: Moza("dash"),
    "openffboard": OpenFFBoard,
}


class _Question(NamedTuple):
    frame: bytes
    register: str
    kind: Literal["read", "write"]


_Result = TypeVar("_Result")
_Talk = Generator[_Question, int | str | None, _Result]


def identify_protocol(identity: Identity) -> str | None:
    model = user_tables.lookup(identity)
    return model.serial_protocol if model else None


def open_base(identity: Identity, protocol: str | None = None) -> "SerialBase":
    """Open a base's port. Pass `protocol` only on the user's word: the port will be written to."""
    protocol = protocol or identify_protocol(identity)
    known = ", ".join(DIALECTS)
    if protocol is None:
        raise DeviceError(
            f"{identity.node} ({identity.usb_id}) is not a known wheel base, so nothing was sent "
            f"to it. If it is one, name its protocol: {known}."
        )
    if protocol not in DIALECTS:
        raise DeviceError(f"There is no serial protocol {protocol!r}. Choose from: {known}.")
    return SerialBase(identity, Port(identity.node), DIALECTS[protocol]())


class SerialBase:
    def __init__(self, identity: Identity, port: Port, dialect: Dialect) -> None:
        self.identity = identity
        # What the base last said, by name. An entry goes when the base stops answering for it.
        self.readings: dict[str, float | str] = {}
        self._port = port
        self._dialect = dialect
        self._originals: dict[str, list[int]] = {}  # of each changed setting's registers
        self._requests: dict[str, int] = {}
        self._results: list[SettingResult] = []
        self._refreshes: deque[_Talk[None]] = deque()
        self._talk: _Talk[None] | None = None
        self._question: _Question | None = None
        self._is_asked = False
        self._deadline_ns = self._next_refresh_ns = self._next_leds_ns = 0
        self._urgent = self._wanted_leds = self._shown_leds = b""
        self._is_closed = False

    def request(self, name: str, value: int) -> None:
        """Ask for a setting. `poll` returns its result, unless a newer request overtakes it.

        `STOP` at 1 cuts the motor at the next poll, ahead of all else. Closing does not release it.
        """
        setting = self._dialect.settings.get(name)
        if name == STOP:
            self._set_stop(min(value, 1))
        elif setting is None:
            self._refuse(name, value, "the base has no such setting")
        elif value not in setting.allowed:
            allowed = setting.allowed
            steps = f" in steps of {allowed.step}" if allowed.step > 1 else ""
            self._refuse(name, value, f"the base takes {allowed[0]} to {allowed[-1]}{steps}")
        else:
            self._requests[name] = int(value)

    def set_rev_leds(self, fraction: float) -> None:
        self._wanted_leds = self._dialect.rev_leds(fraction)

    def poll(self, now_ns: int) -> list[SettingResult]:
        """Do a bounded step of work and return the requests it finished. Raises DeviceGone."""
        if self._urgent and self._port.send(self._urgent):
            self._urgent = b""
        self._listen(now_ns)
        if self._talk is None:
            self._talk = self._next_talk(now_ns)
            self._resume(None, now_ns)
        if not self._urgent:
            if self._question and not self._is_asked:
                self._is_asked = self._port.send(self._question.frame)
            self._show_leds(now_ns)
        results, self._results = self._results, []
        return results

    def close(self, clock: Clock | None = None) -> list[SettingResult]:
        """Put back what was changed and say how that went. This waits: keep it out of the tick."""
        if self._is_closed:
            return []
        self._is_closed = True
        clock = clock or RealClock()
        self._results = []
        self._wanted_leds = self._dialect.rev_leds(0.0) if self._shown_leds else b""
        self._next_leds_ns = 0
        results = []
        try:
            self._talk = self._put_back()
            self._resume(None, clock.now_ns())
            while self._talk is not None:
                results += self.poll(clock.now_ns())
                clock.sleep_until(clock.now_ns() + _CLOSE_POLL_NS)
        except DeviceGone:
            for name, counts in self._originals.items():
                original = _in_units(counts[0], self._dialect.settings[name])
                self._refuse(name, original, "the base was unplugged before it was put back")
        finally:
            self._port.close()
        return results + self._results

    def _refuse(self, name: str, value: int, detail: str) -> None:
        self._results.append(SettingResult(name, value, "unsupported", detail=detail))

    def _set_stop(self, value: int) -> None:
        register = self._dialect.stop_register
        if register is None:
            self._refuse(STOP, value, "the base has no known stop command")
            return
        self._urgent = self._dialect.write(register, value)
        self._requests[STOP] = value

    def _listen(self, now_ns: int) -> None:
        replies = self._dialect.feed(self._port.read())
        question = self._question
        if question is None:
            return
        for register, kind, value in replies if self._is_asked else ():
            if (register, kind) == (question.register, question.kind):
                self._resume(value, now_ns)
                return
        if now_ns >= self._deadline_ns:
            self._resume(None, now_ns)

    def _resume(self, answer: int | str | None, now_ns: int) -> None:
        if self._talk is None:
            return
        self._is_asked = False
        self._deadline_ns = now_ns + REPLY_TIMEOUT_NS
        try:
            self._question = self._talk.send(answer)
        except StopIteration:
            self._talk = self._question = None

    def _next_talk(self, now_ns: int) -> _Talk[None] | None:
        if self._is_closed:
            return None
        if STOP in self._requests:
            return self._confirm_stop()
        if self._requests:
            name = next(iter(self._requests))
            return self._change(name, self._requests.pop(name))
        if not self._refreshes and now_ns >= self._next_refresh_ns:
            self._next_refresh_ns = now_ns + REFRESH_INTERVAL_NS
            self._refreshes += map(self._refresh_setting, self._dialect.settings)
            self._refreshes += map(self._refresh_reading, self._dialect.readings)
        return self._refreshes.popleft() if self._refreshes else None

    def _show_leds(self, now_ns: int) -> None:
        is_due = self._wanted_leds != self._shown_leds and now_ns >= self._next_leds_ns
        if is_due and self._port.send(self._wanted_leds):
            self._shown_leds = self._wanted_leds
            self._next_leds_ns = now_ns + LED_INTERVAL_NS

    def _read(self, register: str) -> _Talk[int | str | None]:
        return (yield _Question(self._dialect.read(register), register, "read"))

    def _write(self, register: str, counts: int) -> _Talk[None]:
        yield _Question(self._dialect.write(register, counts), register, "write")

    def _read_surely(self, register: str) -> _Talk[int | None]:
        """Read until a value comes twice: replies can be late, and not all have a checksum."""
        seen: list[int] = []
        for _ in range(2 + _MISSES_ALLOWED):
            counts = yield from self._read(register)
            if isinstance(counts, int) and 0 <= counts <= 0xFFFF:
                if counts in seen:
                    return counts
                seen.append(counts)
        return None

    def _read_all(self, registers: tuple[str, ...]) -> _Talk[list[int] | None]:
        values = []
        for register in registers:
            counts = yield from self._read_surely(register)
            if counts is None:
                return None
            values.append(counts)
        return values

    def _change(self, name: str, value: int) -> _Talk[None]:
        setting = self._dialect.settings[name]
        originals = self._originals.get(name) or (yield from self._read_all(setting.registers))
        counts = round(value * setting.counts_per_unit)
        if originals is None:
            self._refuse(name, value, "the base did not say what it holds, so it was left alone")
        elif setting.only_lower and counts > originals[0]:
            limit = _in_units(originals[0], setting)
            self._refuse(name, value, f"only the base's own tool may raise it above {limit}")
        else:
            self._originals[name] = originals
            yield from self._write_and_check(name, [counts] * len(originals))

    def _write_and_check(self, name: str, wanted: list[int]) -> _Talk[None]:
        setting = self._dialect.settings[name]
        for _ in range(_WRITE_ATTEMPTS):
            for register, counts in zip(setting.registers, wanted, strict=True):
                yield from self._write(register, counts)
            held = yield from self._read_all(setting.registers)
            if held == wanted:
                break
        self._note(name, held[0] / setting.counts_per_unit if held else None)
        asked, actual = _in_units(wanted[0], setting), None
        if held:
            wrong = [counts for counts, want in zip(held, wanted, strict=True) if counts != want]
            actual = _in_units((wrong or held)[0], setting)
        self._results.append(judge_read_back(name, asked, actual))

    def _confirm_stop(self) -> _Talk[None]:
        register = self._dialect.stop_register
        assert register is not None
        value = self._requests[STOP]
        for _ in range(1 + _MISSES_ALLOWED):
            held = yield from self._read_surely(register)
            if self._requests[STOP] != value:  # overtaken: a stale release must never be resent
                return
            if held == value:
                break
            self._urgent = self._dialect.write(register, value)
        del self._requests[STOP]
        self._results.append(judge_read_back(STOP, value, held))

    def _put_back(self) -> _Talk[None]:
        if STOP in self._requests:
            yield from self._confirm_stop()
        for name, originals in list(self._originals.items()):
            yield from self._write_and_check(name, originals)
            del self._originals[name]
        if self._wanted_leds:  # once this is answered, the LEDs' last frame has left the port
            yield from self._read(self._dialect.settings["range_deg"].registers[0])

    def _refresh_setting(self, name: str) -> _Talk[None]:
        setting = self._dialect.settings[name]
        counts = yield from self._read_surely(setting.registers[0])
        self._note(name, None if counts is None else counts / setting.counts_per_unit)

    def _refresh_reading(self, name: str) -> _Talk[None]:
        register, counts_per_unit = self._dialect.readings[name]
        answer = yield from self._read(register)
        self._note(name, answer / counts_per_unit if isinstance(answer, int) else answer)

    def _note(self, name: str, value: float | str | None) -> None:
        if value is None:
            self.readings.pop(name, None)
        else:
            self.readings[name] = value


def _in_units(counts: int, setting: Setting) -> int:
    return round(counts / setting.counts_per_unit)
