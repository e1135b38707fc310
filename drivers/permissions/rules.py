"""udev rules and hwdb entries, made from the device tables.

They match exact USB ids, so no keyboard is exposed, and grant access to the user at the machine's
own seat and to one group, never to everyone.
"""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from drivers.device import VIRTUAL_WHEEL_PHYS
from drivers.discovery import table, user_tables

GROUP = "rig"
# The name must sort before 73-seat-late.rules, which acts on the uaccess tag.
STEM = "70-rig"
RULES_FOLDER, HWDB_FOLDER = Path("etc/udev/rules.d"), Path("etc/udev/hwdb.d")
PACKAGED_RULES_FOLDERS = (Path("run/udev/rules.d"), Path("usr/lib/udev/rules.d"))
HEADER = "# Made by `rig udev`. Installing again replaces this file.\n"
ACCESS = f'GROUP="{GROUP}", MODE="0660", TAG+="uaccess"'
ANALOGUE_KINDS = ("wheel", "pedals", "handbrake")
ANALOGUE_AXES = range(8)  # X to RUDDER
UINPUT_PATH = RULES_FOLDER / f"{STEM}-uinput.rules"
UINPUT_RULES = f"""{HEADER}\
# For `rig bridge`. Whoever may open /dev/uinput can make any input device, a keyboard too.
SUBSYSTEM=="misc", KERNEL=="uinput", {ACCESS}, OPTIONS+="static_node=uinput"
SUBSYSTEM=="input", KERNEL=="event*", ATTRS{{phys}}=="{VIRTUAL_WHEEL_PHYS}", {ACCESS}
"""


def files(
    extra_ids: Iterable[str] = (), user_models: Mapping[str, table.Model] | None = None
) -> dict[Path, str]:
    """Return each file's text by its path under the root.

    A device in no shipped table gets files of its own, which installing again then leaves alone.
    """
    shipped = _granted(table.models_by_id())
    made = {
        RULES_FOLDER / f"{STEM}.rules": rules({key: one.title for key, one in shipped.items()}),
        HWDB_FOLDER / f"{STEM}.hwdb": hwdb(shipped),
        UINPUT_PATH: UINPUT_RULES,
    }
    added = {key: one for key, one in _granted(user_models or {}).items() if key not in shipped}
    # In quotes, a name cannot end in the backslash that would join the next line to its comment.
    titles = {
        usb_id: f"From a user's table: {json.dumps(one.title)}" for usb_id, one in added.items()
    }
    titles |= dict.fromkeys(map(parse_usb_id, extra_ids), "Named with --device")
    for usb_id, title in titles.items():
        stem = f"{STEM}-{usb_id.replace(':', '-')}"
        if usb_id in added and added[usb_id].kind in ANALOGUE_KINDS:
            made[HWDB_FOLDER / f"{stem}.hwdb"] = hwdb({usb_id: added[usb_id]})
        made[RULES_FOLDER / f"{stem}.rules"] = rules({usb_id: title})
    return made


def parse_usb_id(text: str) -> str:
    if not re.fullmatch("[0-9a-fA-F]{4}:[0-9a-fA-F]{4}", text):
        raise ValueError(f"{text!r} is not a USB id such as 046d:c24f; `rig devices` shows them")
    return text.lower()


def is_shipped(usb_id: str) -> bool:
    return usb_id in _granted(table.models_by_id())


def is_listed(usb_id: str) -> bool:
    """Whether installing covers the device without being told its id."""
    model = user_tables.lookup_id(usb_id)
    return is_shipped(usb_id) or bool(model and _granted({usb_id: model}))


def is_installed(usb_id: str, root: Path = Path("/")) -> bool:
    return any(_match(usb_id) in path.read_text(errors="replace") for path in _installed(root))


def is_uinput_installed(root: Path = Path("/")) -> bool:
    return any(path.name == UINPUT_PATH.name for path in _installed(root))


def _installed(root: Path) -> list[Path]:
    folders = (root / folder for folder in (RULES_FOLDER, *PACKAGED_RULES_FOLDERS))
    return [path for folder in folders for path in folder.glob(f"{STEM}*.rules")]


def rules(titles: Mapping[str, str]) -> str:
    range_files = dict.fromkeys(one.range_file for one in table.kernel_drivers().values())
    lines = [
        'ACTION=="remove", GOTO="rig_end"',
        'SUBSYSTEM!="input|hidraw|tty|hid|leds", GOTO="rig_end"',
        "",
        *(f'# {title}\n{_match(usb_id)}, GOTO="rig_grant"' for usb_id, title in titles.items()),
        'GOTO="rig_end"',
        "",
        'LABEL="rig_grant"',
        f'SUBSYSTEM=="input", KERNEL=="event*", ENV{{ID_INPUT_KEYBOARD}}!="1", {ACCESS}',
        f'SUBSYSTEM=="hidraw", {ACCESS}',
        f'SUBSYSTEM=="tty", {ACCESS}, ENV{{ID_MM_DEVICE_IGNORE}}="1"',
        "# Settings are files in sysfs, which GROUP and MODE do not reach.",
        *(_share_file("hid", name) for name in range_files if name),
        _share_file("leds", "brightness"),
        'LABEL="rig_end"',
    ]
    return HEADER + "\n".join(lines) + "\n"


def hwdb(models: Mapping[str, table.Model]) -> str:
    """For other programs' sake: `rig` itself needs neither the tag nor the dead zones removed."""
    analogue = {key: one for key, one in models.items() if one.kind in ANALOGUE_KINDS}
    buttonless = [key for key, one in analogue.items() if one.kind != "wheel"]
    tags = [
        "# Without buttons, udev takes these for accelerometers, or for nothing.",
        *(f"id-input:modalias:input:b0003{_modalias(usb_id)}*" for usb_id in buttonless),
        " ID_INPUT_JOYSTICK=1",
        " ID_INPUT_ACCELEROMETER=0",
        "",
    ]
    lines = [
        *(tags if buttonless else ()),
        "# No fuzz and no flat zone on a control that measures finely.",
        *(f"evdev:input:b0003{_modalias(usb_id)}*" for usb_id in analogue),
        *(f" EVDEV_ABS_{code:02x}=:::0:0" for code in ANALOGUE_AXES),
    ]
    return HEADER + "\n" + "\n".join(lines) + "\n"


def _granted(models: Mapping[str, table.Model]) -> dict[str, table.Model]:
    """An id that unrelated products share could be a keyboard's, so it has to be asked for."""
    return {
        key: one for key, one in models.items() if one.kind != "boot-mode" and not one.shared_id
    }


def _match(usb_id: str) -> str:
    return 'ATTRS{{idVendor}}=="{}", ATTRS{{idProduct}}=="{}"'.format(*usb_id.split(":"))


def _modalias(usb_id: str) -> str:
    return "v{}p{}".format(*usb_id.upper().split(":"))


def _share_file(subsystem: str, name: str) -> str:
    return (
        f'SUBSYSTEM=="{subsystem}", TEST=="{name}", '
        f'RUN+="/bin/chgrp {GROUP} %S%p/{name}", RUN+="/bin/chmod 0664 %S%p/{name}"'
    )
