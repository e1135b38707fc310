"""Writing a file that is made from a log."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from drivers.atomic_file import replaced
from rig.log.container import MAGIC
from rig.log.reader import LogError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write, which takes the place of `path` once it is whole.

    Raise LogError if `path` is a log, under whatever name, or cannot be written.
    """
    target = Path(os.path.realpath(path))  # A link stays a link.
    try:
        _refuse_to_replace(target, path)
        with replaced(target) as partial:
            yield partial
            _refuse_to_replace(target, path)
    except OSError as error:
        cause = error.strerror or error
        raise LogError(f"Cannot write {path}: {cause}. Nothing was changed.") from None


def _refuse_to_replace(target: Path, named: Path) -> None:
    if not target.exists():
        return
    if not target.is_file():
        raise LogError(f"{named} is not an ordinary file. Name another.")
    with target.open("rb") as file:
        if file.read(len(MAGIC)) == MAGIC:
            raise LogError(f"{named} is a log, and no log is ever overwritten. Name another file.")
