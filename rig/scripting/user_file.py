"""A user's Python file: checked before a drive, and run in a process of its own."""

import io
import runpy
import sys
import time
import tokenize
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rig.errors import UsageError
from rig.protocol.messages import Notice, Unavailable
from rig.protocol.sockets import Link

MOST_LINES_PER_S, MOST_LINE_LETTERS, MOST_TRACEBACK_LETTERS = 20, 400, 6000
_OWN_FOLDER = Path(__file__).parents[2]
_OWN_PACKAGES = tuple(str(_OWN_FOLDER / name) + "/" for name in ("rig", "sim"))


def check_python_file(path: Path) -> Path:
    """Refuse a file that cannot be read or parsed, without running any of it."""
    try:
        with tokenize.open(path) as file:
            compile(file.read(), str(path), "exec", dont_inherit=True)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Name a Python file.") from None
    except (SyntaxError, ValueError) as error:
        line = f", line {error.lineno}" if getattr(error, "lineno", None) else ""  # type: ignore[union-attr]
        cause = getattr(error, "msg", error)
        raise UsageError(f"{path}{line}: {cause}. Mend it, and save it as UTF-8.") from None
    return path.absolute()


def names_in(path: Path) -> dict[str, Any]:
    """Run the file as a module that may import those beside it."""
    sys.path.insert(0, str(path.parent))
    return runpy.run_path(str(path), run_name=path.stem)


class _Printed(io.TextIOBase):
    """Passes what the user's code prints to the drive's terminal, a line at a time."""

    def __init__(self, link: Link) -> None:
        self._link, self._begun, self._second, self._lines = link, "", 0, 0

    def write(self, text: str) -> int:
        *lines, begun = (self._begun + text).split("\n")
        self._begun = begun[:MOST_LINE_LETTERS]
        for line in lines:
            if (second := int(time.monotonic())) != self._second:
                self._second, self._lines = second, 0
            self._lines += 1
            if self._lines <= MOST_LINES_PER_S:
                self._link.report(Notice(line[:MOST_LINE_LETTERS]))
            elif self._lines == MOST_LINES_PER_S + 1:
                self._link.report(Notice(f"(Only {MOST_LINES_PER_S} lines a second are shown.)"))
        return len(text)


def serve(work: Callable[[Link], None], last_words: str) -> None:
    """Be a drive's child. Whatever the work raises is shown, with the user's own part of it."""
    link = Link.from_arguments()
    sys.stdout = _Printed(link)
    try:
        work(link)
    except UsageError as error:
        link.report(Unavailable(f"{error}\n{last_words}"))
    except (Exception, SystemExit) as error:
        told = traceback.TracebackException.from_exception(error)
        told.stack[:] = [
            frame for frame in told.stack if not frame.filename.startswith((*_OWN_PACKAGES, "<"))
        ]
        text = "".join(told.format())[-MOST_TRACEBACK_LETTERS:]
        link.report(Unavailable(f"{text}{last_words}"))
