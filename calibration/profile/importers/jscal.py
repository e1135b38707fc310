"""jscal's corrections: a `jscal -s` line, or the stanzas of a joystick.state file.

They give the readings at which each axis saturates, but number the axes in the joystick
interface's order and do not say what any is for. That comes from the device's layout.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from calibration.profile.binding import bind
from calibration.profile.defaults import identity_of
from calibration.profile.document import Document
from calibration.profile.draft import Draft
from calibration.profile.editing import as_table
from calibration.profile.importers.result import Imported
from calibration.profile.layering import layer
from calibration.profile.schema import Pedal, Profile, ProfileError, Steering
from calibration.profile.store import empty_document
from drivers.device import Identity
from drivers.discovery.scan import Found

FULL_SCALE = 32767 << 14
HAT_SPAN = 8
MOST_LOPSIDED = 0.1  # the difference between the two sides of a rim, as a share of its sweep
END_KEYS = ("left", "right", "centre", "released", "pressed")
OPTION = r"jscal\b[^\n]*?(?:-{}|--set-{})[ \t=]+(-?\d[-\d, ]*)"


class Correction(NamedTuple):
    low: int
    centre: int
    high: int
    flat: int
    inverted: bool

    @property
    def is_lopsided(self) -> bool:
        difference = (self.high - self.centre) - (self.centre - self.low)
        return abs(difference) > MOST_LOPSIDED * (self.high - self.low)


@dataclass(frozen=True)
class Stanza:
    place: str
    usb_id: str | None
    codes: list[int] | None
    axes: list[Correction | None]


def recognises(text: str) -> bool:
    return any(_option(line, "s", "correction") for line in text.split("\n"))


def read(
    name: str, text: str, saved: Document, present: Sequence[Identity | Found], usb_id: str | None
) -> Imported:
    """`usb_id` names the one device to take, and whose the lines are that do not say."""
    result, identities = Imported("jscal calibration"), [identity_of(one) for one in present]
    stanzas = _stanzas(name, text)
    owners = [_owner(stanza, usb_id or _only_id(identities)) for stanza in stanzas]
    if usb_id and owners and usb_id not in owners:
        raise ProfileError(
            f"{name} has no line for {usb_id}, only for {', '.join(dict.fromkeys(owners))}. "
            "Give --device one of those."
        )
    devices = {one: _device(one, present) for one in owners if usb_id in (None, one)}
    for other in _other_wheels(name, devices, present):
        del devices[other]
    draft = Draft(saved, [*present, *(one for one in devices.values() if one not in present)])
    for stanza, owner in zip(stanzas, owners, strict=True):
        if owner in devices:
            _take_stanza(stanza, devices[owner], draft, result)
        else:
            result.left_out.append(f"{stanza.place}: it is for another device, {owner}")
    result.changes = draft.changes
    return result


def _owner(stanza: Stanza, otherwise: str | None) -> str:
    if owner := stanza.usb_id or otherwise:
        return owner
    raise ProfileError(
        f"{stanza.place}: jscal does not say which device this is for, so its axes cannot "
        "be named. Add --device with the USB id, such as --device 044f:b66e."
    )


def _device(usb_id: str, present: Sequence[Identity | Found]) -> Identity | Found:
    stand_in = Identity("", int(usb_id[:4], 16), int(usb_id[5:], 16), "evdev")
    return next((one for one in present if identity_of(one).usb_id == usb_id), stand_in)


def _other_wheels(
    name: str, devices: dict[str, Identity | Found], present: Sequence[Identity | Found]
) -> list[str]:
    """A profile has one wheel. Of several in the file, that is the one that is plugged in."""
    wheels = [key for key, one in devices.items() if layer(empty_document(), [one]).axes.steering]
    absent = [key for key in wheels if devices[key] not in present]
    if len(wheels) > 1 and len(wheels) - len(absent) != 1:
        raise ProfileError(
            f"{name} calibrates several wheels: {', '.join(wheels)}. Choose one with --device."
        )
    return absent if len(wheels) > 1 else []


def _only_id(identities: list[Identity]) -> str | None:
    return identities[0].usb_id if len(identities) == 1 else None


def _take_stanza(stanza: Stanza, device: Identity | Found, draft: Draft, result: Imported) -> None:
    identity, profile = identity_of(device), draft.profile
    roles = _roles(profile, identity, draft.identities)
    codes = stanza.codes or (sorted(device.axes) if isinstance(device, Found) else None)
    if codes is None:  # The joystick interface lists axes by code, so hats come last.
        wide = [axis is not None and axis.high - axis.low > HAT_SPAN for axis in stanza.axes]
        codes = sorted(roles) if all(wide[: len(roles)]) and sum(wide) == len(roles) else []
    elif len(codes) != len(stanza.axes):
        codes = []
    if not codes or not roles:
        result.left_out.append(
            f"{stanza.place}: its {len(stanza.axes)} axes cannot be matched to controls of "
            f"{identity.usb_id}. Plug the device in, or run `rig calibrate`"
        )
        return
    for index, axis in enumerate(stanza.axes):
        name = roles.get(codes[index]) if index < len(codes) else None
        control = _with_ends(getattr(profile.axes, name), axis) if name and axis else None
        if not (name and axis and control):
            why = "it is not corrected" if axis is None else "it is no steering or pedal axis"
            result.left_out.append(
                f"axis {index}: {'its direction is unknown' if name and axis else why}"
            )
            continue
        if isinstance(control, Steering) and not control.stick:
            result.left_out.append(_why_no_ends(axis))
            if axis.is_lopsided:
                continue
        earlier = draft.taught.get(("axes", name))
        draft.teach(("axes", name), identity, control)
        if earlier not in (None, draft.taught["axes", name]):
            raise ProfileError(
                f"{stanza.place}: an earlier line sets the {name} differently. "
                "Remove the one that is out of date, or name one device with --device."
            )
        ends = {key: value for key, value in as_table(control).items() if key in END_KEYS}
        result.taken.append(f"{name}: " + ", ".join(f"{key} {raw}" for key, raw in ends.items()))
        if axis.flat:
            result.left_out.append(f"{name}: a flat spot of {axis.flat} counts in mid-travel")


def _why_no_ends(axis: Correction) -> str:
    ends = f"{axis.low} and {axis.high}"
    if axis.is_lopsided:
        return f"steering: its ends, {ends}, do not lie evenly about its centre, {axis.centre}"
    return f"steering: its ends, {ends}, are where a game saturates, and give no angle"


def _roles(profile: Profile, identity: Identity, identities: list[Identity]) -> dict[int, str]:
    devices = bind(profile, identities).devices
    axes: dict[str, Steering | Pedal | None] = {"steering": profile.axes.steering}
    axes.update((name, pedal) for name, pedal in profile.axes.pedals().items())
    return {
        axis.code: name
        for name, axis in axes.items()
        if axis and devices.get(axis.device) == identity
    }


def _with_ends(control: Steering | Pedal, axis: Correction) -> Steering | Pedal | None:
    if isinstance(control, Steering) and not control.stick:
        # A rim's ends are `range_deg` apart, so moving them would falsify every angle.
        if axis.inverted and control.direction == 1:
            control = replace(control, left=control.right, right=control.left)
        return replace(control, device="wheel", centre=axis.centre)
    if isinstance(control, Steering):
        left, right = (axis.high, axis.low) if axis.inverted else (axis.low, axis.high)
        return replace(control, device="wheel", left=left, right=right, centre=axis.centre)
    # People invert a pedal to suit a game, so that says nothing of which end it rests at.
    if isinstance(control.released, int) and isinstance(control.pressed, int):
        rests_high = control.released > control.pressed
    elif control.released in ("min", "max"):
        rests_high = control.released == "max"
    else:
        return None
    released, pressed = (axis.high, axis.low) if rests_high else (axis.low, axis.high)
    return replace(control, device="wheel", released=released, pressed=pressed)


def _stanzas(name: str, text: str) -> list[Stanza]:
    stanzas = []
    ids: dict[str, str] = {}
    mapped: dict[str, str] = {}  # the ids that `codes` came with
    codes = None
    for line_number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("#"):
            continue
        if line.lstrip().upper().startswith(("NAME=", "DEVICE=")):
            ids, codes = {}, None
        for found in re.finditer(r'(?i)(vendor|product)\}?==?"?([0-9a-f]{4})\b', line):
            ids[found[1].lower()] = found[2].lower()
        if mapping := _option(line, "u", "mappings"):
            codes, mapped = mapping[1 : 1 + mapping[0]], dict(ids)
        if figures := _option(line, "s", "correction"):
            place = f"{name}, line {line_number}"
            usb_id = f"{ids['vendor']}:{ids['product']}" if len(ids) == 2 else None
            own_codes = codes if mapped in ({}, ids) else None
            stanzas.append(Stanza(place, usb_id, own_codes, _corrections(place, figures)))
            ids, codes = {}, None
        elif "RUN+=" in line or "MODE=" in line:  # A udev rule's ids end with it.
            ids = ids if line.rstrip().endswith("\\") else {}
    return stanzas


def _option(line: str, letter: str, word: str) -> list[int]:
    found = re.search(OPTION.format(letter, word), line[:4000], re.IGNORECASE | re.ASCII)
    return [int(part) for part in re.findall(r"-?\d{1,18}", found[1])] if found else []


def _corrections(place: str, figures: list[int]) -> list[Correction | None]:
    count, *rest = figures
    axes: list[Correction | None] = []
    while rest and len(rest) >= (size := 6 if rest[0] == 1 else 2) and rest[0] in (0, 1):
        entry, rest = rest[:size], rest[size:]
        axes.append(_broken_line(*entry[2:]) if size == 6 else None)
    if rest or len(axes) != count:
        raise ProfileError(
            f"{place}: it announces {count} axes, but {len(axes)} whole ones follow. "
            "Print the line again with `jscal -p`."
        )
    return axes


def _broken_line(
    flat_from: int, flat_to: int, low_slope: int, high_slope: int
) -> Correction | None:
    if low_slope * high_slope <= 0 or max(abs(flat_from), abs(flat_to)) > 1 << 30:
        return None
    low = round(flat_from - FULL_SCALE / abs(low_slope))
    high = round(flat_to + FULL_SCALE / abs(high_slope))
    if low >= high:
        return None
    return Correction(low, (flat_from + flat_to) // 2, high, flat_to - flat_from, low_slope < 0)
