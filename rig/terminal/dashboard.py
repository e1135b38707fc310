"""A frame as text, for the terminal."""

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from rig.protocol.drive_config import LapTime
from rig.protocol.frame import GATE_STATES, Frame
from rig.text.standings import headline, tower
from rig.text.times import format_time
from sim.spec import WorldSpec
from sim.vehicles.parts.spec import WheeledSpec

BAR_CELLS = 30
GATE_STYLES = {
    "ramping": "black on yellow",
    "live": "bold white on red",
    "faulted": "bold white on magenta",
}
KEY_HELP = "Enter arm · Space disarm · P pause · R reset · F + - feel · Q quit"
ONLINE_KEY_HELP = KEY_HELP.replace("P pause · ", "")


def describe_lap(number: int, lap: LapTime) -> str:
    return f"Lap {number}: {format_time(lap.time_s)}" + ("" if lap.valid else " (not valid)")


def status_line(world: WorldSpec, frame: Frame) -> str:
    car = frame.cars[frame.own]
    return (
        f"{_lap_name(world, frame)} {_lap_clock(frame)}  "
        f"{car['speed_mps'] * 3.6:3.0f} km/h  gear {_gear(frame)}  {car['engine_rpm']:4.0f} rpm  "
        f"{frame.rig['torque_sent_nm']:+.1f} Nm"
    )


def dashboard(world: WorldSpec, frame: Frame, key_help: str) -> Panel:
    rig, car, spec = frame.rig, frame.rows[frame.own], world.entries[frame.own].car
    grid = Table.grid(padding=(0, 2))
    grid.add_row(_lap_name(world, frame), _lap_times(frame), _lap_remark(frame))
    grid.add_row("speed", Text(f"{car['speed_mps'] * 3.6:3.0f} km/h   gear {_gear(frame)}", "bold"))
    revs = car["engine_rpm"] / spec.engine.redline_rpm
    grid.add_row("revs", meter(0.0, revs, "yellow"), f"{car['engine_rpm']:5.0f} rpm")
    for pedal, colour in (("throttle", "green"), ("brake", "red")):
        grid.add_row(pedal, meter(0.0, car[pedal], colour), f"{car[pedal]:6.0%}")
    if spec.tank_kg:
        fuel = f"{car['fuel_kg']:5.1f} kg" if car["fuel_kg"] else "empty: R brings a can"
        grid.add_row("fuel", meter(0.0, car["fuel_kg"] / spec.tank_kg, "blue"), fuel)
    if spec.kind == "bike":
        lean_deg = car["lean_rad"] * 57.29578
        remark = "down" if car["fallen"] else f"{lean_deg:+5.0f}°"
        grid.add_row("lean", meter(0.5, 0.5 - lean_deg / 116.0, "yellow"), remark)
    elif not isinstance(spec, WheeledSpec):
        remark = "overheated" if car["overheated"] else f"{car['nitrous_left']:6.0%}"
        grid.add_row("boost", meter(0.0, car["nitrous_left"], "blue"), remark)
    degrees = car["steer_rad"] * 57.29578
    grid.add_row("steering", meter(0.5, 0.5 - degrees / 360.0, "cyan"), f"{degrees:+5.0f}°")
    if rig["cap_nm"]:
        sent_nm = rig["torque_sent_nm"]
        bar = meter(0.5, 0.5 - 0.5 * sent_nm / rig["cap_nm"], "magenta")
        grid.add_row("force", bar, f"{sent_nm:+5.1f} Nm, {rig['clipped_share']:.0%} clipped")
    for label, row in zip(("motor", "player 2"), frame.rigs, strict=False):
        state = GATE_STATES[row["gate"]]
        badge = Text.assemble((f" {state.upper()} ", GATE_STYLES.get(state, "reverse")))
        grid.add_row(label, badge)
    body: RenderableType = grid
    if race := world.race:
        standing = Text("\n".join(tower(race, frame)) * (len(frame.bodies) > 1))
        body = Group(Text(headline(race, frame.own_standing()), "bold"), grid, standing)
    title = Text(f"{spec.name} at {world.track.name}")
    return Panel(body, title=title, subtitle=key_help, width=72)


def _gear(frame: Frame) -> str:
    gear = int(frame.cars[frame.own]["gear"])
    return {-1: "R", 0: "N"}.get(gear, str(gear))


def _lap_name(world: WorldSpec, frame: Frame) -> str:
    return f"lap {frame.bodies[frame.own]['laps_done'] + 1}" if world.track.closed else "run"


def _lap_times(frame: Frame) -> str:
    car = frame.bodies[frame.own]
    best = f"  best {format_time(car['best_lap_s'])}" if car["best_lap_s"] else ""
    return f"{_lap_clock(frame)}{best}"


def _lap_clock(frame: Frame) -> str:
    car = frame.bodies[frame.own]
    return "out" if car["retired"] else format_time(car["lap_time_s"])


def _lap_remark(frame: Frame) -> str:
    rig = frame.rig
    if rig["countdown_s"]:
        return f"GO IN {rig['countdown_s']:.1f}"
    if rig["paused"]:
        return "PAUSED"
    return f"{rig['ghost_delta_s']:+.2f} s to the ghost" if rig["ghost"] else ""


def meter(start: float, end: float, colour: str) -> Text:
    low, high = (round(BAR_CELLS * min(max(at, 0.0), 1.0)) for at in sorted((start, end)))
    rest = BAR_CELLS - high
    return Text.assemble(("·" * low, "dim"), ("█" * (high - low), colour), ("·" * rest, "dim"))
