"""Writes the tables of docs/channels.md afresh: python -m tests.rig.export.channel_page"""

from pathlib import Path

from rig.protocol.frame import RIG_CHANNELS
from sim.channels import ASSISTS, SURFACES
from sim.frame_tables import ROW_CHANNELS

PAGE = Path(__file__).parents[3] / "docs/channels.md"
MARK = "<!-- The rest is generated: python -m tests.rig.export.channel_page -->\n"


def generated():
    lines = []
    for title, channels in (("The rig", RIG_CHANNELS), ("Each car", ROW_CHANNELS)):
        lines += ["", f"## {title}", "", "| Channel | Unit | Meaning |", "|---|---|---|"]
        for each in channels:
            width = f" ({each.width} values)" * (each.width > 1)
            lines.append(f"| `{each.name}`{width} | {each.unit} | {each.meaning} |")
    surfaces = ", ".join(f"{number} {name}" for number, name in enumerate(SURFACES))
    assists = ", ".join(f"{1 << bit} {name}" for bit, name in enumerate(ASSISTS))
    lines += ["", "## Numbers", "", f"- `surface`: {surfaces}."]
    lines.append(f"- `assists_acting` is the sum of: {assists}.")
    return PAGE.read_text().partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(generated())
