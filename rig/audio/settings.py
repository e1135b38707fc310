"""What the user may choose about the sound."""

import msgspec

MAX_CHANNELS = 8


class AudioSettings(msgspec.Struct, frozen=True):
    device: str = ""  # part of an output's name, or its number; the system's default if empty
    volume: float = 0.8
    latency_ms: float = 35.0
    shaker_device: str = ""  # a second output that plays the bass shaker alone
    shaker_channel: int = 0  # or a channel of `device`, counted from 1; 0 for none
    shaker_volume: float = 0.8

    def __post_init__(self) -> None:
        for name, volume in (("volume", self.volume), ("shaker volume", self.shaker_volume)):
            if not 0.0 <= volume <= 1.0:
                raise ValueError(f"The {name} must be from 0 to 1, not {volume:g}.")
        if not 10.0 <= self.latency_ms <= 500.0:
            raise ValueError(f"The audio latency must be 10 to 500 ms, not {self.latency_ms:g}.")
        if self.shaker_channel and not 3 <= self.shaker_channel <= MAX_CHANNELS:
            raise ValueError(
                f"The shaker channel must be from 3 to {MAX_CHANNELS}, not {self.shaker_channel}: "
                "1 and 2 are the speakers."
            )
        if self.shaker_channel and self.shaker_device:
            raise ValueError("Give the shaker either a device of its own or a channel, not both.")
