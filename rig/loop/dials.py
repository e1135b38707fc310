"""The commands that turn a dial in the cockpit, and what the driver is then told."""

from collections.abc import Mapping, Sequence

from rig.protocol.messages import Command
from sim.frame_input import Setting

DIAL_COMMANDS: dict[Command, tuple[Setting, int]] = {
    "abs-up": ("abs", 1),
    "abs-down": ("abs", -1),
    "traction-up": ("traction", 1),
    "traction-down": ("traction", -1),
    "bias-forward": ("brake-bias", 1),
    "bias-back": ("brake-bias", -1),
}


def describe_dial(setting: Setting, channels: Mapping[str, Sequence[float]]) -> str:
    if setting == "brake-bias":
        return f"Brake bias: {channels['brake_bias'][0]:.1%} front."
    name = "ABS" if setting == "abs" else "Traction control"
    return f"{name}: {channels[f'{setting}_level'][0] or 'off'}."
