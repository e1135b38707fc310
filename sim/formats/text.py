"""Reading the text files that describe cars and tracks, however an editor saved them."""

import codecs
import difflib
import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

DATA_FOLDER = Path(__file__).parents[1] / "data"
MAX_FILE_BYTES = 8 << 20


class FileError(ValueError):
    """A file or a name that cannot be used. The message gives the place, cause and remedy."""


def read_text(path: Path) -> str:
    """Return a file's text with plain line ends, whichever common encoding it has."""
    try:
        if path.exists() and not path.is_file():
            raise FileError(f"{path}: this is not a file. Give the path of a text file.")
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FileError(f"{path}: cannot read it ({error.strerror}). Check the path.") from None
    if len(raw) > MAX_FILE_BYTES:
        raise FileError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
    text = _decode(raw)
    if "\0" in text:
        raise FileError(f"{path}: this is not a text file. Save it as plain text.")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").rstrip("\x1a")


def _decode(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", "replace")
    for encoding, high_bytes in (("utf-16-le", raw[1:16:2]), ("utf-16-be", raw[0:16:2])):
        if high_bytes and not any(high_bytes):
            return raw.decode(encoding, "replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        remedy = "Write `key = value`, with text in quotes and a point in decimal numbers."
        if re.search("overwrite|twice", str(error)):
            remedy = "That key or table is also given earlier. Keep one."
        raise FileError(f"{path}: not valid TOML: {error}. {remedy}") from None


def shipped_names(kind: str) -> list[str]:
    return sorted(path.stem for path in (DATA_FOLDER / f"{kind}s").glob("*.toml"))


def typed_path(text: str | Path) -> Path:
    """A shell leaves the ~ of --car=~/mine.toml alone, and so does a script."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises for ~mine.toml)


def find(kind: str, name_or_path: str | Path) -> Path:
    """Return the file of a shipped car, track or mode, or the path that was given."""
    names = shipped_names(kind)
    if isinstance(name_or_path, str) and name_or_path.lower() in names:
        return DATA_FOLDER / f"{kind}s" / f"{name_or_path.lower()}.toml"
    path = typed_path(name_or_path)
    if path.suffix or len(path.parts) > 1 or os.path.isfile(path):  # noqa: PTH113 (never raises)
        return path
    raise FileError(
        f"There is no {kind} named {str(name_or_path)[:60]!r}. "
        f"{choices(str(name_or_path), names)} A file's path will do too."
    )


def choices(wrong: str, known: Iterable[str]) -> str:
    """Say what would have been accepted in place of `wrong`."""
    names = list(known)
    close = difflib.get_close_matches(wrong[:100].lower(), names, 1)
    return (f"Did you mean {close[0]}? " if close else "") + f"Choose from: {', '.join(names)}."
