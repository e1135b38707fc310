"""What a controller asks of a drive in one frame."""

import math
from dataclasses import astuple, dataclass, fields
from numbers import Integral, Real

from sim.controls import MAX_GEARS, Controls

MESSAGE_LETTERS = 200
MARKER_BYTES = 64


@dataclass(frozen=True)
class Assist:
    """What a controller's `control(state)` returns. It lasts until the next, or for 100 ms.

    `torque_nm` is added at the rim, positive to the left, and passes the cap with all the rest.
    `controls` take the place of the driver's: change some of `state.controls` to blend.
    `message` is shown when it changes, and `marker` is set in the log.
    """

    torque_nm: float = 0.0
    controls: Controls | None = None
    message: str = ""
    marker: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "torque_nm", finite("torque_nm", self.torque_nm))
        if self.controls is not None:
            object.__setattr__(self, "controls", checked_controls(self.controls))
        if not isinstance(self.message, str):
            raise TypeError(f"message is {self.message!r:.40}. Give a string.")
        if len(self.message) > MESSAGE_LETTERS:
            raise ValueError(f"message is too long. Give at most {MESSAGE_LETTERS} letters.")
        check_marker(self.marker)


def finite(name: str, value: object) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"{name} is {value!r:.40}. Give a number.")
    if not math.isfinite(value):
        raise ValueError(f"{name} is {value}. Give a finite number.")
    return float(value)


def check_marker(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"The marker is {text!r:.40}. Give a string.")
    if not text.isprintable() or len(text.encode()) > MARKER_BYTES:
        raise ValueError(f"The marker is {text!r:.80}. Give one line, up to {MARKER_BYTES} bytes.")


def checked_controls(controls: object) -> Controls:
    """Return them with Python's own numbers in place of numpy's, which cannot be sent."""
    if not isinstance(controls, Controls):
        raise TypeError(f"controls is {controls!r:.40}. Give a rig.Controls.")
    plain: dict[str, object] = {}
    for field, value in zip(fields(Controls), astuple(controls), strict=True):
        if field.name != "gear":
            plain[field.name] = finite(field.name, value) if field.type is float else bool(value)
        elif value is None or (isinstance(value, Integral) and -1 <= int(value) <= MAX_GEARS):
            plain["gear"] = None if value is None else int(value)
        else:
            raise ValueError(f"gear is {value!r:.40}. Give -1 to {MAX_GEARS}, or None.")
    return Controls(**plain)  # type: ignore[arg-type]
