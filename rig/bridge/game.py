"""The game's own process: its name, its start with the real devices hidden, and its end."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from calibration.hardware.selection import RigConfig
from drivers.discovery.device_nodes import nodes_of
from drivers.discovery.transports import scan_all
from drivers.virtual import hiding
from rig.errors import UsageError

DEFAULT_GAME = "default"
ENDING_S = 5.0
LAST_LINES = 10


def name_of_game(command: Sequence[str], environment: Mapping[str, str]) -> str:
    """Under Steam or Wine the command's first word is a launcher, and the same for every game."""
    if not command:
        return DEFAULT_GAME
    if re.fullmatch("[1-9][0-9]*", app := environment.get("SteamAppId", "")):
        return f"steam-{app}"
    programs = [word for word in command if word.lower().endswith(".exe")]
    return re.split(r"[/\\]", programs[0])[-1] if programs else Path(command[0]).name


def require_runnable(command: Sequence[str]) -> None:
    if command and not shutil.which(command[0]):
        cause = "it is no program" if os.path.lexists(command[0]) else "there is no such program"
        raise UsageError(
            f"The game {command[0]!r} cannot be run: {cause}. Give its path, with ./ in front if "
            "it is in this folder, and see that it may be executed."
        )


def real_nodes(rig: RigConfig) -> set[Path]:
    """Return the nodes of the rig's devices as they are now, and those of any other wheel."""
    members = {(each.identity.usb_id, each.identity.port) for each in rig.devices.values()}
    present = [
        each.identity
        for each in scan_all()
        if each.force_feedback
        or each.kind == "wheel"
        or (each.identity.usb_id, each.identity.port) in members
    ]
    by_path = [one.identity for one in rig.devices.values() if one.identity.transport == "serial"]
    return nodes_of([*present, *by_path])


class GameProcess:
    def __init__(
        self, command: Sequence[str], rig: RigConfig, output_path: Path, keeps_stdout: bool
    ) -> None:
        """What the game would write on a terminal goes to `output_path`, clear of the meters."""
        self.hidden: set[Path] = set()
        self.was_ended = False  # by us, or by the user
        self._command, self._rig, self._output_path = command, rig, output_path
        self._keeps_stdout = keeps_stdout
        self._shown: set[Path] = set()
        self._process: subprocess.Popen[bytes] | None = None
        self.output: Path | None = None

    @property
    def exit_code(self) -> int | None:
        return self._process.poll() if self._process else None

    def start(self, node: str, usb_id: str) -> None:
        self.hidden = real_nodes(self._rig)
        self._shown = hiding.shown_nodes(self.hidden)
        wheels = [os.environ.get("SDL_JOYSTICK_WHEEL_DEVICES"), "0x" + usb_id.replace(":", "/0x")]
        environment = {
            "RIG_VIRTUAL_WHEEL": node,
            "SDL_JOYSTICK_WHEEL_DEVICES": ",".join(filter(None, wheels)),
        }
        with ExitStack() as stack:
            streams = [1 if self._keeps_stdout else 2, 2]
            if sys.stderr.isatty():
                file = stack.enter_context(self._output_path.open("ab"))
                streams = [file.fileno() if os.isatty(each) else each for each in streams]
                self.output = self._output_path
            self._process = subprocess.Popen(
                hiding.hiding_command(self.hidden, self._command),
                stdin=subprocess.DEVNULL if os.isatty(0) else None,  # Space must reach the bridge.
                stdout=streams[0],
                stderr=streams[1],
                env=os.environ | environment,
            )

    def can_reach_the_rig(self) -> bool:
        """A replugged device can be given the number of a node that the game was shown."""
        return bool(self._shown & real_nodes(self._rig))

    def end(self) -> bool:
        """Ask it to end, and return whether it has. It is never killed: it may be saving."""
        if self._process and self._process.poll() is None:
            self.was_ended = True
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(ENDING_S)
        if self.output and self.output.is_file() and not self.output.stat().st_size:
            self.output.unlink()
            self.output = None
        return self._process is None or self.exit_code is not None

    def last_words(self) -> list[str]:
        if self.output is None:
            return []
        with self.output.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 2000, 0))
            return file.read().decode(errors="replace").splitlines()[-LAST_LINES:]

    def failure(self) -> str:
        code = self.exit_code
        if not code or self.was_ended:
            return ""
        if code == hiding.CANNOT_HIDE and (cause := hiding.why_hiding_fails()):
            return f"the game was not started. {cause} {hiding.NAMESPACE_FIX}".rstrip(".")
        return f"the game ended with {f'exit code {code}' if code > 0 else f'signal {-code}'}"
