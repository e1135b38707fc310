"""Checks of pedals and H-shifters, on their raw readings: a dead zone would hide what is sought."""

from collections.abc import Iterable
from itertools import groupby
from typing import Annotated

from msgspec import Meta

from calibration.cert.context import BuiltInContext
from calibration.cert.limits import CheckLimits, Percent
from calibration.cert.results import Finding, Measure, Skip, tallied
from calibration.controls.axes import Shifter, gear_number, place
from calibration.profile.schema import GEARS, Gears, Pedal, PedalName
from drivers.device import AXIS, BUTTON, Event

SETTLE_S, REST_S = 0.4, 1.0
BOARD_START_S = 5.0


class _Readings:
    """The raw values of axes from a moment on, each beginning with the value that it had then."""

    def __init__(self, context: BuiltInContext[CheckLimits]) -> None:
        self._trace, self._first, self._held = (
            context.trace,
            len(context.trace.events),
            dict(context.raw_values),
        )

    def of(self, pedal: Pedal) -> list[int]:
        key = pedal.device, AXIS, pedal.code
        held = [self._held[key]] if key in self._held else []
        events = self._trace.events[self._first :]
        return held + [one.value for _, device, one in events if (device, *one[1:3]) == key]


class PedalLimits(CheckLimits, frozen=True):
    pedal_shortfall_percent: Percent
    pedal_noise_percent: Percent
    pedal_return_percent: Percent
    pedal_cross_talk_percent: Percent


def pedals(context: BuiltInContext[PedalLimits]) -> Finding:
    limits = context.limits
    # A serial board restarts when it is opened, and has no axes until it has spoken.
    boards = [one for one in context.inputs.values() if one.identity.transport == "serial"]
    context.wait_for(lambda: all(board.ranges for board in boards), BOARD_START_S)
    present = {
        name: pedal
        for name, pedal in context.profile.axes.pedals().items()
        if pedal.device in context.inputs and pedal.code in context.inputs[pedal.device].ranges
    }
    figures = {name: found for name in present if (found := _tread(context, name, present))}
    if not figures:
        raise Skip("the rig has no pedals")
    mosts = {
        "travel not reached": limits.pedal_shortfall_percent,
        "noise": limits.pedal_noise_percent,
        "return to zero": limits.pedal_return_percent,
        "cross-talk": limits.pedal_cross_talk_percent,
    }
    counts = {name: count_percent(context, present[name]) for name in figures}
    measures = [
        Measure(f"{name} {what}", 100.0 * share, "%", most=most_percent, uncertainty=counts[name])
        for name, shares in figures.items()
        for (what, most_percent), share in zip(mosts.items(), shares, strict=True)
    ]
    return Finding(
        tallied("figures out of limits", measures), detail=f"Tested: {', '.join(figures)}"
    )


def _tread(
    context: BuiltInContext[CheckLimits], name: PedalName, present: dict[PedalName, Pedal]
) -> list[float]:
    """Return a pedal's shortfall, noise, return error and cross-talk, as shares of its travel."""
    pedal, pressing = present[name], _Readings(context)
    text = f"Press the {name} fully, release it, then press Enter. Press n if there is none."
    if not context.ask(text, "tread", name):
        return []
    context.wait(SETTLE_S)
    resting = _Readings(context)
    context.wait(REST_S)
    rest = resting.of(pedal)
    if not rest:
        return [1.0, 0.0, 0.0, 0.0]
    at_rest = travel_shares(context, pedal, rest, rest[-1])
    reached = max(travel_shares(context, pedal, pressing.of(pedal), rest[-1]))
    cross_talk = 0.0
    for other in present.values():
        shares_an_axis = (other.device, other.code) == (pedal.device, pedal.code)
        if not shares_an_axis and (still := resting.of(other)):
            moved, idle = (
                _spread(travel_shares(context, other, raws, still[-1]))
                for raws in (pressing.of(other), still)
            )
            cross_talk = max(cross_talk, moved - idle)
    rests_at = max(sum(at_rest) / len(at_rest), 0.0)
    return [max(1.0 - reached, 0.0), _spread(at_rest), rests_at, cross_talk]


def count_percent(context: BuiltInContext[CheckLimits], pedal: Pedal) -> float:
    """Return one step of a pedal's axis, against its travel."""
    return 100.0 * _spread(travel_shares(context, pedal, [0, 1], 0))


def travel_shares(
    context: BuiltInContext[CheckLimits], pedal: Pedal, raws: list[int], rest: int
) -> list[float]:
    declared = context.inputs[pedal.device].ranges[pedal.code]
    ends = sorted(declared, key=lambda end: abs(end - rest))
    released = ends[0] if pedal.released == "auto" else place(pedal.released, declared)
    pressed = ends[1] if pedal.pressed == "auto" else place(pedal.pressed, declared)
    return [(raw - released) / (pressed - released or 1.0) for raw in raws]


def _spread(shares: list[float]) -> float:
    return max(shares) - min(shares)


class ShifterLimits(CheckLimits, frozen=True):
    shifter_bounces: Annotated[int, Meta(ge=0, le=200)]


def shifter(context: BuiltInContext[ShifterLimits]) -> Finding:
    gears = context.profile.gears
    if gears is None or gears.device not in context.inputs:
        raise Skip("the rig has no H-shifter")
    text = "Put the H-shifter in neutral and press Enter. Press n if there is none."
    if not context.ask(text, "neutral"):
        raise Skip("the rig has no H-shifter")
    lever = _Lever(gears)
    lever.follow(
        Event(0, *key[1:], raw) for key, raw in context.raw_values.items() if key[0] == gears.device
    )
    missed, bounces, doubles = [], 0, 0
    for name in (each for each in GEARS if each in gears.buttons or each in gears.positions):
        first = len(context.trace.events)
        context.ask(f"Select gear {name} once, go back to neutral, press Enter.", "gate", name)
        events = (one for _, device, one in context.trace.events[first:] if device == gears.device)
        engaged, doubled = lever.follow(events)
        if set(engaged) != {gear_number(name)}:
            missed.append(name)
        bounces += max(engaged.count(gear_number(name)) - 1, 0)
        doubles += doubled
    note = f"no gear, or another, in gate {', '.join(missed)}" if missed else ""
    measures = [
        Measure("gates that failed", len(missed), "count", most=0, note=note),
        Measure("bounces", bounces, "count", most=context.limits.shifter_bounces),
        Measure("gates with two gears at once", doubles, "count", most=0),
    ]
    return Finding(tallied("figures out of limits", measures))


class _Lever:
    def __init__(self, gears: Gears) -> None:
        self._gears, self._shifter = gears, Shifter(gears)
        self._down: set[int] = set()
        self._gear = 0

    def follow(self, events: Iterable[Event]) -> tuple[list[int], bool]:
        """Return each gear as it engaged, and whether two switches were ever closed at once."""
        engaged, doubled = [], False
        for _, report in groupby(events, key=lambda event: event.time_ns):
            for event in report:
                self._take(event)
            doubled = doubled or len(self._down) > 1
            before, self._gear = self._gear, self._shifter.select()
            if self._gear and self._gear != before:
                engaged.append(self._gear)
        return engaged, doubled

    def _take(self, event: Event) -> None:
        if event.kind == BUTTON and event.code in self._gears.buttons.values():
            self._shifter.press(event.code, bool(event.value))
            (self._down.add if event.value else self._down.discard)(event.code)
        elif event.kind == AXIS and event.code == self._gears.column_code:
            self._shifter.column = event.value
        elif event.kind == AXIS and event.code == self._gears.row_code:
            self._shifter.row = event.value
