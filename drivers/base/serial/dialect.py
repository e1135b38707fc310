"""What a wheel base's serial protocol must tell the session that speaks it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol


@dataclass(frozen=True)
class Setting:
    registers: tuple[str, ...]  # all are written; the first is the one reported
    allowed: range
    counts_per_unit: float = 1.0
    only_lower: bool = False  # never set above what the device held when we found it


class Reading(NamedTuple):
    register: str
    counts_per_unit: float


class Reply(NamedTuple):
    register: str
    answers: Literal["read", "write"]
    value: int | str | None  # None if the device refused


class Dialect(Protocol):
    @property
    def settings(self) -> Mapping[str, Setting]: ...

    @property
    def readings(self) -> Mapping[str, Reading]: ...

    @property
    def stop_register(self) -> str | None:
        """Where 1 cuts the motor and 0 releases it, if the protocol has such a thing."""

    def read(self, register: str) -> bytes: ...

    def write(self, register: str, value: int) -> bytes: ...

    def rev_leds(self, fraction: float) -> bytes:
        """Return the frame that lights this share of the LEDs, or nothing if there are none."""

    def feed(self, data: bytes) -> list[Reply]:
        """Return the replies that these bytes complete, passing over anything else."""
