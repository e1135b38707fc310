"""What the bridge's supervisor and its loop say to each other."""

import msgspec

from calibration.hardware.selection import RigConfig
from rig.bridge.controls import ButtonMap
from rig.bridge.settings import GameSettings
from rig.protocol.drive_config import Failed
from rig.protocol.messages import Notice


class BridgeConfig(msgspec.Struct, frozen=True):
    """A bridge as it was asked for, with every file already read and checked."""

    rig: RigConfig
    settings: GameSettings = GameSettings()
    buttons: ButtonMap = {}
    arm: bool = False
    seconds: float | None = None


class BridgeStatus(msgspec.Struct, frozen=True, tag=True):
    """A frame, and what no frame holds."""

    row: bytes
    settings: GameSettings
    range_deg: float  # that fills the game's axis now
    chosen: str  # the setting that + and - change
    motor: str  # the gate's state, in the user's words
    fault: str


FromBridge = BridgeStatus | Notice | Failed
