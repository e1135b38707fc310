"""The list of records, each with its replay and a way to delete it."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from rig.menu.pages import Item, Section, confirmed, title
from rig.protocol.menu_page import Preview
from rig.racing.records import Record, delete, folder, read_record
from sim.formats.text import FileError


def record_items(watch: Callable[[Path], None]) -> list[Item]:
    """The driver's own come first, by track and car."""
    found = [(_read(path, _edited_ns(path)), path) for path in sorted(folder().glob("*.json"))]
    records = [(record, path) for record, path in found if isinstance(record, Record)]
    records.sort(key=lambda each: (each[0].driver != "you", each[0].track, each[0].car))
    items = [_item(record, path, watch) for record, path in records]
    items += [Item(path.name, note=error) for error, path in found if isinstance(error, str)]
    return items or [Item("None yet", note="Finish a valid lap in any mode.", closes=True)]


def _edited_ns(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0


@lru_cache(maxsize=2048)
def _read(path: Path, _edited_ns: int) -> Record | str:
    try:
        return read_record(path)
    except FileError as error:
        return str(error)


def _item(record: Record, path: Path, watch: Callable[[Path], None]) -> Item:
    track = record.track + " reversed" * record.reverse
    facts = (
        ("Car", record.car),
        ("Mode", title(record.mode)),
        ("Handling", record.handling),
        ("Upgrades", record.tune or ""),
        ("Weather", record.weather),
        ("Driver", record.driver),
        ("Date", record.date),
    )
    preview = Preview(f"{track}: {record.describe()}", facts)

    def rows() -> list[Item]:
        if not path.exists():
            return [Item("Deleted", closes=True)]
        replay = partial(watch, path.with_suffix(".replay"))
        return [
            Item("Watch its replay", note="This ends the present drive.", choose=replay),
            confirmed("Delete", "The record and its replay go for good.", partial(delete, path)),
        ]

    section = Section("Record", rows, lambda: preview)
    label = f"{track} · {record.car}"
    return Item(label, record.describe(), opens=section, preview=section.preview)
