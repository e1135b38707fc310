"""The bridge's last second as meters, for the terminal."""

import math
from collections.abc import Iterable

import numpy as np
from rich.console import Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from calibration.profile.schema import PEDALS
from rig.bridge.messages import BridgeStatus
from rig.bridge.tuning import ADJUSTABLE, value_text
from rig.protocol.bridge_frame import BRIDGE_DTYPE, EFFECT_GROUPS, NOTABLE_CLIPPING
from rig.protocol.frame import GATE_STATES
from rig.terminal.console import printable
from rig.terminal.dashboard import GATE_STYLES, meter
from sim.channels import FRAME_HZ

KEY_HELP = "Enter arm · Space disarm · F choose · + - change · Q quit"
PEDAL_COLOURS = {"throttle": "green", "brake": "red", "clutch": "blue", "handbrake": "yellow"}
SETTING_COLUMNS = 3


class LastSecond:
    def __init__(self, rows: Iterable[bytes]) -> None:
        frames = np.frombuffer(b"".join(rows), BRIDGE_DTYPE)
        span_s = frames["time_s"][-1] - frames["time_s"][0] + 1 / FRAME_HZ
        self.newest = frames[-1]
        self.updates_per_s = frames["game_updates"].sum() / span_s
        self.game_clipped = float(frames["game_clipped"].mean())
        self.rig_clipped = float(frames["rig_clipped"].mean())
        self.active = [group for group in EFFECT_GROUPS if frames[f"torque_{group}_nm"].any()]

    def as_line(self) -> str:
        return (
            f"{math.degrees(self.newest['steer_rad']):+4.0f}°  "
            f"{self.newest['torque_sent_nm']:+.1f} Nm  {self.updates_per_s:.0f} updates/s  "
            f"clipped {self.game_clipped:.0%} in the game, {self.rig_clipped:.0%} at the cap"
        )


def bridge_panel(game: str, status: BridgeStatus, last: LastSecond) -> Panel:
    now, grid = last.newest, Table.grid(padding=(0, 2))
    degrees = math.degrees(now["steer_rad"])
    turn = 0.5 - degrees / status.range_deg
    gear = {-1: "  gear R", 0: ""}.get(int(now["gear"]), f"  gear {now['gear']}")
    grid.add_row("steering", meter(0.5, turn, "cyan"), f"{degrees:+5.0f}°{gear}")
    for pedal in PEDALS:
        grid.add_row(pedal, meter(0.0, now[pedal], PEDAL_COLOURS[pedal]), f"{now[pedal]:5.0%}")
    if cap_nm := now["cap_nm"]:
        sent_nm = now["torque_sent_nm"]
        bar = meter(0.5, 0.5 - 0.5 * sent_nm / cap_nm, "magenta")
        grid.add_row("force", bar, f"{sent_nm:+5.1f} of {cap_nm:.3g} Nm")
    for label, share, advice in (
        ("game clips", last.game_clipped, "lower its gain"),
        ("cap clips", last.rig_clipped, "lower strength"),
    ):
        hint = Text(f" {advice}" * (share > NOTABLE_CLIPPING), "bold red")
        grid.add_row(label, meter(0.0, share, "red"), Text(f"{share:5.0%}") + hint)
    state = GATE_STATES[now["gate"]]
    badge = Text.assemble((f" {state.upper()} ", GATE_STYLES.get(state, "reverse")))
    grid.add_row("motor", badge)
    grid.add_row("game", *_about_the_game(last))
    title = Text(f"rig bridge: {printable(game)}")
    return Panel(Group(grid, "", _settings(status, last)), title=title, subtitle=KEY_HELP, width=72)


def _about_the_game(last: LastSecond) -> tuple[Text, str]:
    gain = f"gain {last.newest['game_gain']:.0%}"
    if last.newest["game_presence"] == 0.0:
        return Text("silent, so its force has faded", "yellow"), gain
    if last.updates_per_s:
        return Text(f"{last.updates_per_s:.0f} updates a second"), gain
    return Text("no updates", "dim"), gain


def _settings(status: BridgeStatus, last: LastSecond) -> Table:
    """A dot marks each effect that the game is using, and so whose gain matters."""
    cells = [
        Text(
            f"{'•' if name in last.active else ' '}{name} {value_text(status.settings, name)} ",
            "reverse" if name == status.chosen else "",
        )
        for name in ADJUSTABLE
    ]
    table = Table.grid(expand=True)
    for _ in range(SETTING_COLUMNS):
        table.add_column(ratio=1)
    for start in range(0, len(cells), SETTING_COLUMNS):
        table.add_row(*cells[start : start + SETTING_COLUMNS])
    return table
