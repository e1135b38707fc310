"""A race's tables on their way to the clients, cut into pages that each fit a datagram.

A page is some bytes of some rows. It makes sense alone, so a lost datagram costs only its own.
Pages follow from the tables' declarations: a new channel is sent without being named here.
"""

import struct
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any, Literal, NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from rig.net.connection import MOST_DATAGRAM_BYTES
from rig.net.messages import BadMessage, unpacked
from sim.frame_tables import OBJECT_DTYPE, ROW_DTYPE

SNAPSHOT_EVERY_FRAMES = 3
SNAPSHOT_BYTES = 2700  # What is left of it, after the pages that always go, takes others in turn.
PAGES, OWN_STATE = b"P", b"S"  # a datagram's first byte
MOST_PAGE_BYTES = 1080  # before packing, which may add a little

MOTION = (
    "x_m", "y_m", "z_m", "attitude", "velocity_mps", "yaw_rate_rad_s", "steer_rad", "engine_rpm",
    "station_m", "resets", "acceleration_mps2",
)  # fmt: skip
# Each of these groups must agree within itself, across all vehicles.
ORDER = ("position", "phase", "start_lights", "race_status", "race_time_s")
TIMING = ("laps_done", "last_lap_s", "last_lap_valid", "sector", "last_sector_s", "lap_time_s")

_HEAD = struct.Struct("<cII")  # PAGES, the race, the frame
_PAGE_HEAD = struct.Struct("<BH")  # its number and size


class TablePage(NamedTuple):
    kind: Literal["motion", "order", "objects", "detail"]
    rows: slice
    places: NDArray[np.intp]  # of its bytes in a frame's tables; like bytes of all rows together


class ReceivedPage(NamedTuple):
    race: int
    frame: int
    number: int
    packed: bytes


def _kept_bytes(dtype: Any, name: str) -> list[int]:
    """Leave out a figure's last digits: 8 are kept of a double, 4 of a single, 2 of a vector's."""
    kind, start, *_ = dtype.fields[name]
    size, kept = kind.base.itemsize, kind.base.itemsize
    if kind.base.kind == "f":
        is_detail = kind.shape and name not in ("attitude", "velocity_mps", "position_m")
        kept = 5 if size == 8 else 2 if is_detail else 3
    return [start + at for at in range(kind.itemsize) if at % size >= size - kept]


def pages_of(vehicles: int, objects: int) -> list[TablePage]:
    def page(kind: Any, rows: range, names: Iterable[str]) -> TablePage:
        dtype, start = (
            (OBJECT_DTYPE, vehicles * ROW_DTYPE.itemsize) if kind == "objects" else (ROW_DTYPE, 0)
        )
        columns = np.array([at for name in names for at in _kept_bytes(dtype, name)])
        places = start + columns[:, None] + dtype.itemsize * np.array(rows)
        return TablePage(kind, slice(rows.start, rows.stop), places.ravel())

    def by_rows(kind: str, count: int, names: tuple[str, ...]) -> Iterator[TablePage]:
        fitting = MOST_PAGE_BYTES // len(page(kind, range(1), names).places)
        for first in range(0, count, fitting):
            yield page(kind, range(first, min(first + fitting, count)), names)

    groups: list[list[str]] = [[*TIMING], []]
    for name in (name for name in ROW_DTYPE.names or () if name not in MOTION + ORDER + TIMING):
        if len(page("detail", range(vehicles), [*groups[-1], name]).places) > MOST_PAGE_BYTES:
            groups.append([])
        groups[-1].append(name)
    return [
        *by_rows("motion", vehicles, MOTION),
        page("order", range(vehicles), ORDER),
        *by_rows("objects", objects, OBJECT_DTYPE.names or ()),
        *(page("detail", range(vehicles), names) for names in groups),
    ]


class PageWriter:
    """Every client is sent the same datagrams, so they are made once."""

    def __init__(self, race: int, tables: memoryview, vehicles: int, objects: int) -> None:
        self._race, self._bytes = race, np.frombuffer(tables, np.uint8)
        self._pages = pages_of(vehicles, objects)
        self._numbers = {
            kind: [number for number, page in enumerate(self._pages) if page.kind == kind]
            for kind in ("motion", "order", "objects", "detail")
        }
        self._details = cycle(self._numbers["detail"])
        self._compressor = zstandard.ZstdCompressor(1)
        self._snapshots = 0

    def datagrams(self, frame: int) -> list[bytes]:
        numbers, self._snapshots = self._numbers, self._snapshots + 1
        due = numbers["motion"] + numbers["order"] + numbers["objects"][self._snapshots % 2 :: 2]
        parts = [self._packed(number) for number in due]
        for _ in numbers["detail"]:
            parts.append(self._packed(next(self._details)))
            if sum(map(len, parts)) > SNAPSHOT_BYTES - MOST_PAGE_BYTES // 3:
                break
        head, datagrams = _HEAD.pack(PAGES, self._race, frame), list[bytes]()
        for part in parts:
            roomy = (
                n for n, each in enumerate(datagrams) if len(each + part) <= MOST_DATAGRAM_BYTES
            )
            if (number := next(roomy, None)) is None:
                datagrams.append(head + part)
            else:
                datagrams[number] += part
        return datagrams

    def _packed(self, number: int) -> bytes:
        packed = self._compressor.compress(self._bytes[self._pages[number].places].tobytes())
        return _PAGE_HEAD.pack(number, len(packed)) + packed


def split_pages(datagram: bytes) -> Iterator[ReceivedPage]:
    try:
        _, race, frame = _HEAD.unpack_from(datagram)
        at = _HEAD.size
        while at < len(datagram):
            number, size = _PAGE_HEAD.unpack_from(datagram, at)
            at += _PAGE_HEAD.size + size
            yield ReceivedPage(race, frame, number, datagram[at - size : at])
    except struct.error:
        raise BadMessage("a datagram is cut short") from None


def page_bytes(pages: list[TablePage], received: ReceivedPage) -> NDArray[np.uint8]:
    data = unpacked(received.packed, MOST_PAGE_BYTES)
    if received.number >= len(pages) or len(data) != len(pages[received.number].places):
        raise BadMessage("a page is not one of this race's")
    return np.frombuffer(data, np.uint8)
