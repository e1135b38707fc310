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
        print(f"rig: {error}", file=sys.stderr)
        sys.exit(code)


def _exit_code(error: Exception) -> int | None:
    from calibration.profile import ProfileError
    from drivers.device import DeviceError
    from drivers.table import TableError
    from rig.telemetry.log import LogError
    from sim.files import FileError

    if isinstance(error, UsageError | FileError | ProfileError | LogError | TableError):
        return BAD_USAGE
    return FAILED if isinstance(error, DeviceError | OSError) else None
