"""One sound device, kept playing: opened, watched, and opened again when it is lost."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import sounddevice
from numpy.typing import NDArray

from rig.audio.blocks import BLOCK, RATE_HZ
from rig.audio.car import Vector
from rig.audio.shaker import Shaker
from rig.audio.synthesizer import Synthesizer
from rig.protocol.frame import Frame

LOST_AFTER_S = 1.5  # without a callback: some devices vanish and leave their stream "active"
_BACKLOG = 4  # older frames than these would only cost time when it is shortest


class OutputError(Exception):
    """A device cannot be opened. The message gives the cause and the remedy."""


def rescan() -> None:
    """Look for devices again, which closes every stream.

    PortAudio lists them only when it starts, and sounddevice has no public way to restart it.
    """
    for step in (sounddevice._terminate, sounddevice._initialize):
        with suppress(sounddevice.PortAudioError):  # It may not start while its server is away.
            step()


def find_device(wanted: str) -> dict[str, Any]:
    """Return the output that `wanted` names or numbers, or the default if it is empty."""
    outputs: list[dict[str, Any]] = []
    with suppress(sounddevice.PortAudioError):
        outputs = [
            device for device in sounddevice.query_devices() if device["max_output_channels"]
        ]
    if not outputs:
        raise OutputError(
            "no sound output was found. Connect one or start PipeWire or PulseAudio, "
            "or pass --no-audio."
        )
    if not wanted:
        default = sounddevice.default.device[1]
        return next((device for device in outputs if device["index"] == default), outputs[0])
    name = wanted.strip().casefold()
    exact = [d for d in outputs if name in (str(d["index"]), d["name"].casefold())]
    matches = exact or [device for device in outputs if name in device["name"].casefold()]
    if len(matches) != 1:
        choices = "; ".join(f"{d['index']}: {d['name']}" for d in matches or outputs)
        cause = "several outputs match" if matches else "no output matches"
        raise OutputError(f"{cause} {wanted!r}. Choose one by name or number ({choices}).")
    return matches[0]


class Output:
    """`sources` maps each to the device's channel, from 0, on which its own first one plays."""

    def __init__(
        self, device: str, sources: Mapping[Synthesizer | Shaker, int], latency_s: float
    ) -> None:
        self._device, self._sources, self._latency_s = device, sources, latency_s
        self._channels = max(first + source.channels for source, first in sources.items())
        self._frames: deque[Frame] = deque(maxlen=_BACKLOG)
        self._stream: Any = None
        self._called_s = 0.0
        self._failure: Exception | None = None
        self._listener_m: Vector | None = None
        self.name = ""
        self.underruns = 0

    def open(self) -> None:
        device = find_device(self._device)
        available = device["max_output_channels"]
        if self._channels > max(available, 2):
            raise OutputError(
                f"{device['name']} has {available} channels, so the shaker cannot be on "
                f"channel {self._channels}. Choose another channel or output."
            )
        try:
            self._stream = sounddevice.OutputStream(
                samplerate=RATE_HZ,
                blocksize=BLOCK,
                device=device["index"],
                # In pairs: a sound server mixes an odd layout into all of the card's channels.
                channels=min(self._channels + self._channels % 2, available),
                dtype="float32",
                latency=self._latency_s,
                callback=self._fill,
            )
            self._called_s = time.monotonic()
            self._stream.start()
        except sounddevice.PortAudioError as error:
            self.close()
            raise OutputError(
                f"cannot play 48 kHz on {device['name']} ({error.args[0]}). Close whatever holds "
                "it, or choose another output."
            ) from None
        self.name = device["name"]
        # A number may mean another device after a replug, and so may the card in "(hw:1,0)".
        if self._device.strip().isdigit():
            self._device = self.name.partition(" (hw:")[0]

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            with suppress(sounddevice.PortAudioError):
                stream.close()

    def send(self, frames: list[Frame]) -> None:
        self._frames.extend(frames)

    def listen_from(self, position_m: Vector | None) -> None:
        self._listener_m = position_m

    def is_playing(self) -> bool:
        if self._failure:
            raise self._failure
        if self._stream is None or time.monotonic() - self._called_s > LOST_AFTER_S:
            return False
        try:
            return bool(self._stream.active)
        except sounddevice.PortAudioError:
            return False

    def _fill(self, out: NDArray[np.float32], count: int, when: Any, status: Any) -> None:
        """Runs on PortAudio's thread, which alone touches the sources."""
        self._called_s = time.monotonic()
        self.underruns += status.output_underflow
        out.fill(0)
        try:
            frames = [self._frames.popleft() for _ in range(len(self._frames))]
            for source, first in self._sources.items():
                if isinstance(source, Synthesizer):
                    source.listen_from(self._listener_m)
                for frame in frames:
                    source.hear(frame)
                rows = source.render()
                if self._channels == 1:  # A shaker alone, on whichever side it is wired to.
                    out[:] = rows.T
                elif out.shape[1] == 1:
                    out[:, 0] = rows.mean(axis=0)
                else:
                    out[:, first : first + len(rows)] = rows.T
        except Exception as error:
            self._failure = error  # PortAudio would swallow it, so `is_playing` raises it.
            raise sounddevice.CallbackAbort from None
