"""An H-shifter's gates: a switch for each, or the lever's position on two axes."""

from calibration.guided.readings import NONE, Axis, Leave, Prompt
from calibration.guided.session import Session
from calibration.guided.switches import NO_BUTTON, spare_axes
from calibration.profile.draft import Channel
from calibration.profile.schema import GEARS, GearName, Gears
from drivers.device import Identity

MOVED = 0.08  # of an axis's range
SWITCH_HOLD_S, LEVER_HOLD_S = 0.25, 0.6
ORDINALS = ("FIRST", "SECOND", "THIRD", "FOURTH", "FIFTH", "SIXTH", "SEVENTH", "EIGHTH", "REVERSE")

Position = dict[Axis, float]


def teach_gears(session: Session) -> None:
    lesson = _Lesson(session)
    for gear in GEARS[:-1]:
        if not lesson.learn(gear):
            break
    lesson.learn("reverse")
    gears = lesson.result()
    session.readings.ask(Prompt("select", "neutral", "Put the lever back in NEUTRAL."))
    next(_ for _ in session.readings.watch() if lesson.is_in_neutral())
    assert lesson.device is not None
    how = "by position" if gears.positions else "by switch"
    names = ", ".join(gears.positions or gears.buttons)
    session.teach(("gears",), lesson.device, gears, f"{lesson.device.name}, {how}: {names}")


class _Lesson:
    def __init__(self, session: Session) -> None:
        self.device: Identity | None = None
        self._readings, self._spare = session.readings, spare_axes(session)
        self._switches: dict[GearName, Channel] = {}
        self._positions: dict[GearName, Position] = {}
        self._row: Axis | None = None

    def learn(self, gear: GearName) -> bool:
        """Return whether the shifter has this gear."""
        readings, ordinal = self._readings, ORDINALS[GEARS.index(gear)]
        lacking = "I have no H-shifter" if gear == "1" else f"there is no {ordinal.lower()}"
        text = f"Select {ordinal}{' on the H-shifter' if gear == '1' else ''} and leave it there."
        keys = () if self._positions and gear in "23" else ((NONE, lacking),)
        readings.ask(Prompt("select", gear, text, keys, NO_BUTTON))
        down_since_s: dict[Channel, float] = {}
        try:
            for waited_s in readings.watch():
                down_since_s = {
                    one: down_since_s.get(one, waited_s) for one in self._new_switches()
                }
                held = [
                    one for one in down_since_s if waited_s - down_since_s[one] >= SWITCH_HOLD_S
                ]
                if self._take(gear, held[0] if held else None):
                    break
        except Leave as leave:
            if leave.key != NONE or gear == "1":
                raise
            return False
        return True

    def is_in_neutral(self) -> bool:
        if row := self._row:  # A spring may still be bringing the lever back across the gates.
            lever = self._positions["1"]
            resting = all(axis.held_level(0.3, 0.02 * axis.span) is not None for axis in lever)
            return resting and abs(row.excursion) < MOVED
        return self._readings.down.isdisjoint(self._switches.values())

    def result(self) -> Gears:
        buttons = {gear: channel.code for gear, channel in self._switches.items()}
        if self._row is None:
            return Gears(buttons=buttons)
        row, first, third = self._row, self._positions["1"], self._positions["3"]
        others = [axis for axis in first if axis is not row and axis in third]
        column = max(others, key=lambda axis: abs(first[axis] - third[axis]) / axis.span)
        return Gears(
            buttons=buttons,
            column_code=column.channel.code,
            row_code=row.channel.code,
            neutral_row=round(row.baseline),
            positions={
                gear: (round(position[column]), round(position[row]))
                for gear, position in self._positions.items()
            },
        )

    def _new_switches(self) -> list[Channel]:
        return [
            channel
            for channel in self._readings.pressed
            if channel in self._readings.down
            and channel not in self._switches.values()
            and self.device in (None, channel.device)
        ]

    def _take(self, gear: GearName, switch: Channel | None) -> bool:
        if switch and not self._positions:
            self._switches[gear], self.device = switch, switch.device
            return True
        position = None if self._switches else self._gate()
        if position is None:
            return False
        if switch and gear == "reverse":  # The lever is pushed down, in top gear's gate.
            self._switches[gear] = switch
        elif any(_apart(position, known) < MOVED for known in self._positions.values()):
            return False
        self._positions[gear] = position
        if gear == "2":
            first = self._positions["1"]
            self._row = max(first, key=lambda axis: abs(first[axis] - position[axis]) / axis.span)
        return True

    def _gate(self) -> Position | None:
        """Return the lever's position, if it is resting in a gate and not on its way to one."""
        axes = [axis for axis in self._spare() if not axis.is_switch]
        moved = [axis for axis in axes if abs(axis.excursion) >= MOVED]
        if not moved:
            return None
        device = self.device or moved[0].channel.device
        own = [axis for axis in axes if axis.channel.device == device]
        # First and second lie off neutral both ways; the others at least along the row.
        off_neutral = [axis for axis in own if axis in moved]
        if self._row not in off_neutral if self._row else len(off_neutral) < 2:
            return None
        position = {}
        for axis in own:
            level = axis.held_level(LEVER_HOLD_S, 0.02 * axis.span)
            if level is None:
                return None
            position[axis] = level
        self.device = device
        return position


def _apart(one: Position, other: Position) -> float:
    return max(abs(one[axis] - other[axis]) / axis.span for axis in one if axis in other)
