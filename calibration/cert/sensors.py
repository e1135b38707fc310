"""The instruments of a run: from `--sensor NAME=PORT` to sensors that have been heard from."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from typing import NamedTuple

from msgspec.structs import replace

from calibration.profile.schema import ProfileError
from drivers.clock import Clock
from drivers.device import DeviceError
from drivers.instruments.sensor import Link, Sensor, SensorSettings
from sim.formats.text import choices

TORQUE, TEMPERATURE, PEDAL = "torque", "temperature", "pedal"  # in Nm, °C and N
BUILT_IN = (TORQUE, TEMPERATURE, PEDAL)
EMULATED = "emulated"
FIRST_READING_S = 5.0  # A board may restart when its port is opened.
SILENT_S = 5.0  # outside a fixture


class SensorChoice(NamedTuple):
    name: str
    port: str
    settings: SensorSettings


def choose_sensors(
    typed: Iterable[str], planned: Mapping[str, SensorSettings], emulated: bool
) -> list[SensorChoice]:
    found: dict[str, SensorChoice] = {}
    known = list(dict.fromkeys([*BUILT_IN, *planned]))
    for text in typed:
        name, _, port = (part.strip() for part in text.partition("="))
        name = name.lower()
        if not port:
            raise ProfileError(f"--sensor {text} names no port. Write torque=/dev/ttyUSB0, say.")
        if name not in known:
            raise ProfileError(
                f"There is no sensor named {name!r}. {choices(name, known)} "
                "A plan adds others with [sensors.NAME]."
            )
        if name in found:
            raise ProfileError(f"--sensor {name} is given twice. Keep one.")
        settings = planned.get(name, SensorSettings())
        if port.startswith("scpi:"):
            port, settings = port.removeprefix("scpi:"), replace(settings, protocol="scpi")
        if emulated != (port == EMULATED):
            raise ProfileError(
                f"An emulated wheel has only emulated instruments. Write --sensor {name}=emulated."
                if emulated
                else "An emulated sensor cannot measure a real wheel. Give its port, or --emulate."
            )
        found[name] = SensorChoice(name, port, settings)
    return list(found.values())


def open_sensors(
    stack: ExitStack,
    chosen: Iterable[SensorChoice],
    open_link: Callable[[SensorChoice], Link],
    clock: Clock,
) -> dict[str, Sensor]:
    sensors = {
        one.name: stack.enter_context(closing(Sensor(*one[:2], open_link(one), one.settings)))
        for one in chosen
    }
    end_ns = clock.now_ns() + round(FIRST_READING_S * 1e9)
    while silent := [one for one in sensors.values() if one.is_silent(clock.now_ns(), SILENT_S)]:
        if clock.now_ns() > end_ns:
            cause = silent[0].why_silent()
            raise DeviceError(f"{cause[0].upper()}{cause[1:]}.")
        clock.sleep_until(clock.now_ns() + 5_000_000)
        for sensor in sensors.values():
            sensor.poll(clock.now_ns())
    return sensors
