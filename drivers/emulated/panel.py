"""Emulated devices with any wiring: which axis a control is on, where its ends are, its noise."""

import random
from dataclasses import dataclass

from drivers.device import AXIS, BUTTON, AxisRange, Event, Identity
from drivers.emulated.wheel import STEER, EmulatedWheel


@dataclass(frozen=True)
class AxisSensor:
    """A control on an axis. Two that rest at the same reading may share one."""

    code: int
    start: int  # the reading when released, or at full left
    end: int
    noise: int = 0  # the most that a reading is out by
    spike_chance: float = 0.0  # of a reading jumping to the top of the range, as a worn track's do


class Panel:
    """An InputDevice. With a wheel, the sensor named `steering` follows that wheel's rim."""

    grabbed = False
    streaming = None

    def __init__(self, identity: Identity, seed: int, wheel: EmulatedWheel | None = None) -> None:
        self.identity = identity
        self.ranges: dict[int, AxisRange] = {}
        self.sensors: dict[str, AxisSensor] = {}
        self.travel: dict[str, float] = {}
        self.buttons: dict[int, bool] = {}
        self._wheel, self._random = wheel, random.Random(seed)
        self._reported: dict[tuple[int, int], int] = {}

    def wire(self, name: str, sensor: AxisSensor, declared: AxisRange, travel: float = 0.0) -> None:
        self.sensors[name], self.ranges[sensor.code] = sensor, declared
        if name != "steering":
            self.travel[name] = travel

    def poll(self, now_ns: int) -> list[Event]:
        events = []
        for event in self._wheel.poll(now_ns) if self._wheel else ():
            if (event.kind, event.code) == (AXIS, STEER):
                sensor = self.sensors["steering"]
                offset = event.value / 65535 * (sensor.end - sensor.start)
                events.append(Event(event.time_ns, AXIS, sensor.code, self._read(sensor, offset)))
        offsets: dict[int, tuple[AxisSensor, float]] = {}
        for name, travel in self.travel.items():
            sensor = self.sensors[name]
            _, shared = offsets.get(sensor.code, (sensor, 0.0))
            offsets[sensor.code] = sensor, shared + travel * (sensor.end - sensor.start)
        events += [Event(now_ns, AXIS, code, self._read(*offsets[code])) for code in offsets]
        events += [Event(now_ns, BUTTON, code, int(down)) for code, down in self.buttons.items()]
        return [event for event in events if self._is_news(event)]

    def close(self) -> None:
        if self._wheel:
            self._wheel.close()

    def _read(self, sensor: AxisSensor, offset: float) -> int:
        low, high = self.ranges[sensor.code]
        if sensor.spike_chance and self._random.random() < sensor.spike_chance:
            return high
        noise = self._random.randint(-sensor.noise, sensor.noise) if sensor.noise else 0
        return max(low, min(high, round(sensor.start + offset) + noise))

    def _is_news(self, event: Event) -> bool:
        key = event.kind, event.code
        news = self._reported.get(key) != event.value
        self._reported[key] = event.value
        return news
