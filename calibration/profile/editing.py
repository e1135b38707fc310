"""Changes to a profile file that leave the rest of it, and every comment, as the user wrote it."""

import copy
import re
from collections.abc import Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from calibration.profile.document import Document, Table
from calibration.profile.files import replace_text
from calibration.profile.layering import layer
from calibration.profile.schema import VERSION, Profile, ProfileError, Section, Wheel
from calibration.profile.store import exists

Keys = tuple[str, ...]
Changes = dict[Keys, Any]  # in order; None removes a key, and a table replaces the one there

NEW_FILE = f"""\
# A profile for rig. Edit it freely: your comments survive `rig calibrate`.
# `rig profile validate` checks it, and `rig profile show` prints it with the defaults filled in.
version = {VERSION}
"""
REMARKS = {
    ("devices", "port"): "tells identical devices apart",
    ("wheel", "usb_id"): "[wheel] is used on this base and no other",
    ("wheel", "range_deg"): "from lock to lock",
    ("wheel", "peak_torque_nm"): "the base's rating; too low a figure lifts the real cap",
    ("wheel", "polarity"): "1 if a positive force lowers the steering's reading",
    ("wheel", "measured_at_peak_nm"): "the measured figures scale with the rating",
    ("wheel", "force_curve"): "[demand, command], as shares of the peak torque",
    ("axes", "left"): "raw readings, or min, centre or max",
    ("axes", "released"): "raw readings, or min, centre or max",
    ("axes", "deadzone_released"): "shares of the travel",
    ("axes", "gamma"): "above 1 is gentler at first",
    ("axes", "bite_point"): "the travel that counts as half pressed",
    ("feel", "strength"): "scales all of the force",
}
ORDERS: dict[Keys, Keys] = {(): Profile.__struct_fields__, ("wheel",): Wheel.__struct_fields__}
STRING_OR_COMMENT = re.compile(r'''"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|(#.*)''')


def as_table(section: Section) -> Table:
    table: Table = msgspec.json.decode(msgspec.json.encode(section))
    return table


def changed_tables(tables: Table, changes: Changes) -> Table:
    result = copy.deepcopy(tables)
    for (*sections, key), value in changes.items():
        table = result
        for section in sections:
            table = table.get(section, {}) if value is None else table.setdefault(section, {})
        if value is None:
            table.pop(key, None)
        else:
            table[key] = copy.deepcopy(value)
    return result


def save_changes(path: Path, changes: Changes, keep_old: bool = False) -> None:
    """Apply changes to the file as it is now. With `keep_old`, the old text goes to NAME.bak."""
    old = Document.read(path) if exists(path) else Document.parse(str(path), NEW_FILE)
    layer(old, [])
    text = rewritten(old, changed_tables(old.tables, changes))
    layer(Document.parse(str(path), text), [])
    if keep_old and exists(path) and text != old.text:
        replace_text(backup_path(path), old.text)
    replace_text(path, text)


def backup_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.bak")


def rewritten(old: Document, tables: Table) -> str:
    """Return the old text, edited as little as will make it say `tables`."""
    for start in (old.text, f"version = {VERSION}\n"):
        try:
            document = tomlkit.parse(start)
            _update(document, tables, ())
            text = tomlkit.dumps(document)
            # tomlkit can misplace a key among dotted or scattered tables. Then start afresh.
            if Document.parse(old.name, text).tables == tables:
                break
        except (TOMLKitError, ProfileError, ValueError):
            continue
    else:
        raise ProfileError(f"{old.name} could not be rewritten, and is unchanged.")
    kept = list(_comments(text))
    lost = []
    for comment in _comments(old.text):
        if comment in kept:
            kept.remove(comment)
        elif comment.removeprefix("# ") not in REMARKS.values():
            lost.append(comment)
    text = _spaced(text, old.text)
    return text + "".join(f"\n{comment}" for comment in lost) + "\n" * bool(lost)


def _update(item: MutableMapping[str, Any], wanted: Mapping[str, Any], keys: Keys) -> None:
    for key in [key for key in item if key not in wanted]:
        del item[key]
    order = ORDERS.get(keys)
    for key in sorted(wanted, key=order.index) if order else wanted:
        value = wanted[key]
        if isinstance(value, dict):
            if not isinstance(item.get(key), MutableMapping):
                item[key] = _new_table(item, (*keys, key), value)
            _update(item[key], value, (*keys, key))
        elif key not in item:
            item[key] = _new_value(value, isinstance(item, InlineTable), (*keys[:1], key))
        elif item[key] != value:
            item[key] = value


def _new_table(parent: object, keys: Keys, content: Table) -> Any:
    if isinstance(parent, InlineTable) or (keys[0] in ("buttons", "gears") and len(keys) > 1):
        return tomlkit.inline_table()
    only_tables = bool(content) and all(isinstance(value, dict) for value in content.values())
    return tomlkit.table(is_super_table=only_tables and keys[0] not in ("buttons", "gears"))


def _new_value(value: Any, inline: bool, remark_key: Keys) -> Any:
    item = tomlkit.item(value)
    if remark_key in REMARKS and not inline:
        item.comment(REMARKS[remark_key[0], remark_key[1]])
    return item


def _comments(text: str) -> Iterator[str]:
    return (found[1].rstrip() for found in STRING_OR_COMMENT.finditer(text) if found[1])


def _spaced(text: str, old_text: str) -> str:
    """Put a blank line before each new table."""
    old_lines, lines = set(old_text.split("\n")), [""]
    for line in text.rstrip("\n").split("\n"):
        if line.startswith("[") and line not in old_lines and lines[-1]:
            lines.append("")
        lines.append(line)
    return "\n".join(lines[1:]) + "\n"
