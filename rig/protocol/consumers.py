"""The table of processes that take a drive's frames.

A consumer's module runs as a program. It opens `Link.from_arguments()`, reports `Ready`, and
calls `frames` until the link has ended.
"""

from typing import NamedTuple


class Consumer(NamedTuple):
    name: str  # A field of `Presentation` by this name can turn it off.
    module: str
    # Lossless: it gets every frame driven, with keyframes, and none of a pause or of a replay.
    # The others miss frames when they are slow.
    lossless: bool


CONSUMERS = (
    Consumer("recorder", "rig.log.recorder", lossless=True),
    Consumer("view", "rig.view.window", lossless=False),
    Consumer("audio", "rig.audio.player", lossless=False),
    Consumer("outputs", "rig.telemetry.sender", lossless=False),
)
