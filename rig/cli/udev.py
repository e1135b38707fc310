"""`rig udev`: print or install the rules that let an ordinary user reach the rig."""

import json
import os
import pwd
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from rig.cli.options import Json
from rig.errors import UsageError


def udev(
    install: Annotated[
        bool, Option("--install", help="Install and apply them, through sudo if need be.")
    ] = False,
    device: Annotated[
        list[str] | None,
        Option(metavar="USB_ID", help="Cover this device too, such as 1209:0001. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Only write the files, with DIR as the root.")
    ] = None,
    no_uinput: Annotated[
        bool, Option("--no-uinput", help="Leave out the rule that only `rig bridge` needs.")
    ] = False,
    tables: Annotated[Path | None, Option(hidden=True)] = None,  # sudo forgets whose they are
    as_json: Json = False,
) -> None:
    """Print or install the udev rules that let an ordinary user reach the rig."""
    from calibration.profile.user_layouts import require_sound_tables
    from drivers.discovery import user_tables
    from drivers.permissions.install import write_files
    from drivers.permissions.rules import UINPUT_PATH, files

    if install and out:
        raise UsageError("--install and --out exclude each other. Give one of them.")
    tables = tables or _sudo_users_tables() or user_tables.folder()
    require_sound_tables(tables)
    try:
        made = files(device or (), user_tables.read_folder(tables).models)
    except ValueError as error:
        raise UsageError(f"--device: {error}.") from None
    if no_uinput:
        del made[UINPUT_PATH]
    root = out or Path("/")
    if install and os.geteuid() != 0:
        _run_again_as_root(tables)
    if install or out:
        try:
            for path in write_files(made, root):
                _say(f"Wrote {path}")
        except OSError as error:
            remedy = "Give another folder with --out" if out else "Write them elsewhere with --out"
            raise UsageError(
                f"The rules cannot be written under {root}: {error.strerror}. {remedy}."
            ) from error
    if install:
        _activate(not no_uinput)
    if as_json:
        listing = [{"path": str(root / path), "text": text} for path, text in made.items()]
        print(json.dumps({"installed": install, "files": listing}))
    elif not (install or out):
        print("\n".join(f"# {root / path}\n{text}" for path, text in made.items()), end="")


def _sudo_users_tables() -> Path | None:
    user = os.environ.get("SUDO_USER")
    if user and os.geteuid() == 0 and not os.environ.get("XDG_CONFIG_HOME"):
        with suppress(KeyError):
            return Path(pwd.getpwnam(user).pw_dir) / ".config/rig/devices"
    return None


def _run_again_as_root(tables: Path) -> None:
    sudo = shutil.which("sudo")
    if sudo is None:
        raise UsageError("Installing needs root, and there is no sudo. Run this command as root.")
    _say("Installing needs root, so this runs again through sudo.")
    # -B, or root would leave files of its own in the user's environment. -P, or it would run
    # whatever in the current folder is named like a module.
    os.execv(
        sudo, [sudo, sys.executable, "-B", "-P", "-m", "rig", *sys.argv[1:], f"--tables={tables}"]
    )


def _activate(with_uinput: bool) -> None:
    from drivers.permissions.install import activate
    from drivers.permissions.rules import GROUP

    user = os.environ.get("SUDO_USER")
    user = None if user == "root" else user
    activate(user, _say, with_uinput)
    if user:
        _say(f"Done. Log out and in again, so that {user}'s place in the group {GROUP} counts.")
    else:
        _say(f"Done. Give each user of the rig the group: usermod -aG {GROUP} NAME")


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
