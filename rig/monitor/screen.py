"""Draws the monitor."""

import math
import signal
import sys
import time
from contextlib import ExitStack

from rich.bar import Bar
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from rig.monitor.watch import AxisHistory, AxisTrace, Watch
from rig.terminal.console import TerminalDisplay, handling

POLL_S, REDRAW_EVERY_S = 0.01, 0.05
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
AXIS_NAMES = dict(enumerate("X Y Z RX RY RZ THROTTLE RUDDER WHEEL GAS BRAKE".split()))  # noqa: SIM905
AXIS_NAMES |= {16 + n: f"HAT{n // 2}{'XY'[n % 2]}" for n in range(8)}


def show(watch: Watch, seconds: float | None, *, quiet: bool) -> None:
    """Run until the time is up or a signal comes. Without a terminal, print only the end state."""
    display = TerminalDisplay(sys.stdout)
    end_s, drawn_s = time.monotonic() + (seconds or math.inf), 0.0
    signals: list[int] = []
    with ExitStack() as stack:
        # An exception in the midst of opening a device would lose the filters to put back.
        stack.enter_context(handling(lambda number, _: signals.append(number), *ENDING_SIGNALS))
        stack.callback(watch.close)  # It puts the kernel's filters back.
        if not quiet:
            stack.enter_context(display)
        if not display.is_live:
            until = f"for {seconds:g} s" if seconds else "until Ctrl-C"
            print(f"Watching {until}: move each control.", file=sys.stderr, flush=True)
        while not signals and (now_s := time.monotonic()) < end_s:
            watch.step(POLL_S)
            if display.is_live and now_s - drawn_s >= REDRAW_EVERY_S:
                drawn_s = now_s
                display.draw(Group(draw(watch), Text("Ctrl-C ends.", "dim")))
    if not quiet:
        display.console.print(draw(watch))


def draw(watch: Watch) -> RenderableType:
    if not watch.traces:
        what = f"device that matches {watch.wanted!r}" if watch.wanted else "device"
        return Text(f"No {what} is plugged in. `rig doctor` looks for the cause.")
    return Group(*map(_draw_device, watch.traces.values()))


def _draw_device(trace: AxisHistory) -> RenderableType:
    identity = trace.found.identity
    parts: list[RenderableType] = [
        Text.assemble((identity.name, "bold"), (f"  {identity.usb_id}  {identity.node}", "dim"))
    ]
    if trace.problem:
        return Group(*parts, Text(trace.problem, "red"), Text())
    if trace.readings:
        parts.append(Text("  ".join(f"{name} {value}" for name, value in trace.readings.items())))
    grid = Table.grid(padding=(0, 1), expand=True)
    grid.add_column(width=11)
    grid.add_column(ratio=1)
    grid.add_column(width=7, justify="right")
    grid.add_column(width=38, style="dim", no_wrap=True)
    for code, axis in trace.axes.items():
        grid.add_row(f"{code:>2} {AXIS_NAMES.get(code, '')}", *_draw_axis(axis))
    return Group(*parts, grid, *_draw_buttons(trace), Text())


def _draw_axis(axis: AxisTrace) -> tuple[RenderableType, str, str]:
    low, high = axis.declared
    if axis.value is None:
        return Text("no report yet: move something", "dim", no_wrap=True), "", f"of {low}..{high}"
    bar = Bar(high - low or 1, 0, axis.value - low, color="cyan", bgcolor="grey19")
    return bar, str(axis.value), f"seen {axis.least}..{axis.most} of {low}..{high}"


def _draw_buttons(trace: AxisHistory) -> list[Text]:
    """Held buttons are marked, and those pressed before stand out from the untouched."""
    cells = [
        (f"[{code}]", "bold reverse")
        if code in trace.held
        else (f" {code} ", "green" if code in trace.pressed else "dim")
        for code in sorted(trace.found.buttons | trace.pressed)
    ]
    return [Text.assemble(*cells)] if cells else []
