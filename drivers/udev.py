"""udev rules and hwdb entries, made from the device tables.

They match exact USB ids, so no keyboard is exposed, and grant access to the user at the machine's
own seat and to one group, never to everyone.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from drivers import table

GROUP = "rig"
# The name must sort before 73-seat-late.rules, which acts on the uaccess tag.
STEM = "70-rig"
RULES_FOLDER, HWDB_FOLDER = Path("etc/udev/rules.d"), Path("etc/udev/hwdb.d")
PACKAGED_RULES_FOLDERS = (Path("run/udev/rules.d"), Path("usr/lib/udev/rules.d"))
HEADER = "# Made by `rig udev`. Installing again replaces this file.\n"
ACCESS = f'GROUP="{GROUP}", MODE="0660", TAG+="uaccess"'
ANALOGUE_KINDS = ("wheel", "pedals", "handbrake")
ANALOGUE_AXES = range(8)  # X to RUDDER


def files(extra_ids: Iterable[str] = ()) -> dict[Path, str]:
    """Return each file's text by its path under the root.

    A device in no table gets a file of its own, which installing again then leaves alone.
    """
    made = {
        RULES_FOLDER / f"{STEM}.rules": rules({key: one.title for key, one in _granted().items()}),
        HWDB_FOLDER / f"{STEM}.hwdb": hwdb(),
    }
    for usb_id in map(parse_usb_id, extra_ids):
        name = f"{STEM}-{usb_id.replace(':', '-')}.rules"
        made[RULES_FOLDER / name] = rules({usb_id: "Named with --device"})
    return made


def parse_usb_id(text: str) -> str:
    if not re.fullmatch("[0-9a-fA-F]{4}:[0-9a-fA-F]{4}", text):
        raise ValueError(f"{text!r} is not a USB id such as 046d:c24f; `rig devices` shows them")
    return text.lower()


def is_shipped(usb_id: str) -> bool:
    return usb_id in _granted()


def is_installed(usb_id: str, root: Path = Path("/")) -> bool:
    folders = (root / folder for folder in (RULES_FOLDER, *PACKAGED_RULES_FOLDERS))
    paths = (path for folder in folders for path in folder.glob(f"{STEM}*.rules"))
    return any(_match(usb_id) in path.read_text(errors="replace") for path in paths)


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


def hwdb() -> str:
    """For other programs' sake: `rig` itself needs neither the tag nor the dead zones removed."""
    analogue = {key: one for key, one in _granted().items() if one.kind in ANALOGUE_KINDS}
    buttonless = (key for key, one in analogue.items() if one.kind != "wheel")
    lines = [
        "# Without buttons, udev takes these for accelerometers, or for nothing.",
        *(f"id-input:modalias:input:b0003{_modalias(usb_id)}*" for usb_id in buttonless),
        " ID_INPUT_JOYSTICK=1",
        " ID_INPUT_ACCELEROMETER=0",
        "",
        "# No fuzz and no flat zone on a control that measures finely.",
        *(f"evdev:input:b0003{_modalias(usb_id)}*" for usb_id in analogue),
        *(f" EVDEV_ABS_{code:02x}=:::0:0" for code in ANALOGUE_AXES),
    ]
    return HEADER + "\n" + "\n".join(lines) + "\n"


def _granted() -> dict[str, table.Model]:
    """An id that unrelated products share could be a keyboard's, so it has to be asked for."""
    models = table.models_by_id().items()
    return {key: one for key, one in models if one.kind != "boot-mode" and not one.shared_id}


def _match(usb_id: str) -> str:
    return 'ATTRS{{idVendor}}=="{}", ATTRS{{idProduct}}=="{}"'.format(*usb_id.split(":"))


def _modalias(usb_id: str) -> str:
    return "v{}p{}".format(*usb_id.upper().split(":"))


def _share_file(subsystem: str, name: str) -> str:
    return (
        f'SUBSYSTEM=="{subsystem}", TEST=="{name}", '
        f'RUN+="/bin/chgrp {GROUP} %S%p/{name}", RUN+="/bin/chmod 0664 %S%p/{name}"'
    )
