"""What passes between the bench and an own check's process: one answer to each call."""

from typing import Annotated

import msgspec
from msgspec import Meta

LONGEST_MESSAGE_BYTES = 1 << 16

Name = Annotated[str, Meta(min_length=1, max_length=80)]
Text = Annotated[str, Meta(max_length=2000)]
Number = Annotated[float, Meta(ge=-1e30, le=1e30)]
Duration = Annotated[float, Meta(ge=0.0, le=86400.0)]


class OwnCheck(msgspec.Struct, frozen=True):
    """As a plan names it, and as a report records it."""

    name: str
    file: str
    function: str
    sha256: str  # of the file
    needs_force: bool
    timeout_s: float
    limits: dict[str, float]


class Order(msgspec.Struct, frozen=True):
    check: OwnCheck
    unit: str


class Answer(msgspec.Struct, frozen=True):
    time_s: float
    angle_rad: float
    speed_rad_s: float
    value: float = 0.0  # a sensor's reading, or 1 for the operator's yes


class _Call(msgspec.Struct, frozen=True, tag=True):
    pass


class Ready(_Call, frozen=True):
    pass


class Push(_Call, frozen=True):
    torque_nm: Number
    seconds: Duration


class Wait(_Call, frozen=True):
    seconds: Duration


class Ask(_Call, frozen=True):
    text: Text


class ReadSensor(_Call, frozen=True):
    name: Name


class Record(_Call, frozen=True):
    name: Name
    value: Number
    unit: Annotated[str, Meta(max_length=20)]
    least: Number | None
    most: Number | None
    uncertainty: Annotated[float, Meta(ge=0.0, le=1e30)] | None


class Finished(_Call, frozen=True):
    error: Text = ""


Call = Ready | Push | Wait | Ask | ReadSensor | Record | Finished
