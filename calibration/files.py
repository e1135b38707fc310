"""Reading text however it was saved, and replacing a file in one step."""

import codecs
import os
import secrets
import shutil
import signal
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType

from calibration.profile import ProfileError

MOST_BYTES = 1 << 20
MOST_NAME_BYTES = 240
ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_drafts: list[Path] = []
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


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
    text = _decode(data)
    if text is None or "\0" in text:
        raise ProfileError(f"{path} is not a text file. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str | None:
    encodings = [encoding for mark, encoding in _MARKS if data.startswith(mark)][:1]
    if not encodings and data.count(0) > len(data) // 3:
        encodings = ["utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"]
    for encoding in encodings or ["utf-8", "cp1252"]:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """Yield a hidden name to write under. Nothing is left there, even if a signal ends the program.

    A signal that the command handles itself is left to it.
    """
    draft = folder / f".rig-{secrets.token_hex(6)}.part"
    may_handle = threading.current_thread() is threading.main_thread()
    fatal = [
        one for one in ENDING_SIGNALS if may_handle and signal.getsignal(one) is signal.SIG_DFL
    ]
    _drafts.append(draft)
    try:
        for number in fatal:
            signal.signal(number, _die_tidily)
        yield draft
    finally:
        _remove(draft)
        _drafts.remove(draft)
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _die_tidily(number: int, frame: FrameType | None) -> None:
    for draft in _drafts:
        _remove(draft)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _remove(draft: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def replace_text(path: Path, text: str) -> None:
    """Leave either the old file or the new one, whenever the program or the power is cut."""
    target = path.resolve()  # A link into someone's dotfiles stays a link.
    try:
        if target.exists() and not target.is_file():
            raise ProfileError(f"{path} is not an ordinary file. Choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft_in(target.parent) as draft:
            draft.touch(0o600, exist_ok=False)
            with draft.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.chmod(stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o644)
            draft.replace(target)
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
