"""Runs a game with a /dev of its own, from which the rig's real nodes are missing.

A grab would not do: it takes a node's input, and leaves its force and its raw node to anyone. Nor
would covering the nodes, since a replugged wheel gets new ones. So the game's /dev is a copy of
what is there at its start. This keeps a game from mistakes, and is no prison for a hostile one.

As a program: hiding.py NODE... -- COMMAND...
"""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

DEV = Path("/dev")
CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
MS_NOSUID, MS_BIND, MS_REC, MS_SLAVE = 0x2, 0x1000, 0x4000, 0x80000
CANNOT_HIDE, CANNOT_RUN = 125, 127  # exit codes, as env and a shell have them
NAMESPACE_FIX = (
    "Allow user namespaces: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` on "
    "Ubuntu, and elsewhere see user.max_user_namespaces and kernel.unprivileged_userns_clone."
)


def hiding_command(nodes: Collection[Path], command: Sequence[str]) -> list[str]:
    """Return a command line that becomes the game, or else fails without running it."""
    return [sys.executable, "-I", "-S", __file__, *map(str, sorted(nodes)), "--", *command]


def why_hiding_fails() -> str:
    """Try it with no game. Return the cause, or nothing if it works."""
    trial = subprocess.run(hiding_command((), ()), capture_output=True, text=True)
    return (trial.stderr.strip() or "The trial failed.") if trial.returncode else ""


def shown_nodes(hidden: Collection[Path]) -> set[Path]:
    """Return the nodes that a game started now would get one by one."""
    return {path for path in _entries(DEV, hidden) if not (path.is_dir() or path.is_symlink())}


def _entries(folder: Path, hidden: Collection[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path not in hidden:
            yield path
            if _is_copied(path, hidden):
                yield from _entries(path, hidden)


def _is_copied(folder: Path, hidden: Collection[Path]) -> bool:
    """Other folders, such as those of sound and graphics, are shared and stay up to date."""
    is_wanted = folder.relative_to(DEV).parts[0] in ("input", "bus", "usb")
    is_wanted |= any(folder in node.parents for node in hidden)
    return is_wanted and folder.is_dir() and not folder.is_symlink()


def _hide(hidden: Collection[Path]) -> None:
    libc = ctypes.CDLL(None, use_errno=True)

    def check(result: int) -> None:
        if result:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

    def mount(source: str, target: Path, kind: bytes | None, flags: int, options: bytes) -> None:
        check(libc.mount(os.fsencode(source), bytes(target), kind, ctypes.c_ulong(flags), options))

    user, group = os.geteuid(), os.getegid()
    if libc.unshare(CLONE_NEWNS):  # Only root may, and root would lose rights in a user namespace.
        check(libc.unshare(CLONE_NEWUSER | CLONE_NEWNS))
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    mount("none", Path("/"), None, MS_REC | MS_SLAVE, b"")
    real = Path(f"/proc/self/fd/{os.open(DEV, os.O_PATH)}")
    entries = [(path, _is_copied(path, hidden)) for path in _entries(DEV, hidden)]
    mount("rig", DEV, b"tmpfs", MS_NOSUID, b"mode=755")
    for path, is_copied in entries:
        source = real / path.relative_to(DEV)
        try:
            if path == DEV / "ptmx":  # It works only on the same mount as its pts folder.
                path.symlink_to("pts/ptmx")
            elif path == DEV / "pts":
                path.mkdir()
                mount("devpts", path, b"devpts", MS_NOSUID, b"newinstance,ptmxmode=666,mode=620")
            elif source.is_symlink():
                path.symlink_to(source.readlink())
            else:
                path.mkdir() if source.is_dir() else path.touch()
                if not is_copied:
                    mount(str(source), path, None, MS_BIND | MS_REC, b"")
        except FileNotFoundError:  # unplugged meanwhile
            continue


def main() -> None:
    split = sys.argv.index("--")
    hidden, command = set(map(Path, sys.argv[1:split])), sys.argv[split + 1 :]
    try:
        _hide(hidden)
    except OSError as error:
        print(f"The real wheel cannot be hidden from a game: {error.strerror}.", file=sys.stderr)
        sys.exit(CANNOT_HIDE)
    for number in (
        signal.SIGPIPE,
        signal.SIGXFSZ,
    ):  # Python ignores them, and exec would keep that.
        signal.signal(number, signal.SIG_DFL)
    try:
        if command:
            os.execvp(command[0], command)
    except OSError as error:
        print(f"{command[0]} cannot be run: {error.strerror}.", file=sys.stderr)
        sys.exit(CANNOT_RUN)


if __name__ == "__main__":
    main()
