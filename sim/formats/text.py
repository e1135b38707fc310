"""Reading text files, however an editor saved them."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

DATA_FOLDER = Path(__file__).parents[1] / "data"
MAX_FILE_BYTES = 8 << 20
ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


class FileError(ValueError):
    """A file or a name that cannot be used. The message gives the place, cause and remedy."""


def decode(raw: bytes) -> str | None:
    """Return text with plain line ends, whichever common encoding it has, or None if it is none."""
    # The threshold would refuse text that is unlike prose, as a table of numbers is.
    found = from_bytes(raw, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    # We write UTF-8 ourselves, so it wins wherever it fits, however rare its letters are.
    plain = (m for m in found if m.encoding == "utf_8" and b"\0" not in raw)
    match = next(plain, found.best())
    if match is None or "\0" in str(match):
        return None
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():
            raise FileError(f"{path}: this is not a file. Give the path of a text file.")
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FileError(f"{path}: cannot read it ({error.strerror}). Check the path.") from None
    if len(raw) > MAX_FILE_BYTES:
        raise FileError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
    if (text := decode(raw)) is None:
        raise FileError(f"{path}: this is not a text file. Save it as UTF-8 text.")
    return text.replace("\xa0", " ").rstrip("\x1a")


def parse_toml(text: str, source: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileError(
            f"{source}: it is not valid TOML: {error}. {_remedy(text, error)}"
        ) from None


def _remedy(text: str, error: Exception) -> str:
    """The parser's own words do not lead to the cause of these two mistakes."""
    if re.search("overwrite|twice|Duplicate", str(error)):
        return "That key or table is also given earlier. Keep one."
    if "Invalid statement" in str(error) and re.search(r"(?m)^\s*```", text):
        return "Remove the lines of backticks, which came with a copy from a web page."
    return (
        "Write each key once, as `key = value`, with plain spaces, with text in plain quotes and "
        "with a point in decimal numbers."
    )


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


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
