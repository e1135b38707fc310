"""Tells a file's format from what is in it, and hands it to that importer."""

from collections.abc import Sequence
from pathlib import Path

from calibration.profile.binding import bind, steering_key
from calibration.profile.document import Document
from calibration.profile.draft import Draft
from calibration.profile.files import read_text
from calibration.profile.importers import jscal, lut, oversteer, own, wheelcheck
from calibration.profile.importers.result import Imported
from calibration.profile.schema import ProfileError
from drivers.device import Identity
from drivers.discovery.scan import Found


def import_file(
    path: Path, saved: Document, present: Sequence[Identity | Found] = (), usb_id: str | None = None
) -> Imported:
    """Return the changes that the file makes to the profile `saved`."""
    name, text = str(path), read_text(path)
    if not text.strip():
        raise ProfileError(f"{name} is empty. Is it the right file?")
    if own.recognises(text) or path.suffix.lower() == ".toml":
        result = own.read(name, text, saved)
    elif wheelcheck.recognises(text):
        result = wheelcheck.read(name, text)
    elif jscal.recognises(text):
        result = jscal.read(name, text, saved, present, usb_id)
    elif oversteer.recognises(text):
        result = oversteer.read(name, text)
    elif lut.recognises(text):
        result = lut.read(name, text)
    else:
        raise ProfileError(
            f"{name} is not in a format that rig imports: an Assetto Corsa .lut (lines such as "
            "0.5|0.55), a WheelCheck step log (with the headings force and deltaXDeg), an "
            "Oversteer profile (a [DEFAULT] section), a `jscal -s` line, or a profile of rig's."
        )
    if not result.taken:
        reasons = "; ".join(result.left_out) or "it is empty"
        raise ProfileError(f"{name} holds nothing that rig can use. Left out: {reasons}.")
    if any(keys[0] == "wheel" for keys in result.changes):
        _name_the_wheel(result, saved, present)
    return result


def _name_the_wheel(result: Imported, saved: Document, present: Sequence[Identity | Found]) -> None:
    """None of these files says which wheel it is for, so take the one that is plugged in."""
    draft = Draft(saved, present)
    draft.changes = result.changes
    steerer = bind(draft.profile, draft.identities).devices.get(steering_key(draft.profile) or "")
    if steerer and "usb_id" not in draft.tables["wheel"] and not draft.absent_wheel():
        draft.own_wheel(steerer)
    if usb_id := draft.tables["wheel"].get("usb_id"):
        result.notes.append(f"The wheel's settings apply to {usb_id} alone.")
    if ("wheel", "force_curve") in result.changes:
        result.notes.append(
            "A direct-drive or unlisted wheel uses the curve only with "
            "`deadband_compensation = true` under [feel]. Set that only if the file was made "
            "for this very base: a weaker wheel's curve makes a strong one snatch."
        )
