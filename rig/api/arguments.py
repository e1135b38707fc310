"""Checks that turn a script's wrong argument into a ValueError or a TypeError with the remedy."""

import os
from pathlib import Path

from rig.errors import UsageError
from rig.log.catalogue import reserve_log


def text(name: str, value: object) -> str:
    """Return a name, or a file's path."""
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} is {value!r:.60}. Give a name, or the path of a file.")
    return str(os.fspath(value))


def new_log(path: object) -> Path:
    try:
        return reserve_log(Path(text("log", path)).expanduser(), "")
    except UsageError as error:
        raise ValueError(str(error).replace("--log", "log=")) from None
