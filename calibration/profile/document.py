"""A profile file as plain tables, and errors that point at the line to mend."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from calibration.profile.files import read_text
from calibration.profile.schema import VERSION, Profile, ProfileError
from sim.formats.schema import SchemaError, checked, require_known
from sim.formats.text import FileError, parse_toml

Table = dict[str, Any]
Shape = TypeVar("Shape")
NOT_IN_FILES = ("source", "notes")
FILE_KEYS = [key for key in Profile.__struct_fields__ if key not in NOT_IN_FILES]


@dataclass(frozen=True)
class Document:
    name: str  # as errors should call it
    text: str
    tables: Table

    @classmethod
    def read(cls, path: Path, known: int = VERSION) -> "Document":
        return cls.parse(str(path), read_text(path), known)

    @classmethod
    def parse(cls, name: str, text: str, known: int = VERSION) -> "Document":
        """`known` is the version that it must state, for a file that is no profile."""
        try:
            document = cls(name, text, parse_toml(text, name))
        except FileError as error:
            raise ProfileError(str(error)) from error
        version = document.tables.get("version")
        if version is None:
            raise ProfileError(f"{name} has no version. Make its first line `version = {known}`.")
        if type(version) is not int or not 1 <= version <= known:
            newer = type(version) is int and version > known
            remedy = "Update rig to read it" if newer else f"Write `version = {known}`"
            raise document.error(["version"], f"{version!r} is not known here. {remedy}")
        return document

    def error(self, keys: Sequence[str], cause: str) -> ProfileError:
        return ProfileError(
            ": ".join(filter(None, (self._place(keys), ".".join(keys), f"{cause}.")))
        )

    def convert(self, tables: Table) -> Profile:
        """Make a profile of tables that came from this file, or blame the file."""
        self.require_known(tables, FILE_KEYS)
        return self.require(tables, Profile)

    def require(self, table: Table, shape: type[Shape], *keys: str) -> Shape:
        """Convert the table that `keys` lead to."""
        with self._blamed():
            converted: Shape = checked(table, shape, keys)
        return converted

    def require_known(self, table: Table, known: Sequence[str], *keys: str) -> None:
        with self._blamed():
            for key in table:
                require_known(key, known, keys)

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except SchemaError as error:
            keys = [key for key in error.keys if isinstance(key, str)]
            raise ProfileError(f"{self._place(keys)}: {error}") from error

    def _place(self, keys: Sequence[str]) -> str:
        line = _line_of(self.text, keys)
        return f"{self.name}, line {line}" if line else self.name


def _line_of(text: str, keys: Sequence[str]) -> int | None:
    """Return the line that names the most of `keys`."""
    best, best_depth = None, 0
    table: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        found = re.match(r"\s*(\[)?([^]=#]+)[]=]", line)
        if not found:
            continue
        named = [part.strip().strip("\"'") for part in found[2].split(".")]
        table, path = (named, named) if found[1] else (table, table + named)
        depth = min(len(path), len(keys))
        if path[:depth] == list(keys[:depth]) and depth > best_depth:
            best, best_depth = number, depth
    return best
