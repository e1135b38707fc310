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
    # The user's own code: it runs only if the `Setup` field of its name is set, and only once.
    is_users: bool = False
    takes_frames: bool = True
    player: int = 0  # whom it follows. It runs only if there is such a player.


CONSUMERS = (
    Consumer("recorder", "rig.log.recorder", lossless=True),
    Consumer("view", "rig.view.window", lossless=False),
    Consumer("audio", "rig.audio.player", lossless=False),
    Consumer("second audio", "rig.audio.player", lossless=False, player=1),
    Consumer("outputs", "rig.telemetry.sender", lossless=False),
    Consumer("controller", "rig.scripting.controller", lossless=False, is_users=True),
    Consumer(
        "vehicle",
        "rig.scripting.vehicle_process",
        lossless=False,
        is_users=True,
        takes_frames=False,
    ),
)
