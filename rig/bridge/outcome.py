"""How a bridge went, and what the command prints of that at the end."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from rig.bridge.messages import BridgeStatus
from rig.bridge.settings import GameSettings
from rig.errors import FAILED
from rig.protocol.bridge_frame import BRIDGE_DTYPE, NOTABLE_CLIPPING
from rig.protocol.frame import GATE_STATES
from rig.terminal.console import printable
from rig.text.times import format_time

ARMED = (GATE_STATES.index("ramping"), GATE_STATES.index("live"))


@dataclass
class BridgeOutcome:
    game: str
    settings: GameSettings
    settings_file: Path
    log: Path | None = None
    virtual_wheel: str = ""
    hidden: list[str] = field(default_factory=list)
    game_exit_code: int | None = None
    failure: str = ""
    fault: str = ""
    seconds: float = 0.0
    frames: int = 0
    frames_written: int = 0
    devices_missing: int = 0
    updates: int = 0
    _armed_frames: int = 0
    _rig_clipped: float = 0.0
    _game_clipped: float = 0.0

    def follow(self, status: BridgeStatus) -> None:
        row = np.frombuffer(status.row, BRIDGE_DTYPE)[0]
        self.settings, self.fault = status.settings, status.fault
        self.seconds, self.frames = float(row["time_s"]), int(row["frame"])
        self.devices_missing = int(row["devices_missing"])
        self.updates += int(row["game_updates"])
        if row["gate"] in ARMED:
            self._armed_frames += 1
            self._rig_clipped += float(row["rig_clipped"])
            self._game_clipped += float(row["game_clipped"])

    def report(self, *, as_json: bool) -> int:
        """Print it, and return the exit code."""
        if self.failure:
            print(printable(f"rig: {self.failure}."), file=sys.stderr)
        if as_json:
            print(json.dumps(self._as_object()))
        elif self.frames:
            print(printable("\n".join(self._as_lines())))
        return FAILED if self.failure or self.fault else 0

    def _share(self, frames: float) -> float | None:
        return frames / self._armed_frames if self._armed_frames else None

    def _as_object(self) -> dict[str, object]:
        return {
            "error": self.failure or None,
            "fault": self.fault or None,
            "game": self.game,
            "game_exit_code": self.game_exit_code,
            "virtual_wheel": self.virtual_wheel or None,
            "hidden": self.hidden,
            "seconds": self.seconds,
            "frames": self.frames,
            "updates": self.updates,
            "clipped_share": self._share(self._rig_clipped),
            "game_clipped_share": self._share(self._game_clipped),
            "settings": msgspec.to_builtins(self.settings),
            "settings_file": str(self.settings_file),
            "log": self.log and str(self.log),
            "log_frames_lost": self.frames - self.frames_written,
        }

    def _as_lines(self) -> list[str]:
        lines = [f"Bridged for {format_time(self.seconds)}, with {self.updates} force updates."]
        if not self.updates:
            lines.append("No game sent force. Choose `rig virtual wheel` in the game's controls.")
        elif not self._armed_frames:
            lines.append("The motor was never armed.")
        else:
            in_game, at_cap = self._share(self._game_clipped), self._share(self._rig_clipped)
            lines.append(f"Force clipped: {in_game:.1%} in the game, {at_cap:.1%} at the cap.")
            if (in_game or 0.0) > NOTABLE_CLIPPING:
                lines.append("Lower the force in the game's own settings, to get the detail back.")
        if self.fault:
            lines.append(f"The motor ended in a fault: {self.fault}.")
        if lost := self.frames - self.frames_written:
            lines.append(f"The log lacks {lost} frames.")
        return [*lines, f"Log: {self.log}"]
