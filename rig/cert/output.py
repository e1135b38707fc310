"""What cert's commands print on standard output."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import msgspec

from calibration.profile.schema import ProfileError
from drivers.device import DeviceError
from rig.errors import UsageError, plain_words
from rig.terminal.console import printable

REFUSALS = (DeviceError, OSError, ProfileError, UsageError)


def say(lines: list[str]) -> None:
    with suppress(OSError):  # The terminal may be gone, and the files are written.
        print("\n".join(map(printable, lines)), flush=True)


def say_object(result: object) -> None:
    """In ASCII, so that it stays JSON under any locale."""
    with suppress(OSError):
        print(json.dumps(json.loads(msgspec.json.encode(result)), indent=1), flush=True)


@contextmanager
def json_on_failure(as_json: bool) -> Iterator[Callable[[object], None]]:
    """Print one object if the command fails: the report last given, or else the cause."""
    last: list[object] = []
    try:
        yield last.append
    except REFUSALS as error:
        if as_json:
            say_object(last[-1] if last else {"error": printable(plain_words(error))})
        raise
