"""A whole profile, defaults and all, for people and for scripts."""

import json
from typing import Any

import msgspec

from calibration.profile.document import NOT_IN_FILES, Document, Table
from calibration.profile.editing import rewritten
from calibration.profile.schema import VERSION, Profile


def as_toml(profile: Profile) -> str:
    """Return a file that loads as this profile."""
    blank = Document.parse("the profile", f"version = {VERSION}\n")
    tables = msgspec.json.decode(msgspec.json.encode(profile))
    spelt_out = {key: _plain(getattr(profile, key), False) for key in ("feel", "safety")}
    tables = {key: value for key, value in tables.items() if key not in NOT_IN_FILES and value}
    return rewritten(blank, blank.tables | tables | spelt_out)


def as_json_object(profile: Profile | None, **others: object) -> str:
    """Every key is present, with null for what is unknown."""
    tables: Table | None = _plain(profile, True)
    if tables:
        tables = {key: value for key, value in tables.items() if key not in NOT_IN_FILES}
    return json.dumps(others | {"notes": profile.notes if profile else [], "profile": tables})


def _plain(value: Any, keep_empty: bool) -> Any:
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if not isinstance(value, dict):
        return value
    return {
        key: _plain(item, keep_empty)
        for key, item in value.items()
        if keep_empty or item not in (None, {})
    }
