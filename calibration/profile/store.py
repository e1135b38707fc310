"""Where users' profiles live, and loading one for the devices that are plugged in."""

import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs
from msgspec.structs import replace

from calibration.profile.defaults import identity_of
from calibration.profile.document import Document
from calibration.profile.files import at_home
from calibration.profile.layering import layer
from calibration.profile.schema import VERSION, Profile, ProfileError
from drivers.device import Identity
from drivers.discovery.scan import Found

DEFAULT_NAME = "default"
SUFFIX = ".toml"


def profiles_folder() -> Path:
    return platformdirs.user_config_path("rig") / "profiles"


def profile_names() -> list[str]:
    return sorted(path.stem for path in profiles_folder().glob(f"*{SUFFIX}"))


def profile_path(name_or_path: str | None, identities: Iterable[Identity] = ()) -> Path:
    """Return where a profile is or would be saved.

    An emulated wheel has a default of its own, so that trying it out leaves the real rig's alone.
    """
    if name_or_path is None:
        emulated = [one.serial for one in identities if one.transport == "emulated"]
        name_or_path = f"emulated-{emulated[0]}" if emulated else DEFAULT_NAME
    if not name_or_path.strip():
        raise ProfileError("A profile's name cannot be empty. See `rig profile list`.")
    if os.sep in name_or_path or name_or_path.lower().endswith(SUFFIX):
        return at_home(name_or_path)
    return profiles_folder() / f"{name_or_path}{SUFFIX}"


def load_profile(name_or_path: str | None, identities: Iterable[Identity | Found]) -> Profile:
    """Return the user's profile over the vendors' over the generic ones.

    Pass what discovery found, where there is that: a device in no table is known by nothing else.
    """
    present = list(identities)
    path = profile_path(name_or_path, map(identity_of, present))
    if name_or_path is None and not exists(path):
        path = profile_path(DEFAULT_NAME)
        if not exists(path):
            return layer(empty_document(), present)
    return replace(layer(read_profile(path), present), source=str(path))


def read_profile(path: Path) -> Document:
    if not exists(path) and path.parent == profiles_folder():
        names = profile_names()
        known = f"There are: {', '.join(names)}" if names else "`rig calibrate` makes one"
        raise ProfileError(f"There is no profile named {path.stem} in {path.parent}. {known}.")
    return Document.read(path)


def read_or_begin(path: Path) -> Document:
    return Document.read(path) if exists(path) else empty_document(str(path))


def empty_document(name: str = "the default profile") -> Document:
    return Document(name, "", {"version": VERSION})


def exists(path: Path) -> bool:
    return os.path.lexists(path)  # Unlike Path.exists, it does not raise on an impossible name.
