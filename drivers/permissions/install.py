"""Puts the udev files in place and makes them take effect."""

import grp
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from drivers.atomic_file import replaced
from drivers.device import DeviceError
from drivers.permissions.rules import GROUP

SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
SUBSYSTEMS = ("input", "hidraw", "tty", "hid", "leds")


def write_files(files: Mapping[Path, str], root: Path) -> list[Path]:
    paths = []
    for relative, text in files.items():
        path = root / relative
        with replaced(path, 0o644) as draft:
            draft.write_text(text, encoding="utf-8")
        paths.append(path)
    return paths


def activate(user: str | None, say: Callable[[str], None], with_uinput: bool = True) -> None:
    """Make the group, put `user` in it, and apply the rules to what is plugged in. Needs root."""
    commands = []
    if group_members() is None:
        commands.append(["groupadd", "--system", GROUP])
    if user and user not in (group_members() or ()):
        commands.append(["usermod", "--append", "--groups", GROUP, "--", user])
    has_systemd = shutil.which("systemd-hwdb", path=SYSTEM_PATH)
    commands += [
        ["systemd-hwdb", "update"] if has_systemd else ["udevadm", "hwdb", "--update"],
        ["udevadm", "control", "--reload-rules"],
        ["udevadm", "trigger", *(f"--subsystem-match={name}" for name in SUBSYSTEMS)],
        ["udevadm", "settle"],
    ]
    for command in commands:
        say(f"Running {shlex.join(command)}")
        _run(command)
    if with_uinput:
        _activate_uinput(say)


def _activate_uinput(say: Callable[[str], None]) -> None:
    """After a restart the kernel loads the module by itself. Only the bridge needs it."""
    try:
        for command in (
            ["modprobe", "uinput"],
            ["udevadm", "trigger", "--subsystem-match=misc", "--sysname-match=uinput"],
            ["udevadm", "settle"],
        ):
            say(f"Running {shlex.join(command)}")
            _run(command)
    except DeviceError:
        say("That failed, so `rig bridge` may not work. Nothing else needs it.")


def group_members() -> list[str] | None:
    """None if the group does not exist."""
    try:
        return grp.getgrnam(GROUP).gr_mem
    except KeyError:
        return None


def _run(command: list[str]) -> None:
    environment = os.environ | {"PATH": f"{SYSTEM_PATH}:{os.environ.get('PATH', '')}"}
    try:
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        cause = done.returncode and (done.stderr.strip() or f"exit code {done.returncode}")
    except FileNotFoundError:
        cause = "it is not installed"
    if cause:
        raise DeviceError(
            f"The files are in place, but `{shlex.join(command)}` failed: {cause}. "
            "In a container, install the rules on the host instead."
        )
