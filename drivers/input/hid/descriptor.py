"""Parse a HID report descriptor (HID 1.11, section 6.2.2), as leniently as Linux does."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from drivers.device import DeviceError

# The kernel's own limits: it refuses a device that passes any of them.
MAX_DESCRIPTOR_BYTES = 4096
MAX_REPORT_BYTES = 16384
MAX_USAGES = 12288

# Item prefixes, without their two size bits.
_INPUT, _OUTPUT, _COLLECTION, _END_COLLECTION = 0x80, 0x90, 0xA0, 0xC0
_USAGE_PAGE, _LOGICAL_MINIMUM, _LOGICAL_MAXIMUM = 0x04, 0x14, 0x24
_REPORT_SIZE, _REPORT_ID, _REPORT_COUNT, _PUSH, _POP = 0x74, 0x84, 0x94, 0xA4, 0xB4
_USAGE, _USAGE_MINIMUM, _USAGE_MAXIMUM, _DELIMITER = 0x08, 0x18, 0x28, 0xA8
_LONG_ITEM = 0xFE

_PHYSICAL, _APPLICATION = 0, 1
_CONSTANT, _VARIABLE, _RELATIVE, _NULL_STATE = 0x01, 0x02, 0x04, 0x40


class DescriptorError(DeviceError):
    """A report descriptor breaks the HID specification."""


@dataclass(frozen=True)
class Field:
    """One Input item: `count` values of `size_bits` each. A usage is page << 16 | id."""

    report_id: int
    offset_bits: int  # from the end of the report id
    size_bits: int
    count: int
    usages: tuple[int, ...]
    minimum: int
    maximum: int
    is_array: bool  # each value is the index of a usage that is switched on
    is_relative: bool
    has_null_state: bool  # a value out of range means "no reading"
    application: int
    physical: int


@dataclass
class Descriptor:
    """The input fields that carry data, and each report's length by id (0 where there are none)."""

    fields: list[Field] = field(default_factory=list)
    input_bits: dict[int, int] = field(default_factory=dict)
    output_bits: dict[int, int] = field(default_factory=dict)

    @property
    def numbers_inputs(self) -> bool:
        return any(self.input_bits)


@dataclass
class _Globals:
    page: int = 0
    minimum: int = 0
    maximum: int = 0
    size_bits: int = 0
    count: int = 0
    report_id: int = 0


def parse_descriptor(data: bytes) -> Descriptor:
    if len(data) > MAX_DESCRIPTOR_BYTES:
        raise DescriptorError(f"it has {len(data)} bytes; the limit is {MAX_DESCRIPTOR_BYTES}")
    parser = _Parser()
    for position, tag, payload in _items(data):
        try:
            parser.take(tag, payload)
        except DescriptorError as error:
            raise DescriptorError(f"byte {position}: {error}") from None
    if parser.collections:
        raise DescriptorError("a collection is never closed")
    return parser.descriptor


def _items(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    position = 0
    while position < len(data):
        prefix = data[position]
        if prefix == _LONG_ITEM:
            size = 2 + int.from_bytes(data[position + 1 : position + 2])
        else:
            size = (0, 1, 2, 4)[prefix & 3]
        end = position + 1 + size
        if end > len(data):
            raise DescriptorError(f"byte {position}: the last item is cut short")
        if prefix != _LONG_ITEM:
            yield position, prefix & 0xFC, data[position + 1 : end]
        position = end


class _Parser:
    def __init__(self) -> None:
        self.descriptor = Descriptor()
        self.collections: list[tuple[int, int]] = []  # kind and usage, outermost first
        self._globals = _Globals()
        self._pushed: list[_Globals] = []
        self._usages: list[tuple[int, bool]] = []  # each usage, and whether it named its own page
        self._usage_minimum = 0
        self._delimited_from: int | None = None

    def take(self, tag: int, payload: bytes) -> None:
        kind = tag >> 2 & 3
        value = int.from_bytes(payload, "little")
        if kind == 0:
            self._take_main(tag, value)
            self._usages, self._usage_minimum, self._delimited_from = [], 0, None
        elif kind == 1:
            self._take_global(tag, value, int.from_bytes(payload, "little", signed=True))
        elif kind == 2:
            self._take_local(tag, value, has_page=len(payload) == 4)

    def _take_main(self, tag: int, value: int) -> None:
        if tag == _COLLECTION:
            usages = self._finished_usages()
            self.collections.append((value & 0xFF, usages[0] if usages else 0))
        elif tag == _END_COLLECTION:
            if not self.collections:
                raise DescriptorError("a collection ends that never began")
            self.collections.pop()
        elif tag == _OUTPUT:
            self._lengthen(self.descriptor.output_bits)
        elif tag == _INPUT:
            offset_bits = self._lengthen(self.descriptor.input_bits)
            if self._usages and self._globals.size_bits and not value & _CONSTANT:
                self.descriptor.fields.append(self._field(offset_bits, flags=value))

    def _take_global(self, tag: int, value: int, signed_value: int) -> None:
        state = self._globals
        if tag == _USAGE_PAGE:
            state.page = value & 0xFFFF
        elif tag == _LOGICAL_MINIMUM:
            state.minimum = signed_value
        elif tag == _LOGICAL_MAXIMUM:
            # Many devices write 255 as the single byte ff, which strictly means -1.
            state.maximum = signed_value if state.minimum < 0 else value
        elif tag == _REPORT_SIZE:
            state.size_bits = value
        elif tag == _REPORT_COUNT:
            state.count = value
        elif tag == _REPORT_ID:
            if not 1 <= value <= 255:
                raise DescriptorError(f"report id {value} is outside 1 to 255")
            state.report_id = value
        elif tag == _PUSH:
            self._pushed.append(replace(state))
        elif tag == _POP:
            if not self._pushed:
                raise DescriptorError("Pop has no Push before it")
            self._globals = self._pushed.pop()

    def _take_local(self, tag: int, value: int, has_page: bool) -> None:
        if tag == _USAGE:
            self._add_usages(value, value, has_page)
        elif tag == _USAGE_MINIMUM:
            self._usage_minimum = value
        elif tag == _USAGE_MAXIMUM:
            self._add_usages(self._usage_minimum, value, has_page)
        elif tag == _DELIMITER and value:
            self._delimited_from = len(self._usages)
        elif tag == _DELIMITER and self._delimited_from is not None:
            del self._usages[self._delimited_from + 1 :]  # aliases of the set's first usage
            self._delimited_from = None

    def _add_usages(self, first: int, last: int, has_page: bool) -> None:
        page = 0 if has_page else self._globals.page << 16
        last = min(last, first + MAX_USAGES - len(self._usages) - 1)
        self._usages += [(page | usage, has_page) for usage in range(first, last + 1)]

    def _finished_usages(self) -> tuple[int, ...]:
        """A Usage Page that comes after its usages still applies to them."""
        usages = [usage for usage, _ in self._usages]
        for index in reversed(range(len(usages))):
            if self._usages[index][1]:
                continue
            if usages[index] >> 16 == self._globals.page:
                break
            usages[index] = self._globals.page << 16 | usages[index] & 0xFFFF
        return tuple(usages)

    def _lengthen(self, bits_by_report: dict[int, int]) -> int:
        """Add the current item to its report and return where it starts."""
        state = self._globals
        offset_bits = bits_by_report.get(state.report_id, 0)
        end_bits = offset_bits + state.size_bits * state.count
        if end_bits > MAX_REPORT_BYTES * 8 or state.count > MAX_USAGES or state.size_bits > 256:
            raise DescriptorError(f"{state.count} values of {state.size_bits} bits are too many")
        bits_by_report[state.report_id] = end_bits
        return offset_bits

    def _field(self, offset_bits: int, flags: int) -> Field:
        state = self._globals
        # Some shifters ship with no application collection, so the outermost one stands in.
        outermost = self.collections[0][1] if self.collections else 0
        innermost_by_kind = dict(self.collections)
        return Field(
            report_id=state.report_id,
            offset_bits=offset_bits,
            size_bits=state.size_bits,
            count=state.count,
            usages=self._finished_usages(),
            minimum=state.minimum,
            maximum=state.maximum,
            is_array=not flags & _VARIABLE,
            is_relative=bool(flags & _RELATIVE),
            has_null_state=bool(flags & _NULL_STATE),
            application=innermost_by_kind.get(_APPLICATION, outermost),
            physical=innermost_by_kind.get(_PHYSICAL, 0),
        )
