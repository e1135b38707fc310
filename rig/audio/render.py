"""A drive's sound as a file, from the same synthesizer that plays it live."""

import wave
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from rig.audio.blocks import BLOCK, RATE_HZ, Samples
from rig.audio.car import engines_of
from rig.audio.shaker import Shaker
from rig.audio.synthesizer import Synthesizer
from rig.audio.weather import WeatherSound
from rig.log.arrays import Log, LogError
from rig.protocol.frame import Frame
from rig.protocol.settings import AudioSettings
from sim.channels import FRAME_HZ

SAMPLES_PER_FRAME = RATE_HZ // FRAME_HZ
_SAMPLE_BYTES = 2
MAX_FRAMES = ((1 << 32) - 64) // (2 * _SAMPLE_BYTES * SAMPLES_PER_FRAME)  # WAV sizes are 32-bit


def render(source: Synthesizer | Shaker, frames: Iterable[Frame]) -> Iterator[Samples]:
    """Yield blocks that keep time with the frames' numbers, so that a gap is a silence."""
    rendered = end = 0
    for frame in frames:
        end = max(end, int(frame.rig["frame"]) * SAMPLES_PER_FRAME)
        while rendered < end - SAMPLES_PER_FRAME:
            yield source.render()
            rendered += BLOCK
        source.hear(frame)
    while rendered < end:
        yield source.render()
        rendered += BLOCK


def render_wav(log: Log, path: Path) -> None:
    """Write what the driver heard, as 16-bit stereo at 48 kHz."""
    last_frame = int(log["frame"].max(initial=0))
    if last_frame > MAX_FRAMES:
        hours = MAX_FRAMES / FRAME_HZ / 3600
        raise LogError(f"{log.path} is too long for a WAV file, which holds {hours:.1f} hours.")
    weather = WeatherSound(log.world)
    synthesizer = Synthesizer(engines_of(log.world), AudioSettings().volume, weather=weather)
    remaining = last_frame * SAMPLES_PER_FRAME
    with path.open("wb") as file, wave.open(file, "wb") as sound:
        sound.setparams((synthesizer.channels, _SAMPLE_BYTES, RATE_HZ, 0, "NONE", ""))
        for block in render(synthesizer, log.frames()):
            samples = np.rint(block.T[:remaining] * 32767).astype(np.int16)
            sound.writeframesraw(samples.tobytes())
            remaining -= len(samples)
