"""Writes the generated files afresh from the device tables.

python -m tests.drivers.discovery.device_page
"""

from pathlib import Path

from drivers.discovery import table
from drivers.permissions import rules as udev

PROJECT = Path(__file__).parents[3]
PAGE = PROJECT / "docs/devices.md"
MARK = "<!-- The rest is generated: python -m tests.drivers.discovery.device_page -->\n"
PROOF = {"kernel": "**kernel driver**", "descriptor": "descriptor", "documents": "documents only"}


def generated():
    """Return the right text of each file, by its path."""
    files = {PROJECT / "udev" / path.name: text for path, text in udev.files().items()}
    return files | {PAGE: PAGE.read_text().partition(MARK)[0] + MARK + _tables()}


def _tables():
    models = table.models()
    bases = [
        [one.mechanism, _torque(one), _range(one), " or ".join(one.drivers), PROOF[one.proof]]
        if one.kind == "wheel"
        else None
        for one in models
    ]
    others = [
        None if one.kind in ("wheel", "boot-mode") else [one.kind, _layout(one), PROOF[one.proof]]
        for one in models
    ]
    modes = [[one.remedy] if one.remedy else None for one in models]
    sections = (
        ("Wheel bases", ["Drive", "Peak, Nm", "Range, degrees", "Driver", "Proven on"], bases),
        ("Pedals, shifters and others", ["Kind", "Default layout", "Proven on"], others),
        ("Boot and console modes", ["Remedy"], modes),
    )
    lines = []
    for title, heads, cells in sections:
        rows = [["Device", "USB id", *heads], ["---"] * (2 + len(heads))]
        for one, own in zip(models, cells, strict=True):
            rows += [[one.title, ", ".join(one.ids), *own]] if own else []
        lines += ["", f"### {title}", "", *(f"| {' | '.join(row)} |" for row in rows)]
    return "\n".join(lines) + "\n"


def _torque(model):
    return "unknown" if model.peak_torque_nm is None else f"{model.peak_torque_nm:g}"


def _range(model):
    return "{} to {}".format(*model.range_deg) if model.range_deg else "unknown"


def _layout(model):
    return "the vendor's" if model.layout else "calibrate it"


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
