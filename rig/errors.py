"""The exit codes, and the error for a command that cannot be carried out as given."""

FAILED, BAD_USAGE = 1, 2


class UsageError(Exception):
    """The command cannot be carried out as given. The message says what to do instead."""


def plain_words(error: Exception) -> str:
    """The system's own errors come with a number, and quotes about the file's name."""
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
