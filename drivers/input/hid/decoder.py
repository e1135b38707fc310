"""Turn input reports into events. A report costs in proportion to what changed in it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from drivers.device import AXIS, BUTTON, AxisRange, Event
from drivers.input.hid.codes import HAT_SWITCH, CodeBook
from drivers.input.hid.descriptor import Descriptor, DescriptorError, Field

MAX_CONTROLS = 2048

# x and y of a hat's eight directions, clockwise from up.
_HAT_DIRECTIONS = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))


class _Value(NamedTuple):
    """One axis, hat or button wider than a bit."""

    mask: int
    offset_bits: int
    kind: int
    code: int
    is_hat: bool
    source: Field


class _ButtonArray(NamedTuple):
    mask: int
    codes: dict[int, int]  # by the value that names the button
    source: Field


@dataclass
class _Report:
    values: dict[tuple[int, int], _Value] = field(default_factory=dict)
    arrays: list[_ButtonArray] = field(default_factory=list)
    button_by_bit: dict[int, int] = field(default_factory=dict)
    button_mask: int = 0
    needed_bits: int = 0
    last_bits: int | None = None


class ReportDecoder:
    def __init__(self, descriptor: Descriptor, driver: str = "") -> None:
        """`driver` names the kernel driver whose button numbering to follow."""
        self.ranges: dict[int, AxisRange] = {}
        self.buttons: set[int] = set()
        self.short_reports = 0
        self._numbered = descriptor.numbers_inputs
        self._reports: dict[int, _Report] = {}
        self._state: dict[tuple[int, int], int] = {}
        book = CodeBook(driver)
        for source in descriptor.fields:
            report = self._reports.setdefault(source.report_id, _Report())
            add = self._add_array if source.is_array else self._add_variables
            add(report, source, book)
            if len(self.ranges) + len(self.buttons) > MAX_CONTROLS:
                raise DescriptorError(f"it declares more than {MAX_CONTROLS} controls")
        self._state.update({(BUTTON, code): 0 for code in self.buttons})

    def decode(self, data: bytes, time_ns: int) -> list[Event]:
        """Return what this report changes. The first gives every axis, and the buttons held."""
        report_id, body = (data[0], data[1:]) if self._numbered and data else (0, data)
        report = self._reports.get(report_id)
        if report is None:
            return []
        if len(body) * 8 < report.needed_bits:
            # The kernel pads these with zeros, which on most pedals means fully pressed.
            self.short_reports += 1
            return []
        bits = int.from_bytes(body, "little")
        changed = -1 if report.last_bits is None else bits ^ report.last_bits
        report.last_bits = bits
        events = []
        for kind, code, value in _readings(report, bits, changed):
            if self._state.get((kind, code)) != value:
                self._state[kind, code] = value
                events.append(Event(time_ns, kind, code, value))
        return events

    def _add_variables(self, report: _Report, source: Field, book: CodeBook) -> None:
        for index, usage in enumerate(source.usages[: source.count]):
            assigned = book.assign(source, usage)
            if assigned is None:
                continue
            kind, code = assigned
            offset_bits = source.offset_bits + index * source.size_bits
            mask = _mask(offset_bits, source.size_bits)
            report.needed_bits = offset_bits + source.size_bits
            is_hat = usage == HAT_SWITCH
            if kind == BUTTON:
                self.buttons.add(code)
            elif is_hat:
                self.ranges[code] = self.ranges[code + 1] = AxisRange(-1, 1)
            else:
                self.ranges[code] = _range(source)
            if kind == BUTTON and source.size_bits == 1:
                report.button_by_bit[offset_bits] = code
                report.button_mask |= mask
            else:
                report.values[assigned] = _Value(mask, offset_bits, kind, code, is_hat, source)

    def _add_array(self, report: _Report, source: Field, book: CodeBook) -> None:
        codes = {
            value: assigned[1]
            for value, usage in zip(
                range(source.minimum, source.maximum + 1), source.usages, strict=False
            )
            if (assigned := book.assign(source, usage))
        }
        if codes:
            size_bits = source.size_bits * source.count
            report.arrays.append(_ButtonArray(_mask(source.offset_bits, size_bits), codes, source))
            report.needed_bits = source.offset_bits + size_bits
            self.buttons.update(codes.values())


def _readings(report: _Report, bits: int, changed: int) -> list[tuple[int, int, int]]:
    """Return the kind, code and value of each control that has a changed bit."""
    readings = []
    for mask, offset_bits, kind, code, is_hat, source in report.values.values():
        if not changed & mask:
            continue
        value = _extract(bits, offset_bits, source)
        if is_hat:
            x, y = _hat_direction(value, source)
            readings += [(AXIS, code, x), (AXIS, code + 1, y)]
        elif kind == BUTTON:
            readings.append((BUTTON, code, int(value != 0)))
        elif source.minimum <= value <= source.maximum:
            readings.append((AXIS, code, value))
        elif not source.has_null_state:
            minimum, maximum = _range(source)
            readings.append((AXIS, code, min(max(value, minimum), maximum)))
    toggled = changed & report.button_mask
    while toggled:
        bit = toggled.bit_length() - 1
        toggled ^= 1 << bit
        readings.append((BUTTON, report.button_by_bit[bit], bits >> bit & 1))
    for mask, codes, source in report.arrays:
        if changed & mask:
            held = {
                _extract(bits, source.offset_bits + index * source.size_bits, source)
                for index in range(source.count)
            }
            readings += [(BUTTON, code, int(value in held)) for value, code in codes.items()]
    return readings


def _mask(offset_bits: int, size_bits: int) -> int:
    return (1 << size_bits) - 1 << offset_bits


def _range(source: Field) -> AxisRange:
    """Return the declared range or, if that is empty, all that the field can hold."""
    if source.minimum < source.maximum:
        return AxisRange(source.minimum, source.maximum)
    lowest = -(1 << source.size_bits - 1) if source.minimum < 0 else 0
    highest = lowest + (1 << source.size_bits) - 1
    return AxisRange(lowest, highest)


def _extract(bits: int, offset_bits: int, source: Field) -> int:
    value = bits >> offset_bits & (1 << source.size_bits) - 1
    if source.minimum < 0 and value >> source.size_bits - 1:
        return value - (1 << source.size_bits)
    return value


def _hat_direction(value: int, source: Field) -> tuple[int, int]:
    if not source.minimum <= value <= source.maximum:
        return 0, 0
    return _HAT_DIRECTIONS[(value - source.minimum) * 8 // (source.maximum - source.minimum + 1)]
