"""Reads a device table that a user wrote, with errors that say what to mend."""

import difflib
import json
import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args

import msgspec

from drivers.discovery import table
from drivers.discovery.table import Kind, Mechanism, Model, Proof, TableError

VERSION = 1
MOST_BYTES = 1 << 20
MOST_NAME_CHARACTERS = 80
FILE_KEYS = ("version", "maker", "models", "layouts")
TEXT_KEYS = ("maker", "name", "torque_source", "remedy", "note")  # Only these keep their case.
WHEEL_KEYS = ("mechanism", "peak_torques_nm", "polarity", "drivers", "also_boot_mode")
_TEXT, _FLAG = "one line of text in quotes", "true or false"
# The keys of a model, and what each takes.
WANTED = {
    "name": f"1 to {MOST_NAME_CHARACTERS} characters in quotes, on one line",
    "ids": 'a list of USB ids, such as ["046d:c24f"]',
    "kind": f"one of {', '.join(get_args(Kind))}, in quotes",
    "mechanism": f"one of {', '.join(get_args(Mechanism))}, in quotes",
    "peak_torques_nm": 'a list of figures from 0.1 to 100, such as [8], or ["unknown"]',
    "torque_source": 'where you read the torque, such as "its label"',
    "polarity": "1 or -1",
    "range_deg": "the least and the most whole degrees, from 40 to 3600, such as [90, 1080]",
    "layout": "the name of a layout, in quotes",
    "layout_drivers": 'a list of drivers as `rig devices` names them, such as ["hid-generic"]',
    "drivers": "a list of drivers' names",
    "kernels": 'a list of Linux releases, such as ["6.15"]',
    "serial_protocol": "moza or openffboard, in quotes",
    "shared_id": _FLAG,
    "also_boot_mode": _FLAG,
    "proof": f"one of {', '.join(get_args(Proof))}, in quotes",
    "remedy": "the way out of the boot mode, as one line of text in quotes",
    "note": _TEXT,
}


class TableFile(NamedTuple):
    path: Path
    text: str
    models: tuple[Model, ...]
    layouts: dict[str, Any]  # as written: only calibration knows what controls mean


class _Mistake(Exception):
    def __init__(self, key: str, cause: str) -> None:
        self.key, self.cause = key, cause


def read_table(path: Path) -> TableFile:
    text = _text(path)
    try:
        tables = _in_lower_case(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise TableError(
            f"{path} is not valid TOML: {error}. Write text in plain quotes and decimals with a "
            "point. In a copy from a web page, retype the spaces and remove any backticks."
        ) from error
    starts = [0, *(one.start() for one in re.finditer(r"(?im)^[ \t]*\[\[ *models *]]", text))]
    models: list[Model] = []
    number = 0
    try:
        _check_heading(tables)
        for number, entry in enumerate(tables["models"], 1):  # noqa: B007 - the error names it
            model = _model(entry, {usb_id for one in models for usb_id in one.ids})
            origin = {"vendor": path.stem.lower(), "maker": tables["maker"], "user_file": str(path)}
            models.append(msgspec.structs.replace(model, **origin))
    except _Mistake as mistake:
        own = starts[number : number + 2]
        line = f", line {_line(text, mistake.key, *own)}" if own else f", model {number}"
        raise TableError(f"{path}{line}: {mistake.key}: {mistake.cause}.") from None
    return TableFile(path, text, tuple(models), tables.get("layouts", {}))


def _text(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():
            raise TableError(f"{path} is not an ordinary file. Name a .toml file.")
        if path.stat().st_size > MOST_BYTES:
            raise TableError(f"{path} is over the limit of 1 MiB. Is it the right file?")
        return path.read_text(encoding=json.detect_encoding(path.read_bytes()))
    except OSError as error:
        raise TableError(f"{path} cannot be read: {error.strerror}. Check the name.") from error
    except UnicodeError as error:
        raise TableError(f"{path} is not UTF-8 text. Save it as that.") from error


def _in_lower_case(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        if len({name.lower() for name in value}) < len(value):
            raise ValueError(f"a key under `{key or 'the top'}` is given twice, in different case")
        return {name.lower(): _in_lower_case(item, name.lower()) for name, item in value.items()}
    if isinstance(value, list):
        return [_in_lower_case(item, key) for item in value]
    if isinstance(value, str):
        value = value.replace("\N{NO-BREAK SPACE}", " ").strip()
        return value if key in TEXT_KEYS else value.lower()
    return value


def _line(text: str, key: str, start: int, end: int | None = None) -> int:
    """Return the line of a key within part of the text, or else that part's first line."""
    found = re.search(rf"(?im)^[ \t\[\"']*{re.escape(key)}\b", text[start:end])
    return text.count("\n", 0, start + (found.start() if found else 0)) + 1


def _check_heading(tables: dict[str, Any]) -> None:
    version = tables.get("version")
    if type(version) is not int or version != VERSION:
        if type(version) is int and version > VERSION:
            raise _Mistake("version", f"{version} is not known here. Update rig to read it")
        raise _Mistake("version", f"the first line must be `version = {VERSION}`")
    _require_known(tables, FILE_KEYS)
    if not _is_name(tables.get("maker")):
        raise _Mistake("maker", f"give the maker's name: {WANTED['name']}")
    entries = tables.get("models")
    if not (entries and isinstance(entries, list) and all(type(one) is dict for one in entries)):
        raise _Mistake("models", "begin each device with the line [[models]]")
    if not isinstance(tables.get("layouts", {}), dict):
        raise _Mistake("layouts", "begin each layout with a line such as [layouts.one.axes]")


def _model(entry: dict[str, Any], taken: Collection[str]) -> Model:
    _require_known(entry, WANTED)
    types = {field.name: field.type for field in msgspec.structs.fields(Model)}
    for key, value in entry.items():
        try:
            usable = _is_usable(key, msgspec.convert(value, types[key]))
        except msgspec.ValidationError:
            usable = False
        if not usable:
            raise _Mistake(key, f"{value!r:.60} will not do. Give {WANTED[key]}")
    for key in _needed(entry):
        if not entry.get(key):
            raise _Mistake(key, f"this model needs it. Give {WANTED[key]}")
    model = msgspec.convert(entry, Model)
    for key in WHEEL_KEYS:
        if model.kind != "wheel" and entry.get(key):
            raise _Mistake(key, "only a wheel has this. Remove it, or mend `kind`")
    for name in set(model.drivers).difference(table.kernel_drivers()):
        known = ", ".join(table.kernel_drivers())
        raise _Mistake("drivers", f"{name!r} is not known. Leave it out, or give one of {known}")
    for usb_id in set(model.ids).intersection(taken):
        cause = "Give bases that share an id one entry, with a peak torque for each"
        raise _Mistake("ids", f"{usb_id} is in an earlier model too. {cause}")
    return model


def _needed(entry: dict[str, Any]) -> Iterator[str]:
    yield from ("name", "ids", "kind")
    if entry["kind"] == "wheel":
        yield from ("mechanism", "peak_torques_nm")
        if set(entry["peak_torques_nm"]) != {"unknown"}:
            yield "torque_source"
    if entry["kind"] == "boot-mode" or entry.get("also_boot_mode"):
        yield "remedy"


def _is_usable(key: str, value: Any) -> bool:
    if key == "name":
        return _is_name(value)
    if key == "range_deg":
        return bool(40 <= value[0] <= value[1] <= 3600)
    if key == "kernels":
        return all(re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3})*", one) for one in value)
    return not isinstance(value, str) or _is_one_line(value)


def _is_name(value: object) -> bool:
    return isinstance(value, str) and _is_one_line(value) and 0 < len(value) <= MOST_NAME_CHARACTERS


def _is_one_line(text: str) -> bool:
    return not any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in text)


def _require_known(keys: Collection[str], known: Collection[str]) -> None:
    for key in keys:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1)
            remedy = f"Did you mean `{close[0]}`? " if close else ""
            shown = key if key.isprintable() else repr(key)
            raise _Mistake(shown, f"unknown key. {remedy}Known here: {', '.join(known)}")
