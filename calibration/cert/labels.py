"""Which unit a run was of, and who ran it where. All of it is the user's text, and stays text."""

import hashlib
import re
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from calibration.profile.schema import ProfileError

LONGEST_LABEL, LONGEST_VALUE, MOST_KEYS = 100, 1000, 50


class Labels(msgspec.Struct, frozen=True):
    unit: str = ""
    operator: str = ""
    firmware: str = ""
    station: str = ""
    meta: dict[str, str] = {}
    trial: int = 0  # from 1, among runs that --repeat asked for

    def completed(self, serial: str, firmware: str) -> "Labels":
        """Take from the device what the user did not say."""
        return replace(self, unit=self.unit or serial, firmware=self.firmware or firmware)


def one_line(text: str, what: str, longest: int = LONGEST_LABEL) -> str:
    text = text.strip().replace("\xa0", " ")
    if len(text) > longest or not text.isprintable():
        raise ProfileError(
            f"{what} is {text[:40]!r}. Give one line of at most {longest} printable characters."
        )
    return text


def parse_meta(typed: Iterable[str]) -> dict[str, str]:
    meta: dict[str, str] = {}
    for text in typed:
        key, has_value, value = text.partition("=")
        key = one_line(key, "A key of --meta")
        if not (key and has_value):
            raise ProfileError(f"--meta is {text[:40]!r}. Write KEY=VALUE, such as lot=2031-07.")
        if key in meta:
            raise ProfileError(f"--meta {key} is given twice. Keep one.")
        meta[key] = one_line(value, f"--meta {key}", LONGEST_VALUE)
    if len(meta) > MOST_KEYS:
        raise ProfileError(f"--meta is given {len(meta)} times. A report holds {MOST_KEYS} keys.")
    return meta


def folder_name(serial: str) -> str:
    """Return a safe name that no other serial has, even on a disk that ignores case."""
    if re.fullmatch("[A-Z0-9][A-Z0-9_-]{0,39}", serial):
        return serial
    plain = re.sub("[^A-Za-z0-9]+", "-", serial).strip("-")[:40] or "unit"
    return f"{plain}~{hashlib.sha256(serial.encode()).hexdigest()[:12]}"
