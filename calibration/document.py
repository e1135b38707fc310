"""A profile file as plain tables, and errors that point at the line to mend."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from calibration.files import read_text
from calibration.profile import VERSION, Profile, ProfileError

Table = dict[str, Any]
NOT_IN_FILES = ("source", "notes")


@dataclass(frozen=True)
class Document:
    name: str  # as errors should call it
    text: str
    tables: Table

    @classmethod
    def read(cls, path: Path) -> "Document":
        return cls.parse(str(path), read_text(path))

    @classmethod
    def parse(cls, name: str, text: str) -> "Document":
        try:
            document = cls(name, text, tomllib.loads(text))
        except (ValueError, RecursionError) as error:
            raise ProfileError(f"{name} is not valid TOML: {error}.{_hint(text, error)}") from error
        version = document.tables.get("version")
        if version is None:
            raise ProfileError(f"{name} has no version. Make its first line `version = {VERSION}`.")
        if type(version) is not int or version != VERSION:
            newer = type(version) is int and version > VERSION
            remedy = "Update rig to read it" if newer else f"Write `version = {VERSION}`"
            raise document.error(["version"], f"{version!r} is not known here. {remedy}")
        return document

    def error(self, keys: Sequence[str], cause: str) -> ProfileError:
        line = _line_of(self.text, keys)
        where = f"{self.name}, line {line}" if line else self.name
        return ProfileError(": ".join(filter(None, (where, ".".join(keys), f"{cause}."))))

    def convert(self, tables: Table) -> Profile:
        """Make a profile of tables that came from this file, or blame the file."""
        with suppress(msgspec.ValidationError):
            if tables.keys().isdisjoint(NOT_IN_FILES):
                return msgspec.convert(tables, Profile)
        self._check(tables, inspect.type_info(Profile), [])
        raise ProfileError(f"{self.name} is not a profile.")

    def _check(self, value: Any, shape: inspect.Type, keys: list[str]) -> None:
        """Go depth first, so that the innermost fault is the one named."""
        options = shape.types if isinstance(shape, inspect.UnionType) else (shape,)
        for option in options:
            if isinstance(option, inspect.StructType) and isinstance(value, dict):
                self._check_section(value, option, keys)
            elif isinstance(option, inspect.DictType) and isinstance(value, dict):
                for key, item in value.items():
                    if isinstance(option.key_type, inspect.LiteralType):
                        self._require_known(key, [str(one) for one in option.key_type.values], keys)
                    self._check(item, option.value_type, [*keys, key])

    def _check_section(self, table: Table, shape: inspect.StructType, keys: list[str]) -> None:
        shapes = {field.name: field.type for field in shape.fields}
        types = {field.name: field.type for field in msgspec.structs.fields(shape.cls)}
        for key, item in table.items():
            self._require_known(key, [name for name in shapes if name not in NOT_IN_FILES], keys)
            self._check(item, shapes[key], [*keys, key])
            try:
                msgspec.convert(item, types[key])
            except msgspec.ValidationError as error:
                cause = f"{item!r:.60} will not do. Give {_wanted(shapes[key])}"
                raise self.error([*keys, key], cause) from error
        for field in shape.fields:
            if field.required and field.name not in table:
                raise self.error(keys, f"`{field.name}` is missing. Add it")
        try:
            msgspec.convert(table, shape.cls)
        except msgspec.ValidationError as error:
            raise self.error(keys, str(error)) from error

    def _require_known(self, key: str, known: list[str], keys: list[str]) -> None:
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            remedy = f"Did you mean `{close[0]}`? " if close else ""
            raise self.error([*keys, key], f"unknown key. {remedy}Known here: {', '.join(known)}")


def _wanted(shape: inspect.Type) -> str:
    match shape:
        case inspect.UnionType(types=types):
            return " or ".join(filter(None, map(_wanted, types)))
        case inspect.IntType(ge=low, le=high):
            return f"a whole number from {low} to {high}"
        case inspect.FloatType(ge=low, le=high):
            return f"a number from {low:g} to {high:g}"
        case inspect.LiteralType(values=values):
            return "one of " + ", ".join(msgspec.json.encode(value).decode() for value in values)
        case inspect.BoolType():
            return "true or false"
        case inspect.StrType(pattern=pattern):
            return 'a USB id in quotes, such as "046d:c24f"' if pattern else "text in quotes"
        case inspect.TupleType(item_types=items):
            return f"pairs [a, b], each part {_wanted(items[0])}"
        case inspect.VarTupleType(item_type=item, max_length=most):
            return f"a list of {f'at most {most} ' if most else 'items, each '}{_wanted(item)}"
        case inspect.DictType(value_type=item):
            return f"a table whose values are {_wanted(item)}"
        case inspect.StructType():
            return "a table"
    return ""


def _hint(text: str, error: Exception) -> str:
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    if line.lstrip().startswith("```"):
        return " Remove the lines of backticks, which came with a copy from a web page."
    if re.search(r"=\s*-?\d+,\d", line):
        return " Write decimals with a point, not a comma."
    if re.search("[\u201c\u201d\u2018\u2019\u00a0]", line):
        return " Use plain quotes and spaces, not a word processor's."
    if re.search(r"=\s*[A-Za-z]", line):
        return " Text goes in quotes, and true and false in lower case."
    return " Mend that place."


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
