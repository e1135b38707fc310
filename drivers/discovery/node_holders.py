"""Whether another program has grabbed an event node, which hides its events from all others."""

import errno
import fcntl
import os
from contextlib import suppress
from pathlib import Path

from drivers.device import Identity
from drivers.discovery.sysfs import read_text

EVIOCGRAB = 0x40044590
PROCESSES = Path("/proc")


def is_grabbed(identity: Identity) -> bool:
    """The kernel tells only by refusing a grab of our own, so that is tried and let go at once."""
    if identity.transport != "evdev":
        return False
    try:
        with Path(identity.node).open("rb", buffering=0) as node:
            fcntl.ioctl(node, EVIOCGRAB, 1)
            fcntl.ioctl(node, EVIOCGRAB, 0)
    except OSError as error:
        return error.errno == errno.EBUSY
    return False


def programs_with_open(node: str) -> list[str]:
    """Name the other programs that have the node open, among those that we may look into."""
    names = set()
    for process in PROCESSES.glob("[0-9]*"):
        with suppress(OSError):  # It has ended, or is another user's.
            if process.name != str(os.getpid()) and any(
                _leads_to(link, node) for link in (process / "fd").iterdir()
            ):
                names.add(_program(process))
    return sorted(filter(None, names))


def _leads_to(link: Path, node: str) -> bool:
    with suppress(FileNotFoundError):  # closed while we looked
        return str(link.readlink()) == node
    return False


def _program(process: Path) -> str:
    """Boxflat and Oversteer are scripts, which the interpreter's name would not tell apart."""
    name = read_text(process / "comm")
    if name.startswith("python"):
        words = (process / "cmdline").read_text(errors="replace").split("\0")[1:]
        script = Path(next((word for word in words if not word.startswith("-")), ""))
        script = script.parent if script.name in ("entrypoint.py", "__main__.py") else script
        if "-c" not in words and script.name.isprintable():
            return script.name or name
    return name
