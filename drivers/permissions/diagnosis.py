"""What stands between a device and its use, each with its fix.

A device is given as the ways to reach it, the usual one first, as `transports.inventory` has them.
"""

import grp
import os
import pwd
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from drivers.discovery import node_holders, sysfs, table
from drivers.discovery.scan import Found
from drivers.input.hid.codes import KEY_MAX
from drivers.permissions import rules as udev


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "fault"]
    detail: str
    fix: str = ""
    device: str | None = None


def find_faults(ways: Sequence[Found]) -> list[Finding]:
    """Return what keeps the device, or its force, from working. This opens nothing."""
    found, model = ways[0], ways[0].model
    if model and found.kind == "boot-mode":
        detail = f"It is in a mode that cannot be driven ({model.name})."
        return [Finding("mode", "fault", detail, model.remedy, found.identity.name)]
    return [*_permissions(found), *_driver(found, os.uname().release)]


def find_warnings(ways: Sequence[Found]) -> list[Finding]:
    if ways[0].kind == "boot-mode":
        return []
    return [
        *find_grab(ways[0]),
        *_setting_permissions(ways),
        *_gain(ways[0]),
        *_pedal_settings(ways[0]),
        *_dead_zones(ways[0]),
        *_button_limit(ways),
    ]


def find_grab(found: Found) -> list[Finding]:
    if not node_holders.is_grabbed(found.identity):
        return []
    names = node_holders.programs_with_open(found.identity.node)
    who = f" It is open in {', '.join(names)}." if names else ""
    detail = f"Another program has grabbed it, so `rig` has to poll it, which is slower.{who}"
    fix = "Close that program. In Boxflat, turning off the detection fix is enough."
    return [Finding("grab", "warning", detail, fix, found.identity.name)]


def has_fixes(release: str, kernels: Sequence[str]) -> bool:
    """`kernels` holds the first good release of each series, and every later series is good."""
    ours = _numbers(release)
    firsts = [_numbers(kernel) for kernel in kernels]
    return not firsts or any(
        ours >= first and (first == max(firsts) or ours[:2] == first[:2]) for first in firsts
    )


def _numbers(release: str) -> tuple[int, ...]:
    match = re.match(r"\d+(\.\d+)*", release)
    return tuple(map(int, match[0].split("."))) if match else ()


def _permissions(found: Found) -> Iterator[Finding]:
    node = found.identity.node
    if not node:
        return
    if not os.path.lexists(node):
        detail = f"The kernel has the device, but {node} does not exist here."
        fix = f"In a container or sandbox, pass {node} in."
        yield Finding("permissions", "fault", detail, fix, found.identity.name)
    elif not found.readable:
        yield _refusal(found, "fault", f"{node} may not be read")
    elif found.force_feedback and not found.writable:
        yield _refusal(found, "fault", f"{node} is read-only, so there is input but no force")


def _setting_permissions(ways: Sequence[Found]) -> Iterator[Finding]:
    found, model = ways[0], ways[0].model
    paths = [sysfs.range_file(found.identity), *sysfs.rev_led_files(found.identity)]
    if model and model.serial_protocol:
        paths += [Path(way.identity.node) for way in ways if way.identity.transport == "serial"]
    if any(path and not os.access(path, os.W_OK) for path in paths):
        yield _refusal(found, "warning", "The rotation range or the rev LEDs may not be set")


def _refusal(found: Found, status: Literal["warning", "fault"], symptom: str) -> Finding:
    cause, fix = _why_refused(found.identity.usb_id)
    return Finding("permissions", status, f"{symptom}: {cause}.", fix, found.identity.name)


def _why_refused(usb_id: str) -> tuple[str, str]:
    if not udev.is_installed(usb_id):
        option = "" if udev.is_listed(usb_id) else f" --device {usb_id}"
        return "the udev rules for it are not installed", f"Run `rig udev --install{option}`."
    return why_group_is_refused("Unplug it and plug it in again.")


def why_group_is_refused(how_to_apply: str) -> tuple[str, str]:
    """Return the cause and the fix, where the rules are installed."""
    try:
        group = grp.getgrnam(udev.GROUP)
    except KeyError:
        return f"the group {udev.GROUP} does not exist", "Run `rig udev --install`."
    if group.gr_gid in (os.getegid(), *os.getgroups()):
        return "the udev rules have not been applied to it", how_to_apply
    user = user_name()
    if user in group.gr_mem:
        return f"this session began before you joined the group {udev.GROUP}", "Log out and in."
    fix = f"Run `sudo usermod -aG {udev.GROUP} {user}`, then log out and in."
    return f"you are not in the group {udev.GROUP}", fix


def user_name() -> str:
    with suppress(KeyError):
        return pwd.getpwuid(os.getuid()).pw_name
    return "$USER"


def _driver(found: Found, release: str) -> Iterator[Finding]:
    model, name = found.model, found.identity.name
    drivers = table.kernel_drivers()
    wanted = model.drivers if model else ()
    if found.force_feedback:
        kernels = table.bound_driver(found.identity.driver).kernels
        # A driver that ships with later kernels, yet is bound on this one, was added by hand.
        added = any(
            found.identity.driver in one.bound_as and one.module for one in drivers.values()
        )
        if not (has_fixes(release, kernels) or added):
            detail = f"The force-feedback driver in Linux {release} has known faults."
            yield Finding("driver", "fault", detail, _upgrade(kernels), name)
    elif model and wanted:
        driver = drivers[wanted[0]]
        kernels = model.kernels or driver.kernels
        if not has_fixes(release, kernels):
            detail, fix = f"Linux {release} is too old to give it force.", _upgrade(kernels)
        elif driver.source:
            detail = f"It has no force feedback: that takes the driver {wanted[0]}."
            fix = f"Install it from {driver.source}, then replug the wheel."
        else:
            detail = f"The driver {wanted[0]} has not taken it, so it has no force feedback."
            load = f"Run `sudo modprobe {driver.module}`, replug" if driver.module else "Replug"
            fix = f"{load} the wheel, and read `sudo dmesg` if that does not help."
        yield Finding("driver", "fault", detail, f"{fix} {model.note}".strip(), name)
    elif not found.identity.node:
        detail = "It is plugged in, but no driver offers its controls."
        fix = "Replug it, and read `sudo dmesg` if that does not help."
        yield Finding("driver", "fault", detail, fix, name)


def _upgrade(kernels: Sequence[str]) -> str:
    *earlier, last = kernels
    also = f", or in its series at least {', '.join(earlier)}" if earlier else ""
    return f"Use Linux {last} or later{also}."


def _gain(found: Found) -> Iterator[Finding]:
    gain = sysfs.read_gain(found.identity)
    if gain is not None and gain < 1.0:
        detail = f"The driver's gain scales all force to {min(gain, 0.99):.0%}."
        path = sysfs.gain_file(found.identity)
        fix = f"For the base's whole torque, run `echo {sysfs.FULL_GAIN} | sudo tee {path}`."
        yield Finding("gain", "warning", detail, fix, found.identity.name)


def _pedal_settings(found: Found) -> Iterator[Finding]:
    combined, inverted = sysfs.read_pedal_settings(found.identity)
    if combined:
        detail = f"The driver puts two pedals on one axis ({combined})."
        fix = "Set that to 0, with Oversteer or in the driver's folder in sysfs."
        yield Finding("pedals", "warning", detail, fix, found.identity.name)
    if inverted:
        detail = f"The driver flips the pedals ({inverted})."
        fix = "Run `rig calibrate`, unless you have since that was set."
        yield Finding("pedals", "warning", detail, fix, found.identity.name)


def _dead_zones(found: Found) -> Iterator[Finding]:
    if found.identity.transport != "evdev" or not found.readable:
        return
    if found.kind not in udev.ANALOGUE_KINDS:  # A stick needs its dead zone.
        return
    import evdev

    try:
        device = evdev.InputDevice(found.identity.node)
        axes = [device.absinfo(code) for code in found.axes.intersection(udev.ANALOGUE_AXES)]
        device.close()
    except OSError:
        return
    shares = [(one.flat / span, one.fuzz / span) for one in axes if (span := one.max - one.min)]
    flat, fuzz = max(shares, default=(0.0, 0.0))
    # hid-universal-pidff's own fuzz of 8 counts in 65535 is not worth a warning.
    if flat or fuzz > 0.001:
        detail = (
            f"The kernel gives its axes a dead zone of {flat:.1%} and a noise filter of "
            f"{fuzz:.1%} of their travel. `rig` lifts both while it runs; other programs get them."
        )
        fix = "Run `rig udev --install`."
        if not udev.is_listed(found.identity.usb_id):
            command = f"evdev-joystick --evdev {found.identity.node} --deadzone 0 --fuzz 0"
            fix = f"For their sake, run `{command}`."
        yield Finding("dead-zones", "warning", detail, fix, found.identity.name)


def _button_limit(ways: Sequence[Found]) -> Iterator[Finding]:
    raw = next((way for way in ways[1:] if way.identity.transport == "hidraw"), None)
    # Codes that the raw decoder invents for repeated usages lie far above these.
    dropped = [code for code in raw.buttons if KEY_MAX < code < 2048] if raw else []
    if dropped:
        detail = (
            f"The kernel has no key codes for its last {len(dropped)} buttons: "
            f"evdev passes on {len(ways[0].buttons)} and drops the rest."
        )
        fix = (
            'To use those, give the device `transport = "hidraw"` in the profile, '
            "or pass `--transport hidraw`."
        )
        yield Finding("button-limit", "warning", detail, fix, ways[0].identity.name)
