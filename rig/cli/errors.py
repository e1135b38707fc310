"""Turns the errors that a user can cause into one plain message and an exit code."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from typer.core import TyperCommand, TyperGroup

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


class JsonOnFailure(TyperCommand):
    """With --json, a command of this class prints `{"error": ...}` if it cannot even begin."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with error_object("--json" in takewhile(lambda word: word != "--", args)):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with error_object(ctx.params["as_json"]):
            return super().invoke(ctx)


class JsonOnBadOption(TyperGroup):
    """Likewise for a group's own options. Its function prints what else goes wrong."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with error_object("--json" in args):
            return super().parse_args(ctx, args)


@contextmanager
def error_object(wanted: bool) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if wanted and hasattr(error, "format_message"):  # typer's own, about an option
            print(json.dumps({"error": error.format_message()}))
        elif wanted and _exit_code(error):
            print(json.dumps({"error": plain_words(error)}))
        raise


def _exit_code(error: Exception) -> int | None:
    from calibration.profile.schema import ProfileError
    from drivers.device import DeviceError
    from drivers.discovery.table import TableError
    from rig.log.arrays import LogError
    from sim.formats.text import FileError

    if isinstance(error, UsageError | FileError | ProfileError | LogError | TableError):
        return BAD_USAGE
    return FAILED if isinstance(error, DeviceError | OSError) else None
