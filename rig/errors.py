"""The exit codes, and the error for a command that cannot be carried out as given."""

from importlib import import_module
from typing import Any

FAILED, BAD_USAGE = 1, 2


class UsageError(Exception):
    """The command cannot be carried out as given. The message says what to do instead."""


class MissingExtra(UsageError, ImportError):
    """An optional library is not installed."""


def plain_words(error: Exception) -> str:
    """The system's own errors come with a number, and quotes about the file's name."""
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."


def import_extra(module: str, extra: str, needed_by: str) -> Any:
    """Import a library that only some users need, or say how to get it."""
    try:
        return import_module(module)
    except ImportError:
        raise MissingExtra(
            f"{needed_by} needs {module}. In rig's folder, run: .venv/bin/pip install '.[{extra}]'"
        ) from None
