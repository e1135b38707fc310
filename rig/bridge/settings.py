"""One game's settings, and the file that keeps them. The fields are its keys, and so are public."""

import hashlib
import os
from pathlib import Path
from typing import Annotated, Any

import platformdirs
import tomlkit
from msgspec import Meta, to_builtins

from calibration.profile.document import Document
from calibration.profile.files import read_text, replace_text
from calibration.profile.schema import Gain, Section, UsbId
from calibration.profile.store import exists
from drivers.virtual.wheel import DEFAULT_USB_ID

VERSION = 1
LEAST_RANGE_DEG, MOST_RANGE_DEG = 40.0, 3600.0
MOST_STEM_BYTES = 200
NEW_FILE = f"""\
# One game's settings for `rig bridge`. Edit them freely: your comments are kept.
version = {VERSION}
"""

Changed = dict[tuple[str, ...], float | bool]


class EffectGains(Section, frozen=True, omit_defaults=False):
    constant: Gain = 1.0
    ramp: Gain = 1.0
    periodic: Gain = 1.0
    rumble: Gain = 1.0
    spring: Gain = 1.0
    damper: Gain = 1.0
    friction: Gain = 1.0
    inertia: Gain = 1.0
    autocenter: Gain = 1.0


class GameSettings(Section, frozen=True, omit_defaults=False):
    version: int = VERSION
    strength: Gain = 1.0  # at 1, the game's full force is the cap
    # The rotation that fills the game's steering axis. None is the wheel's own.
    range_deg: Annotated[float, Meta(ge=LEAST_RANGE_DEG, le=MOST_RANGE_DEG)] | None = None
    invert: bool = False
    usb_id: UsbId = DEFAULT_USB_ID
    gains: EffectGains = EffectGains()


def settings_path(game: str) -> Path:
    """No two names share a file: `%` is escaped, and in no other name does a `-` follow it."""
    stem = "".join(
        letter
        if letter.isprintable() and letter not in "%/"
        else "".join(f"%{byte:02X}" for byte in os.fsencode(letter))
        for letter in game
    )
    if len(stem.encode()) > MOST_STEM_BYTES:
        stem = f"{stem[:32]}%-{hashlib.sha256(stem.encode()).hexdigest()}"
    return platformdirs.user_config_path("rig") / "games" / f"{stem}.toml"


def load_settings(path: Path) -> GameSettings:
    return _parse(path, read_text(path)) if exists(path) else GameSettings()


def changes_between(before: GameSettings, after: GameSettings) -> Changed:
    old, new = to_builtins(before), to_builtins(after)
    old_gains, new_gains = old.pop("gains"), new.pop("gains")
    changed: Changed = {(key,): value for key, value in new.items() if value != old[key]}
    return changed | {
        ("gains", key): now for key, now in new_gains.items() if now != old_gains[key]
    }


def save_settings(path: Path, changed: Changed) -> None:
    """Apply the changes to the file as it is now, and leave the rest as the user wrote it."""
    text = read_text(path) if exists(path) else NEW_FILE
    _parse(path, text)
    document = tomlkit.parse(text)
    for (*sections, key), value in changed.items():
        table: Any = document
        for section in sections:
            table = table.setdefault(section, tomlkit.table())
        table[key] = value
    text = tomlkit.dumps(document)
    _parse(path, text)
    replace_text(path, text)


def _parse(path: Path, text: str) -> GameSettings:
    document = Document.parse(str(path), text, VERSION)
    return document.require(document.tables, GameSettings)
