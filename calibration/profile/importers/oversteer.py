"""Oversteer's profiles: one section of settings for a wheel that the file does not name."""

import configparser
import re

from calibration.profile.importers.result import Imported, number
from calibration.profile.schema import ProfileError

OWN_EFFECTS = "rig computes springs and dampers itself; see [feel]"
REASONS = {
    "autocenter": "the tyres centre the wheel",
    "spring_level": OWN_EFFECTS,
    "damper_level": OWN_EFFECTS,
    "friction_level": OWN_EFFECTS,
    "combine_pedals": "`rig calibrate` finds combined pedals by itself",
    "mode": "rig uses the wheel in the mode that it is in",
    **dict.fromkeys(
        (
            "range_overlay",
            "ffb_leds",
            "ffb_overlay",
            "use_buttons",
            "center_wheel",
            "start_app_manually",
        ),
        "it concerns Oversteer's own behaviour",
    ),
}


def recognises(text: str) -> bool:
    keys = "|".join(["range", "ff_gain", *REASONS])
    return bool(re.search(rf"(?im)^[ \t]*({keys})[ \t]*[=:]", text) and "[default]" in text.lower())


def read(name: str, text: str) -> Imported:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    plain = "\n".join(line.strip() for line in text.split("\n"))
    try:
        parser.read_string(re.sub(r"(?i)\[default]", "[DEFAULT]", plain), name)
    except configparser.Error as error:
        raise ProfileError(f"{' '.join(str(error).split()):.300}. Mend that line.") from error
    result = Imported("Oversteer profile")
    for key, value in parser.defaults().items():
        if key == "range":
            range_deg = _within(name, key, value, 40.0, 3600.0)
            result.changes["wheel", "range_deg"] = range_deg
            result.taken.append(f"range = {value}, as the rotation from lock to lock")
        elif key == "ff_gain":
            strength = _within(name, key, value.removesuffix("%"), 0.0, 400.0) / 100.0
            result.changes["feel", "strength"] = strength
            result.taken.append(f"ff_gain = {value}, as a strength of {strength:g}")
        else:
            result.left_out.append(f"{key} = {value}: {REASONS.get(key, 'not a known setting')}")
    result.left_out += [
        f"[{section}]: not a section of Oversteer's" for section in parser.sections()
    ]
    return result


def _within(name: str, key: str, text: str, least: float, most: float) -> float:
    value = number(text, name, key)
    if not least <= value <= most:
        raise ProfileError(f"{name}: {key} = {text} will not do. Give {least:g} to {most:g}.")
    return value
