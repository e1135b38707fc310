"""Users' own device tables, which may add devices but never make a listed base less dangerous."""

import functools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, get_args

import platformdirs
from msgspec.structs import replace

from drivers.device import Identity
from drivers.discovery import table
from drivers.discovery.table import Mechanism, Model, TableError, Torque
from drivers.discovery.table_file import TableFile, read_table

# What an entry for a listed base is free to change.
DESCRIPTIVE_KEYS = ("name", "maker", "user_file", "range_deg", "note")
GUARDED_KEYS = ("kind", "mechanism", "polarity", "serial_protocol", "shared_id")


class Installed(NamedTuple):
    files: tuple[TableFile, ...]
    models: Mapping[str, Model]  # by USB id, as they count
    errors: tuple[str, ...]  # one for each file that was left out


def folder() -> Path:
    return platformdirs.user_config_path("rig") / "devices"


def installed() -> Installed:
    return read_folder(folder())


@functools.cache  # A drive keeps the tables that it began with.
def read_folder(place: Path) -> Installed:
    try:
        paths = sorted(place.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        paths = []
    except OSError as error:
        return Installed((), {}, (f"{place} cannot be read: {error.strerror}. Mend its mode.",))
    files: list[TableFile] = []
    models: dict[str, Model] = {}
    errors = []
    for path in paths:
        if path.suffix.lower() == ".toml" and not path.name.startswith("."):
            try:
                file = read_table(path)
                require_no_overlap(file, models)
            except TableError as error:
                errors.append(str(error))
                continue
            files.append(file)
            models |= counted_models(file)
    return Installed(tuple(files), models, tuple(errors))


def require_no_overlap(file: TableFile, others: Mapping[str, Model]) -> None:
    for usb_id in (usb_id for model in file.models for usb_id in model.ids):
        if usb_id in others:
            raise TableError(
                f"{file.path}: {usb_id} is also in {others[usb_id].user_file}. Keep one entry."
            )


def counted_models(file: TableFile) -> dict[str, Model]:
    return {usb_id: counted(own, usb_id) for own in file.models for usb_id in own.ids}


def counted(own: Model, usb_id: str) -> Model:
    """Lay a user's entry over the shipped one.

    What would weaken a base is passed over, not refused: a later release may list an id that a
    user's file already has, and that file must still open.
    """
    listed = table.models_by_id().get(usb_id)
    if listed is None or listed.kind not in ("wheel", "boot-mode"):
        return own
    merged = replace(
        listed, **{key: getattr(own, key) or getattr(listed, key) for key in DESCRIPTIVE_KEYS}
    )
    if own.layout:
        merged = replace(merged, layout=own.layout, layout_drivers=own.layout_drivers)
    if not (listed.kind == own.kind == "wheel"):
        return merged
    return replace(
        merged,
        mechanism=max(listed.mechanism, own.mechanism, key=get_args(Mechanism).index),
        peak_torques_nm=_torques(listed, own),
        polarity=listed.polarity if own.polarity in (None, listed.polarity) else None,
        drivers=tuple(dict.fromkeys(listed.drivers + own.drivers)),
        serial_protocol=listed.serial_protocol or own.serial_protocol,
    )


def passed_over(own: Model, usb_id: str) -> Iterator[str]:
    """Say what of a user's entry does not count."""
    model, listed = counted(own, usb_id), table.models_by_id().get(usb_id)
    if listed is None:
        return
    keys = [key for key in GUARDED_KEYS if getattr(own, key) not in (None, getattr(model, key))]
    if own.kind == "wheel" and own.peak_torque_nm != model.peak_torque_nm:
        keys.append("peak_torques_nm")
    for key in keys:
        yield (
            f"{usb_id} is listed as the {listed.title}, so your `{key}` does not count. "
            "What is true of your own base goes in your profile: run `rig calibrate`."
        )


def _torques(listed: Model, own: Model) -> tuple[Torque, ...]:
    """Neither the strongest figure nor the weakest, to which a stated one is raised, may fall."""
    from drivers.safety.gate import UNKNOWN_PEAK_NM

    of_its_kind_nm = table.weakest_direct_nm() if listed.mechanism == "direct" else 0.0
    floor_nm = min(listed.known_torques_nm, default=of_its_kind_nm)
    added = [nm for nm in own.peak_torques_nm if isinstance(nm, str) or nm >= floor_nm]
    torques = tuple(dict.fromkeys([*listed.peak_torques_nm, *added]))
    if max(own.known_torques_nm, default=0.0) > UNKNOWN_PEAK_NM:  # Unknown would count as less.
        return tuple(nm for nm in torques if not isinstance(nm, str))
    return torques


def lookup(identity: Identity) -> Model | None:
    return lookup_id(identity.usb_id)


def lookup_id(usb_id: str) -> Model | None:
    """Return the shipped entry, with whatever the user's own tables may add to it."""
    return installed().models.get(usb_id) or table.models_by_id().get(usb_id)
