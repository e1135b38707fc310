"""Replacing a file in one step. It lives here because every package above writes files."""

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

ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_drafts: list[Path] = []


@contextmanager
def replaced(target: Path, mode: int | None = None) -> Iterator[Path]:
    """Yield a file to write, which takes the place of `target` once it is whole.

    Whenever the program or the power is cut, either the old file or the new one is left. Without
    a `mode`, an old file's stays.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    if mode is None and target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
    with draft_in(target.parent) as draft:
        draft.touch(0o644 if mode is None else 0o600, exist_ok=False)
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)
        draft.replace(target)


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
