"""The layouts that ship with the program, one file for each vendor in data/."""

import functools
from pathlib import Path

from calibration.profile.document import Document, Table

FOLDER = Path(__file__).with_name("data")


def vendors() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


@functools.cache
def vendor_layouts(vendor: str) -> dict[str, Table]:
    path = FOLDER / f"{vendor}.toml"
    if not path.exists():
        return {}
    layouts: dict[str, Table] = {}
    for name, own in Document.read(path).tables["layouts"].items():
        layouts[name] = merged(layouts[own.pop("extends")] if "extends" in own else {}, own)
    return layouts


def merged(under: Table, over: Table) -> Table:
    result = dict(under)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(under.get(key), dict)
        result[key] = merged(under[key], value) if both_tables else value
    return result
