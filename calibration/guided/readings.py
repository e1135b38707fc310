"""What every step works with: the devices' readings, and the user who is being asked."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple, Protocol

from calibration.profile.draft import Channel
from drivers.clock import Clock
from drivers.device import AXIS, BUTTON, Event, Identity, InputDevice

SAMPLES_PER_S = 100
DRAW_EVERY = 7
MOST_BARS = 8
HINT_AFTER_S = 8.0
ENTER, SKIP, NONE, REDO, BACK, QUIT = "\n", "s", "n", "r", "b", "q"
KEEP_CLEAR = "keep_clear"  # the verb of prompts shown while the motor is armed


class Leave(Exception):
    """The user has left a step with one of the keys that work everywhere."""

    def __init__(self, key: str) -> None:
        self.key = key


@dataclass(frozen=True)
class Prompt:
    verb: str  # with `subject`, what is asked, for an emulated operator
    subject: str
    text: str
    keys: tuple[tuple[str, str], ...] = ()  # each with what it does
    hint: str = ""  # for when nothing has happened for a while


class Bar(NamedTuple):
    label: str
    share: float | None  # None for a line without a bar
    text: str
    active: bool = False


class Console(Protocol):
    def ask(self, title: str, prompt: Prompt) -> None:
        """Replace the prompt. Forget keys typed ahead, unless they would stop the motor."""

    def tell(self, line: str) -> None:
        """Add a line that stays on the screen."""

    def draw(self, bars: Callable[[], list[Bar]], note: str) -> None: ...

    def read_key(self) -> str | None:
        """Return a key in lower case, without waiting."""


class Axis:
    def __init__(self, channel: Channel, low: int, high: int, value: int) -> None:
        self.channel, self.low, self.high = channel, low, high
        self.span = max(high - low, 1)
        self.value = value
        self.samples = deque([value], maxlen=3 * SAMPLES_PER_S)
        self.baseline: float = value  # where it was when the step began
        self.moved_at_s = -1.0

    @property
    def is_switch(self) -> bool:
        """Whether it is a hat or the like, with no travel between its few positions."""
        return self.span <= 8

    @property
    def level(self) -> float:
        """The present reading, without spikes."""
        return median(self.recent(0.09))

    @property
    def excursion(self) -> float:
        return (self.level - self.baseline) / self.span

    def recent(self, duration_s: float) -> list[int]:
        count = min(round(duration_s * SAMPLES_PER_S), len(self.samples))
        return [self.samples[index] for index in range(-count, 0)]

    def noise(self, duration_s: float = 0.5) -> float:
        """Return how far readings stray from their middle, leaving out spikes."""
        readings = self.recent(duration_s)
        middle = median(readings)
        strays = sorted(abs(reading - middle) for reading in readings)
        typical = strays[len(strays) * 3 // 4]
        return max(stray for stray in strays if stray <= 3.0 * typical + 1.0)

    def held_level(self, duration_s: float, tolerance: float) -> float | None:
        """Return where the axis has been held for so long, or None if it has not been."""
        readings = self.recent(duration_s)
        if len(readings) < round(duration_s * SAMPLES_PER_S):
            return None
        third = len(readings) // 3
        parts = [median(readings[start : start + third]) for start in (0, third, 2 * third)]
        if (
            max(parts) - min(parts) > tolerance + 1.0
            or abs(self.level - parts[2]) > 3 * tolerance + 1
        ):
            return None
        return median(readings[third:])


class Readings:
    def __init__(self, devices: Sequence[InputDevice], clock: Clock, console: Console) -> None:
        self.devices, self.clock, self.console = devices, clock, console
        self.axes: dict[Channel, Axis] = {}  # those that have reported
        self.down: set[Channel] = set()
        self.pressed: list[Channel] = []  # since the prompt
        self.events: list[tuple[Identity, list[Event]]] = []  # of the last tick
        self.title = self.note = ""
        self.prompts = 0
        self.key: str | None = None
        self.bars: Callable[[], list[Bar]] = self.raw_bars
        self._prompt = Prompt("", "", "")
        self._start_ns = self._due_ns = clock.now_ns()
        self._asked_s, self._samples = 0.0, 0

    @property
    def time_s(self) -> float:
        return (self.clock.now_ns() - self._start_ns) / 1e9

    def ask(self, prompt: Prompt) -> None:
        self._prompt, self._asked_s, self.note = prompt, self.time_s, ""
        self.prompts += 1
        self.pressed.clear()
        self.console.ask(self.title, prompt)

    def ask_again(self, text: str) -> None:
        self.ask(replace(self._prompt, text=text))

    def mark_baselines(self) -> None:
        for axis in self.axes.values():
            axis.baseline = axis.level

    def watch(self) -> Iterator[float]:
        """Sample for ever, giving the time since the prompt. Raises Leave."""
        while True:
            self.tick(SAMPLES_PER_S)
            self._sample()
            waited_s = self.time_s - self._asked_s
            if self._samples % DRAW_EVERY == 0:
                hint = self._prompt.hint if waited_s > HINT_AFTER_S else ""
                self.console.draw(self.bars, self.note or hint)
            if self.key in (SKIP, REDO, BACK, QUIT):
                raise Leave(self.key)
            if self.key == NONE and NONE in dict(self._prompt.keys):
                raise Leave(NONE)
            yield waited_s

    def wait(self, duration_s: float) -> None:
        until_s = self.time_s + duration_s
        for _ in self.watch():
            if self.time_s >= until_s:
                return

    def wait_for_key(self, *keys: str) -> str:
        return next(self.key for _ in self.watch() if self.key and self.key in keys)

    def tick(self, per_s: int) -> int:
        """Wait for the next tick and read everything. Raises DeviceGone."""
        period_ns = 1_000_000_000 // per_s
        # Even when behind it rests a little, or real-time priority would starve the guardian.
        self._due_ns = max(self._due_ns + period_ns, self.clock.now_ns() + period_ns // 4)
        self.clock.sleep_until(self._due_ns)
        self.key = self.console.read_key()
        self.events = []
        for device in self.devices:
            if events := device.poll(self.clock.now_ns()):
                self.events.append((device.identity, events))
                self._take(device, events)
        return self.clock.now_ns()

    def raw_bars(self) -> list[Bar]:
        axes = [axis for axis in self.axes.values() if not axis.is_switch]
        shown = sorted(axes, key=lambda axis: -axis.moved_at_s)[:MOST_BARS]
        bars = [
            Bar(
                f"{axis.channel.device.name}, axis {axis.channel.code}",
                (axis.value - axis.low) / axis.span,
                str(axis.value),
                abs(axis.excursion) > 0.05,
            )
            for axis in axes
            if axis in shown
        ]
        down = " ".join(str(code) for code in sorted(channel.code for channel in self.down))
        return [*bars, Bar("Buttons down", None, down or "none", bool(down))]

    def _take(self, device: InputDevice, events: list[Event]) -> None:
        identity = device.identity
        for _, kind, code, value in events:
            channel = Channel(identity, code)
            if kind == BUTTON and value:
                self.down.add(channel)
                self.pressed.append(channel)
            elif kind == BUTTON:
                self.down.discard(channel)
            elif kind == AXIS and (axis := self.axes.get(channel)):
                axis.value = value
            elif kind == AXIS and code in device.ranges:
                self.axes[channel] = Axis(channel, *device.ranges[code], value)

    def _sample(self) -> None:
        self._samples += 1
        for axis in self.axes.values():
            axis.samples.append(axis.value)
            if self._samples % DRAW_EVERY == 0 and abs(axis.excursion) > 0.05:
                axis.moved_at_s = self.time_s
