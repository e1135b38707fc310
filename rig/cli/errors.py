"""Turns the errors that a user can cause into one plain message and an exit code."""

import io
import sys
from collections.abc import Callable

FAILED, BAD_USAGE = 1, 2


class UsageError(Exception):
    """The command cannot be carried out as given. The message says what to do instead."""


def run_plainly(command: Callable[[], object]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A device's name may not fit the locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command()
    except Exception as error:
        code = _exit_code(error)
        if code is None:
            raise
        print(f"rig: {plain_words(error)}", file=sys.stderr)
        sys.exit(code)


def plain_words(error: Exception) -> str:
    """The system's own errors come with a number, and quotes about the file's name."""
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."


def _exit_code(error: Exception) -> int | None:
    from calibration.profile.schema import ProfileError
    from drivers.device import DeviceError
    from drivers.discovery.table import TableError
    from rig.log.arrays import LogError
    from sim.formats.text import FileError

    if isinstance(error, UsageError | FileError | ProfileError | LogError | TableError):
        return BAD_USAGE
    return FAILED if isinstance(error, DeviceError | OSError) else None
