"""Reading text however it was saved, and replacing a file in one step."""

import os
import stat
from pathlib import Path

from calibration.profile.schema import ProfileError
from drivers.atomic_file import replaced
from sim.formats.text import decode

MOST_BYTES = 1 << 20
MOST_NAME_BYTES = 240


def at_home(path: str | Path) -> Path:
    """Expand a leading ~, which a shell leaves alone in quotes and in --option=~/file."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises on ~nobody


def read_text(path: Path) -> str:
    """Return a file's text with plain newlines."""
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise ProfileError(f"{path} is a folder. Name a file.")
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ProfileError(f"{path} cannot be read: {error.strerror}. Check the name.") from error
    if len(data) > MOST_BYTES:
        raise ProfileError(f"{path} is over the limit of 1 MiB. Is it the right file?")
    if (text := decode(data)) is None:
        raise ProfileError(f"{path} is not a text file. Save it as UTF-8 text.")
    return text


def replace_text(path: Path, text: str) -> None:
    """Leave either the old file or the new one, whenever the program or the power is cut."""
    target = path.resolve()  # A link into someone's dotfiles stays a link.
    try:
        if target.exists() and not target.is_file():
            raise ProfileError(f"{path} is not an ordinary file. Choose another name.")
        with replaced(target) as draft:
            draft.write_text(text, encoding="utf-8")
    except OSError as error:
        raise ProfileError(
            f"{path} cannot be written: {error.strerror}. Nothing was changed."
        ) from error


def require_writable(path: Path) -> None:
    """Find out before the user spends minutes on what would go in it."""
    folder = next(up for up in Path(os.path.realpath(path)).parents if os.path.lexists(up))
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise ProfileError(f"{path} cannot be written, since {folder} is not a writable folder.")
    if len(os.fsencode(path.name)) > MOST_NAME_BYTES:
        raise ProfileError(f"{path.name:.40}... is too long a name. Choose a shorter one.")
