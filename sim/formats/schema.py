"""Fields with units and ranges: checking a file against them, and listing them."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from sim.formats.text import FileError, choices

FORMAT_VERSION = 1


class Spec(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings, which never change once loaded."""


SpecT = TypeVar("SpecT", bound=Spec)


def within(low: float, high: float, unit: str, meaning: str) -> msgspec.Meta:
    return msgspec.Meta(ge=low, le=high, description=meaning, extra={"unit": unit})


def about(meaning: str, fewest: int | None = None, most: int | None = None) -> msgspec.Meta:
    return msgspec.Meta(description=meaning, min_length=fewest, max_length=most)


VERSION = within(1, FORMAT_VERSION, "", "version of the format")


def content_hash(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()[:16]


def convert(table: object, kind: type[SpecT], source: object) -> SpecT:
    """Build `kind` from a file's table, or say what is wrong, where, and what would do."""
    try:
        return msgspec.convert(_checked(table, inspect.type_info(kind), ""), kind)
    except (FileError, msgspec.ValidationError) as error:
        raise FileError(f"{source}: {str(error).replace('$.', '')}") from None


def _bare(kind: inspect.Type) -> inspect.Type:
    """Strip notes and `| None`, which a file expresses by leaving the key out."""
    if isinstance(kind, inspect.Metadata):
        return _bare(kind.type)
    if isinstance(kind, inspect.UnionType):
        return _bare(kind.types[0])
    return kind


def _checked(value: Any, annotated: inspect.Type, key: str) -> Any:
    kind = _bare(annotated)
    if value is None:
        return None
    if isinstance(kind, inspect.StructType) and isinstance(value, dict):
        return _checked_table(value, kind, f"{key}." if key else "")
    if isinstance(kind, inspect.VarTupleType) and isinstance(value, list | tuple):
        if (kind.min_length or 0) <= len(value) <= (kind.max_length or len(value)):
            return [_checked(v, kind.item_type, f"{key}[{i + 1}]") for i, v in enumerate(value)]
        raise FileError(f"{key} has {len(value)} entries. It takes {accepted(kind)}.")
    if isinstance(kind, inspect.LiteralType) and str(value).strip().lower() in kind.values:
        return str(value).strip().lower()
    if _fits(value, kind):
        return value
    if key == "version" and type(value) is int and value > FORMAT_VERSION:
        raise FileError(f"its format, version {value}, is newer than this program. Upgrade rig.")
    quoted = isinstance(value, str) and isinstance(kind, inspect.FloatType | inspect.IntType)
    remedy = ", without quotes" if quoted and re.fullmatch(r"[-+.,\d ]+", value) else ""
    raise FileError(f"{key} is {repr(value)[:60]}. It takes {accepted(annotated)}{remedy}.")


def _fits(value: Any, kind: inspect.Type) -> bool:
    if isinstance(kind, inspect.FloatType | inspect.IntType):
        types = (int, float) if isinstance(kind, inspect.FloatType) else (int,)
        return type(value) in types and kind.ge <= value <= kind.le
    if isinstance(kind, inspect.StrType):
        return (
            isinstance(value, str)
            and (kind.min_length or 0) <= len(value) <= (kind.max_length or len(value))
            and not any(unicodedata.category(letter) in ("Cc", "Cs") for letter in value)
        )
    return isinstance(kind, inspect.BoolType) and isinstance(value, bool)


def _checked_table(table: dict[str, Any], kind: inspect.StructType, prefix: str) -> dict[str, Any]:
    fields = {field.name: field for field in kind.fields}
    checked: dict[str, Any] = {}
    # The version goes first, so that a newer file is not blamed for its new keys.
    for written in sorted(table, key=lambda name: name.lower() != "version"):
        name = written.lower()
        if name not in fields:
            raise FileError(f"unknown key {prefix}{written[:60]}. {choices(name, fields)}")
        if name in checked:
            raise FileError(f"{prefix}{name} is given twice. Keep one.")
        checked[name] = _checked(table[written], fields[name].type, prefix + name)
    for name, field in fields.items():
        if field.required and name not in checked:
            raise FileError(f"{prefix}{name} is missing. It takes {accepted(field.type)}.")
    return checked


def _notes(kind: inspect.Type) -> tuple[str, str]:
    """Return a field's unit and meaning."""
    if isinstance(kind, inspect.UnionType):
        return _notes(kind.types[0])
    if not isinstance(kind, inspect.Metadata):
        return "", ""
    return (kind.extra or {}).get("unit", ""), (kind.extra_json_schema or {})["description"]


def accepted(annotated: inspect.Type) -> str:
    kind = _bare(annotated)
    if isinstance(kind, inspect.FloatType | inspect.IntType):
        if kind.ge == kind.le:
            return f"{kind.ge:g}"
        whole = "a whole number, " if isinstance(kind, inspect.IntType) else ""
        return f"{whole}{kind.ge:g} to {kind.le:g} {_notes(annotated)[0]}".strip()
    if isinstance(kind, inspect.LiteralType):
        return "one of " + ", ".join(map(str, kind.values))
    if isinstance(kind, inspect.VarTupleType):
        count = f"{kind.min_length or 0} to {kind.max_length}"
        return f"a list of {count}, each {accepted(kind.item_type)}"
    if isinstance(kind, inspect.StructType):
        return "a table"
    if isinstance(kind, inspect.StrType) and kind.max_length:
        return f"one line of {kind.min_length} to {kind.max_length} characters"
    return "true or false" if isinstance(kind, inspect.BoolType) else "a name"


class Field(NamedTuple):
    key: str
    unit: str
    accepts: str
    required: bool
    default: object
    meaning: str


def fields_of(spec: type[msgspec.Struct], prefix: str = "") -> Iterator[Field]:
    """List every key that a file of this kind may hold."""
    for field in inspect.type_info(spec).fields:  # type: ignore[attr-defined]
        kind, key = _bare(field.type), prefix + field.name
        if isinstance(kind, inspect.StructType):
            yield from fields_of(kind.cls, f"{key}.")
            continue
        unit, meaning = _notes(field.type)
        default = None if field.required else field.default
        yield Field(key, unit, accepted(field.type), field.required, default, meaning)
        if isinstance(kind, inspect.VarTupleType):
            item = _bare(kind.item_type)
            if isinstance(item, inspect.StructType):
                yield from fields_of(item.cls, f"{key}[].")
