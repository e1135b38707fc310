"""Fields with units and ranges: checking a file against them, and listing them."""

import hashlib
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import inspect

from sim.formats.text import FileError, choices


class Spec(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings, which never change once loaded."""


SpecT = TypeVar("SpecT", bound=Spec)
Keys = tuple[str | int, ...]  # a number is a place in a list, from 1


def within(low: float, high: float, unit: str, meaning: str) -> msgspec.Meta:
    return msgspec.Meta(ge=low, le=high, description=meaning, extra={"unit": unit})


def about(meaning: str, fewest: int | None = None, most: int | None = None) -> msgspec.Meta:
    return msgspec.Meta(description=meaning, min_length=fewest, max_length=most)


def versions(newest: int) -> msgspec.Meta:
    return within(1, newest, "", "version of the format")


VERSION = versions(1)


def content_hash(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()[:16]


class SchemaError(ValueError):
    """A value does not fit. `keys` lead to it, and the message names it, the cause and a remedy."""

    def __init__(self, keys: Keys, message: str) -> None:
        super().__init__(message)
        self.keys = keys


def convert(table: object, kind: type[SpecT], source: object) -> SpecT:
    """Build `kind` from a file's table, or say what is wrong, where, and what would do."""
    try:
        spec: SpecT = checked(table, kind, any_case=True)
    except SchemaError as error:
        raise FileError(f"{source}: {error}") from None
    return spec


def checked(value: Any, hint: Any, keys: Keys = (), any_case: bool = False) -> Any:
    """Convert a value. Where msgspec refuses it, look inside for the innermost fault.

    With `any_case`, keys and choices may be in capitals, and all text must be one plain line.
    """
    if not (any_case and has_control_letters(value)):
        with suppress(msgspec.ValidationError):
            return msgspec.convert(value, hint)
    inner = value
    for option in _options(hint):
        origin, parts = get_origin(option), get_args(option)
        if isinstance(value, dict) and hasattr(option, "__struct_fields__"):
            return _checked_table(value, option, keys, any_case)
        if isinstance(value, dict) and origin is dict:
            for key, item in value.items():
                require_known(key, get_args(parts[0]) or [key], keys)
                checked(item, parts[1], (*keys, key))
        elif isinstance(value, list | tuple) and origin is tuple and parts[-1] is ...:
            inner = [checked(v, parts[0], (*keys, n), any_case) for n, v in enumerate(value, 1)]
        elif isinstance(value, str) and origin is Literal and any_case:
            inner = value.strip().lower()
    if inner is not value:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(inner, hint)
    shape = inspect.type_info(hint)
    if keys == ("version",) and type(value) is int and value > 1:
        raise SchemaError(
            keys, f"its format, version {value}, is newer than this program. Upgrade rig."
        )
    found = (
        f"has {len(value)} entries"
        if inner is not value and type(inner) is list
        else f"is {value!r:.60}"
    )
    remedy, is_text = accepted(shape), isinstance(value, str)
    if is_text and isinstance(bare(shape), inspect.FloatType | inspect.IntType):
        remedy += ", without quotes"
    elif not is_text and isinstance(bare(shape), inspect.StrType):
        remedy += ", in quotes"
    raise SchemaError(keys, f"{_dotted(keys)} {found}. It takes {remedy}.")


def require_known(key: str, known: Collection[str], keys: Keys) -> None:
    if key not in known:
        place = _dotted((*keys, key[:60]))
        raise SchemaError((*keys, key), f"unknown key {place}. {choices(key, known)}")


def _checked_table(table: dict[str, Any], kind: Any, keys: Keys, any_case: bool) -> Any:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    values: dict[str, Any] = {}
    # The version goes first, so that a newer file is not blamed for its new keys.
    for written in sorted(table, key=lambda name: name.lower() != "version"):
        name = written.lower() if any_case else written
        require_known(name, fields, keys)
        if name in values:
            raise SchemaError(keys, f"{_dotted((*keys, name))} is given twice. Keep one.")
        values[name] = checked(table[written], fields[name].type, (*keys, name), any_case)
    for name, field in fields.items():
        if field.required and name not in values:
            remedy = accepted(inspect.type_info(field.type))
            raise SchemaError(keys, f"{_dotted((*keys, name))} is missing. It takes {remedy}.")
    try:
        return kind(**values)
    except ValueError as error:
        place = f"{_dotted(keys)}: " if keys else ""
        raise SchemaError(keys, f"{place}{str(error).rstrip('.')}.") from None


def _dotted(keys: Keys) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)[1:]


def has_control_letters(value: Any) -> bool:
    if isinstance(value, str):
        return any(unicodedata.category(letter) in ("Cc", "Cs") for letter in value)
    items = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict | list | tuple) and any(map(has_control_letters, items))


def _options(hint: Any) -> list[Any]:
    """Return the types that an annotation allows, without their notes."""
    if get_origin(hint) is Annotated:
        return _options(get_args(hint)[0])
    if get_origin(hint) in (Union, UnionType):
        return [option for each in get_args(hint) for option in _options(each)]
    return [hint]


def bare(kind: inspect.Type) -> inspect.Type:
    """Strip notes and `| None`, which a file expresses by leaving the key out."""
    if isinstance(kind, inspect.Metadata):
        return bare(kind.type)
    if isinstance(kind, inspect.UnionType):
        given = [each for each in kind.types if not isinstance(each, inspect.NoneType)]
        return bare(given[0]) if len(given) == 1 else inspect.UnionType(tuple(given))
    return kind


def notes(kind: inspect.Type) -> tuple[str, str]:
    """Return a field's unit and meaning."""
    if isinstance(kind, inspect.UnionType):
        return notes(kind.types[0])
    if not isinstance(kind, inspect.Metadata):
        return "", ""
    return (kind.extra or {}).get("unit", ""), (kind.extra_json_schema or {})["description"]


def accepted(annotated: inspect.Type) -> str:
    unit, meaning = notes(annotated)
    match bare(annotated):
        case inspect.UnionType(types=types):
            return " or ".join(map(accepted, types))
        case inspect.IntType(ge=low, le=high) if low is not None:
            return str(low) if low == high else f"a whole number, {low} to {high} {unit}".strip()
        case inspect.IntType():
            return "a whole number"
        case inspect.FloatType(ge=low, le=high) if low is not None:
            return f"{low:g} to {high:g} {unit}".strip()
        case inspect.FloatType():
            return "a number"
        case inspect.LiteralType(values=values):
            return "one of " + ", ".join(map(str, values))
        case inspect.TupleType(item_types=items):
            return f"a pair [a, b], each {accepted(items[0])}"
        case inspect.VarTupleType(item_type=item, min_length=fewest, max_length=most):
            return f"a list{f' of {fewest or 0} to {most}' if most else ''}, each {accepted(item)}"
        case inspect.StructType() | inspect.DictType():
            return "a table"
        case inspect.StrType(pattern=str()):
            return meaning
        case inspect.StrType(min_length=fewest, max_length=int(most)):
            return f"one line of {fewest} to {most} characters"
        case inspect.BoolType():
            return "true or false"
    return "a name"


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
        kind, key = bare(field.type), prefix + field.name
        unit, meaning = notes(field.type)
        is_table = isinstance(kind, inspect.StructType)
        if isinstance(kind, inspect.StructType) and not meaning:  # which would stand for its keys
            yield from fields_of(kind.cls, f"{key}.")
            continue
        default = None if field.required or is_table else field.default
        yield Field(key, unit, accepted(field.type), field.required, default, meaning)
        if isinstance(kind, inspect.VarTupleType):
            item = bare(kind.item_type)
            if isinstance(item, inspect.StructType):
                yield from fields_of(item.cls, f"{key}[].")
