"""The layouts in users' own device tables, and the check of such a table as a whole."""

import functools
from dataclasses import dataclass
from pathlib import Path

from calibration.profile.document import Document, Table
from calibration.profile.schema import Profile, ProfileError
from calibration.profile.vendor_layouts import merged, vendor_layouts
from drivers.discovery import user_tables
from drivers.discovery.table import TableError
from drivers.discovery.table_file import TableFile

# No [wheel]: a torque, a cap or a polarity there would get round the table's own rules.
SECTIONS = ["extends", "axes", "buttons", "gears"]


@dataclass(frozen=True)
class _Layouts(Document):
    def resolve(self, name: str, earlier: dict[str, Table]) -> Table:
        keys, own = ["layouts", name], self.tables[name]
        if not isinstance(own, dict):
            raise self.error(keys, f"this must be a table, such as [layouts.{name}.axes]")
        self.require_known(own, SECTIONS, *keys)
        under = own.get("extends")
        if under is not None and not (isinstance(under, str) and under in earlier):
            raise self.error([*keys, "extends"], f"no layout {under!r} is above it. Name one")
        layout = merged(earlier[under] if under else {}, own)
        layout.pop("extends", None)
        self.require(layout, Profile, *keys)
        return layout


def layouts_in(file: TableFile) -> dict[str, Table]:
    """Return a table's own layouts. Raise TableError for a bad one, or one that a model lacks."""
    document = _Layouts(str(file.path), file.text, file.layouts)
    layouts: dict[str, Table] = {}
    try:
        for name in file.layouts:
            layouts[name] = document.resolve(name, layouts)
    except ProfileError as error:
        raise TableError(str(error)) from error
    for model in user_tables.counted_models(file).values():
        if model.layout and model.layout not in layouts | vendor_layouts(model.vendor):
            raise TableError(
                f"{file.path}: the layout of {model.title}, {model.layout!r}, is not in the file. "
                f"Add [layouts.{model.layout}.axes], or remove `layout`."
            )
    return layouts


def installed_layouts(path: str) -> dict[str, Table]:
    """A file with a bad layout gives none. `table_errors` says why."""
    return _examine(user_tables.folder())[0].get(path, {})


def table_errors(folder: Path | None = None) -> list[str]:
    return _examine(folder or user_tables.folder())[1]


def require_sound_tables(folder: Path | None = None) -> None:
    """A table may be all that says how strong a base is, so a broken one is never passed over."""
    for error in table_errors(folder):
        raise TableError(error)


@functools.cache
def _examine(folder: Path) -> tuple[dict[str, dict[str, Table]], list[str]]:
    installed = user_tables.read_folder(folder)
    layouts, errors = {}, list(installed.errors)
    for file in installed.files:
        try:
            layouts[str(file.path)] = layouts_in(file)
        except TableError as error:
            errors.append(str(error))
    return layouts, errors
