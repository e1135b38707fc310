"""What is known about each device and kernel driver, read from the TOML files in tables/."""

import functools
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec

from drivers.device import Identity
from drivers.motor.protocol import UpdatePolicy

TABLES = Path(__file__).with_name("tables")

Kind = Literal["wheel", "pedals", "shifter", "handbrake", "adapter", "board", "boot-mode"]
Mechanism = Literal["gear", "belt", "direct"]
Proof = Literal["kernel", "descriptor", "documents"]
UsbId = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{4}:[0-9a-f]{4}$")]
Torque = Annotated[float, msgspec.Meta(ge=0.1, le=100)] | Literal["unknown"]
Table = TypeVar("Table")


class TableError(ValueError):
    """A table is malformed. The message names the file and the key."""


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Everything that a USB id tells. Where bases share the id, the most dangerous one counts."""

    name: str
    ids: tuple[UsbId, ...]
    kind: Kind
    vendor: str = ""  # the table's file name, which also names the vendor's profile
    maker: str = ""
    user_file: str = ""  # the user's own table, if it is from one or changed by one
    mechanism: Mechanism | None = None
    peak_torques_nm: tuple[Torque, ...] = ()  # nominal; one for each base with this id
    torque_source: str = ""  # where the figures were read
    polarity: Literal[-1, 1] | None = None  # +1: a positive level lowers the steering's reading
    range_deg: tuple[int, int] | None = None  # the least and the most that can be set
    layout: str | None = None
    layout_drivers: tuple[str, ...] = ()  # as sysfs names them, if others move or flip its axes
    drivers: tuple[str, ...] = ()  # any one of these gives force feedback
    kernels: tuple[str, ...] = ()  # the first that know this id, if later than the driver
    serial_protocol: Literal["moza", "openffboard"] | None = None
    shared_id: bool = False  # unrelated products use the id too
    also_boot_mode: bool = False  # other wheels start under this one's id, and offer no force there
    proof: Proof = "documents"
    remedy: str = ""  # the way out of a boot mode
    note: str = ""

    @property
    def title(self) -> str:
        return f"{self.maker} {self.name}"

    @property
    def known_torques_nm(self) -> tuple[float, ...]:
        return tuple(torque for torque in self.peak_torques_nm if not isinstance(torque, str))

    @property
    def peak_torque_nm(self) -> float | None:
        known = self.known_torques_nm
        return max(known) if known and len(known) == len(self.peak_torques_nm) else None


class DriverSetting(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    ids: tuple[UsbId, ...] = ()  # the devices that it acts on, if not all of the driver's

    def acts_on(self, identity: Identity) -> bool:
        return not self.ids or identity.usb_id in self.ids


class KernelDriver(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    bound_as: tuple[str, ...] = ()
    loaded_as: str = ""  # its module's name in sysfs, if another driver is bound by the same name
    module: str = ""  # for modprobe, if it ships with Linux
    source: str = ""  # where to get it, if it does not
    kernels: tuple[str, ...] = ()  # the first good release of each series; the last one onwards
    policy: UpdatePolicy = UpdatePolicy()
    range_file: str = ""
    auto_ranges: tuple[int, ...] = ()  # values of the range file that are not degrees
    combine_file: str = ""  # above 0 while two pedals share an axis
    invert_files: tuple[str, ...] = ()  # above 0 while any pedal is flipped
    gain: DriverSetting | None = None  # scales all force, from 0 to 65535
    invert_parameter: DriverSetting | None = None  # of the module: flips the pedals over evdev
    settings_poll_s: float = 0.03  # how often its files may be read
    range_needs_rim_inside: bool = False  # or else the base gives no force until it is restarted
    limits_conditions: bool = True  # it passes on a small saturation of a spring and the like


class _VendorFile(msgspec.Struct, forbid_unknown_fields=True):
    version: Literal[1]
    maker: str
    models: list[Model]


class _DriverFile(msgspec.Struct, forbid_unknown_fields=True):
    version: Literal[1]
    drivers: dict[str, KernelDriver]


def update_policy(driver: str) -> UpdatePolicy:
    """Return the limits for a driver as sysfs names it."""
    return bound_driver(driver).policy


def bound_driver(driver: str, module: str = "") -> KernelDriver:
    """Return the entry for a driver and its module, both as sysfs names them."""
    named = [entry for entry in kernel_drivers().values() if driver in entry.bound_as]
    loaded = [entry for entry in named if entry.loaded_as == module]
    return next(iter(loaded or named), KernelDriver())


def weakest_direct_nm() -> float:
    """Of bases that share an id, only the strongest is sure to be direct drive."""
    direct = (model for model in models() if model.mechanism == "direct")
    return min(max(model.known_torques_nm) for model in direct if model.known_torques_nm)


def models() -> list[Model]:
    """Return the shipped entries alone."""
    return list(dict.fromkeys(models_by_id().values()))


@functools.cache
def models_by_id() -> Mapping[str, Model]:
    return load_vendors(sorted((TABLES / "vendors").glob("*.toml")))


@functools.cache
def kernel_drivers() -> Mapping[str, KernelDriver]:
    return _read(TABLES / "kernel_drivers.toml", _DriverFile).drivers


def load_vendors(paths: Iterable[Path]) -> dict[str, Model]:
    by_id: dict[str, Model] = {}
    for path in paths:
        table = _read(path, _VendorFile)
        for entry in table.models:
            model = msgspec.structs.replace(entry, vendor=path.stem, maker=table.maker)
            for usb_id in model.ids:
                if usb_id in by_id:
                    raise TableError(
                        f"{path}: {usb_id} already belongs to {by_id[usb_id].title}. "
                        "Give bases that share an id one entry, with a peak torque for each."
                    )
                by_id[usb_id] = model
    return by_id


def _read(path: Path, shape: type[Table]) -> Table:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), shape)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise TableError(f"{path}: {error}") from error
