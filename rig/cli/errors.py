"""Turns the errors that a user can cause into one plain message and an exit code."""

import io
import sys
from collections.abc import Callable

from rig.errors import BAD_USAGE, FAILED, UsageError, plain_words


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


def _exit_code(error: Exception) -> int | None:
    from calibration.profile.schema import ProfileError
    from drivers.device import DeviceError
    from drivers.discovery.table import TableError
    from rig.log.arrays import LogError
    from sim.formats.text import FileError

    if isinstance(error, UsageError | FileError | ProfileError | LogError | TableError):
        return BAD_USAGE
    return FAILED if isinstance(error, DeviceError | OSError) else None
