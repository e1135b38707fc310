"""The screens, the seat and the instruments as the driver left them: `seat.toml`."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
import platformdirs
import tomlkit

from calibration.profile.files import replace_text
from rig.protocol.settings import ViewSettings
from sim.formats.schema import VERSION, Spec, convert
from sim.formats.text import FileError, parse_toml, read_text

Settings = dict[str, Any]  # by the names of ViewSettings, and `spotter`
SPOTTER = "spotter"
# Only some mixtures of these can be drawn, so they are kept together.
GEOMETRY = ("fov_deg", "screen_inches", "distance_cm", "triple", "side_angle_deg", "bezel_mm")
# An option on the command line, and the remembered keys that would contradict it.
_OVERRULES = {
    "fov_deg": ("screen_inches", "distance_cm", "bezel_mm"),
    "screen_inches": ("fov_deg",),
    "distance_cm": ("fov_deg",),
    "width": ("fullscreen",),
}
_NEW_FILE = "# The menus keep the seat and the screens here. Edit it freely.\nversion = 1\n"
_SeatFile: Any = msgspec.defstruct(
    "SeatFile",
    [
        ("version", Annotated[int, VERSION]),
        *((each.name, each.type | None, None) for each in msgspec.structs.fields(ViewSettings)),
        (SPOTTER, bool | None, None),
    ],
    bases=(Spec,),
    frozen=True,
    kw_only=True,
)


def seat_path() -> Path:
    return platformdirs.user_config_path("rig") / "seat.toml"


def recalled_seat(given: Settings) -> Settings:
    """Return what is remembered, under what was given. Raises FileError if the file is bad."""
    kept = _checked(_text())
    dropped = {key for name in given for key in _OVERRULES.get(name, ())}
    return {key: value for key, value in kept.items() if key not in dropped} | given


def remember_seat(changes: Settings) -> None:
    """None takes a key out. Raises FileError or ProfileError, and then leaves the file alone."""
    _checked(text := _text())
    document = tomlkit.parse(text)
    for name, value in changes.items():
        written = next((key for key in document if key.lower() == name), name)
        if value is None:
            document.pop(written, None)
        else:
            document[written] = value
    replace_text(seat_path(), tomlkit.dumps(document))


def _text() -> str:
    return read_text(seat_path()) if seat_path().exists() else _NEW_FILE


def _checked(text: str) -> Settings:
    path = seat_path()
    stated = msgspec.structs.asdict(convert(parse_toml(text, path), _SeatFile, path))
    kept = {key: value for key, value in stated.items() if value is not None and key != "version"}
    try:
        ViewSettings(**{key: value for key, value in kept.items() if key != SPOTTER})
    except ValueError as error:
        raise FileError(f"{path}: {error}.") from None
    return kept
