"""Imports the tick's modules as the machine code that mypyc made of them on installation.

The code is kept under a digest of its source. After an edit there is none under the new digest, so
the edited source itself runs, more slowly, until `make install` compiles it.
"""

import os
import sys
import zlib
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCES = (ROOT / "drivers/compiled_sources.txt").read_text().split()
BUILDS = ROOT / "drivers/built"


def build_folder() -> Path:
    """Return where the machine code of the present source belongs, for this Python."""
    digest = zlib.crc32(b"".join((ROOT / source).read_bytes() for source in SOURCES))
    return BUILDS / f"{digest:08x}{EXTENSION_SUFFIXES[0].removesuffix('.so').replace('.', '-')}"


class _Finder:
    def __init__(self, folder: Path) -> None:
        self._files = {path.stem: path for path in folder.glob("*.so")}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return spec_from_file_location(name, self._files[name]) if name in self._files else None


def use_machine_code() -> None:
    """Call it before any of the modules is imported. RIG_INTERPRET=1 is for debuggers."""
    if not os.environ.get("RIG_INTERPRET") and (folder := build_folder()).is_dir():
        sys.meta_path.insert(0, _Finder(folder))


def is_in_use() -> bool:
    return any(isinstance(finder, _Finder) for finder in sys.meta_path)
